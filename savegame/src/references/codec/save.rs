//! Saving an arena's slots.

use crate::engine::{SaveBatching, Writer};
use crate::error::Result;
use crate::references::arena::{Arena, Slot};
use crate::schema::entries::ArenaEntry;
use crate::schema::{ArenaColumns, Handle};

pub(super) fn save<T, B: SaveBatching<T>>(arena: &Arena<T>, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
    let ArenaEntry { lengths, element } = writer.entry(at);
    writer.put_len::<Slot<T>>(lengths, arena.slots.len())?;
    save_slots::<T, B>(&arena.slots, &arena.free, writer, ArenaColumns::from_first(lengths), element)
}

/// The free list has no length: it has one row for each vacant slot that is not retired. Each row of `free`
/// is written at such a slot, so that neither column runs blocks ahead of the other.
pub(crate) fn save_slots<T, B: SaveBatching<T>>(
    slots: &[Slot<T>],
    free: &[u32],
    writer: &mut Writer<'_>,
    columns: ArenaColumns,
    element: Handle,
) -> Result<()> {
    let mut free = free.iter();
    let generation = |&(Slot::Occupied { generation, .. } | Slot::Vacant { generation }): &Slot<T>| generation;
    let own_rows = |slots: &[Slot<T>], writer: &mut Writer<'_>| {
        writer.put_each(columns.generations, slots.iter().map(|slot| generation(slot).to_le_bytes()));
        if free.len() > 0 {
            let listed = slots.iter().filter(|slot| matches!(slot, Slot::Vacant { generation: 1.. })).count();
            writer.put_each(columns.free_list, free.by_ref().take(listed).map(|index| index.to_le_bytes()));
        }
    };
    writer.elements::<T, B, Slot<T>, true>(slots, element, value, own_rows)
}

#[inline(always)]
fn value<T>(slot: &Slot<T>) -> Option<&T> {
    if let Slot::Occupied { value, .. } = slot { Some(value) } else { None }
}
