//! Sequences. They all have one shape, so one can be swapped for another.

use std::collections::{LinkedList, VecDeque};
use std::hint::select_unpredictable;
use std::marker::PhantomData;

use super::containers::{nest_adapter, through_adapter};
use super::store_as::Same;
use crate::engine::batch::{BatchLayout, Row, RowMut};
use crate::engine::{Load, LoadBatching, Reader, Refs, Save, SaveBatching, Unbatched, Writer};
use crate::error::Result;
use crate::hints::prefetch;
use crate::schema::entries::SequenceEntry;
use crate::schema::{Description, Handle, Saved};

/// Saves a sequence whose elements lie side by side.
#[inline]
pub(crate) fn save_slice<T, B: SaveBatching<T>>(values: &[T], writer: &mut Writer<'_>, at: Handle) -> Result<()> {
    let SequenceEntry { lengths, element } = writer.entry(at);
    writer.put_len::<T>(lengths, values.len())?;
    if values.is_empty() { Ok(()) } else { B::save_slice(values, writer, element) }
}

/// Saves any other sequence.
#[inline]
pub(crate) fn save_each<'v, T: 'v, B: SaveBatching<T>>(
    values: impl ExactSizeIterator<Item = &'v T>,
    writer: &mut Writer<'_>,
    at: Handle,
) -> Result<()> {
    let SequenceEntry { lengths, element } = writer.entry(at);
    writer.put_len::<T>(lengths, values.len())?;
    writer.each(values, |value, writer| writer.one::<T, B>(value, element))
}

/// A sequence that is loaded by way of a `Vec`.
pub trait FromVec<T>: Default {
    /// Charges whatever it takes besides the `Vec`'s memory.
    fn from_vec(values: Vec<T>, reader: &mut Reader<'_>) -> Result<Self>;
}

macro_rules! in_place {
    ($($type:ty),*) => {$(
        impl<T> FromVec<T> for $type {
            #[inline]
            fn from_vec(values: Vec<T>, _: &mut Reader<'_>) -> Result<Self> {
                Ok(values.into())
            }
        }
    )*};
}

in_place!(Vec<T>, Box<[T]>, VecDeque<T>);

impl<T> FromVec<T> for LinkedList<T> {
    fn from_vec(values: Vec<T>, reader: &mut Reader<'_>) -> Result<Self> {
        reader.budget.spend_on_nodes::<T>(values.len()).map(|()| values.into_iter().collect())
    }
}

#[inline]
pub(crate) fn load<T, B: LoadBatching<T>, S: FromVec<T>>(reader: &mut Reader<'_>, at: Handle) -> Result<S> {
    match reader.take_u32(reader.entry::<SequenceEntry>(at).lengths)? {
        0 => Ok(S::default()),
        len => load_elements::<T, B, S>(reader, at, len as usize),
    }
}

/// Loads the elements of a sequence whose length has been read.
#[cfg_attr(not(debug_assertions), inline(always))]
fn load_elements<T, B: LoadBatching<T>, S: FromVec<T>>(reader: &mut Reader<'_>, at: Handle, len: usize) -> Result<S> {
    S::from_vec(load_slice::<T, B>(reader, at, len)?.into_vec(), reader)
}

/// It returns a box, which is a word less than a `Vec`.
#[inline(never)]
fn load_slice<T, B: LoadBatching<T>>(reader: &mut Reader<'_>, at: Handle, len: usize) -> Result<Box<[T]>> {
    reader.budget.spend_on::<T>(len)?;
    B::load_vec(reader, reader.entry::<SequenceEntry>(at).element, len).map(Vec::into_boxed_slice)
}

/// The batching of a sequence of `T`, whose length is inline.
pub struct Sequence<T>(PhantomData<T>);

impl<T: Save, S: AsRef<[T]> + ?Sized> SaveBatching<S> for Sequence<T> {
    const LAYOUT: BatchLayout = BatchLayout::SEQUENCE;

    #[inline(always)]
    fn put(values: &S, mut row: RowMut<'_>) -> bool {
        let values = values.as_ref();
        row.set(0, (values.len() as u32).to_le_bytes());
        // An empty slice points at no page, and finding that out is slow.
        prefetch(select_unpredictable(values.is_empty(), row.address(), values.as_ptr().cast()));
        !values.is_empty()
    }

    #[inline]
    fn save<const BATCHED: bool>(values: &S, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        if !BATCHED {
            return save_slice::<T, T::__Batching>(values.as_ref(), writer, at);
        }
        writer.charge_len::<T>(values.as_ref().len())?;
        <T::__Batching>::save_slice(values.as_ref(), writer, writer.entry::<SequenceEntry>(at).element)
    }

    #[inline(always)]
    fn has_out_of_line(values: &S) -> bool {
        !values.as_ref().is_empty()
    }
}

impl<T: Load, S: FromVec<T>> LoadBatching<S> for Sequence<T> {
    const LAYOUT: BatchLayout = BatchLayout::SEQUENCE;

    #[inline]
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<S> {
        load::<T, T::__Batching, S>(reader, at)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn build<const FULL: bool>(reader: &mut Reader<'_>, row: Row<'_>) -> Result<S> {
        match if FULL { u32::from_le_bytes(row.get(0)) } else { 0 } {
            0 => Ok(S::default()),
            len => load_elements::<T, T::__Batching, S>(reader, row.handle(), len as usize),
        }
    }
}

macro_rules! sequences {
    ($($type:ty as $adapter:ty, $plain:ty: |$values:ident, $writer:ident, $at:ident| $save:expr;)*) => {$(
        nest_adapter!(
            $type as $adapter,
            shape: |element| Description::Seq(element),
            save: |$values, $writer, $at| $save,
            load: |reader, at| load::<T, A::Batching, _>(reader, at),
            parts: |values| values.iter_mut(), values.iter(),
        );
        through_adapter!(load [T] [] $type as $plain, [Same; 1], Sequence<T>);
    )*};
}

sequences! {
    Vec<T> as Vec<A>, Vec<Same>: |values, writer, at| save_slice::<T, A::Batching>(values, writer, at);
    Box<[T]> as Box<[A]>, Box<[Same]>: |values, writer, at| save_slice::<T, A::Batching>(values, writer, at);
    VecDeque<T> as VecDeque<A>, VecDeque<Same>: |values, writer, at| save_each::<T, A::Batching>(values.iter(), writer, at);
    LinkedList<T> as LinkedList<A>, LinkedList<Same>: |values, writer, at| {
        writer.budget.spend_on_nodes::<T>(values.len())?;
        save_each::<T, A::Batching>(values.iter(), writer, at)
    };
}

through_adapter!(save [T] [] Vec<T> as Vec<Same>, [Same; 1], Sequence<T>);
through_adapter!(save [T] [] VecDeque<T> as VecDeque<Same>, [Same; 1], Unbatched);
through_adapter!(save [T] [] LinkedList<T> as LinkedList<Same>, [Same; 1], Unbatched);

impl<T: Save> Save for [T] {
    const __REFS: Refs = T::__REFS;
    const __SHARING: crate::engine::Sharing = crate::engine::Sharing::Slice;
    type __Batching = Sequence<T>;

    fn __saved() -> Saved {
        Saved::Seq(T::__saved)
    }

    #[inline]
    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        save_slice::<T, T::__Batching>(self, writer, at)
    }
}
