//! The hidden traits that every kind of adapter implements.
//!
//! They have parameters that the compiler infers. `Kind` keeps the impls for containers, `As` and
//! the game's own adapters from overlapping. `By` picks how `As` makes its proxy: the derive passes
//! an integer literal, so when both ways exist it falls back to `i32`.

use std::marker::PhantomData;

use crate::engine::batch::{BatchLayout, Row, RowMut};
use crate::engine::{Load, LoadBatching, Reader, Refs, Save, SaveBatching, Walker, Writer};
use crate::error::Result;
use crate::schema::{Expected, Handle, Saved};

/// What `_` stands for in an adapter.
pub struct Same;

/// The `Mark` of a field with `#[target]`, whose proxy has to be made in order to be walked.
#[derive(Clone, Copy)]
pub struct Marked<By>(pub By);

/// The `Mark` of a field without `#[target]`.
#[derive(Clone, Copy)]
pub struct Unmarked;

/// An adapter's items as values, which lets a literal settle `By`.
#[allow(missing_docs)]
pub struct Saving<T, By> {
    pub refs: Refs,
    pub saved: fn() -> Saved,
    pub save: fn(&T, &mut Writer<'_>, Handle) -> Result<()>,
    by: PhantomData<By>,
}

/// The same for loading.
#[allow(missing_docs)]
pub struct Loading<T, Mark> {
    pub refs: Refs,
    pub expected: fn() -> Expected,
    pub load: fn(&mut Reader<'_>, Handle) -> Result<T>,
    pub walk: fn(&mut T, &mut Walker<'_>),
    pub walk_shared: fn(&T, &mut Walker<'_>),
    mark: PhantomData<Mark>,
}

#[allow(missing_docs)]
impl<T, By: Copy> Saving<T, By> {
    #[inline]
    pub const fn by(self, _: By) -> Self {
        self
    }
}

#[allow(missing_docs)]
impl<T, Mark: Copy> Loading<T, Mark> {
    #[inline]
    pub const fn by(self, _: Mark) -> Self {
        self
    }
}

#[allow(missing_docs)]
pub trait SaveAs<T, Kind, By> {
    const REFS: Refs;
    type Batching: SaveBatching<T>;
    const ITEMS: Saving<T, By> = Saving { refs: Self::REFS, saved: Self::saved, save: Self::save, by: PhantomData };

    fn saved() -> Saved;
    fn save(value: &T, writer: &mut Writer<'_>, at: Handle) -> Result<()>;
}

#[allow(missing_docs)]
pub trait LoadAs<T, Kind, Mark> {
    const REFS: Refs;
    type Batching: LoadBatching<T>;
    const ITEMS: Loading<T, Mark> = Loading {
        refs: Self::REFS,
        expected: Self::expected,
        load: Self::load,
        walk: Self::walk,
        walk_shared: Self::walk_shared,
        mark: PhantomData,
    };

    fn expected() -> Expected;
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<T>;
    fn walk(value: &mut T, walker: &mut Walker<'_>);
    fn walk_shared(_value: &T, _walker: &mut Walker<'_>) {}
}

/// The batching of what is stored through an adapter, which is all out of line.
pub struct Adapted<A, Kind, Choice>(PhantomData<(A, Kind, Choice)>);

impl<T, A: SaveAs<T, Kind, By>, Kind, By> SaveBatching<T> for Adapted<A, Kind, By> {
    const LAYOUT: BatchLayout = BatchLayout::OUT_OF_LINE;

    #[inline(always)]
    fn put(_: &T, _: RowMut<'_>) -> bool {
        true
    }

    #[inline(always)]
    fn save<const BATCHED: bool>(value: &T, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        A::save(value, writer, at)
    }
}

impl<T, A: LoadAs<T, Kind, Mark>, Kind, Mark> LoadBatching<T> for Adapted<A, Kind, Mark> {
    const LAYOUT: BatchLayout = BatchLayout::OUT_OF_LINE;

    #[inline(always)]
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<T> {
        A::load(reader, at)
    }

    #[inline(always)]
    fn build<const FULL: bool>(reader: &mut Reader<'_>, row: Row<'_>) -> Result<T> {
        A::load(reader, row.handle())
    }
}

impl<T: Save, By> SaveAs<T, Same, By> for Same {
    const REFS: Refs = T::__REFS;
    type Batching = T::__Batching;

    fn saved() -> Saved {
        T::__saved()
    }

    #[inline(always)]
    fn save(value: &T, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        value.__save(writer, at)
    }
}

impl<T: Load, Mark> LoadAs<T, Same, Mark> for Same {
    const REFS: Refs = T::__REFS;
    type Batching = T::__Batching;

    fn expected() -> Expected {
        T::__expected()
    }

    #[inline(always)]
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<T> {
        T::__load(reader, at)
    }

    #[inline]
    fn walk(value: &mut T, walker: &mut Walker<'_>) {
        value.__walk(walker);
    }

    fn walk_shared(value: &T, walker: &mut Walker<'_>) {
        value.__walk_shared(walker);
    }
}
