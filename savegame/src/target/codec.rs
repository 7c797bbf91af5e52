//! Saving and loading arenas and their handles.

use std::cell::Cell;

use std::any::type_name;

use super::arena::Slot;
use super::{Arena, Targeter};
use crate::codec::adapter::{LoadAs, Same, SaveAs, through_adapter};
use crate::codec::batch::{Field, gathered};
use crate::codec::staging::{Filling, STAGED, Stage, Staged, fill, make_room, push_in_place, staged};
use crate::codec::{Load, Reader, Refs, Save, Walker, Writer};
use crate::error::{Error, Result};
use crate::schema::{Expected, Handle, Leaf, Name, Saved};

impl<T> Save for Targeter<T> {
    const __REFS: Refs = Refs::Direct;

    fn __saved() -> Saved {
        Saved::Named(Name::Type(type_name::<Self>), || Saved::Leaf(Leaf::Target))
    }

    // Null is stored as slot 0, so that it does not widen the column.
    #[inline]
    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        writer.put(at, self.index.wrapping_add(1).to_le_bytes());
        writer.put(at + 1, self.generation.get().to_le_bytes());
        Ok(())
    }

    #[inline]
    fn __save_batch<'v, O: ?Sized>(
        owners: &[&'v O],
        field: impl Field<'v, O, Self>,
        writer: &mut Writer<'_>,
        at: Handle,
    ) -> Result<()>
    where
        Self: 'v,
    {
        writer.put_each(at, owners, |owner| field(owner).index.wrapping_add(1).to_le_bytes());
        writer.put_each(at + 1, owners, |owner| field(owner).generation.get().to_le_bytes());
        Ok(())
    }
}

impl<T: 'static> Load for Targeter<T> {
    const __REFS: Refs = Refs::Direct;

    fn __expected() -> Expected {
        Expected::Named(Name::Type(type_name::<Self>), || Expected::Leaf(Leaf::Target))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        target(reader.take(at)?, reader.take(at + 1)?)
    }

    #[inline]
    fn __stage(stage: &mut Stage<'_, '_>, at: Handle) -> impl Staged<Self> + use<T> {
        let (slots, generations) = (stage.rows(at), stage.rows(at + 1));
        staged(move |_, row| target(slots.get(row), generations.get(row)))
    }

    #[inline]
    fn __walk(&mut self, walker: &mut Walker<'_>) {
        if !self.is_null() {
            *self = walker.visit(typeid::of::<T>(), self.to_bits()).map_or(Self::NULL, Self::from_bits);
        }
    }

    fn __walk_shared(&self, walker: &mut Walker<'_>) {
        let is_kept = self.is_null() || walker.replacement(typeid::of::<T>(), self.to_bits()) == Some(self.to_bits());
        walker.missed += usize::from(!is_kept);
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn target<T>(slot: [u8; 4], generation: [u8; 4]) -> Result<Targeter<T>> {
    let (slot, generation) = (u32::from_le_bytes(slot), u32::from_le_bytes(generation));
    match generation == 1 || generation % 2 == 1 && slot != 0 {
        true => Ok(Targeter::new(slot.wrapping_sub(1), generation)),
        false => Err(Error::damaged("a reference has an impossible generation")),
    }
}

/// The free list has no length: it has one row for each vacant slot that is not retired. Each row
/// is written at such a slot, so that neither column runs blocks ahead of the other.
#[inline]
fn save<T, A: SaveAs<T, K, By>, K, By>(arena: &Arena<T>, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
    let &[lengths, element] = writer.entry(at);
    writer.put_len::<Slot<T>>(lengths, arena.slots.len())?;
    let freed = Cell::new(0);
    let put_free = |slot: &Slot<T>, writer: &mut Writer<'_>| {
        if let Slot::Vacant { generation: 1.. } = slot {
            writer.put(lengths + 2, arena.free[freed.replace(freed.get() + 1)].to_le_bytes());
        }
    };
    let attempt = |slots: &[Slot<T>], writer: &mut Writer<'_>| {
        let is_saved = writer.attempt(element, slots.len(), &mut |writer| {
            gathered(slots.iter().filter_map(value), |values| A::save_batch(values, writer, element))
        })?;
        if is_saved {
            let generations = writer.put_each(lengths + 1, slots, |slot| generation(slot).to_le_bytes());
            if generations.iter().fold(1, |occupied, generation| occupied & generation[0]) == 0 {
                slots.iter().for_each(|slot| put_free(slot, writer));
            }
        }
        Ok(is_saved)
    };
    writer.batches(&arena.slots, attempt, |slot, writer| {
        writer.put(lengths + 1, generation(slot).to_le_bytes());
        put_free(slot, writer);
        value(slot).map_or(Ok(()), |value| A::save(value, writer, element))
    })
}

fn generation<T>(slot: &Slot<T>) -> u32 {
    let (Slot::Occupied { generation, .. } | Slot::Vacant { generation }) = *slot;
    generation
}

fn value<T>(slot: &Slot<T>) -> Option<&T> {
    if let Slot::Occupied { value, .. } = slot { Some(value) } else { None }
}

#[inline]
fn load<T: 'static, A: LoadAs<T, K, Mark>, K, Mark>(reader: &mut Reader<'_>, at: Handle) -> Result<Arena<T>> {
    let &[lengths, element] = reader.entry(at);
    let slots = reader.take_len::<Slot<T>>(lengths)?;
    // Each vacant slot is taken off this length.
    let arena = Arena { len: slots, ..Arena::with_capacity(reader.capacity(slots)) };
    let mut loading = Loading { arena, slots, lengths, generation: 1, removed_ids: reader.context.removed_ids };
    reader.context.arenas.open(typeid::of::<T>());
    fill(&mut loading, reader, |stage| A::stage(stage, element), |reader| A::load(reader, element))?;
    loading.arena.staged = reader.context.arenas.close();
    check_free_list(&loading.arena)?;
    Ok(loading.arena)
}

/// An arena that is to have this many `slots`.
struct Loading<T> {
    arena: Arena<T>,
    slots: usize,
    /// The first of its own columns.
    lengths: u32,
    /// The next element's.
    generation: u32,
    /// The count before the arena's first element.
    removed_ids: u32,
}

impl<T> Filling<T> for Loading<T> {
    #[inline]
    fn ahead(&self, reader: &Reader<'_>) -> usize {
        if reader.plan.layout.interleaved[self.lengths as usize] {
            return 0;
        }
        let generations = reader.ready::<4>(self.lengths + 1).iter().take(STAGED.min(self.slots - self.index()));
        generations.map(|&generation| u32::from_le_bytes(generation) % 2).sum::<u32>() as usize
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn prepare(&mut self, reader: &mut Reader<'_>) -> Result<bool> {
        while self.index() < self.slots {
            let generation = reader.take_u32(self.lengths + 1)?;
            make_room(&mut self.arena.slots, self.slots);
            if generation % 2 == 1 {
                self.generation = generation;
                if let Some(open) = &mut reader.context.arenas.innermost {
                    open.element = Targeter::<T>::new(self.index() as u32, generation).to_bits();
                }
                return Ok(true);
            }
            self.arena.slots.push(Slot::Vacant { generation });
            self.arena.len -= 1;
            if generation != 0 {
                self.arena.free.push(reader.take_u32(self.lengths + 2)?);
            }
        }
        Ok(false)
    }

    #[inline]
    fn index(&self) -> usize {
        self.arena.slots.len()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put(&mut self, reader: &mut Reader<'_>, value: T) {
        push_in_place(&mut self.arena.slots, Slot::Occupied { generation: self.generation, value });
        if reader.context.forgive_removed_ids(self.removed_ids) {
            reader.context.arenas.stage_element();
        }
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

// An arena is walked even if its elements hold no references, since it may have some to remove.
impl<T, A: SaveAs<T, K, By>, K, By> SaveAs<Arena<T>, [K; 1], By> for Arena<A> {
    const REFS: Refs = A::REFS.and(Refs::Derived);

    fn saved() -> Saved {
        Saved::Arena(A::saved)
    }

    #[inline]
    fn save(arena: &Arena<T>, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        save::<T, A, K, By>(arena, writer, at)
    }
}

impl<T: 'static, A: LoadAs<T, K, Mark>, K, Mark> LoadAs<Arena<T>, [K; 1], Mark> for Arena<A> {
    const REFS: Refs = A::REFS.and(Refs::Derived);

    fn expected() -> Expected {
        Expected::Arena(A::expected)
    }

    #[inline]
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<Arena<T>> {
        load::<T, A, K, Mark>(reader, at)
    }

    fn walk(arena: &mut Arena<T>, walker: &mut Walker<'_>) {
        arena.sweep(walker);
        if A::REFS.any() {
            arena.values_mut().for_each(|element| A::walk(element, walker));
        }
    }

    fn walk_shared(arena: &Arena<T>, walker: &mut Walker<'_>) {
        if walker.sweeping().is_some() {
            walker.missed += arena.staged.len();
        }
        if A::REFS.any() {
            arena.values().for_each(|element| A::walk_shared(element, walker));
        }
    }
}

through_adapter!([T] [] Arena<T> as Arena<Same>, [Same; 1], Sized);
