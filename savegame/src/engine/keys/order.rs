//! The order in which hash maps and sets are saved, so that equal ones give equal bytes.

use super::SavePart;
use crate::engine::Writer;
use crate::engine::graph::Sameness;
use crate::error::Result;

impl<'w> Writer<'w> {
    /// Saves `len` entries in the order of their keys. `lengths` is the map's own column.
    pub(crate) fn save_sorted(&mut self, len: usize, lengths: u32, [key, value]: [SavePart<'_, 'w>; 2]) -> Result<()> {
        let columns = self.entry_columns(lengths, 0);
        let sorted = self.sort_keys(&mut (0..len), columns, key)?;
        let mut order: Vec<usize> = sorted.keys.iter().map(|key| key.entry).collect();
        let mut ties = Vec::new();
        // Keys that save alike can still be distinct, by the addresses of the objects that they point at.
        for run in sorted.ties(&self.objects.trial.ropes) {
            self.check_distinct(&mut order[run.clone()].iter().copied(), lengths, Sameness::Address, key)?;
            let by_value =
                self.sort_keys(&mut order[run.clone()].iter().copied(), self.entry_columns(lengths, 1), value)?;
            order[run.clone()].iter_mut().zip(&by_value.keys).for_each(|(entry, key)| *entry = key.entry);
            let equal = by_value.ties(&self.objects.trial.ropes);
            ties.extend(equal.into_iter().map(|equal| run.start + equal.start..run.start + equal.end));
        }
        drop(sorted);

        let save = |writer: &mut Self, position: usize| {
            let saved = key(order[position], writer).and_then(|()| value(order[position], writer));
            saved.map_err(|error| error.in_element(position))?;
            writer.advance(1)
        };
        let (sorted_at, mut next) = (self.objects.pointers_met(), 0);
        for tie in ties {
            (next..tie.start).try_for_each(|position| save(self, position))?;
            next = tie.end;
            let mut bounds = vec![self.objects.pointers_met()];
            for position in tie {
                save(self, position)?;
                bounds.push(self.objects.pointers_met());
            }
            self.objects.note_twins(sorted_at, &bounds);
        }
        (next..len).try_for_each(|position| save(self, position))
    }
}
