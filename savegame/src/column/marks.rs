//! A bit for each row, 64 to a word, and copying the rows whose bits are set.

use std::num::NonZero;

/// The positions of the set bits, ascending.
#[inline]
pub(crate) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(position as usize)
    })
}

/// Up to 64 flags as bits, the first lowest.
#[inline]
pub(crate) fn to_bits(flags: impl Iterator<Item = bool>) -> u64 {
    let mut bytes = [0; 64];
    bytes.iter_mut().zip(flags).for_each(|(byte, flag)| *byte = flag.into());
    // The product gathers the low bit of each byte in its top byte.
    let gather = |&eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    bytes.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gather(eight))
}

#[inline(never)]
pub(super) fn count(marks: &[u64]) -> usize {
    marks.iter().map(|marks| marks.count_ones() as usize).sum()
}

/// Calls a function with the rows' width as a constant, or with 0 if that is none of the usual ones.
macro_rules! by_width {
    ($width:expr, $function:ident($($argument:expr),*)) => {
        match $width {
            1 => $function::<1>($($argument),*),
            2 => $function::<2>($($argument),*),
            4 => $function::<4>($($argument),*),
            8 => $function::<8>($($argument),*),
            12 => $function::<12>($($argument),*),
            _ => $function::<0>($($argument),*),
        }
    };
}

/// Copies rows that lie side by side to the marked places of `rows`.
#[inline(never)]
pub(crate) fn scatter(marks: &[u64], packed: &[u8], width: usize, rows: &mut [u8]) {
    fn each<const WIDTH: usize>(marks: &[u64], packed: &[u8], width: usize, rows: &mut [u8]) {
        let width = if WIDTH == 0 { width } else { WIDTH };
        let mut packed = packed.chunks_exact(width);
        for (&bits, rows) in marks.iter().zip(rows.chunks_mut(64 * width)) {
            for (row, bytes) in ones(bits).zip(&mut packed) {
                rows[row * width..(row + 1) * width].copy_from_slice(bytes);
            }
        }
    }
    by_width!(width, each(marks, packed, width, rows));
}

/// The reverse.
#[inline(never)]
pub(crate) fn gather(marks: &[u64], rows: &[u8], width: usize, packed: &mut [u8]) {
    fn each<const WIDTH: usize>(marks: &[u64], rows: &[u8], width: usize, packed: &mut [u8]) {
        let width = if WIDTH == 0 { width } else { WIDTH };
        let mut packed = packed.chunks_exact_mut(width);
        for (&bits, rows) in marks.iter().zip(rows.chunks(64 * width)) {
            for (row, bytes) in ones(bits).zip(&mut packed) {
                bytes.copy_from_slice(&rows[row * width..(row + 1) * width]);
            }
        }
    }
    by_width!(width, each(marks, rows, width, packed));
}
