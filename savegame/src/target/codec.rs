//! The codecs of arenas and their handles.

mod load;
mod save;

use std::any::type_name;

use super::{Arena, Targeter};
use crate::codec::adapter::{LoadAs, Same, SaveAs, through_adapter};
use crate::codec::staging::{Row, RowMut, Staging};
use crate::codec::{Load, OnStack, Reader, Refs, Save, Walker, Writer};
use crate::error::{Error, Result};
use crate::schema::{Expected, Handle, Leaf, Name, Saved};

impl<T> Save for Targeter<T> {
    const __REFS: Refs = Refs::Direct;
    const __STAGING: Staging = Staging::numbers(4, 2);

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

    #[inline(always)]
    fn __put(&self, mut row: RowMut<'_>) -> bool {
        row.set(0, self.index.wrapping_add(1).to_le_bytes());
        row.set(1, self.generation.get().to_le_bytes());
        false
    }
}

impl<T: 'static> Load for Targeter<T> {
    const __REFS: Refs = Refs::Direct;
    const __STAGING: Staging = Staging::numbers(4, 2);

    fn __expected() -> Expected {
        Expected::Named(Name::Type(type_name::<Self>), || Expected::Leaf(Leaf::Target))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        target(reader.take(at)?, reader.take(at + 1)?)
    }

    #[inline(always)]
    fn __build<const REST: bool>(_: &mut Reader<'_>, row: Row<'_>) -> Result<Self> {
        target(row.get(0), row.get(1))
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

// An arena is walked even if its elements hold no references, since it may have some to remove.
impl<T, A: SaveAs<T, K, By>, K, By> SaveAs<Arena<T>, [K; 1], By> for Arena<A> {
    const REFS: Refs = A::REFS.and(Refs::Derived);

    fn saved() -> Saved {
        Saved::Arena(A::saved)
    }

    #[inline]
    fn save(arena: &Arena<T>, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        save::save::<T, A, K, By>(arena, writer, at)
    }
}

impl<T: 'static, A: LoadAs<T, K, Mark>, K, Mark> LoadAs<Arena<T>, [K; 1], Mark> for Arena<A> {
    const REFS: Refs = A::REFS.and(Refs::Derived);

    fn expected() -> Expected {
        Expected::Arena(A::expected)
    }

    #[inline]
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<Arena<T>> {
        reader.with_stack_for::<T, _>(|reader| load::load::<T, A, K, Mark>(reader, at))
    }

    fn walk(arena: &mut Arena<T>, walker: &mut Walker<'_>) {
        if walker.is_sweeping() && !arena.staged.is_empty() {
            arena.sweep(walker, A::walk);
        } else if A::REFS.any() {
            arena.values_mut().for_each(|element| A::walk(element, walker));
        }
    }

    fn walk_shared(arena: &Arena<T>, walker: &mut Walker<'_>) {
        if walker.is_sweeping() {
            walker.missed += arena.staged.len();
        }
        if A::REFS.any() {
            arena.values().for_each(|element| A::walk_shared(element, walker));
        }
    }
}

through_adapter!([T] [] Arena<T> as Arena<Same>, [Same; 1], Sized);
