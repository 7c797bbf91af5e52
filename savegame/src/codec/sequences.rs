//! Sequences. They all have one shape, so one can be swapped for another.

use std::collections::{LinkedList, VecDeque};
use std::hint::select_unpredictable;
use std::mem::forget;
use std::ops::Range;

use super::staging::{Row, RowMut, Staging};
use super::{Load, OnStack, Reader, Refs, Save, Walker, Writer};
use crate::error::Result;
use crate::hints::prefetch;
use crate::schema::{Expected, Handle, Saved};

/// Saves a sequence whose elements will be loaded as `T`.
#[inline]
pub(crate) fn save<'w, 'v, T: 'v>(
    elements: impl ExactSizeIterator<Item = &'v T>,
    writer: &mut Writer<'w>,
    at: Handle,
    mut save: impl FnMut(&'v T, &mut Writer<'w>, Handle) -> Result<()>,
) -> Result<()> {
    let &[lengths, element] = writer.entry(at);
    writer.put_len::<T>(lengths, elements.len())?;
    writer.each(elements, |value, writer| save(value, writer, element))
}

#[inline]
pub(crate) fn load<'r, T>(
    reader: &mut Reader<'r>,
    at: Handle,
    mut load: impl FnMut(&mut Reader<'r>, Handle) -> Result<T>,
) -> Result<Vec<T>> {
    let &[lengths, element] = reader.entry(at);
    let len = reader.take_len::<T>(lengths)?;
    reader.with_stack_for::<T, _>(|reader| load_each(reader, len, |reader| load(reader, element)))
}

#[inline]
pub(super) fn load_each<'r, T>(
    reader: &mut Reader<'r>,
    len: usize,
    mut load: impl FnMut(&mut Reader<'r>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut values = reader.vec_for(len);
    for index in 0..len {
        make_room(&mut values, len);
        match load(reader) {
            Ok(value) => push_in_place(&mut values, value),
            Err(error) => return Err(error.in_element(index)),
        }
    }
    Ok(values)
}

#[inline]
pub(super) fn load_vec<T: Load>(reader: &mut Reader<'_>, at: Handle, len: usize) -> Result<Vec<T>> {
    let mut values: Vec<T> = reader.vec_for(len);
    while values.len() < len {
        if const { T::__STAGING.for_loading::<T>().suits_many() }
            && let Some(claim) = reader.claim(at, &T::__STAGING, len - values.len())
        {
            build_each(reader, at, &claim.bytes, claim.rows.clone(), &mut values)?;
            reader.release(at, claim);
        } else {
            make_room(&mut values, len);
            match T::__load(reader, at) {
                Ok(value) => push_in_place(&mut values, value),
                Err(error) => return Err(error.in_element(values.len())),
            }
        }
    }
    Ok(values)
}

/// Each of the rows is at least a byte of the file, so `values` has room for them.
/// As arguments, the three buffers are known not to overlap.
#[inline]
fn build_each<T: Load>(
    reader: &mut Reader<'_>,
    at: Handle,
    window: &[u8],
    mut rows: Range<usize>,
    values: &mut Vec<T>,
) -> Result<()> {
    loop {
        let next_rest = reader.next_rest(at, &T::__STAGING, rows.start).min(rows.end);
        for row in rows.start..next_rest {
            build_one::<T, false>(reader, window, row, values)?;
        }
        if next_rest == rows.end {
            return Ok(());
        }
        build_with_rest(reader, window, next_rest, values)?;
        rows.start = next_rest + 1;
    }
}

#[inline(never)]
fn build_with_rest<T: Load>(reader: &mut Reader<'_>, window: &[u8], row: usize, values: &mut Vec<T>) -> Result<()> {
    build_one::<T, true>(reader, window, row, values)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn build_one<T: Load, const REST: bool>(
    reader: &mut Reader<'_>,
    window: &[u8],
    row: usize,
    values: &mut Vec<T>,
) -> Result<()> {
    assert_room(values);
    match T::__build::<REST>(reader, Row::new(window, T::__STAGING.size(), row)) {
        Ok(value) => push_in_place(values, value),
        Err(error) => return Err(error.in_element(values.len())),
    }
    Ok(())
}

/// Checking before a value is built lets each of its fields be stored as soon as it is read.
#[inline(always)]
pub(crate) fn assert_room<T>(values: &Vec<T>) {
    assert!(values.len() < values.capacity(), "room is made before values are loaded");
}

/// Pushes onto a vector that has room. With no path on which the value is dropped, the compiler
/// builds it in place. Copying it from the stack would stall on the stores that have just filled it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn push_in_place<T>(values: &mut Vec<T>, value: T) {
    if values.len() < values.capacity() {
        values.push(value);
    } else {
        forget(value);
        unreachable!("room was made before the value was loaded");
    }
}

/// Makes room for the next of `len` values. Only values that take no bytes in the file find none.
/// Doubling would take more memory than was charged.
#[inline]
pub(crate) fn make_room<T>(values: &mut Vec<T>, len: usize) {
    if values.len() == values.capacity() {
        values.reserve_exact(len - values.len());
    }
}

pub(super) fn save_linked<'w, T>(
    list: &LinkedList<T>,
    writer: &mut Writer<'w>,
    at: Handle,
    save_element: impl FnMut(&T, &mut Writer<'w>, Handle) -> Result<()>,
) -> Result<()> {
    writer.budget.spend_on_nodes::<T>(list.len())?;
    save(list.iter(), writer, at, save_element)
}

pub(super) fn link<T>(values: Vec<T>, reader: &mut Reader<'_>) -> Result<LinkedList<T>> {
    reader.budget.spend_on_nodes::<T>(values.len()).map(|()| values.into_iter().collect())
}

/// For a sequence that takes over the `Vec`'s memory.
#[inline]
fn in_place<T, S: From<Vec<T>>>(values: Vec<T>, _reader: &mut Reader<'_>) -> Result<S> {
    Ok(values.into())
}

#[inline]
pub(crate) fn walk_each<'v, T: Load + 'v>(elements: impl IntoIterator<Item = &'v mut T>, walker: &mut Walker<'_>) {
    if T::__REFS.any() {
        elements.into_iter().for_each(|element| element.__walk(walker));
    }
}

#[inline]
pub(crate) fn walk_each_shared<'v, T: Load>(elements: impl IntoIterator<Item = &'v T>, walker: &mut Walker<'_>) {
    if T::__REFS.any() {
        elements.into_iter().for_each(|element| element.__walk_shared(walker));
    }
}

impl<T: Save> Save for [T] {
    const __REFS: Refs = T::__REFS;
    const __STAGING: Staging = Staging::SEQUENCE;

    fn __saved() -> Saved {
        Saved::Seq(T::__saved)
    }

    #[inline]
    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        let &[lengths, element] = writer.entry(at);
        writer.put_len::<T>(lengths, self.len())?;
        match self.is_empty() {
            true => Ok(()),
            false => T::__save_slice(self, writer, element),
        }
    }

    #[inline(always)]
    fn __put(&self, mut row: RowMut<'_>) -> bool {
        row.set(0, (self.len() as u32).to_le_bytes());
        // An empty slice points at no page, and finding that out is slow.
        prefetch(select_unpredictable(self.is_empty(), row.address(), self.as_ptr().cast()));
        !self.is_empty()
    }

    #[inline(always)]
    fn __has_rest(&self) -> bool {
        !self.is_empty()
    }

    #[inline]
    fn __save_rest(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        writer.charge_len::<T>(self.len())?;
        T::__save_slice(self, writer, writer.handle(at + 1))
    }
}

/// Implements `Save` for a sequence that derefs to a slice.
macro_rules! save_as_slice {
    ([$($generics:tt)*] $type:ty) => {
        impl<T: Save, $($generics)*> Save for $type {
            const __REFS: Refs = T::__REFS;
            const __STAGING: Staging = Staging::SEQUENCE;

            fn __saved() -> Saved {
                Saved::Seq(T::__saved)
            }

            #[inline]
            fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                <[T]>::__save(self, writer, at)
            }

            #[inline(always)]
            fn __put(&self, row: RowMut<'_>) -> bool {
                <[T]>::__put(self, row)
            }

            #[inline(always)]
            fn __has_rest(&self) -> bool {
                !self.is_empty()
            }

            #[inline]
            fn __save_rest(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                <[T]>::__save_rest(self, writer, at)
            }
        }
    };
}

#[cfg(any(feature = "arrayvec-0_7", feature = "smallvec"))]
pub(crate) use save_as_slice;

save_as_slice!([] Vec<T>);

macro_rules! save_sequences {
    ($($type:ty => |$this:ident, $writer:ident, $at:ident| $save:expr;)*) => {$(
        impl<T: Save> Save for $type {
            const __REFS: Refs = T::__REFS;

            fn __saved() -> Saved {
                Saved::Seq(T::__saved)
            }

            #[inline]
            fn __save(&self, $writer: &mut Writer<'_>, $at: Handle) -> Result<()> {
                let $this = self;
                $save
            }
        }
    )*};
}

save_sequences! {
    VecDeque<T> => |values, writer, at| save(values.iter(), writer, at, |value, writer, at| writer.one(value, at));
    LinkedList<T> => |values, writer, at| save_linked(values, writer, at, |value, writer, at| writer.one(value, at));
}

/// Loads the elements of a sequence whose length has been read.
#[inline(never)]
fn load_elements<T: Load, S>(
    reader: &mut Reader<'_>,
    at: Handle,
    len: usize,
    from_vec: impl FnOnce(Vec<T>, &mut Reader<'_>) -> Result<S>,
) -> Result<S> {
    reader.budget.spend_on::<T>(len)?;
    let values = T::__load_vec(reader, reader.table[at as usize + 1], len)?;
    from_vec(values, reader)
}

macro_rules! load_sequences {
    ($($type:ty => $from_vec:expr;)*) => {$(
        impl<T: Load> Load for $type {
            const __REFS: Refs = T::__REFS;
            const __STAGING: Staging = Staging::SEQUENCE;

            fn __expected() -> Expected {
                Expected::Seq(T::__expected)
            }

            #[inline]
            fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
                match reader.take_length(at)? {
                    0 => Ok(Self::default()),
                    len => load_elements(reader, at, len, $from_vec),
                }
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn __build<const REST: bool>(reader: &mut Reader<'_>, row: Row<'_>) -> Result<Self> {
                match if REST { u32::from_le_bytes(row.get(0)) } else { 0 } {
                    0 => Ok(Self::default()),
                    len => load_elements(reader, row.handle(), len as usize, $from_vec),
                }
            }

            #[inline]
            fn __walk(&mut self, walker: &mut Walker<'_>) {
                walk_each(self.iter_mut(), walker);
            }

            #[inline]
            fn __walk_shared(&self, walker: &mut Walker<'_>) {
                walk_each_shared(self.iter(), walker);
            }
        }
    )*};
}

load_sequences! {
    Vec<T> => in_place;
    Box<[T]> => in_place;
    VecDeque<T> => in_place;
    LinkedList<T> => link;
}
