//! The sparse codec: a common value, a bit for each row that differs, and those rows.

use super::codes::{SPARSE, word};
use super::integers::{Integers, fill, word_at};
use super::marks::{self, gather, scatter, to_bits};
use super::numbers::Numbers;
use super::packed::Packed;
use super::word::{Word, sized, with_width};
use crate::error::{Error, Result};
use crate::wire::{Input, put_varint};

impl Numbers {
    pub(super) fn pack_sparse(&mut self, rows: Integers<'_>, common: u64, out: &mut Packed) {
        fn others<W: Word>(values: &[u8], common: u64) -> u64 {
            to_bits(W::rows(values).iter().map(|row| W::read(row) != W::truncate(common)))
        }
        let Integers { bytes, width, .. } = rows;
        out.bytes.push(SPARSE);
        put_varint(&mut out.bytes, common);
        self.marks.clear();
        let end = out.bytes.len() + rows.len().div_ceil(8);
        for group in bytes.chunks(64 * width) {
            let marks = with_width!(width, others(group, common));
            self.marks.push(marks);
            out.bytes.extend_from_slice(&marks.to_le_bytes());
        }
        out.bytes.truncate(end);
        out.mark_break();
        gather(&self.marks, bytes, width, sized(&mut self.values, marks::count(&self.marks) * width));
        self.flat.pack(Integers { bytes: &self.values, ..rows }, out);
    }

    pub(super) fn unpack_sparse(
        &mut self,
        count: usize,
        width: usize,
        input: &mut Input<'_>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let common = word(width, input)?;
        let marks = input.take(count.div_ceil(8))?;
        if !count.is_multiple_of(8) && marks[count / 8] >> (count % 8) != 0 {
            return Err(Error::damaged("a sparse column marks a row that it lacks"));
        }
        self.marks.clear();
        self.marks.extend(marks.chunks(8).map(|marks| word_at(marks, 0)));
        self.flat.unpack(marks::count(&self.marks), width, input, &mut self.values)?;
        fill(sized(out, count * width), width, common);
        scatter(&self.marks, &self.values, width, out);
        Ok(())
    }
}
