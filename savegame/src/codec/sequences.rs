//! Sequences. They all have one shape, so one can be swapped for another.

use std::collections::{LinkedList, VecDeque};

use super::batch::{Field, gathered, nonzero};
use super::staging::{FEWEST_STAGED, Filling, Stage, Staged, fill, make_room, push_in_place, staged};
use super::writer::too_long;
use super::{Load, Reader, Refs, Save, Walker, Writer};
use crate::error::Result;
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
    load_each(reader, len, |reader| load(reader, element))
}

#[inline]
pub(super) fn load_each<'r, T>(
    reader: &mut Reader<'r>,
    len: usize,
    mut load: impl FnMut(&mut Reader<'r>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut values = Vec::with_capacity(reader.capacity(len));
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
    match len < FEWEST_STAGED {
        true => load_each(reader, len, |reader| T::__load(reader, at)),
        false => load_long_vec(reader, at, len),
    }
}

#[inline(never)]
fn load_long_vec<T: Load>(reader: &mut Reader<'_>, at: Handle, len: usize) -> Result<Vec<T>> {
    let mut vector = Vector { values: Vec::with_capacity(reader.capacity(len)), len };
    fill(&mut vector, reader, |stage| T::__stage(stage, at), |reader| T::__load(reader, at))?;
    Ok(vector.values)
}

/// A vector that is to have `len` values.
struct Vector<T> {
    values: Vec<T>,
    len: usize,
}

impl<T> Filling<T> for Vector<T> {
    #[inline]
    fn ahead(&self, _: &Reader<'_>) -> usize {
        self.len - self.values.len()
    }

    #[inline]
    fn prepare(&mut self, _: &mut Reader<'_>) -> Result<bool> {
        make_room(&mut self.values, self.len);
        Ok(self.values.len() < self.len)
    }

    fn index(&self) -> usize {
        self.values.len()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put(&mut self, _: &mut Reader<'_>, element: T) {
        push_in_place(&mut self.values, element);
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
        let &[lengths, element] = writer.entry(at);
        let mut total = 0u64;
        let filled = nonzero(writer.put_each(lengths, owners, |owner| {
            // Any length that is too long shows in the total, which a batch is too short to overflow.
            total += (field(owner).len() as u64).min(1 << u32::BITS);
            (field(owner).len() as u32).to_le_bytes()
        }));
        if total == 0 {
            return Ok(());
        }
        writer.budget.spend_on::<T>(u32::try_from(total).map_err(|_| too_long())? as usize)?;
        gathered(filled.map(|index| field(owners[index])), |slices| writer.flatten(slices, element))
    }
}

macro_rules! save_sequences {
    ($($type:ty => |$this:ident, $writer:ident, $at:ident| $save:expr $(, $slice:path)?;)*) => {$(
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

            $(#[inline]
            fn __save_batch<'v, O: ?Sized>(owners: &[&'v O], field: impl Field<'v, O, Self>, writer: &mut Writer<'_>, at: Handle) -> Result<()> where Self: 'v {
                <[T]>::__save_batch(owners, move |owner| $slice(field(owner)), writer, at)
            })?
        }
    )*};
}

save_sequences! {
    Vec<T> => |values, writer, at| values.as_slice().__save(writer, at), Vec::as_slice;
    VecDeque<T> => |values, writer, at| save(values.iter(), writer, at, T::__save);
    LinkedList<T> => |values, writer, at| save_linked(values, writer, at, T::__save);
}

macro_rules! load_sequences {
    ($($type:ty => $from_vec:expr;)*) => {$(
        impl<T: Load> Load for $type {
            const __REFS: Refs = T::__REFS;

            fn __expected() -> Expected {
                Expected::Seq(T::__expected)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
                let &[lengths, element] = reader.entry(at);
                match reader.take_len::<T>(lengths)? {
                    0 => Ok(Self::default()),
                    len => $from_vec(T::__load_vec(reader, element, len)?, reader),
                }
            }

            #[inline]
            fn __stage(stage: &mut Stage<'_, '_>, at: Handle) -> impl Staged<Self> + use<T> {
                let [lengths, element] = stage.entry(at);
                let lengths = stage.rows(lengths);
                staged(
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    move |reader, row| match u32::from_le_bytes(lengths.get(row)) as usize {
                        0 => Ok(Self::default()),
                        len => {
                            reader.budget.spend_on::<T>(len)?;
                            $from_vec(T::__load_vec(reader, element, len)?, reader)
                        }
                    },
                )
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
