//! The order in which hash maps and sets are saved, so that equal ones give equal bytes.
//!
//! Keys need not be `Ord`, so they are ordered by what they save. For integers, strings and tuples
//! of those, that is the order of a `BTreeMap`.

use std::ops::Range;

use super::Writer;
use crate::column::Chunk;
use crate::error::{Error, ErrorKind, Result};
use crate::schema::Element;

/// A column, and how long its values and its text were.
type Mark = (usize, (usize, usize));

impl Writer<'_> {
    /// `save_key` must write only to `columns`.
    pub(crate) fn sorted<T>(
        &mut self,
        entries: impl ExactSizeIterator<Item = T>,
        columns: Range<u32>,
        mut save_key: impl FnMut(&T, &mut Self) -> Result<()>,
    ) -> Result<Vec<T>> {
        if entries.len() < 2 {
            return Ok(entries.collect());
        }
        let marks = self.marks(columns);
        let mut keys = Vec::new();
        let mut keyed = Vec::with_capacity(entries.len());
        for entry in entries {
            let (start, objects) = (keys.len(), self.objects.key_objects.len());
            self.probe(|writer| save_key(&entry, writer)).map_err(|error| error.under("[]"))?;
            self.take_back(&marks, &mut keys);
            keys.extend(self.objects.key_objects.drain(objects..));
            keyed.push((prefix(&keys[start..]), start..keys.len(), entry));
        }
        let order = |a: &(u128, Range<usize>, T), b: &(u128, Range<usize>, T)| {
            a.0.cmp(&b.0).then_with(|| keys[a.1.clone()].cmp(&keys[b.1.clone()]))
        };
        keyed.sort_unstable_by(order);
        if keyed.windows(2).any(|pair| order(&pair[0], &pair[1]).is_eq()) {
            return Err(Error::new(
                ErrorKind::Unsavable,
                "two keys differ only in what is not saved, so they would load as one; save what tells them apart",
            ));
        }
        Ok(keyed.into_iter().map(|(_, _, entry)| entry).collect())
    }

    pub(super) fn marks(&self, columns: Range<u32>) -> Vec<Mark> {
        let mark = |column: usize| (column, (self.chunks[column].values.len(), self.chunks[column].text.len()));
        columns.map(|column| column as usize).map(mark).collect()
    }

    pub(super) fn take_back(&mut self, marks: &[Mark], key: &mut Vec<u8>) {
        marks.iter().for_each(|&(column, mark)| take_back(&mut self.chunks[column], self.elements[column], mark, key));
    }
}

/// Most comparisons end here, without following a pointer.
fn prefix(key: &[u8]) -> u128 {
    let mut bytes = [0; 16];
    let len = key.len().min(16);
    bytes[..len].copy_from_slice(&key[..len]);
    u128::from_be_bytes(bytes)
}

/// Moves the rows past `mark` out of the chunk, into bytes that compare as the values do.
fn take_back(chunk: &mut Chunk, element: Element, mark: (usize, usize), key: &mut Vec<u8>) {
    let mut text = &chunk.text[mark.1..];
    for row in chunk.values[mark.0..].chunks_exact(element.width()) {
        key.push(1);
        if let (Element::Text, Ok(len)) = (element, row.try_into()) {
            let (string, rest) = text.split_at(u32::from_le_bytes(len) as usize);
            // UTF-8 never has the byte 255, so adding one frees 0 to end the string.
            key.extend(string.iter().map(|byte| byte + 1).chain([0]));
            text = rest;
        } else {
            let highest = key.len();
            key.extend(row.iter().rev());
            key[highest] ^= if let Element::Signed(_) = element { 0x80 } else { 0 };
        }
    }
    key.push(0);
    chunk.values.truncate(mark.0);
    chunk.text.truncate(mark.1);
}
