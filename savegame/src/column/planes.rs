//! Numbers as byte planes: all their lowest bytes, then all their second bytes, and so on.

use super::choose::is_noise;
use super::packed::{Packed, take_from_end};
use super::small::{STATES, SmallNumbers};
use super::word::{Word, narrow};
use crate::error::{Error, Result};
use crate::wire::Input;

/// Below this, bitcode's own header costs more than it saves.
const FEWEST_PACKED_ROWS: usize = 16;

/// Two masks say where each plane is. With its bit in the first alone, it follows; in both, it
/// follows packed by bitcode; in the second alone, it is at the block's end; in neither, it is zero.
#[derive(Default)]
pub(super) struct Planes(SmallNumbers);

impl Planes {
    /// Packs `number(row)` for each row. `bits` has every bit that any of those has.
    pub(super) fn pack<W: Word>(&mut self, rows: &[W::Row], bits: W, number: impl Fn(W) -> W, out: &mut Packed) {
        let (masks_at, mut follows, mut special) = (out.bytes.len(), 0u8, 0u8);
        out.bytes.extend([0, 0]);
        for (index, bits) in (0..W::WIDTH as u32).zip(bits.widen().to_le_bytes()).filter(|&(_, bits)| bits != 0) {
            let start = out.bytes.len();
            narrow(rows, &mut out.bytes, |value| (number(value) >> (8 * index)).widen() as u8);
            if bits < STATES && rows.len() >= FEWEST_PACKED_ROWS {
                self.0.pack(&mut out.bytes, start);
                special |= 1 << index;
            } else if bits == u8::MAX && is_noise(&out.bytes[start..]) {
                out.set_aside(start);
                special |= 1 << index;
                continue;
            }
            follows |= 1 << index;
            out.end_stretch((special & !follows).count_ones() >= 2);
        }
        out.bytes[masks_at..][..2].copy_from_slice(&[follows, special]);
    }

    pub(super) fn unpack<W: Word>(&mut self, input: &mut Input<'_>, rows: &mut [W::Row]) -> Result<()> {
        let [follows, special] = input.array()?;
        let present = follows | special;
        if u32::from(present) >> W::WIDTH != 0 {
            return Err(Error::damaged("a column has a plane that it cannot have"));
        }
        if present == 0 {
            rows.fill(W::ZERO.row());
        }
        for index in (0..W::WIDTH as u32).filter(|index| present >> index & 1 == 1) {
            let plane = match (follows >> index & 1, special >> index & 1) {
                (1, 1) => self.0.unpack(input, rows.len())?,
                (1, _) => input.take(rows.len())?,
                _ => take_from_end(input, rows.len())?,
            };
            let pairs = rows.iter_mut().zip(plane);
            let raise = |&byte: &u8| W::truncate(byte.into()) << (8 * index);
            match index == present.trailing_zeros() {
                true => pairs.for_each(|(row, byte)| *row = raise(byte).row()),
                false => pairs.for_each(|(row, byte)| *row = (W::read(row) | raise(byte)).row()),
            }
        }
        Ok(())
    }
}
