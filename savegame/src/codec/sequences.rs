//! Sequences. They all have one shape, so one can be swapped for another.

use std::collections::{LinkedList, VecDeque};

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
        match load(reader) {
            Ok(value) => values.push(value),
            Err(error) => return Err(error.in_element(index)),
        }
    }
    Ok(values)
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
}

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
    Vec<T> => |values, writer, at| values.as_slice().__save(writer, at);
    VecDeque<T> => |values, writer, at| save(values.iter(), writer, at, T::__save);
    LinkedList<T> => |values, writer, at| save(values.iter(), writer, at, T::__save);
}

macro_rules! load_sequences {
    ($($type:ty => $from_vec:expr;)*) => {$(
        impl<T: Load> Load for $type {
            const __REFS: Refs = T::__REFS;

            fn __expected() -> Expected {
                Expected::Seq(T::__expected)
            }

            #[inline]
            fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
                let &[lengths, element] = reader.entry(at);
                match reader.take_len::<T>(lengths)? {
                    0 => Ok(Self::default()),
                    len => T::__load_vec(reader, element, len).map($from_vec),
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
    Vec<T> => std::convert::identity;
    Box<[T]> => Vec::into_boxed_slice;
    VecDeque<T> => VecDeque::from;
    LinkedList<T> => LinkedList::from_iter;
}
