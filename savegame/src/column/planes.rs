//! Numbers as byte planes: all their lowest bytes, then all their second bytes, and so on.

use std::borrow::Cow;

use super::choose::is_noise;
use super::integers::{Integers, fill};
use super::packed::{Packed, take_from_end};
use super::small::{STATES, SmallNumbers};
use super::word::{Word, narrow, with_width};
use crate::error::{Error, Result};
use crate::wire::Input;

/// Below this, bitcode's own header costs more than it saves.
const FEWEST_PACKED_ROWS: usize = 16;

/// The planes hold `(value - base) >> shift`.
#[derive(Clone, Copy)]
pub(super) struct Offset {
    pub(super) base: u64,
    pub(super) shift: u32,
}

impl Offset {
    pub(super) const NONE: Self = Self { base: 0, shift: 0 };
}

/// Two masks say where each plane is. With its bit in the first alone, it follows; in both, it
/// follows packed by bitcode; in the second alone, it is at the block's end; in neither, it is zero.
#[derive(Default)]
pub(super) struct Planes(SmallNumbers);

impl Planes {
    /// `bits` has every bit that any of the stored numbers has.
    #[inline(never)]
    pub(super) fn pack(&mut self, rows: Integers<'_>, Offset { base, shift }: Offset, bits: u64, out: &mut Packed) {
        let (masks_at, mut follows, mut special) = (out.bytes.len(), 0u8, 0u8);
        out.bytes.extend([0, 0]);
        for (index, bits) in (0..).zip(bits.to_le_bytes()).filter(|&(_, bits)| bits != 0) {
            let (start, shift) = (out.bytes.len(), shift + 8 * index);
            let byte = |row| ((rows.get(row).minus(base) & u64::MAX >> rows.spare_bits()) >> shift) as u8;
            let is_noise = bits == u8::MAX && is_noise(rows.len(), byte);
            let target = if is_noise { out.start_noise() } else { &mut out.bytes };
            with_width!(rows.width, put_plane(rows.bytes, base, shift, target));
            if is_noise {
                special |= 1 << index;
                continue;
            }
            if bits < STATES && rows.len() >= FEWEST_PACKED_ROWS {
                self.0.pack(&mut out.bytes, start);
                special |= 1 << index;
            }
            follows |= 1 << index;
            out.end_stretch((special & !follows).count_ones() >= 2);
        }
        out.bytes[masks_at..][..2].copy_from_slice(&[follows, special]);
    }

    #[inline(never)]
    pub(super) fn unpack(
        &mut self,
        input: &mut Input<'_>,
        offset: Offset,
        width: usize,
        rows: &mut [u8],
    ) -> Result<()> {
        let ([follows, special], count) = (input.array()?, rows.len() / width);
        let mut left = u32::from(follows | special);
        if left >> width != 0 {
            return Err(Error::damaged("a column has a plane that it cannot have"));
        }
        let mut plane = |index: u32| match (follows >> index & 1, special >> index & 1) {
            (1, 1) => self.0.unpack(input, count).map(Cow::Owned),
            (1, _) => input.take(count).map(Cow::Borrowed),
            _ => take_from_end(input, count).map(Cow::Borrowed),
        };
        let mut base = Some(offset.base);
        while left != 0 {
            let index = left.trailing_zeros();
            let (low, high) = (plane(index)?, (left >> index & 2 != 0).then(|| plane(index + 1)).transpose()?);
            left &= !(3 << index);
            let shift = offset.shift + 8 * index;
            if shift < 8 * width as u32 {
                add_planes(&low, high.as_deref(), shift, base.take(), width, rows);
            }
        }
        if let Some(base) = base {
            fill(rows, width, base);
        }
        Ok(())
    }
}

fn put_plane<W: Word>(values: &[u8], base: u64, shift: u32, out: &mut Vec<u8>) {
    narrow(W::rows(values), out, |value: W| (value.minus(W::truncate(base)) >> shift).widen() as u8);
}

/// Adds one plane or two, shifted left, to `base`. With no `base`, it adds them to what the rows hold.
#[inline(never)]
pub(super) fn add_planes(
    low: &[u8],
    high: Option<&[u8]>,
    shift: u32,
    base: Option<u64>,
    width: usize,
    rows: &mut [u8],
) {
    #[inline(always)]
    fn add<W: Word>(numbers: impl Iterator<Item = u16>, shift: u32, base: Option<u64>, rows: &mut [u8]) {
        let pairs = W::rows_mut(rows).iter_mut().zip(numbers.map(|number| W::truncate(number.into()) << shift));
        match base {
            Some(base) => pairs.for_each(|(row, number)| *row = W::truncate(base).plus(number).row()),
            None if W::WIDTH > 2 => pairs.for_each(|(row, number)| *row = W::read(row).plus(number).row()),
            None => unreachable!("two planes are added at once"),
        }
    }
    #[inline(never)]
    fn of_width<W: Word>(low: &[u8], high: Option<&[u8]>, shift: u32, base: Option<u64>, rows: &mut [u8]) {
        match high.filter(|_| W::WIDTH > 1) {
            Some(high) => add::<W>(
                low.iter().zip(high).map(|(&low, &high)| u16::from(low) | u16::from(high) << 8),
                shift,
                base,
                rows,
            ),
            None => add::<W>(low.iter().map(|&low| low.into()), shift, base, rows),
        }
    }
    with_width!(width, of_width(low, high, shift, base, rows));
}
