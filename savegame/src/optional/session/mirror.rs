//! An arena that holds values under another arena's handles.
//!
//! Its vacant slots are retired, so it has no free list, and it never ends in one, so equal
//! contents give equal bytes.

use crate::references::{Arena, Slot, Targeter};

const RETIRED: u32 = 0;

impl<T> Arena<T> {
    /// Puts a value at `target`, which is not null, in place of whatever has its slot.
    pub(super) fn insert_at(&mut self, target: Targeter<T>, value: T) {
        let index = target.index as usize;
        self.slots.resize_with(self.slots.len().max(index + 1), || Slot::Vacant { generation: RETIRED });
        // A load that removes missing content frees slots in the usual way.
        self.free.retain(|&free| free != target.index);
        self.len += usize::from(matches!(self.slots[index], Slot::Vacant { .. }));
        self.slots[index] = Slot::Occupied { generation: target.generation.get(), value };
    }

    /// Takes back what `insert_at` put.
    pub(super) fn remove_at(&mut self, target: Targeter<T>) -> Option<T> {
        let value = self.remove(target)?;
        for index in self.free.drain(..).chain([target.index]) {
            self.slots[index as usize] = Slot::Vacant { generation: RETIRED };
        }
        while self.slots.pop_if(|last| matches!(last, Slot::Vacant { .. })).is_some() {}
        Some(value)
    }
}
