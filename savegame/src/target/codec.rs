//! Saving and loading arenas and their handles.

use super::arena::Slot;
use super::{Arena, Targeter};
use crate::codec::adapter::{LoadAs, Same, SaveAs, through_adapter};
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
}

impl<T: 'static> Load for Targeter<T> {
    const __REFS: Refs = Refs::Direct;

    fn __expected() -> Expected {
        Expected::Leaf(Leaf::Target)
    }

    #[inline]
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
fn save<'w, T>(
    arena: &Arena<T>,
    writer: &mut Writer<'w>,
    at: Handle,
    mut save: impl FnMut(&T, &mut Writer<'w>, Handle) -> Result<()>,
) -> Result<()> {
    let &[lengths, element] = writer.entry(at);
    writer.put_len::<Slot<T>>(lengths, arena.slots.len())?;
    let mut free = arena.free.iter();
    writer.each(&arena.slots, |slot, writer| {
        let (Slot::Occupied { generation, .. } | Slot::Vacant { generation }) = *slot;
        writer.put(lengths + 1, generation.to_le_bytes());
        match slot {
            Slot::Occupied { value, .. } => return save(value, writer, element),
            Slot::Vacant { generation: 0 } => {}
            Slot::Vacant { .. } => {
                writer.put(lengths + 2, free.next().expect("each vacant slot is free").to_le_bytes())
            }
        }
        Ok(())
    })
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
                Ok(value) => arena.slots.push(Slot::Occupied { generation, value }),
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
        save(arena, writer, at, A::save)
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
