//! Bytes that compare as the values that were saved do.

use std::cmp::Ordering;
use std::ops::Range;

use super::{Rope, Ropes, SavePart};
use crate::column::Chunk;
use crate::engine::Writer;
use crate::error::Result;
use crate::schema::Element;

/// A column, and how long its values and its text were.
pub(in crate::engine) type Mark = (usize, (usize, usize));

pub(super) struct SortKey {
    /// The first bytes of `rows`. Most comparisons end here, without following a pointer.
    prefix: u128,
    rows: Range<usize>,
    /// What follows the rows: the objects that they point at.
    objects: Option<Rope>,
    pub(super) entry: usize,
}

/// The sort keys of some entries, in order.
pub(super) struct SortKeys {
    bytes: Vec<u8>,
    pub(super) keys: Vec<SortKey>,
}

impl SortKeys {
    /// Each run of two or more equal keys.
    pub(super) fn ties(&self, ropes: &Ropes) -> Vec<Range<usize>> {
        let runs = self.keys.chunk_by(|a, b| compare(a, b, &self.bytes, ropes).is_eq());
        let runs = runs.scan(0, |end, run| Some(std::mem::replace(end, *end + run.len())..*end));
        runs.filter(|run| run.len() > 1).collect()
    }
}

/// The rows of one key never start those of another, so they can be compared before the objects.
#[inline]
fn compare(a: &SortKey, b: &SortKey, bytes: &[u8], ropes: &Ropes) -> Ordering {
    let by_rows = a.prefix.cmp(&b.prefix).then_with(|| bytes[a.rows.clone()].cmp(&bytes[b.rows.clone()]));
    by_rows.then_with(|| ropes.compare(a.objects, b.objects))
}

impl<'w> Writer<'w> {
    /// The columns of the keys (0) or the values (1) of the map whose own column is `lengths`. A set has no values.
    pub(super) fn entry_columns(&self, lengths: u32, part: usize) -> Range<u32> {
        let layout = &self.plan.layout;
        layout.children(layout.owner(lengths)).get(part).map_or(0..0, |&place| layout.reach(place))
    }

    /// `save` must write only to `columns`.
    pub(super) fn sort_keys(
        &mut self,
        entries: &mut dyn ExactSizeIterator<Item = usize>,
        columns: Range<u32>,
        save: SavePart<'_, 'w>,
    ) -> Result<SortKeys> {
        let marks = self.marks(columns);
        let (mut bytes, mut keys) = (Vec::new(), Vec::with_capacity(entries.len()));
        for entry in entries {
            let (start, first_object) = (bytes.len(), self.objects.trial.objects.len());
            self.on_trial(|writer| save(entry, writer)).map_err(|error| error.under("[]"))?;
            self.take_back(&marks, &mut bytes);
            let objects = self.objects.trial.join_from(first_object);
            keys.push(SortKey { prefix: prefix(&bytes[start..]), rows: start..bytes.len(), objects, entry });
        }
        keys.sort_unstable_by(|a, b| compare(a, b, &bytes, &self.objects.trial.ropes));
        Ok(SortKeys { bytes, keys })
    }

    pub(in crate::engine) fn marks(&self, columns: Range<u32>) -> Vec<Mark> {
        let mark = |column: usize| (column, (self.chunks[column].values.len(), self.chunks[column].text.len()));
        columns.map(|column| column as usize).map(mark).collect()
    }

    pub(in crate::engine) fn take_back(&mut self, marks: &[Mark], key: &mut Vec<u8>) {
        marks.iter().for_each(|&(column, mark)| take_back(&mut self.chunks[column], self.elements[column], mark, key));
    }
}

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
