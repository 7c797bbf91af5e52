//! The byte with which a chunk of numbers names its codec.

use crate::error::{Error, Result};
use crate::wire::Input;

pub(super) const RAW: u8 = 0;
pub(super) const CONSTANT: u8 = 1;
pub(super) const OFFSET: u8 = 2;
pub(super) const DELTA: u8 = 3;
pub(super) const SPARSE: u8 = 4;
pub(super) const RUNS: u8 = 5;
pub(super) const PALETTE: u8 = 6;
pub(super) const SCALED: u8 = 7;
pub(super) const JUMPS: u8 = 8;

pub(super) fn unknown() -> Error {
    Error::damaged("a column has an unknown codec")
}

/// Reads a number that stands for a row.
pub(super) fn word(width: usize, input: &mut Input<'_>) -> Result<u64> {
    let value = input.varint()?;
    match value <= u64::MAX >> (64 - 8 * width) {
        true => Ok(value),
        false => Err(Error::damaged("a number is wider than its column")),
    }
}
