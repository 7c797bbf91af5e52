//! One value's row in a batch. Once these are inlined, every offset is a constant and no check is left.

use super::layout::HEAD;
use super::{LoadBatching, ROWS, SaveBatching};
use crate::engine::{Load, Reader, Save};
use crate::error::Result;
use crate::schema::{Handle, Word};

/// A row to build a value from.
#[derive(Clone, Copy)]
pub struct Row<'w> {
    bytes: &'w [u8],
    /// Where the type's part of the batch starts. Like every size, it is a multiple of 8.
    start: usize,
    row: usize,
}

#[allow(missing_docs)]
impl<'w> Row<'w> {
    /// `size` is the type's. Checking it here spares every column a check.
    #[inline(always)]
    pub(crate) fn new(bytes: &'w [u8], size: usize, row: usize) -> Self {
        Self { bytes: &bytes[..size], start: 0, row: row % ROWS }
    }

    #[inline(always)]
    pub fn checked(self, size: usize) -> Self {
        Self::new(&self.bytes[self.start..], size, self.row)
    }

    #[inline(always)]
    pub fn skip(self, bytes: usize) -> Self {
        Self { start: self.start + bytes, ..self }
    }

    /// The first part, after the head and columns that are this wide together.
    #[inline(always)]
    pub fn inside(self, width: usize) -> Self {
        self.skip(HEAD + width * ROWS)
    }

    /// The row of one of an array's `len` elements.
    #[inline(always)]
    pub(crate) fn element(self, index: usize, len: usize) -> Self {
        Self { row: self.row * len + index, ..self }
    }

    #[inline(always)]
    fn at<const N: usize>(self, index: usize) -> [u8; N] {
        self.bytes.as_chunks().0[self.start / N + index]
    }

    /// The bytes in one of the type's own columns.
    #[inline(always)]
    pub(crate) fn get<const N: usize>(self, column: usize) -> [u8; N] {
        self.at(HEAD / N + column * ROWS + self.row)
    }

    #[inline(always)]
    pub(crate) fn handle(self) -> Handle {
        Handle::from_word(u32::from_ne_bytes(self.at(0)))
    }

    /// The stored version of a struct or an enum.
    #[inline(always)]
    pub(crate) fn version(self) -> u32 {
        u32::from_ne_bytes(self.at(1))
    }

    /// Builds a part of a value. Unless `FULL`, the value has nothing out of line.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn build<T: Load, const FULL: bool>(self, reader: &mut Reader<'_>) -> Result<T> {
        if const { <T::__Batching>::LAYOUT.is_inline() } {
            <T::__Batching>::build::<FULL>(reader, self)
        } else if FULL {
            T::__load(reader, self.handle())
        } else {
            is_marked()
        }
    }
}

/// Saying so keeps calls out of the loop over rows that are all inline.
#[cold]
fn is_marked() -> ! {
    unreachable!("filling a batch marks each row that has something out of line")
}

/// A row to put a value into. Inside a value, it moves from each part to the next.
pub struct RowMut<'w> {
    bytes: &'w mut [u8],
    start: usize,
    row: usize,
}

#[allow(missing_docs)]
impl<'w> RowMut<'w> {
    #[inline(always)]
    pub(crate) fn new(bytes: &'w mut [u8], size: usize, row: usize) -> Self {
        Self { bytes: &mut bytes[..size], start: 0, row: row % ROWS }
    }

    /// The first field of a derived struct of this size.
    #[inline]
    pub fn fields(self, size: usize) -> Self {
        Self::new(&mut self.bytes[self.start..], size, self.row).skip(HEAD)
    }

    /// Sets the tag of a derived enum of this size.
    #[inline]
    pub fn tagged(self, size: usize, tag: u32) -> Self {
        let mut row = Self::new(&mut self.bytes[self.start..], size, self.row);
        row.set(0, [tag as u8]);
        row
    }

    #[inline(always)]
    pub fn skip(self, bytes: usize) -> Self {
        Self { start: self.start + bytes, ..self }
    }

    /// Passes over a field that is all out of line.
    #[inline(always)]
    pub fn out_of_line(&mut self) -> bool {
        self.start += HEAD;
        true
    }

    #[inline(always)]
    pub(crate) fn inside(self, width: usize) -> Self {
        self.skip(HEAD + width * ROWS)
    }

    #[inline(always)]
    pub(crate) fn element(&mut self, index: usize, len: usize) -> RowMut<'_> {
        RowMut { bytes: self.bytes, start: self.start, row: self.row * len + index }
    }

    #[inline(always)]
    pub(crate) fn set<const N: usize>(&mut self, column: usize, bytes: [u8; N]) {
        self.bytes.as_chunks_mut().0[(self.start + HEAD) / N + column * ROWS + self.row] = bytes;
    }

    /// Some memory that is in the cache.
    #[inline(always)]
    pub(crate) fn address(&self) -> *const u8 {
        self.bytes.as_ptr()
    }

    /// Puts the next part, and returns whether anything of it is left to save.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn put<T: Save + ?Sized>(&mut self, value: &T) -> bool {
        let row = RowMut { bytes: self.bytes, start: self.start, row: self.row };
        self.start += <T::__Batching>::LAYOUT.size;
        if const { <T::__Batching>::LAYOUT.is_inline() } {
            return <T::__Batching>::put(value, row);
        }
        <T::__Batching>::prefetch(value);
        true
    }
}
