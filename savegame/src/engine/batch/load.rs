//! Building values from a batch's rows.

use std::mem::forget;
use std::ops::Range;

use super::{BatchLayout, LoadBatching, ROWS, Row};
use crate::engine::{OnStack, Reader};
use crate::error::Result;
use crate::schema::Handle;

impl Reader<'_> {
    /// Loads one of the many values that a place may have.
    #[inline]
    pub(crate) fn one<T, B: LoadBatching<T>>(&mut self, at: Handle) -> Result<T> {
        if const { B::LAYOUT.for_loading::<T>().suits_one() }
            && let Some(claim) = self.claim(at, &B::LAYOUT, 1)
        {
            let value = B::build::<true>(self, Row::new(&claim.bytes, B::LAYOUT.size, claim.rows.start));
            self.release(at, claim);
            return value;
        }
        B::load(self, at)
    }

    /// The first row from this one on that has something out of line, or `ROWS`. Near the depth limit every
    /// row counts as one, since only those count their depth.
    #[inline(always)]
    fn next_out_of_line(&self, at: Handle, layout: &BatchLayout, row: usize) -> usize {
        match (layout.fits_depth(self.budget.depth), layout.has_out_of_line) {
            (false, _) => row,
            (true, true) => self.batches.all[at.index()].out_of_line.first_from(row),
            (true, false) => ROWS,
        }
    }
}

#[inline]
pub(super) fn load_vec<T, B: LoadBatching<T>>(reader: &mut Reader<'_>, at: Handle, len: usize) -> Result<Vec<T>> {
    let mut values: Vec<T> = reader.vec_for(len);
    while values.len() < len {
        if const { B::LAYOUT.for_loading::<T>().suits_many() }
            && let Some(claim) = reader.claim(at, &B::LAYOUT, len - values.len())
        {
            build_each::<T, B, T>(
                reader,
                at,
                &claim.bytes,
                claim.rows.clone(),
                &mut values,
                |_, value| value,
                |_, _, _| {},
            )?;
            reader.release(at, claim);
        } else {
            make_room(&mut values, len);
            // What has a batch is small, and does not hold itself.
            let loaded = reader
                .with_stack_for::<T, _>(|reader| B::load(reader, at).map(|value| push_in_place(&mut values, value)));
            loaded.map_err(|error| error.in_element(values.len()))?;
        }
    }
    Ok(values)
}

#[inline]
pub(super) fn load_boxed<T, B: LoadBatching<T>>(reader: &mut Reader<'_>, at: Handle) -> Result<Box<T>> {
    if const { B::LAYOUT.for_loading::<T>().suits_one() }
        && let Some(claim) = reader.claim(at, &B::LAYOUT, 1)
    {
        // Allocating first lets each field be stored where it is to stay.
        let empty = Box::new_uninit();
        let boxed =
            Box::write(empty, B::build::<true>(reader, Row::new(&claim.bytes, B::LAYOUT.size, claim.rows.start))?);
        reader.release(at, claim);
        return Ok(boxed);
    }
    reader.with_stack_for::<T, _>(|reader| B::load(reader, at).map(Box::new))
}

/// Pushes an element for each row, which `wrap` makes from the row and its value. `announce` gets the row and the
/// element's index before any hook can run. Rows that are all inline have a loop of their own: with no call in
/// it, nothing passes through the stack.
///
/// Each row is at least a byte of the file, so `elements` has room. As arguments, the buffers are known not to overlap.
#[inline]
pub(crate) fn build_each<T, B: LoadBatching<T>, E>(
    reader: &mut Reader<'_>,
    at: Handle,
    batch: &[u8],
    mut rows: Range<usize>,
    elements: &mut Vec<E>,
    wrap: impl Fn(usize, T) -> E + Copy,
    announce: impl Fn(&mut Reader<'_>, usize, usize),
) -> Result<()> {
    if const { B::LAYOUT.is_always_out_of_line } {
        for row in rows {
            announce(reader, row, elements.len());
            build_one::<T, B, E, true>(reader, batch, row, elements, wrap)?;
        }
        return Ok(());
    }
    loop {
        let marked = reader.next_out_of_line(at, &B::LAYOUT, rows.start).min(rows.end);
        for row in rows.start..marked {
            build_one::<T, B, E, false>(reader, batch, row, elements, wrap)?;
        }
        if marked == rows.end {
            return Ok(());
        }
        announce(reader, marked, elements.len());
        build_full::<T, B, E>(reader, batch, marked, elements, wrap)?;
        rows.start = marked + 1;
    }
}

#[inline(never)]
fn build_full<T, B: LoadBatching<T>, E>(
    reader: &mut Reader<'_>,
    batch: &[u8],
    row: usize,
    elements: &mut Vec<E>,
    wrap: impl Fn(usize, T) -> E,
) -> Result<()> {
    build_one::<T, B, E, true>(reader, batch, row, elements, wrap)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn build_one<T, B: LoadBatching<T>, E, const FULL: bool>(
    reader: &mut Reader<'_>,
    batch: &[u8],
    row: usize,
    elements: &mut Vec<E>,
    wrap: impl Fn(usize, T) -> E,
) -> Result<()> {
    // Checking before the value is built lets each of its fields be stored as soon as it is read.
    assert!(elements.len() < elements.capacity(), "room is made before values are loaded");
    match B::build::<FULL>(reader, Row::new(batch, B::LAYOUT.size, row)) {
        Ok(value) => push_in_place(elements, wrap(row, value)),
        Err(error) => return Err(error.in_element(elements.len())),
    }
    Ok(())
}

/// Pushes onto a vector that has room. With no path on which the value is dropped, the compiler
/// builds it in place. Copying it from the stack would stall on the stores that have just filled it.
#[cfg_attr(not(debug_assertions), inline(always))]
fn push_in_place<T>(values: &mut Vec<T>, value: T) {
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

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn load_array_with<'r, T, const N: usize>(
    reader: &mut Reader<'r>,
    mut load: impl FnMut(&mut Reader<'r>) -> Result<T>,
) -> Result<[T; N]> {
    let mut values = [const { None }; N];
    for (index, value) in values.iter_mut().enumerate() {
        *value = Some(load(reader).map_err(|error| error.in_element(index))?);
    }
    Ok(std::array::from_fn(|index| values[index].take().expect("every element was loaded")))
}
