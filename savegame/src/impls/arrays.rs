//! Arrays. All the elements share one set of columns.

use super::containers::{nest_adapter, through_adapter};
use super::store_as::Same;
use crate::engine::batch::{BatchLayout, Row, RowMut, load_array_with};
use crate::engine::{Load, LoadBatching, Reader, Save, SaveBatching, Writer};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::entries::ArrayEntry;
use crate::schema::{Description, Handle};

#[inline]
fn save<T, B: SaveBatching<T>, const N: usize>(values: &[T; N], writer: &mut Writer<'_>, at: Handle) -> Result<()> {
    if u32::try_from(N).is_err() {
        return Err(Error::new(ErrorKind::LimitExceeded, "an array is longer than 2^32 - 1; split it"));
    }
    let ArrayEntry { element } = writer.entry(at);
    // Plain numbers are copied whole. Others would open a batch on the column that is inline in the array's parent.
    if const { BatchLayout::array(&B::LAYOUT, N).is_inline() && !B::LAYOUT.is_infallible() } {
        writer.each(values, |value, writer| B::save::<false>(value, writer, element))
    } else {
        B::save_slice(values, writer, element)
    }
}

nest_adapter!(
    @generics[const N: usize] [T; N] as [A; N],
    shape: |element| Description::Array(N, element),
    save: |values, writer, at| save::<T, A::Batching, N>(values, writer, at),
    load: |reader, at| <A::Batching>::load_array(reader, reader.entry::<ArrayEntry>(at).element),
    parts: |values| values.iter_mut(), values.iter(),
);

through_adapter!(save [T] [const N: usize] [T; N] as [Same; N], [Same; 1], Array);
through_adapter!(load [T] [const N: usize] [T; N] as [Same; N], [Same; 1], Array);

/// The batching of an array, which is inline if it is a few numbers.
pub struct Array;

impl<T: Save, const N: usize> SaveBatching<[T; N]> for Array {
    const LAYOUT: BatchLayout = BatchLayout::array(&<T::__Batching>::LAYOUT, N);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put(values: &[T; N], mut row: RowMut<'_>) -> bool {
        for (index, value) in values.iter().enumerate() {
            <T::__Batching>::put(value, row.element(index, N));
        }
        false
    }

    #[inline]
    fn save<const BATCHED: bool>(values: &[T; N], writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        if BATCHED { Ok(()) } else { values.__save(writer, at) }
    }
}

impl<T: Load, const N: usize> LoadBatching<[T; N]> for Array {
    const LAYOUT: BatchLayout = BatchLayout::array(&<T::__Batching>::LAYOUT, N);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<[T; N]> {
        Load::__load(reader, at)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn build<const FULL: bool>(reader: &mut Reader<'_>, row: Row<'_>) -> Result<[T; N]> {
        let mut indices = 0..;
        load_array_with(reader, |reader| {
            <T::__Batching>::build::<false>(reader, row.element(indices.next().unwrap_or(0), N))
        })
    }

    fn load_boxed(reader: &mut Reader<'_>, at: Handle) -> Result<Box<[T; N]>> {
        let ArrayEntry { element } = reader.entry(at);
        let values = <T::__Batching>::load_vec(reader, element, N)?.into_boxed_slice();
        Ok(values.try_into().ok().expect("exactly N elements were loaded"))
    }
}
