//! Bytes with few distinct values, several to a byte. This is the only module that names bitcode.

use crate::error::{Error, Result};
use crate::wire::{Input, put_sized};

/// bitcode packs bytes that span at most this many values, and copies any others.
pub(super) const STATES: u8 = 16;

#[derive(Default)]
pub(super) struct SmallNumbers {
    buffer: bitcode::Buffer,
}

impl SmallNumbers {
    /// Packs the bytes from `start` on, in place.
    pub(super) fn pack(&mut self, bytes: &mut Vec<u8>, start: usize) {
        let packed = self.buffer.encode(&bytes[start..]);
        bytes.truncate(start);
        put_sized(bytes, packed);
    }

    pub(super) fn unpack(&mut self, input: &mut Input<'_>, rows: usize) -> Result<Vec<u8>> {
        let malformed = || Error::damaged("a packed plane is malformed");
        let packed = input.sized()?;
        // bitcode allocates by its own count, so that is checked first.
        let has_count = match rows < u8::MAX.into() {
            true => packed.starts_with(&[rows as u8]),
            false => packed.starts_with(self.buffer.encode(&(u8::MAX, rows as u64))),
        };
        if !has_count {
            return Err(malformed());
        }
        self.buffer.decode(packed).map_err(|_| malformed())
    }
}
