//! Packing columns of numbers and strings, so that they compress smaller and sooner.

mod block;
mod choose;
mod codes;
mod flat;
mod integers;
mod marks;
mod numbers;
mod packed;
mod palette;
mod planes;
mod runs;
mod scaled;
mod small;
mod sparse;
#[cfg(test)]
mod tests;
mod text;
mod word;

pub(crate) use block::{BlockReader, Packer, Unpacker, raw_size};
pub(crate) use marks::{gather, ones, scatter, to_bits};
pub(crate) use packed::Hints;

/// The rows of one column that are in one block.
#[derive(Clone, Default)]
pub(crate) struct Chunk {
    /// Little-endian numbers. For strings, their lengths while saving, and `Span`s while loading.
    pub(crate) values: Vec<u8>,
    /// The bytes of strings.
    pub(crate) text: Vec<u8>,
}

impl Chunk {
    pub(crate) fn clear(&mut self) {
        self.values.clear();
        self.text.clear();
    }
}

/// Where a loaded string is in its chunk's text. Repeated strings can share bytes.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) len: u32,
}

impl Span {
    pub(crate) const WIDTH: usize = 8;

    #[inline]
    pub(crate) fn to_bytes(self) -> [u8; Self::WIDTH] {
        (u64::from(self.len) << 32 | u64::from(self.start)).to_le_bytes()
    }

    #[inline]
    pub(crate) fn from_bytes(bytes: [u8; Self::WIDTH]) -> Self {
        let bits = u64::from_le_bytes(bytes);
        Self { start: bits as u32, len: (bits >> 32) as u32 }
    }

    #[inline]
    pub(crate) fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}
