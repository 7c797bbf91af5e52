//! The sparse codec: a common value, a bit for each row that differs, and those rows.

use std::num::NonZero;

use super::codes::SPARSE;
use super::codes::word;
use super::numbers::Numbers;
use super::packed::Packed;
use super::word::{Word, sized};
use crate::error::{Error, Result};
use crate::wire::{Input, put_varint};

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

impl Numbers {
    pub(super) fn pack_sparse<W: Word>(&mut self, rows: &[W::Row], common: W, sign: W, out: &mut Packed) {
        out.bytes.push(SPARSE);
        put_varint(&mut out.bytes, common.widen());
        self.values.clear();
        for group in rows.chunks(64) {
            let marks = to_bits(group.iter().map(|row| W::read(row) != common));
            out.bytes.extend_from_slice(&marks.to_le_bytes()[..group.len().div_ceil(8)]);
            ones(marks).for_each(|row| self.values.extend_from_slice(bytemuck::bytes_of(&group[row])));
        }
        out.mark_break();
        self.flat.pack(&self.values, sign, out);
    }

    pub(super) fn unpack_sparse<W: Word>(
        &mut self,
        count: usize,
        input: &mut Input<'_>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let common = word::<W>(input)?;
        let marks = input.take(count.div_ceil(8))?;
        if !count.is_multiple_of(8) && marks[count / 8] >> (count % 8) != 0 {
            return Err(Error::damaged("a sparse column marks a row that it lacks"));
        }
        let marked = marks.iter().map(|marks| marks.count_ones() as usize).sum();
        self.flat.unpack::<W>(marked, input, &mut self.values)?;
        let rows = sized::<W>(out, count);
        rows.fill(common.row());
        let mut exceptions = W::rows(&self.values).iter();
        for (group, marks) in rows.chunks_mut(64).zip(marks.chunks(8)) {
            let marks = marks.iter().rev().fold(0, |all, &byte| all << 8 | u64::from(byte));
            ones(marks).zip(&mut exceptions).for_each(|(row, &exception)| group[row] = exception);
        }
        Ok(())
    }
}
