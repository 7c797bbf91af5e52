//! Bytes that compare as the values that were saved do.

use std::ops::Range;

use super::fixed_size::{FixedKeys, has_fixed_size};
use super::radix::{self, Sorted};
use super::{Rope, Ropes, SavePart};
use crate::column::Chunk;
use crate::engine::Writer;
use crate::error::Result;
use crate::schema::{Element, PlaceId};

/// The rows of this many keys stay in the cache until they are taken back.
const KEYS_AT_ONCE: usize = 1024;

/// A column, and how long its values and its text were.
pub(in crate::engine) type Mark = (usize, (usize, usize));

/// What follows each key's rows: the objects that it points at. The list ends with the last key that has any.
type Objects = Vec<Option<Rope>>;

impl<'w> Writer<'w> {
    /// The place of the keys (0) or the values (1) of the map whose own column is `lengths`. A set has no values.
    pub(super) fn entry_place(&self, lengths: u32, part: usize) -> Option<PlaceId> {
        self.plan.layout.children(self.plan.layout.owner(lengths)).get(part).copied()
    }

    /// Sorts `0..len` by what `save` writes to `place` for each.
    pub(super) fn sort_keys(&mut self, len: usize, place: Option<PlaceId>, save: SavePart<'_, 'w>) -> Result<Sorted> {
        let layout = &self.plan.layout;
        let (marks, mut objects) = (self.marks(place.map_or(0..0, |place| layout.reach(place))), Objects::new());
        // Inside another trial, the rows that a failure leaves behind can become part of a sort key.
        let is_fixed = self.objects.trial.depth.is_none() && place.is_some_and(|place| has_fixed_size(layout, place));
        let by_rows = self.on_trial(|writer| -> Result<Sorted> {
            if is_fixed {
                let mut keys = FixedKeys::new(len);
                for start in (0..len).step_by(KEYS_AT_ONCE) {
                    let some = start..len.min(start + KEYS_AT_ONCE);
                    some.clone().try_for_each(|key| writer.try_key(key, save, &mut objects))?;
                    keys.take_back(writer, &marks, some);
                }
                return Ok(radix::sort(len, &|key, depth| keys.word(key, depth)));
            }
            let (mut bytes, mut bounds) = (Vec::new(), Vec::with_capacity(len + 1));
            bounds.push(0);
            for key in 0..len {
                writer.try_key(key, save, &mut objects)?;
                writer.take_back(&marks, &mut bytes);
                bytes.resize(bytes.len().next_multiple_of(8), 0);
                bounds.push(bytes.len() / 8);
            }
            let words = bytes.as_chunks().0;
            let word = |key: usize, depth: usize| words[bounds[key]..bounds[key + 1]].get(depth).copied();
            Ok(radix::sort(len, &|key, depth| word(key, depth).map(u64::from_be_bytes)))
        })?;
        Ok(if objects.is_empty() { by_rows } else { break_ties(by_rows, &objects, &self.objects.trial.ropes) })
    }

    #[inline]
    fn try_key(&mut self, key: usize, save: SavePart<'_, 'w>, objects: &mut Objects) -> Result<()> {
        let (memory, first_object) = (self.budget.memory, self.objects.trial.objects.len());
        save(key, self).map_err(|error| error.under("[]"))?;
        self.budget.memory = memory;
        if let Some(joined) = self.objects.trial.join_from(first_object) {
            objects.resize(key, None);
            objects.push(Some(joined));
        }
        Ok(())
    }

    pub(in crate::engine) fn marks(&self, columns: Range<u32>) -> Vec<Mark> {
        let mark = |column: usize| (column, (self.chunks[column].values.len(), self.chunks[column].text.len()));
        columns.map(|column| column as usize).map(mark).collect()
    }

    pub(in crate::engine) fn take_back(&mut self, marks: &[Mark], key: &mut Vec<u8>) {
        marks.iter().for_each(|&(column, mark)| take_back(&mut self.chunks[column], self.elements[column], mark, key));
    }
}

/// The rows of one key never start those of another, so the objects count only where the rows are equal.
fn break_ties(Sorted { mut order, ties: equal_rows }: Sorted, objects: &Objects, ropes: &Ropes) -> Sorted {
    let objects = |key: usize| objects.get(key).copied().flatten();
    let (compare, mut ties) = (|&a: &usize, &b: &usize| ropes.compare(objects(a), objects(b)), Vec::new());
    for run in equal_rows {
        let mut start = run.start;
        order[run.clone()].sort_unstable_by(|a, b| compare(a, b).then(a.cmp(b)));
        for equal in order[run].chunk_by(|a, b| compare(a, b).is_eq()) {
            ties.extend((equal.len() > 1).then_some(start..start + equal.len()));
            start += equal.len();
        }
    }
    Sorted { order, ties }
}

/// Moves the rows past `mark` out of the chunk, into bytes that compare as the values do.
fn take_back(chunk: &mut Chunk, element: Element, mark: (usize, usize), key: &mut Vec<u8>) {
    let (rows, mut text) = (&chunk.values[mark.0..], &chunk.text[mark.1..]);
    if element == Element::Text {
        for &len in rows.as_chunks().0 {
            let (string, rest) = text.split_at(u32::from_le_bytes(len) as usize);
            key.push(1);
            // UTF-8 never has the byte 255, so adding one frees 0 to end the string.
            key.extend(string.iter().map(|byte| byte + 1));
            key.push(0);
            text = rest;
        }
    } else {
        for row in rows.chunks_exact(element.width()) {
            key.push(1);
            let highest = key.len();
            key.extend(row.iter().rev());
            key[highest] ^= if let Element::Signed(_) = element { 0x80 } else { 0 };
        }
    }
    key.push(0);
    chunk.values.truncate(mark.0);
    chunk.text.truncate(mark.1);
}
