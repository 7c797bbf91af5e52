//! The order in which hash maps and sets are saved, so that equal ones give equal bytes.

use std::ops::Range;

use super::SavePart;
use super::radix::Sorted;
use crate::engine::Writer;
use crate::engine::graph::Sameness;
use crate::error::Result;

/// The order of a hash map's entries.
pub(crate) struct EntryOrder {
    pub(crate) entries: Vec<usize>,
    /// Each run of entries whose keys and values both save alike.
    ties: Vec<Range<usize>>,
}

impl<'w> Writer<'w> {
    /// Saves `len` entries in the order of their keys. `lengths` is the map's own column.
    #[allow(dead_code, reason = "a feature uses it")]
    pub(crate) fn save_sorted(&mut self, len: usize, lengths: u32, [key, value]: [SavePart<'_, 'w>; 2]) -> Result<()> {
        let order = self.sort_entries(len, lengths, [key, value])?;
        self.save_in_order(&order, &|position, writer| {
            key(order.entries[position], writer).and_then(|()| value(order.entries[position], writer))
        })
    }

    /// Finds that order, and saves nothing.
    pub(crate) fn sort_entries(
        &mut self,
        len: usize,
        lengths: u32,
        [key, value]: [SavePart<'_, 'w>; 2],
    ) -> Result<EntryOrder> {
        let Sorted { order: mut entries, ties: equal_keys } = self.sort_keys(len, self.entry_place(lengths, 0), key)?;
        let mut ties = Vec::new();
        // Keys that save alike can still be distinct, by the addresses of the objects that they point at.
        for run in equal_keys {
            let tied = entries[run.clone()].to_vec();
            self.check_distinct(tied.len(), lengths, Sameness::Address, &|index, writer| key(tied[index], writer))?;
            let values = self.entry_place(lengths, 1);
            let by_value = self.sort_keys(tied.len(), values, &|index, writer| value(tied[index], writer))?;
            entries[run.clone()].iter_mut().zip(by_value.order).for_each(|(entry, index)| *entry = tied[index]);
            ties.extend(by_value.ties.into_iter().map(|equal| run.start + equal.start..run.start + equal.end));
        }
        Ok(EntryOrder { entries, ties })
    }

    /// `save_at` saves the entry that has this position in the order.
    pub(crate) fn save_in_order(&mut self, order: &EntryOrder, save_at: SavePart<'_, 'w>) -> Result<()> {
        let save = |writer: &mut Self, position: usize| {
            save_at(position, writer).map_err(|error| error.in_element(position))?;
            writer.advance(1)
        };
        let (sorted_at, mut next) = (self.objects.pointers_met(), 0);
        for tie in &order.ties {
            (next..tie.start).try_for_each(|position| save(self, position))?;
            next = tie.end;
            let mut bounds = vec![self.objects.pointers_met()];
            for position in tie.clone() {
                save(self, position)?;
                bounds.push(self.objects.pointers_met());
            }
            self.objects.note_twins(sorted_at, &bounds);
        }
        (next..order.entries.len()).try_for_each(|position| save(self, position))
    }
}
