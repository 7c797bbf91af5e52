//! The batching of derived types. The derive writes a type's layout and its code from one walk over its fields.

use std::marker::PhantomData;

use super::read_from::{InBatch, ReadFrom};
use crate::engine::batch::{BatchLayout, Row, RowMut};
use crate::engine::{LoadBatching, Reader, SaveBatching, Writer};
use crate::error::Result;
use crate::schema::Handle;

/// The batching of a derived type, or of the `remote` type of the adapter `A`.
pub struct Derived<A = ()>(PhantomData<A>);

/// What `derive(Save)` writes. The game's expressions are in its scope, hence the names.
#[allow(missing_docs)]
pub trait DerivedSave<A = ()> {
    const __LAYOUT: BatchLayout;

    fn __put(&self, row: RowMut<'_>) -> bool;
    fn __write<const BATCHED: bool>(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()>;
}

/// What `derive(Load)` writes.
#[allow(missing_docs)]
pub trait DerivedLoad<A = ()>: Sized {
    const __LAYOUT: BatchLayout;

    fn __read<From: ReadFrom>(reader: &mut Reader<'_>, from: From) -> Result<Self>;
}

impl<T: DerivedSave<A> + ?Sized, A> SaveBatching<T> for Derived<A> {
    const LAYOUT: BatchLayout = T::__LAYOUT;

    #[inline(always)]
    fn put(value: &T, row: RowMut<'_>) -> bool {
        value.__put(row)
    }

    #[inline(always)]
    fn save<const BATCHED: bool>(value: &T, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        value.__write::<BATCHED>(writer, at)
    }
}

impl<T: DerivedLoad<A>, A> LoadBatching<T> for Derived<A> {
    const LAYOUT: BatchLayout = T::__LAYOUT;

    #[inline(always)]
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<T> {
        T::__read(reader, at)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn build<const FULL: bool>(reader: &mut Reader<'_>, row: Row<'_>) -> Result<T> {
        T::__read(reader, InBatch::<FULL>(row))
    }
}
