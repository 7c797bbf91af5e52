//! A column's numbers, whatever their width. Only the loops over all of them are compiled for each width.

use super::word::{Word, with_width};

#[derive(Clone, Copy)]
pub(super) struct Integers<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) width: usize,
    /// The bit to flip for the numbers to compare as unsigned ones do.
    pub(super) sign: u64,
}

impl<'a> Integers<'a> {
    #[inline]
    pub(super) fn new(bytes: &'a [u8], width: usize, is_signed: bool) -> Self {
        Self { bytes, width, sign: u64::from(is_signed) << (8 * width - 1) }
    }

    #[inline]
    pub(super) fn len(self) -> usize {
        self.bytes.len() >> self.width.trailing_zeros()
    }

    /// How many bits of a `u64` a number leaves unused.
    #[inline]
    pub(super) fn spare_bits(self) -> u32 {
        u64::BITS - 8 * self.width as u32
    }

    #[inline]
    pub(super) fn get(self, row: usize) -> u64 {
        word_at(self.bytes, row * self.width) & u64::MAX >> self.spare_bits()
    }

    /// The bits that are not the same in every row.
    #[inline(never)]
    pub(super) fn varying(self) -> u64 {
        // Eight bytes at a time serve every width.
        let mask = u64::MAX >> self.spare_bits();
        let (first, (words, last)) = (self.get(0) * (u64::MAX / mask), self.bytes.as_chunks());
        let varying = words.iter().fold(0, |varying, &word| varying | (u64::from_le_bytes(word) ^ first));
        let varying = varying | (word_at(last, 0) ^ first) & ((1 << (8 * last.len())) - 1);
        (0..u64::BITS).step_by(8 * self.width).fold(0, |all, shift| all | varying >> shift & mask)
    }

    /// The least number, and how much more the greatest is.
    pub(super) fn range(self) -> (u64, u64) {
        fn range<W: Word>(bytes: &[u8], sign: u64) -> (u64, u64) {
            let ordered = W::rows(bytes).iter().map(|row| W::read(row) ^ W::truncate(sign));
            let widen = |(least, most): (W, W), value| (least.min(value), most.max(value));
            let (least, most) = ordered.fold((W::truncate(u64::MAX), W::ZERO), widen);
            (least.widen() ^ sign, most.minus(least).widen())
        }
        with_width!(self.width, range(self.bytes, self.sign))
    }
}

/// The eight bytes from `start` on, with zeros for any past the end.
#[inline]
pub(super) fn word_at(bytes: &[u8], start: usize) -> u64 {
    #[cold]
    #[inline(never)]
    fn last_word(bytes: &[u8]) -> u64 {
        bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
    }
    let bytes = &bytes[start..];
    bytes.first_chunk().map_or_else(|| last_word(bytes), |&word| u64::from_le_bytes(word))
}

#[inline(never)]
pub(super) fn fill(bytes: &mut [u8], width: usize, value: u64) {
    let word = (value * (u64::MAX / (u64::MAX >> (64 - 8 * width)))).to_le_bytes();
    let (words, last) = bytes.as_chunks_mut();
    words.fill(word);
    last.copy_from_slice(&word[..last.len()]);
}
