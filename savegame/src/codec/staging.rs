//! Loading many values of one type with no bookkeeping for each field.
//!
//! Some columns have exactly one row for each value: its numbers, and the flags, tags and lengths of
//! its fields. Their next rows are copied to the stack, and values are built from the copies, in the
//! usual order. Everything else is read from its stream as always.

use std::marker::PhantomData;
use std::mem::forget;

use super::{Load, Reader};
use crate::error::Result;
use crate::schema::Handle;

/// The most values that are staged at once.
pub(crate) const STAGED: usize = 64;

/// Fewer values than this do not repay the copying.
pub(crate) const FEWEST_STAGED: usize = 16;

/// Larger values would take too much stack.
const LARGEST_STAGED: usize = 512;

/// Builds the staged value that has this number.
pub trait Staged<T>: Fn(&mut Reader<'_>, usize) -> Result<T> + 'static {}

impl<T, F: Fn(&mut Reader<'_>, usize) -> Result<T> + 'static> Staged<T> for F {}

/// Gives a closure the signature of `Staged`.
#[inline]
pub fn staged<T, F: Fn(&mut Reader<'_>, usize) -> Result<T> + 'static>(build: F) -> F {
    build
}

/// Stages a field. The inherent function applies if its type can be loaded, and `Unstageable`'s if
/// not, so that such a type is reported once, at the field.
pub struct StageField<T>(PhantomData<T>);

#[allow(missing_docs)]
impl<T: Load> StageField<T> {
    #[inline(always)]
    pub fn stage(stage: &mut Stage<'_, '_>, at: Handle) -> impl Staged<T> + use<T> {
        T::__stage(stage, at)
    }
}

#[allow(missing_docs)]
pub trait Unstageable<T> {
    fn stage(stage: &mut Stage<'_, '_>, _at: Handle) -> fn(&mut Reader<'_>, usize) -> Result<T> {
        stage.give_up();
        |_, _| unreachable!("the stage was given up")
    }
}

impl<T> Unstageable<T> for StageField<T> {}

/// The columns that have been copied from, and how many rows all of them had ready.
pub struct Stage<'r, 'a> {
    pub(super) reader: &'r Reader<'a>,
    columns: [u32; 128],
    staged_columns: usize,
    rows: usize,
    is_possible: bool,
}

/// A column's next rows.
pub(crate) struct Rows<const N: usize>([[u8; N]; STAGED]);

impl<const N: usize> Rows<N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn get(&self, row: usize) -> [u8; N] {
        self.0[row % STAGED]
    }
}

impl Stage<'_, '_> {
    /// The first `N` numbers of a plan entry.
    #[inline]
    pub fn entry<const N: usize>(&self, at: Handle) -> [u32; N] {
        *self.reader.entry(at)
    }

    #[inline(never)]
    pub(crate) fn rows<const N: usize>(&mut self, column: u32) -> Rows<N> {
        let is_interleaved = self.reader.plan.layout.interleaved[column as usize];
        match self.columns.get_mut(self.staged_columns) {
            Some(slot) if !is_interleaved => *slot = column,
            _ => self.give_up(),
        }
        self.staged_columns += 1;
        let ready = self.reader.ready(column);
        if let Some(rows) = ready.first_chunk() {
            return Rows(*rows);
        }
        self.rows = self.rows.min(ready.len());
        let mut rows = [[0; N]; STAGED];
        rows[..ready.len()].copy_from_slice(ready);
        Rows(rows)
    }

    pub(super) fn give_up(&mut self) {
        self.is_possible = false;
    }
}

/// A collection that is being loaded.
pub(crate) trait Filling<T> {
    /// How many elements are sure to come. More than `STAGED` need not be counted.
    fn ahead(&self, reader: &Reader<'_>) -> usize;

    /// Reads whatever comes before the next element, and makes room. Returns whether there is one.
    fn prepare(&mut self, reader: &mut Reader<'_>) -> Result<bool>;

    /// The next element's place in the path of an error.
    fn index(&self) -> usize;

    fn put(&mut self, reader: &mut Reader<'_>, element: T);
}

/// Loads every element, from the stage where it can, and otherwise with `load`.
#[inline]
pub(crate) fn fill<T, S: Staged<T>>(
    collection: &mut impl Filling<T>,
    reader: &mut Reader<'_>,
    stage: impl Fn(&mut Stage<'_, '_>) -> S,
    load: impl Fn(&mut Reader<'_>) -> Result<T>,
) -> Result<()> {
    // Shared objects are read out of turn, and two types may share a place of a rearranged file.
    let mut may_stage = reader.plan.tables.is_empty() && !reader.plan.out_of_order;
    loop {
        if const { size_of::<T>() <= LARGEST_STAGED } && may_stage && collection.ahead(reader) >= FEWEST_STAGED {
            may_stage = fill_from_stage(collection, reader, &stage)?;
        }
        if !collection.prepare(reader)? {
            return Ok(());
        }
        match load(reader) {
            Ok(element) => collection.put(reader, element),
            Err(error) => return Err(error.in_element(collection.index())),
        }
    }
}

/// Goes on until the collection or the block is nearly spent. Returns whether it could start.
/// It has a frame of its own, which recursive types do not keep on the stack.
#[inline(never)]
fn fill_from_stage<T, S: Staged<T>>(
    collection: &mut impl Filling<T>,
    reader: &mut Reader<'_>,
    stage: &impl Fn(&mut Stage<'_, '_>) -> S,
) -> Result<bool> {
    loop {
        let rows = collection.ahead(reader).min(STAGED);
        if rows < FEWEST_STAGED {
            return Ok(true);
        }
        let mut copied = Stage { reader, columns: [0; _], staged_columns: 0, rows, is_possible: true };
        let build = stage(&mut copied);
        let Stage { columns, staged_columns, rows, is_possible, .. } = copied;
        if !is_possible || staged_columns == 0 || rows == 0 {
            return Ok(is_possible && staged_columns > 0);
        }
        columns[..staged_columns].iter().for_each(|&column| reader.open[column as usize].row += rows);
        for row in 0..rows {
            collection.prepare(reader)?;
            match build(reader, row) {
                Ok(element) => collection.put(reader, element),
                Err(error) => return Err(error.in_element(collection.index())),
            }
        }
    }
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
