//! The runs codec: each run's value, and its length.

use super::codes::RUNS;
use super::numbers::Numbers;
use super::packed::Packed;
use super::sparse::{ones, to_bits};
use super::word::{Word, sized};
use crate::error::{Error, Result};
use crate::wire::{Input, put_count};

/// The format's least average length, which keeps the lengths no larger than the rows.
const SHORTEST_STORED: usize = 4;

/// With shorter runs than this on average, the compressor does better.
const SHORTEST_PACKED: usize = 12;

impl Numbers {
    /// Writes nothing, and returns `false`, if the runs turn out to be short.
    pub(super) fn pack_runs<W: Word>(&mut self, rows: &[W::Row], sign: W, out: &mut Packed) -> bool {
        self.values.clear();
        self.places.clear();
        let (most, mut start) = (rows.len() / SHORTEST_PACKED * W::WIDTH, 0);
        let mut end_run = |end: usize| {
            self.values.extend_from_slice(bytemuck::bytes_of(&rows[start]));
            self.places.extend_from_slice(&((end - start) as u32).to_le_bytes());
            start = end;
            self.values.len() <= most
        };
        for (index, (group, before)) in rows[1..].chunks(64).zip(rows.chunks(64)).enumerate() {
            let differences = || group.iter().zip(before).map(|(row, before)| W::read(row) ^ W::read(before));
            if differences().fold(W::ZERO, |any, bits| any | bits) != W::ZERO
                && !ones(to_bits(differences().map(|bits| bits != W::ZERO))).all(|row| end_run(1 + 64 * index + row))
            {
                return false;
            }
        }
        if !end_run(rows.len()) {
            return false;
        }
        out.bytes.push(RUNS);
        put_count(&mut out.bytes, self.values.len() / W::WIDTH);
        self.flat.pack(&self.values, sign, out);
        self.flat.pack(&self.places, 0u32, out);
        true
    }

    pub(super) fn unpack_runs<W: Word>(
        &mut self,
        count: usize,
        input: &mut Input<'_>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let runs: usize = input.number()?;
        if runs > count / SHORTEST_STORED {
            return Err(Error::damaged("a column has too many runs"));
        }
        self.flat.unpack::<W>(runs, input, &mut self.values)?;
        self.flat.unpack::<u32>(runs, input, &mut self.places)?;
        let wrong_total = || Error::damaged("a column's runs do not add up to its rows");
        let mut rows = sized::<W>(out, count);
        for (&value, len) in W::rows(&self.values).iter().zip(u32::rows(&self.places)) {
            rows.split_off_mut(..u32::read(len) as usize).ok_or_else(wrong_total)?.fill(value);
        }
        if rows.is_empty() { Ok(()) } else { Err(wrong_total()) }
    }
}
