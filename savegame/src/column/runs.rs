//! The runs codec: each run's value, and its length.

use super::codes::RUNS;
use super::integers::Integers;
use super::marks::{self, gather, ones, to_bits};
use super::numbers::Numbers;
use super::packed::Packed;
use super::word::{Word, sized, with_width};
use crate::error::{Error, Result};
use crate::wire::{Input, put_count};

/// The format's least average length, which keeps the lengths no larger than the rows.
const SHORTEST_STORED: usize = 4;

/// With shorter runs than this on average, the compressor does better.
const SHORTEST_PACKED: usize = 12;

impl Numbers {
    /// Writes nothing, and returns `false`, if the runs turn out to be short.
    pub(super) fn pack_runs(&mut self, rows: Integers<'_>, out: &mut Packed) -> bool {
        fn changes<W: Word>(values: &[u8], next: &[u8]) -> u64 {
            to_bits(W::rows(values).iter().zip(W::rows(next)).map(|(row, next)| W::read(row) != W::read(next)))
        }
        let (Integers { bytes, width, .. }, last) = (rows, rows.len() - 1);
        // The last row of each run is marked.
        self.marks.clear();
        self.marks.resize(last / 64 + 1, 0);
        for ((marks, group), next) in
            self.marks.iter_mut().zip(bytes.chunks(64 * width)).zip(bytes[width..].chunks(64 * width))
        {
            if group[..next.len()] != *next {
                *marks = with_width!(width, changes(group, next));
            }
        }
        self.marks[last / 64] |= 1 << (last % 64);
        let runs = marks::count(&self.marks);
        if runs > rows.len() / SHORTEST_PACKED {
            return false;
        }
        gather(&self.marks, bytes, width, sized(&mut self.values, runs * width));
        let (mut lengths, mut start) = (u32::rows_mut(sized(&mut self.places, runs * 4)).iter_mut(), 0);
        for (word, &bits) in self.marks.iter().enumerate() {
            for (end, len) in ones(bits).map(|bit| (64 * word + bit + 1) as u32).zip(&mut lengths) {
                (*len, start) = ((end - start).row(), end);
            }
        }
        out.bytes.push(RUNS);
        put_count(&mut out.bytes, runs);
        self.flat.pack(Integers { bytes: &self.values, ..rows }, out);
        self.flat.pack(Integers::new(&self.places, 4, false), out);
        true
    }

    pub(super) fn unpack_runs(
        &mut self,
        count: usize,
        width: usize,
        input: &mut Input<'_>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        fn repeat<W: Word>(values: &[u8], lengths: &[u8], rows: &mut [u8]) -> Option<()> {
            let mut rows = W::rows_mut(rows);
            for (&value, len) in W::rows(values).iter().zip(u32::rows(lengths)) {
                rows.split_off_mut(..u32::read(len) as usize)?.fill(value);
            }
            rows.is_empty().then_some(())
        }
        let runs: usize = input.number()?;
        if runs > count / SHORTEST_STORED {
            return Err(Error::damaged("a column has too many runs"));
        }
        self.flat.unpack(runs, width, input, &mut self.values)?;
        self.flat.unpack(runs, 4, input, &mut self.places)?;
        let rows = sized(out, count * width);
        with_width!(width, repeat(&self.values, &self.places, rows))
            .ok_or_else(|| Error::damaged("a column's runs do not add up to its rows"))
    }
}
