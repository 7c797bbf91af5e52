//! Arrays. All the elements share one set of columns.

use super::batch::Field;
use super::{Load, Reader, Refs, Save, Walker, Writer};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::{Expected, Handle, Saved};

/// Vectors and matrices are this short, and are copied without a loop.
const LONGEST_SHORT: usize = 16;

#[inline]
pub(super) fn load_each<'r, T, const N: usize>(
    reader: &mut Reader<'r>,
    mut load: impl FnMut(&mut Reader<'r>) -> Result<T>,
) -> Result<[T; N]> {
    let mut values = [const { None }; N];
    for (index, value) in values.iter_mut().enumerate() {
        *value = Some(load(reader).map_err(|error| error.in_element(index))?);
    }
    Ok(std::array::from_fn(|index| values[index].take().expect("every element was loaded")))
}

impl<T: Save, const N: usize> Save for [T; N] {
    const __REFS: Refs = T::__REFS;

    fn __saved() -> Saved {
        Saved::Array(N, T::__saved)
    }

    #[inline]
    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        if u32::try_from(N).is_err() {
            return Err(Error::new(ErrorKind::LimitExceeded, "an array is longer than 2^32 - 1; split it"));
        }
        let &[element] = writer.entry(at);
        T::__save_slice(self, writer, element)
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
        if u32::try_from(N).is_err() {
            return writer.fields(owners, field, Writer::rows, at);
        }
        let &[element] = writer.entry(at);
        if const { 0 < N && N <= LONGEST_SHORT } {
            return T::__save_arrays(owners, field, writer, element);
        }
        writer.fields(owners, |owner| &field(owner)[..], Writer::flatten, element)
    }
}

impl<T: Load, const N: usize> Load for [T; N] {
    const __REFS: Refs = T::__REFS;

    fn __expected() -> Expected {
        Expected::Array(N, T::__expected)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        let &[element] = reader.entry(at);
        T::__load_array(reader, element)
    }

    fn __load_boxed(reader: &mut Reader<'_>, at: Handle) -> Result<Box<Self>> {
        let &[element] = reader.entry(at);
        let values = T::__load_vec(reader, element, N)?.into_boxed_slice();
        Ok(values.try_into().ok().expect("exactly N elements were loaded"))
    }

    #[inline]
    fn __walk(&mut self, walker: &mut Walker<'_>) {
        super::sequences::walk_each(self, walker);
    }

    #[inline]
    fn __walk_shared(&self, walker: &mut Walker<'_>) {
        super::sequences::walk_each_shared(self, walker);
    }
}
