//! The codecs of arenas and their handles.

mod load;
pub(super) mod save;

use std::any::type_name;

use super::{Arena, Targeter};
use crate::context::LoadContext;
use crate::engine::{Load, LoadBatching, OnStack, Reader, Refs, Save, SaveBatching, Walker, Writer, check_target};
use crate::error::Result;
use crate::impls::containers::through_adapter;
use crate::impls::numbers::{InRows, Rows};
use crate::impls::store_as::{Adapted, LoadAs, Same, SaveAs};
use crate::schema::{Expected, Handle, Leaf, Name, Saved};

impl<T> Save for Targeter<T> {
    const __REFS: Refs = Refs::Direct;
    type __Batching = Rows<4, 2>;

    fn __saved() -> Saved {
        Saved::Named(Name::Type(type_name::<Self>), || Saved::Leaf(Leaf::Target))
    }

    #[inline]
    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        Rows::<4, 2>::save::<false>(self, writer, at)
    }
}

crate::engine::by_value!([T] Targeter<T>);

impl<T: 'static> Load for Targeter<T> {
    const __REFS: Refs = Refs::Direct;
    type __Batching = Rows<4, 2>;

    fn __expected() -> Expected {
        Expected::Named(Name::Type(type_name::<Self>), || Expected::Leaf(Leaf::Target))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        Rows::<4, 2>::load(reader, at)
    }

    #[inline]
    fn __walk(&mut self, walker: &mut Walker<'_>) {
        if !self.is_null() {
            *self = walker.visit(typeid::of::<Self>(), self.to_bits()).map_or(Self::NULL, Self::from_bits);
        }
    }

    fn __walk_shared(&self, walker: &mut Walker<'_>) {
        let is_kept =
            self.is_null() || walker.replacement(typeid::of::<Self>(), self.to_bits()) == Some(self.to_bits());
        walker.missed += usize::from(!is_kept);
    }
}

impl<T> InRows<4, 2> for Targeter<T> {
    /// Null is stored as slot 0, so that it does not widen the column.
    #[inline(always)]
    fn to_rows(&self) -> [[u8; 4]; 2] {
        [self.index.wrapping_add(1).to_le_bytes(), self.generation.get().to_le_bytes()]
    }

    #[inline(always)]
    fn from_rows([slot, generation]: [[u8; 4]; 2], _: u32, _: &mut LoadContext<'_>) -> Result<Self> {
        target(slot, generation)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn target<T>(slot: [u8; 4], generation: [u8; 4]) -> Result<Targeter<T>> {
    let (slot, generation) = (u32::from_le_bytes(slot), u32::from_le_bytes(generation));
    check_target(slot, generation)?;
    Ok(Targeter::new(slot.wrapping_sub(1), generation))
}

// An arena is walked even if its elements hold no references, since it may have some to remove.
impl<T, A: SaveAs<T, K, By>, K, By> SaveAs<Arena<T>, [K; 1], By> for Arena<A> {
    const REFS: Refs = A::REFS.and(Refs::Derived);
    type Batching = Adapted<Self, [K; 1], By>;

    fn saved() -> Saved {
        Saved::Arena(A::saved)
    }

    #[inline]
    fn save(arena: &Arena<T>, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        save::save::<T, A::Batching>(arena, writer, at)
    }
}

impl<T: 'static, A: LoadAs<T, K, Mark>, K, Mark> LoadAs<Arena<T>, [K; 1], Mark> for Arena<A> {
    const REFS: Refs = A::REFS.and(Refs::Derived);
    type Batching = Adapted<Self, [K; 1], Mark>;

    fn expected() -> Expected {
        Expected::Arena(A::expected)
    }

    #[inline]
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<Arena<T>> {
        reader.with_stack_for::<T, _>(|reader| load::load::<T, A::Batching>(reader, at))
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
