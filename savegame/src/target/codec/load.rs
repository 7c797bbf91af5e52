//! Loading an arena's slots.

use std::ops::Range;

use crate::codec::Reader;
use crate::codec::adapter::LoadAs;
use crate::codec::sequences::{assert_room, make_room, push_in_place};
use crate::codec::staging::{ROWS, Row};
use crate::error::{Error, Result};
use crate::schema::Handle;
use crate::target::Targeter;
use crate::target::arena::{Arena, Slot};

pub(super) fn load<T: 'static, A: LoadAs<T, K, Mark>, K, Mark>(
    reader: &mut Reader<'_>,
    at: Handle,
) -> Result<Arena<T>> {
    let &[lengths, element] = reader.entry(at);
    let len = reader.take_len::<Slot<T>>(lengths)?;
    // Each vacant slot is taken off this length.
    let arena = Arena { slots: reader.vec_for(len), len, ..Arena::new() };
    let mut loading = Loading { arena, lengths, removed_ids: reader.context.removed_ids };
    reader.context.arenas.open(typeid::of::<T>());
    while let left @ 1.. = len - loading.arena.slots.len() {
        // A window's rows can be used only once their generations have arrived.
        reader.peek::<4>(lengths + 1)?;
        if const { A::STAGING.suits_many() }
            && let Some(claim) = reader.claim(element, &A::STAGING, left)
        {
            loading.build_each::<A, K, Mark>(reader, element, (&claim.bytes, claim.rows.clone()), left)?;
            reader.release(element, claim);
        } else {
            make_room(&mut loading.arena.slots, len);
            loading.load_one(reader, |reader| A::load(reader, element))?;
        }
    }
    loading.arena.staged = reader.context.arenas.close();
    check_free_list(&loading.arena)?;
    Ok(loading.arena)
}

struct Loading<T> {
    arena: Arena<T>,
    /// The first of its own columns.
    lengths: u32,
    /// The count before the arena's first element.
    removed_ids: u32,
}

impl<T> Loading<T> {
    /// Loads up to `left` slots, and gives back the rows that it does not use.
    #[inline(never)]
    fn build_each<A: LoadAs<T, K, Mark>, K, Mark>(
        &mut self,
        reader: &mut Reader<'_>,
        element: Handle,
        (window, rows): (&[u8], Range<usize>),
        left: usize,
    ) -> Result<()> {
        let mut group = Group { generations: [[0; 4]; ROWS], len: 0, occupied: 0 };
        group.take(reader, self.lengths, left, rows.len(), &mut self.arena.free)?;
        reader.unclaim(element, rows.len() - group.occupied);
        self.arena.len -= group.len - group.occupied;
        let (mut generations, mut row) = (&group.generations[..group.len], rows.start);
        while let Some(&generation) = generations.first() {
            let run = if group.occupied == group.len { group.len } else { occupied_run(generations) };
            match run {
                0 => self.arena.slots.push(Slot::Vacant { generation: u32::from_le_bytes(generation) }),
                _ => build_slots::<T, A, K, Mark>(
                    reader,
                    element,
                    (window, row),
                    &generations[..run],
                    &mut self.arena.slots,
                )?,
            }
            (generations, row) = (&generations[run.max(1)..], row + run);
        }
        Ok(())
    }

    fn load_one<'r>(&mut self, reader: &mut Reader<'r>, load: impl FnOnce(&mut Reader<'r>) -> Result<T>) -> Result<()> {
        let generation = reader.take_u32(self.lengths + 1)?;
        if generation.is_multiple_of(2) {
            self.arena.slots.push(Slot::Vacant { generation });
            self.arena.len -= 1;
            return take_free(reader, self.lengths, generation, &mut self.arena.free);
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

/// Builds a run of occupied slots, whose first has this row.
#[inline(never)]
fn build_slots<T, A: LoadAs<T, K, Mark>, K, Mark>(
    reader: &mut Reader<'_>,
    element: Handle,
    (window, mut row): (&[u8], usize),
    mut generations: &[[u8; 4]],
    slots: &mut Vec<Slot<T>>,
) -> Result<()> {
    loop {
        let without_rest = (reader.next_rest(element, &A::STAGING, row) - row).min(generations.len());
        let (run, later) = generations.split_at(without_rest);
        for (row, &generation) in (row..).zip(run) {
            build_slot::<T, A, K, Mark, false>(reader, (window, row), generation, slots)?;
        }
        let Some((&generation, later)) = later.split_first() else { return Ok(()) };
        build_with_rest::<T, A, K, Mark>(reader, (window, row + without_rest), generation, slots)?;
        (row, generations) = (row + without_rest + 1, later);
    }
}

#[inline(never)]
fn build_with_rest<T, A: LoadAs<T, K, Mark>, K, Mark>(
    reader: &mut Reader<'_>,
    row: (&[u8], usize),
    generation: [u8; 4],
    slots: &mut Vec<Slot<T>>,
) -> Result<()> {
    announce(reader, slots.len(), u32::from_le_bytes(generation));
    build_slot::<T, A, K, Mark, true>(reader, row, generation, slots)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn build_slot<T, A: LoadAs<T, K, Mark>, K, Mark, const REST: bool>(
    reader: &mut Reader<'_>,
    (window, row): (&[u8], usize),
    generation: [u8; 4],
    slots: &mut Vec<Slot<T>>,
) -> Result<()> {
    assert_room(slots);
    match A::build::<REST>(reader, Row::new(window, A::STAGING.size(), row)) {
        Ok(value) => push_in_place(slots, Slot::Occupied { generation: u32::from_le_bytes(generation), value }),
        Err(error) => return Err(error.in_element(slots.len())),
    }
    Ok(())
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
fn take_free(reader: &mut Reader<'_>, lengths: u32, generation: u32, free: &mut Vec<u32>) -> Result<()> {
    if generation != 0 {
        free.push(reader.take_u32(lengths + 2)?);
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
        lengths: u32,
        slots: usize,
        elements: usize,
        free: &mut Vec<u32>,
    ) -> Result<()> {
        let ready = reader.ready::<4>(lengths + 1);
        let len = ready.len().min(slots).min(ROWS);
        self.generations[..len].copy_from_slice(&ready[..len]);
        let generations = self.generations[..len].iter().map(|&generation| u32::from_le_bytes(generation));
        if generations.clone().fold(1, |all, generation| all & generation) == 1 {
            (self.len, self.occupied) = (len.min(elements), len.min(elements));
        } else {
            for generation in generations {
                match generation % 2 {
                    0 => take_free(reader, lengths, generation, free)?,
                    _ if self.occupied == elements => break,
                    _ => self.occupied += 1,
                }
                self.len += 1;
            }
        }
        reader.skip(lengths + 1, self.len);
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
