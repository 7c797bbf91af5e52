//! Saving and loading arenas and their handles.

use std::cell::Cell;

use super::arena::Slot;
use super::{Arena, Targeter};
use crate::codec::adapter::{LoadAs, Same, SaveAs, through_adapter};
use crate::codec::batch::gathered;
use crate::codec::sequences::push;
use crate::codec::{Load, Reader, Refs, Save, Walker, Writer};
use crate::error::{Error, Result};
use crate::schema::{Expected, Handle, Leaf, Saved};

impl<T> Save for Targeter<T> {
    const __REFS: Refs = Refs::Direct;

    fn __saved() -> Saved {
        Saved::Leaf(Leaf::Target)
    }

    // Null is stored as slot 0, so that it does not widen the column.
    #[inline]
    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        writer.put(at, self.index.wrapping_add(1).to_le_bytes());
        writer.put(at + 1, self.generation.get().to_le_bytes());
        Ok(())
    }

    #[inline(never)]
    fn __save_batch(values: &[&Self], writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        writer.put_each(at, values, |target| target.index.wrapping_add(1).to_le_bytes());
        writer.put_each(at + 1, values, |target| target.generation.get().to_le_bytes());
        Ok(())
    }
}

impl<T: 'static> Load for Targeter<T> {
    const __REFS: Refs = Refs::Direct;

    fn __expected() -> Expected {
        Expected::Leaf(Leaf::Target)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        let (slot, generation) = (reader.take_u32(at)?, reader.take_u32(at + 1)?);
        match generation == 1 || generation % 2 == 1 && slot != 0 {
            true => Ok(Self::new(slot.wrapping_sub(1), generation)),
            false => Err(Error::damaged("a reference has an impossible generation")),
        }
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
fn load<'r, T>(
    reader: &mut Reader<'r>,
    at: Handle,
    mut load: impl FnMut(&mut Reader<'r>, Handle) -> Result<T>,
) -> Result<Arena<T>> {
    let &[lengths, element] = reader.entry(at);
    let count = reader.take_len::<Slot<T>>(lengths)?;
    let mut arena = Arena::with_capacity(reader.capacity(count));
    let before = reader.context.removed_ids;
    reader.context.arenas.open(typeid::of::<T>());
    for index in 0..count {
        let generation = reader.take_u32(lengths + 1)?;
        if generation % 2 == 1 {
            let bits = Targeter::<T>::new(index as u32, generation).to_bits();
            if let Some(open) = &mut reader.context.arenas.innermost {
                open.element = bits;
            }
            match load(reader, element) {
                Ok(value) => push(&mut arena.slots, Slot::Occupied { generation, value }),
                Err(error) => return Err(error.in_element(index)),
            }
            if reader.context.forgive_removed_ids(before) {
                reader.context.arenas.stage_element();
            }
            arena.len += 1;
        } else {
            arena.slots.push(Slot::Vacant { generation });
            if generation != 0 {
                arena.free.push(reader.take_u32(lengths + 2)?);
            }
        }
    }
    arena.staged = reader.context.arenas.close();
    check_free_list(&arena)?;
    Ok(arena)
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

impl<T, A: LoadAs<T, K, Mark>, K, Mark> LoadAs<Arena<T>, [K; 1], Mark> for Arena<A> {
    const REFS: Refs = A::REFS.and(Refs::Derived);

    fn expected() -> Expected {
        Expected::Arena(A::expected)
    }

    #[inline]
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<Arena<T>> {
        load(reader, at, A::load)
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
