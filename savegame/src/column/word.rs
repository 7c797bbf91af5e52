//! Unsigned integers of each width, so that the packers are written once.

use std::ops::{BitOr, BitXor, Shl, Shr};

pub(super) trait Word:
    Copy + Ord + BitOr<Output = Self> + BitXor<Output = Self> + Shl<u32, Output = Self> + Shr<u32, Output = Self>
{
    const ZERO: Self;
    const WIDTH: usize;
    /// A row as a column holds it: little-endian and unaligned.
    type Row: bytemuck::Pod + PartialEq;

    fn read(row: &Self::Row) -> Self;
    fn row(self) -> Self::Row;
    fn truncate(value: u64) -> Self;
    fn widen(self) -> u64;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    /// Shifts a signed difference right, then interleaves the signs: 0, -1, 1, -2 become 0, 1, 2, 3.
    fn zigzag(self, shift: u32) -> Self;
    fn unzigzag(self, shift: u32) -> Self;

    /// A hash of this many bits, the same on every platform.
    #[inline]
    fn hash(self, bits: u32) -> usize {
        (self.widen().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - bits)) as usize
    }

    #[inline]
    fn rows(bytes: &[u8]) -> &[Self::Row] {
        bytemuck::cast_slice(bytes)
    }

    #[inline]
    fn rows_mut(bytes: &mut [u8]) -> &mut [Self::Row] {
        bytemuck::cast_slice_mut(bytes)
    }
}

/// Sizes a buffer that is about to be overwritten, without clearing what is already there.
#[inline(never)]
pub(super) fn sized(buffer: &mut Vec<u8>, len: usize) -> &mut [u8] {
    if len > buffer.capacity() {
        // Growing would copy the old rows, and hold both buffers meanwhile.
        *buffer = Vec::new();
        *buffer = vec![0; len];
    }
    buffer.resize(len, 0);
    buffer
}

/// Appends a byte for each row. Given many at a time, the compiler narrows whole vectors.
#[inline]
pub(super) fn narrow<W: Word>(rows: &[W::Row], out: &mut Vec<u8>, byte: impl Fn(W) -> u8) {
    let (groups, last) = rows.as_chunks::<32>();
    out.reserve(rows.len());
    for group in groups {
        let bytes: [u8; 32] = std::array::from_fn(|row| byte(W::read(&group[row])));
        out.extend_from_slice(&bytes);
    }
    out.extend(last.iter().map(|row| byte(W::read(row))));
}

macro_rules! words {
    ($($unsigned:ty, $signed:ty;)*) => {$(
        impl Word for $unsigned {
            const ZERO: Self = 0;
            const WIDTH: usize = size_of::<Self>();
            type Row = [u8; size_of::<Self>()];

            #[inline]
            fn read(row: &Self::Row) -> Self {
                Self::from_le_bytes(*row)
            }

            #[inline]
            fn row(self) -> Self::Row {
                self.to_le_bytes()
            }

            #[inline]
            fn truncate(value: u64) -> Self {
                value as Self
            }

            #[inline]
            fn widen(self) -> u64 {
                self.into()
            }

            #[inline]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }

            #[inline]
            fn zigzag(self, shift: u32) -> Self {
                let signed = self as $signed >> shift;
                (signed << 1 ^ signed >> (Self::BITS - 1)) as Self
            }

            #[inline]
            fn unzigzag(self, shift: u32) -> Self {
                (self >> 1 ^ (self & 1).wrapping_neg()) << shift
            }
        }
    )*};
}

words! { u8, i8; u16, i16; u32, i32; u64, i64; }

/// Calls a function that is generic over `Word`, for a width known at run time.
macro_rules! with_width {
    ($width:expr, $function:ident($($argument:expr),*)) => {
        match $width {
            1 => $function::<u8>($($argument),*),
            2 => $function::<u16>($($argument),*),
            4 => $function::<u32>($($argument),*),
            _ => $function::<u64>($($argument),*),
        }
    };
}

pub(super) use with_width;
