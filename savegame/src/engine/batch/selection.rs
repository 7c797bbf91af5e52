//! Some of a batch's rows: those in which an option is present, or an enum has one variant.

use std::ops::Range;

use super::ROWS;
use crate::column::{gather, ones, scatter, to_bits};

/// The rows whose values have something out of line.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks([u64; ROWS / 64]);

impl Marks {
    /// Marks rows in turn, from the first on. Each pushes those before it down, so the last word needs `settle`.
    #[inline(always)]
    pub(super) fn push(&mut self, latest: &mut u64, row: usize, is_marked: bool) {
        *latest = *latest >> 1 | u64::from(is_marked) << 63;
        self.0[row % ROWS / 64] = *latest;
    }

    /// Call this once `len` rows have been pushed.
    #[inline(always)]
    pub(super) fn settle(&mut self, len: usize) {
        self.0[len.wrapping_sub(1) % ROWS / 64] >>= len.wrapping_neg() % 64;
    }

    pub(super) fn add(&mut self, rows: &Selection) {
        self.0.iter_mut().zip(rows.bits).for_each(|(marks, bits)| *marks |= bits);
    }

    /// Adds those of the rows whose length in `buffer` is not 0.
    pub(super) fn add_filled(&mut self, rows: &Selection, buffer: &[u8]) {
        let lengths = buffer.as_chunks::<4>().0.as_chunks::<64>().0;
        for ((marks, bits), lengths) in
            self.0.iter_mut().zip(rows.bits).zip(lengths).filter(|((_, bits), _)| *bits != 0)
        {
            *marks |= bits & to_bits(lengths.iter().map(|&len| u32::from_ne_bytes(len) != 0));
        }
    }

    /// The first marked row from this one on, or `ROWS`.
    #[inline]
    pub(super) fn first_from(&self, row: usize) -> usize {
        let (mut word, mut wanted) = (row / 64, u64::MAX << (row % 64));
        while let Some(&bits) = self.0.get(word) {
            if bits & wanted != 0 {
                return 64 * word + (bits & wanted).trailing_zeros() as usize;
            }
            (word, wanted) = (word + 1, u64::MAX);
        }
        ROWS
    }

    /// The marked ones among 64 rows, which is the `word`th such group.
    #[inline]
    pub(super) fn in_word(&self, word: usize) -> impl Iterator<Item = usize> + use<> {
        ones(self.0[word % self.0.len()]).map(move |bit| 64 * word + bit)
    }
}

pub(super) struct Selection {
    bits: [u64; ROWS / 64],
    len: usize,
    /// The first row, if it is known that there are no gaps.
    start: Option<usize>,
}

impl Selection {
    pub(super) fn of(rows: Range<usize>) -> Self {
        let below = |end: usize, word: usize| ((1u128 << end.saturating_sub(64 * word).min(64)) - 1) as u64;
        let bits = std::array::from_fn(|word| below(rows.end, word) & !below(rows.start, word));
        Self { bits, len: rows.len(), start: Some(rows.start) }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn nth(&self, position: usize) -> usize {
        let mut rows =
            self.bits.iter().enumerate().flat_map(|(word, &bits)| ones(bits).map(move |bit| 64 * word + bit));
        rows.nth(position).expect("the position is one of the selection's")
    }

    /// Those of the rows whose byte in `buffer` is `byte`, if there are any.
    pub(super) fn with(&self, buffer: &[u8], byte: u8) -> Option<Self> {
        let (mut bits, mut len) = (self.bits, 0);
        for (bits, bytes) in bits.iter_mut().zip(buffer.as_chunks::<64>().0).filter(|(bits, _)| **bits != 0) {
            *bits &= to_bits(bytes.iter().map(|&own| own == byte));
            len += bits.count_ones() as usize;
        }
        (len > 0).then_some(Self { bits, len, start: self.start.filter(|_| len == self.len) })
    }

    /// Copies rows that lie side by side to their places in `buffer`.
    pub(super) fn scatter(&self, packed: &[u8], width: usize, buffer: &mut [u8]) {
        match self.start {
            Some(start) => buffer[start * width..][..packed.len()].copy_from_slice(packed),
            None => scatter(&self.bits, packed, width, buffer),
        }
    }

    /// The reverse, onto the end of a column.
    pub(super) fn gather(&self, buffer: &[u8], width: usize, column: &mut Vec<u8>) {
        match self.start {
            Some(start) => column.extend_from_slice(&buffer[start * width..][..self.len * width]),
            None => {
                let end = column.len();
                column.resize(end + self.len * width, 0);
                gather(&self.bits, buffer, width, &mut column[end..]);
            }
        }
    }
}
