//! Arrays. All the elements share one set of columns.

use super::staging::{Row, RowMut, Staging};
use super::{Load, Reader, Refs, Save, Walker, Writer};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::{Expected, Handle, Saved};

#[cfg_attr(not(debug_assertions), inline(always))]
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
    const __STAGING: Staging = Staging::array(&T::__STAGING, N);

    fn __saved() -> Saved {
        Saved::Array(N, T::__saved)
    }

    #[inline]
    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        if u32::try_from(N).is_err() {
            return Err(Error::new(ErrorKind::LimitExceeded, "an array is longer than 2^32 - 1; split it"));
        }
        let &[element] = writer.entry(at);
        // Plain numbers are copied whole. Others would open a window on the column that the array's own lane fills.
        if const { !Self::__STAGING.is_whole() && !T::__STAGING.is_inert() } {
            return writer.one_by_one(self, 0, element);
        }
        T::__save_slice(self, writer, element)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __put(&self, mut row: RowMut<'_>) -> bool {
        for (index, element) in self.iter().enumerate() {
            element.__put(row.element(index, N));
        }
        false
    }
}

impl<T: Load, const N: usize> Load for [T; N] {
    const __REFS: Refs = T::__REFS;
    const __STAGING: Staging = Staging::array(&T::__STAGING, N);

    fn __expected() -> Expected {
        Expected::Array(N, T::__expected)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        let &[element] = reader.entry(at);
        T::__load_array(reader, element)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __build<const REST: bool>(reader: &mut Reader<'_>, row: Row<'_>) -> Result<Self> {
        let mut indices = 0..;
        load_each(reader, |reader| T::__build::<false>(reader, row.element(indices.next().unwrap_or(0), N)))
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
