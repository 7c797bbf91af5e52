//! Some of a batch's rows: those in which an option is present, or an enum has one variant.

use std::ops::Range;

use super::ROWS;
use crate::column::{ones, to_bits};

/// The rows whose values have something out of line.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks([u64; ROWS / 64]);

impl Marks {
    /// Only the first `len` flags may be set.
    pub(super) fn of(flags: &[bool; ROWS], len: usize) -> Self {
        let mut marks = Self::default();
        for (marks, flags) in marks.0.iter_mut().zip(flags.as_chunks::<64>().0).take(len.div_ceil(64)) {
            *marks = to_bits(flags.iter().copied());
        }
        marks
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

    /// The marked ones among these rows.
    #[inline]
    pub(super) fn among(self, rows: Range<usize>) -> Marked {
        let word = rows.start / 64;
        Marked { marks: self, word, bits: self.0[word % self.0.len()] & u64::MAX << (rows.start % 64), end: rows.end }
    }
}

pub(super) struct Marked {
    marks: Marks,
    word: usize,
    bits: u64,
    end: usize,
}

impl Iterator for Marked {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        while self.bits == 0 {
            self.word += 1;
            self.bits = *self.marks.0.get(self.word)?;
        }
        let row = 64 * self.word + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        (row < self.end).then_some(row)
    }
}

pub(super) struct Selection {
    bits: [u64; ROWS / 64],
    len: usize,
    /// The first row, if it is known that there are no gaps.
    start: Option<usize>,
}

/// Calls a method with a buffer's width as a constant, or with 0 if that is none of the usual ones.
macro_rules! by_width {
    ($width:expr, $this:ident.$method:ident($($argument:expr),*)) => {
        match $width {
            1 => $this.$method::<1>($($argument),*),
            2 => $this.$method::<2>($($argument),*),
            4 => $this.$method::<4>($($argument),*),
            8 => $this.$method::<8>($($argument),*),
            12 => $this.$method::<12>($($argument),*),
            _ => $this.$method::<0>($($argument),*),
        }
    };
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
            None => by_width!(width, self.scatter_each(packed, width, buffer)),
        }
    }

    fn scatter_each<const WIDTH: usize>(&self, packed: &[u8], width: usize, buffer: &mut [u8]) {
        let width = if WIDTH == 0 { width } else { WIDTH };
        let mut packed = packed.chunks_exact(width);
        for (&bits, buffer) in self.bits.iter().zip(buffer.chunks_exact_mut(64 * width)) {
            ones(bits).zip(&mut packed).for_each(|(row, bytes)| buffer[row * width..][..width].copy_from_slice(bytes));
        }
    }

    /// The reverse, onto the end of a column.
    pub(super) fn gather(&self, buffer: &[u8], width: usize, column: &mut Vec<u8>) {
        match self.start {
            Some(start) => column.extend_from_slice(&buffer[start * width..][..self.len * width]),
            None => {
                let end = column.len();
                column.resize(end + self.len * width, 0);
                by_width!(width, self.gather_each(buffer, width, &mut column[end..]));
            }
        }
    }

    fn gather_each<const WIDTH: usize>(&self, buffer: &[u8], width: usize, packed: &mut [u8]) {
        let width = if WIDTH == 0 { width } else { WIDTH };
        let mut packed = packed.chunks_exact_mut(width);
        for (&bits, buffer) in self.bits.iter().zip(buffer.chunks_exact(64 * width)) {
            ones(bits).zip(&mut packed).for_each(|(row, bytes)| bytes.copy_from_slice(&buffer[row * width..][..width]));
        }
    }
}
