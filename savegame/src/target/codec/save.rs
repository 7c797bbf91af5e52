//! Saving an arena's slots.

use crate::codec::Writer;
use crate::codec::adapter::SaveAs;
use crate::codec::staging::{ROWS, RowMut, Unfinished};
use crate::error::Result;
use crate::schema::Handle;
use crate::target::arena::{Arena, Slot};

/// The free list has no length: it has one row for each vacant slot that is not retired. Each row
/// is written at such a slot, so that neither column runs blocks ahead of the other.
pub(super) fn save<T, A: SaveAs<T, K, By>, K, By>(arena: &Arena<T>, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
    let &[lengths, element] = writer.entry(at);
    writer.put_len::<Slot<T>>(lengths, arena.slots.len())?;
    let mut free = arena.free.iter();
    let mut put_free = |generation: u32, writer: &mut Writer<'_>| {
        if generation != 0 && generation.is_multiple_of(2) {
            writer.put(lengths + 2, free.next().expect("every free slot is listed").to_le_bytes());
        }
    };
    let mut saved = 0;
    while let rest @ [slot, ..] = &arena.slots[saved..] {
        if const { A::STAGING.suits_many() }
            && let Some((window, rows)) = writer.claim(element, &A::STAGING, rest.len())
        {
            let (group, mut generations, mut unfinished) = (&rest[..rows.len()], [[0; 4]; ROWS], Unfinished::new());
            let vacant =
                rows.end - put_each::<T, A, K, By>(group, window, rows.start, &mut generations, &mut unfinished);
            writer.unclaim(element, vacant);
            let generations = &generations[..group.len()];
            writer.append(lengths + 1, generations.as_flattened());
            if vacant > 0 {
                generations.iter().for_each(|&generation| put_free(u32::from_le_bytes(generation), writer));
            }
            for position in unfinished.positions(group.len()) {
                if let Slot::Occupied { value, .. } = &group[position] {
                    A::save_rest(value, writer, element).map_err(|error| error.in_element(saved + position))?;
                }
            }
            saved += group.len();
            writer.advance(group.len())?;
            continue;
        }
        let (Slot::Occupied { generation, .. } | Slot::Vacant { generation }) = *slot;
        writer.put(lengths + 1, generation.to_le_bytes());
        put_free(generation, writer);
        if let Slot::Occupied { value, .. } = slot {
            A::save(value, writer, element).map_err(|error| error.in_element(saved))?;
        }
        saved += 1;
        writer.advance(1)?;
    }
    Ok(())
}

/// Puts the elements into a window from `row` on, and returns the row after the last.
#[inline(never)]
fn put_each<T, A: SaveAs<T, K, By>, K, By>(
    slots: &[Slot<T>],
    window: &mut [u8],
    mut row: usize,
    generations: &mut [[u8; 4]; ROWS],
    unfinished: &mut Unfinished,
) -> usize {
    for (position, (slot, stored)) in slots.iter().zip(generations).enumerate() {
        match slot {
            Slot::Occupied { generation, value } => {
                *stored = generation.to_le_bytes();
                let has_rest = A::put(value, RowMut::new(window, A::STAGING.size(), row));
                if const { A::STAGING.has_rest() } {
                    unfinished.note(position, has_rest);
                }
                row += 1;
            }
            Slot::Vacant { generation } => *stored = generation.to_le_bytes(),
        }
    }
    row
}
