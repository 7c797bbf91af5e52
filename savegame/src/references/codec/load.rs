//! Loading an arena's slots.

use std::ops::Range;

use crate::engine::batch::{ROWS, build_each, make_room};
use crate::engine::{LoadBatching, Reader};
use crate::error::{Error, Result};
use crate::references::Targeter;
use crate::references::arena::{Arena, Slot};
use crate::schema::entries::ArenaEntry;
use crate::schema::{ArenaColumns, Handle};

pub(super) fn load<T: 'static, B: LoadBatching<T>>(reader: &mut Reader<'_>, at: Handle) -> Result<Arena<T>> {
    let ArenaEntry { lengths, element } = reader.entry(at);
    let columns = ArenaColumns::from_first(lengths);
    let len = reader.take_len::<Slot<T>>(columns.lengths)?;
    // Each vacant slot is taken off this length.
    let arena = Arena { slots: reader.vec_for(len), len, ..Arena::new() };
    let mut loading = Loading { arena, columns, removed_ids: reader.context.removed_ids };
    reader.context.arenas.open(typeid::of::<T>());
    while let left @ 1.. = len - loading.arena.slots.len() {
        // A batch's rows can be used only once their generations have arrived.
        reader.peek::<4>(columns.generations)?;
        if const { B::LAYOUT.for_loading::<T>().suits_many() }
            && let Some(claim) = reader.claim(element, &B::LAYOUT, left)
        {
            loading.build_group::<B>(reader, element, (&claim.bytes, claim.rows.clone()), left)?;
            reader.release(element, claim);
        } else {
            make_room(&mut loading.arena.slots, len);
            loading.load_one(reader, |reader| B::load(reader, element))?;
        }
    }
    loading.arena.staged = reader.context.arenas.close();
    check_free_list(&loading.arena)?;
    Ok(loading.arena)
}

struct Loading<T> {
    arena: Arena<T>,
    columns: ArenaColumns,
    /// The count before the arena's first element.
    removed_ids: u32,
}

impl<T> Loading<T> {
    /// Loads up to `left` slots, and gives back the rows that it does not use.
    #[inline(never)]
    fn build_group<B: LoadBatching<T>>(
        &mut self,
        reader: &mut Reader<'_>,
        element: Handle,
        (batch, rows): (&[u8], Range<usize>),
        left: usize,
    ) -> Result<()> {
        let mut group = Group { generations: [[0; 4]; ROWS], len: 0, occupied: 0 };
        group.take(reader, self.columns, left, rows.len(), &mut self.arena.free)?;
        reader.batches.unclaim(element, rows.len() - group.occupied);
        self.arena.len -= group.len - group.occupied;
        let (mut slot, mut row) = (0, rows.start);
        while let generations @ [generation, ..] = &group.generations[slot..group.len] {
            let run = if group.occupied == group.len { group.len } else { occupied_run(generations) };
            if run == 0 {
                self.arena.slots.push(Slot::Vacant { generation: u32::from_le_bytes(*generation) });
            } else {
                let (all, ahead) = (&group.generations, slot.wrapping_sub(row));
                let generation = move |row: usize| u32::from_le_bytes(all[row.wrapping_add(ahead) % ROWS]);
                build_slots::<T, B>(reader, element, batch, row..row + run, &mut self.arena.slots, generation)?;
            }
            (slot, row) = (slot + run.max(1), row + run);
        }
        Ok(())
    }

    fn load_one<'r>(&mut self, reader: &mut Reader<'r>, load: impl FnOnce(&mut Reader<'r>) -> Result<T>) -> Result<()> {
        let generation = reader.take_u32(self.columns.generations)?;
        if generation.is_multiple_of(2) {
            self.arena.slots.push(Slot::Vacant { generation });
            self.arena.len -= 1;
            return take_free(reader, self.columns, generation, &mut self.arena.free);
        }
        announce(reader, self.arena.slots.len(), generation);
        let value = load(reader).map_err(|error| error.in_element(self.arena.slots.len()))?;
        self.arena.slots.push(Slot::Occupied { generation, value });
        if reader.context.forgive_removed_ids(self.removed_ids) {
            reader.context.arenas.stage_element();
        }
        Ok(())
    }
}

/// Builds a run of occupied slots. `generation` gives that of each row.
#[inline(never)]
fn build_slots<T, B: LoadBatching<T>>(
    reader: &mut Reader<'_>,
    element: Handle,
    batch: &[u8],
    rows: Range<usize>,
    slots: &mut Vec<Slot<T>>,
    generation: impl Fn(usize) -> u32 + Copy,
) -> Result<()> {
    let occupy = move |row, value| Slot::Occupied { generation: generation(row), value };
    build_each::<T, B, _>(reader, element, batch, rows, slots, occupy, |reader, row, index| {
        announce(reader, index, generation(row))
    })
}

#[inline]
fn occupied_run(generations: &[[u8; 4]]) -> usize {
    generations.iter().take_while(|generation| generation[0] % 2 == 1).count()
}

/// Tells hooks the handle of the element that is being loaded.
#[inline]
fn announce(reader: &mut Reader<'_>, index: usize, generation: u32) {
    if let Some(open) = &mut reader.context.arenas.innermost {
        open.element = Targeter::<()>::new(index as u32, generation).to_bits();
    }
}

/// Reads what a vacant slot adds to the free list.
fn take_free(reader: &mut Reader<'_>, columns: ArenaColumns, generation: u32, free: &mut Vec<u32>) -> Result<()> {
    if generation != 0 {
        free.push(reader.take_u32(columns.free_list)?);
    }
    Ok(())
}

/// Slots that are loaded together.
struct Group {
    generations: [[u8; 4]; ROWS],
    len: usize,
    occupied: usize,
}

impl Group {
    /// Takes up to `slots` of those that have arrived, of which at most `elements` are occupied.
    fn take(
        &mut self,
        reader: &mut Reader<'_>,
        columns: ArenaColumns,
        slots: usize,
        elements: usize,
        free: &mut Vec<u32>,
    ) -> Result<()> {
        let ready = reader.ready::<4>(columns.generations);
        let len = ready.len().min(slots).min(ROWS);
        self.generations[..len].copy_from_slice(&ready[..len]);
        let generations = self.generations[..len].iter().map(|&generation| u32::from_le_bytes(generation));
        if generations.clone().fold(1, |all, generation| all & generation) == 1 {
            (self.len, self.occupied) = (len.min(elements), len.min(elements));
        } else {
            for generation in generations {
                match generation % 2 {
                    0 => take_free(reader, columns, generation, free)?,
                    _ if self.occupied == elements => break,
                    _ => self.occupied += 1,
                }
                self.len += 1;
            }
        }
        reader.skip(columns.generations, self.len);
        Ok(())
    }
}

/// The list is as long as there are free slots, so without repeats it names each exactly once.
fn check_free_list<T>(arena: &Arena<T>) -> Result<()> {
    let mut listed = vec![false; if arena.free.is_empty() { 0 } else { arena.slots.len() }];
    for &index in &arena.free {
        let is_free = matches!(arena.slots.get(index as usize), Some(Slot::Vacant { generation: 1.. }));
        if !is_free || std::mem::replace(&mut listed[index as usize], true) {
            return Err(Error::damaged("an arena's free list repeats a slot or names one that is not free"));
        }
    }
    Ok(())
}
