//! Moving values between structs and columns with no bookkeeping for each field.
//!
//! A place that holds many values gets a *batch*: a buffer of 256 rows for each number, flag, tag and length
//! that lies *inline* in its type. Where each of those columns starts is a constant, so a field is one load
//! and one store. Whole columns are copied to or from the file's by code that all types share.
//!
//! Everything else, such as a string or a vector's elements, is *out of line*. A save writes that after it
//! has filled the rows, value by value. A load builds each value whole and in its turn. So no game code can
//! tell that there was a batch.
//!
//! A column belongs to one batch at most. What is inline in its parent never opens a batch of its own, and
//! only what keeps values out of line calls `one` or the functions for slices and vectors.

mod buffers;
mod fill;
mod flush;
mod layout;
mod load;
mod rows;
mod save;
mod selection;

pub(crate) use buffers::Batches;
pub use buffers::without_batching;
pub use layout::BatchLayout;
pub(crate) use load::{build_each, load_array_with, make_room};
pub use rows::{Row, RowMut};

use super::{Load, Reader, Save, Writer};
use crate::error::Result;
use crate::schema::Handle;

/// How many values a batch holds.
pub(crate) const ROWS: usize = 256;

/// One way to save many values of `T`. A type chooses one, which brings a layout together with the code for it.
pub trait SaveBatching<T: ?Sized>: Sized {
    /// How a value lies in a batch.
    const LAYOUT: BatchLayout;

    /// Fills the value's inline columns, and returns whether it has anything out of line.
    fn put(value: &T, row: RowMut<'_>) -> bool;

    /// Saves the whole value, or if it is `BATCHED` what `put` has left.
    fn save<const BATCHED: bool>(value: &T, writer: &mut Writer<'_>, at: Handle) -> Result<()>;

    /// Stands in for `put` where the layout has nothing inline.
    #[inline(always)]
    fn prefetch(_value: &T) {}

    /// Whether `put` may have left something, as far as that is quick to tell.
    #[inline(always)]
    fn has_out_of_line(_value: &T) -> bool {
        true
    }

    /// Numbers override this with a bulk copy.
    #[inline]
    fn save_slice(values: &[T], writer: &mut Writer<'_>, at: Handle) -> Result<()>
    where
        T: Sized,
    {
        writer.elements::<T, Self, T, false>(values, at, |value| Some(value), |_, _| {})
    }
}

/// One way to load many values of `T`.
pub trait LoadBatching<T>: Sized {
    /// How a value lies in a batch.
    const LAYOUT: BatchLayout;

    /// Loads a value that is in no batch.
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<T>;

    /// Builds a value from its row. Unless `FULL`, it has nothing out of line, and is within the depth limit.
    fn build<const FULL: bool>(reader: &mut Reader<'_>, row: Row<'_>) -> Result<T>;

    /// Numbers override this with a bulk copy. The caller has charged `len` to the budget.
    #[inline]
    fn load_vec(reader: &mut Reader<'_>, at: Handle, len: usize) -> Result<Vec<T>> {
        load::load_vec::<T, Self>(reader, at, len)
    }

    /// Numbers override this with a bulk copy.
    #[inline]
    fn load_array<const N: usize>(reader: &mut Reader<'_>, at: Handle) -> Result<[T; N]> {
        load_array_with(reader, |reader| reader.one::<T, Self>(at))
    }

    /// Arrays override this to stay off the stack.
    #[inline]
    fn load_boxed(reader: &mut Reader<'_>, at: Handle) -> Result<Box<T>> {
        load::load_boxed::<T, Self>(reader, at)
    }
}

/// The batching of a type that is all out of line.
pub struct Unbatched;

impl<T: Save + ?Sized> SaveBatching<T> for Unbatched {
    const LAYOUT: BatchLayout = BatchLayout::OUT_OF_LINE;

    #[inline(always)]
    fn put(_: &T, _: RowMut<'_>) -> bool {
        true
    }

    #[inline(always)]
    fn save<const BATCHED: bool>(value: &T, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        value.__save(writer, at)
    }
}

impl<T: Load> LoadBatching<T> for Unbatched {
    const LAYOUT: BatchLayout = BatchLayout::OUT_OF_LINE;

    #[inline(always)]
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<T> {
        T::__load(reader, at)
    }

    #[inline(always)]
    fn build<const FULL: bool>(reader: &mut Reader<'_>, row: Row<'_>) -> Result<T> {
        T::__load(reader, row.handle())
    }
}
