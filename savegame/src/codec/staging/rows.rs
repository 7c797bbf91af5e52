//! One value's row in a window. Once these are inlined, every offset is a constant and no check is left.

use super::{HEAD, ROWS};
use crate::codec::derived::in_field;
use crate::codec::{Load, Reader, Save};
use crate::error::Result;
use crate::schema::{ABSENT, Handle};

/// A row to build a value from. `bytes` start where the type's part of the window does.
#[derive(Clone, Copy)]
pub struct Row<'w> {
    bytes: &'w [u8],
    row: usize,
}

#[allow(missing_docs)]
impl<'w> Row<'w> {
    /// `size` is the type's. Checking it here spares every lane a check.
    #[inline(always)]
    pub(crate) fn new(bytes: &'w [u8], size: usize, row: usize) -> Self {
        Self { bytes: &bytes[..size], row: row % ROWS }
    }

    #[inline(always)]
    pub fn checked(self, size: usize) -> Self {
        Self::new(self.bytes, size, self.row)
    }

    #[inline(always)]
    pub fn skip(self, bytes: usize) -> Self {
        Self { bytes: &self.bytes[bytes..], ..self }
    }

    /// The first part, after the head and lanes that are this wide together.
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
    fn at<const N: usize>(self, offset: usize) -> [u8; N] {
        *self.bytes[offset..].first_chunk().expect("the window has the type's size")
    }

    /// The bytes in one of the type's own lanes.
    #[inline(always)]
    pub(crate) fn get<const N: usize>(self, lane: usize) -> [u8; N] {
        self.at(HEAD + (lane * ROWS + self.row) * N)
    }

    #[inline(always)]
    pub(crate) fn handle(self) -> Handle {
        u32::from_ne_bytes(self.at(0))
    }

    /// The stored version of a struct or an enum.
    #[inline(always)]
    pub(crate) fn version(self) -> u32 {
        u32::from_ne_bytes(self.at(4))
    }

    /// The handle of what is read without lanes. Staged values do not count their depth, so this sets it.
    #[inline(always)]
    pub(crate) fn leave_window(self, reader: &mut Reader<'_>) -> Handle {
        reader.budget.depth = u32::from_ne_bytes(self.at(4));
        self.handle()
    }

    /// Builds a value, whose rest is to be loaded next.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn build<T: Load>(self, reader: &mut Reader<'_>) -> Result<T> {
        if const { T::__STAGING.is_whole() && T::__STAGING.is_eager() } {
            let at = self.leave_window(reader);
            return T::__load(reader, at);
        }
        T::__build(reader, self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn load_rest<T: Load>(self, value: &mut T, reader: &mut Reader<'_>) -> Result<()> {
        if const { T::__STAGING.loads_rest() } { value.__load_rest(reader, self) } else { Ok(()) }
    }

    /// Builds a value with its rest.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn load<T: Load>(self, reader: &mut Reader<'_>) -> Result<T> {
        if const { !T::__STAGING.loads_rest() } {
            return self.build(reader);
        }
        let mut value = T::__build(reader, self)?;
        value.__load_rest(reader, self)?;
        Ok(value)
    }

    /// Loads the rest of the field that starts here, if the file has it, and moves on to the next.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn field_rest<T: Load>(
        &mut self,
        value: &mut T,
        reader: &mut Reader<'_>,
        may_be_absent: bool,
        name: &'static str,
    ) -> Result<()> {
        let row = std::mem::replace(self, self.skip(T::__STAGING.size));
        if const { !T::__STAGING.loads_rest() } || may_be_absent && row.handle() == ABSENT {
            return Ok(());
        }
        in_field(value.__load_rest(reader, row), name)
    }
}

/// Overwrites what `__build` has left empty. That owns nothing, so no code is spent on dropping it.
#[inline(always)]
pub(crate) fn fill_blank<T>(blank: &mut T, value: T) {
    std::mem::forget(std::mem::replace(blank, value));
}

/// The `__load_rest` of a type that has no lanes.
#[inline(never)]
pub(crate) fn load_into<T: Load>(blank: &mut T, reader: &mut Reader<'_>, at: Handle) -> Result<()> {
    T::__load(reader, at).map(|value| fill_blank(blank, value))
}

/// A row to put a value into.
pub struct RowMut<'w> {
    bytes: &'w mut [u8],
    row: usize,
}

#[allow(missing_docs)]
impl<'w> RowMut<'w> {
    #[inline(always)]
    pub(crate) fn new(bytes: &'w mut [u8], size: usize, row: usize) -> Self {
        Self { bytes: &mut bytes[..size], row: row % ROWS }
    }

    /// The first field of a derived struct of this size.
    #[inline(always)]
    pub fn fields(self, size: usize) -> Self {
        Self::new(self.bytes, size, self.row).skip(HEAD)
    }

    /// Sets the tag of a derived enum of this size.
    #[inline(always)]
    pub fn tagged(self, size: usize, tag: u32) -> Self {
        let mut row = Self::new(self.bytes, size, self.row);
        row.set(0, [tag as u8]);
        row
    }

    #[inline(always)]
    pub fn skip(self, bytes: usize) -> Self {
        Self { bytes: &mut self.bytes[bytes..], row: self.row }
    }

    /// Passes over a field that has no lanes, and so is all left to save.
    #[inline(always)]
    pub fn whole(&mut self) -> bool {
        self.next(HEAD);
        true
    }

    /// Splits off the next field, of this size.
    #[inline(always)]
    pub(crate) fn next(&mut self, size: usize) -> Self {
        let (bytes, rest) = std::mem::take(&mut self.bytes).split_at_mut(size);
        self.bytes = rest;
        Self { bytes, row: self.row }
    }

    #[inline(always)]
    pub(crate) fn inside(self, width: usize) -> Self {
        self.skip(HEAD + width * ROWS)
    }

    #[inline(always)]
    pub(crate) fn element(&mut self, index: usize, len: usize) -> RowMut<'_> {
        RowMut { bytes: self.bytes, row: self.row * len + index }
    }

    #[inline(always)]
    pub(crate) fn set<const N: usize>(&mut self, lane: usize, bytes: [u8; N]) {
        let place = self.bytes[HEAD + (lane * ROWS + self.row) * N..].first_chunk_mut();
        *place.expect("the window has the type's size") = bytes;
    }

    /// Returns whether anything of the value is left to save.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn put<T: Save + ?Sized>(self, value: &T) -> bool {
        if const { T::__STAGING.is_whole() } { true } else { value.__put(self) }
    }
}
