//! Numbers as byte planes: all their lowest bytes, then all their second bytes, and so on.

use super::small::{STATES, SmallNumbers};
use super::word::Word;
use crate::error::{Error, Result};
use crate::wire::Input;

/// Below this, bitcode's own header costs more than it saves.
const FEWEST_PACKED_ROWS: usize = 16;

#[derive(Default)]
pub(super) struct Planes {
    small: SmallNumbers,
    plane: Vec<u8>,
    /// Where each large run of alike bytes ends in the output, as a hint to the compressor.
    pub(super) breaks: Vec<usize>,
}

impl Planes {
    /// Packs `number(row)` for each row. `bits` has every bit that any of those has.
    pub(super) fn pack<W: Word>(&mut self, rows: &[W::Row], bits: W, number: impl Fn(W) -> W, out: &mut Vec<u8>) {
        let bits = bits.widen().to_le_bytes();
        let mask = |test: &dyn Fn(u8) -> bool| (0..W::WIDTH).map(|index| u8::from(test(bits[index])) << index).sum();
        let present: u8 = mask(&|bits| bits != 0);
        let packed: u8 = mask(&|bits| bits != 0 && bits < STATES && rows.len() >= FEWEST_PACKED_ROWS);
        out.extend([present, packed]);
        for index in (0..W::WIDTH as u32).filter(|index| present >> index & 1 == 1) {
            let bytes = rows.iter().map(|row| (number(W::read(row)) >> (8 * index)).widen() as u8);
            if packed >> index & 1 == 1 {
                self.plane.clear();
                self.plane.extend(bytes);
                self.small.pack(&self.plane, out);
            } else {
                out.extend(bytes);
            }
            self.breaks.push(out.len());
        }
    }

    pub(super) fn unpack<W: Word>(&mut self, input: &mut Input<'_>, rows: &mut [W::Row]) -> Result<()> {
        let [present, packed] = input.array()?;
        if u32::from(present) >> W::WIDTH != 0 || packed & !present != 0 {
            return Err(Error::damaged("a column has a plane that it cannot have"));
        }
        if present == 0 {
            rows.fill(W::ZERO.row());
        }
        for index in (0..W::WIDTH as u32).filter(|index| present >> index & 1 == 1) {
            let plane = match packed >> index & 1 == 1 {
                true => &self.small.unpack(input, rows.len())?,
                false => input.take(rows.len())?,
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
