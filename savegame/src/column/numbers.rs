//! The codecs of a chunk of numbers.

use std::mem::take;

use super::choose::{Choice, choose};
use super::planes::Planes;
use super::word::{Word, with_width};
use crate::error::{Error, Result};
use crate::schema::Element;
use crate::wire::{Input, put_varint};

pub(super) const RAW: u8 = 0;
const CONSTANT: u8 = 1;
const OFFSET: u8 = 2;
const DELTA: u8 = 3;
const SPARSE: u8 = 4;

/// With fewer bytes than this, no codec's parameters pay for themselves.
const FEWEST_PACKED_BYTES: usize = 9;

/// Buffers for packing and unpacking.
#[derive(Default)]
pub(super) struct Numbers {
    pub(super) planes: Planes,
    deltas: Vec<u8>,
    exceptions: Vec<u8>,
}

/// Sizes a buffer that is about to be overwritten, without clearing what is already there.
pub(super) fn sized<W: Word>(buffer: &mut Vec<u8>, rows: usize) -> &mut [W::Row] {
    buffer.resize(rows * W::WIDTH, 0);
    W::rows_mut(buffer)
}

impl Numbers {
    pub(super) fn pack(&mut self, element: Element, values: &[u8], out: &mut Vec<u8>) {
        let signed = matches!(element, Element::Signed(_));
        with_width!(element.width(), self.pack_words(values, signed, true, out));
    }

    fn pack_words<W: Word>(&mut self, values: &[u8], signed: bool, may_nest: bool, out: &mut Vec<u8>) {
        if values.len() < FEWEST_PACKED_BYTES {
            out.push(RAW);
            return out.extend_from_slice(values);
        }
        let rows = W::rows(values);
        let first = W::read(&rows[0]);
        if values[W::WIDTH..] == values[..values.len() - W::WIDTH] {
            out.push(CONSTANT);
            return put_varint(out, first.widen());
        }
        // Flipping the sign bit makes signed numbers compare as unsigned ones do.
        let sign = W::truncate(signed.into()) << (W::BITS - 1);
        let (mut least, mut most, mut varying) = (first ^ sign, first ^ sign, W::ZERO);
        for value in rows.iter().map(W::read) {
            least = least.min(value ^ sign);
            most = most.max(value ^ sign);
            varying = varying | (value ^ first);
        }
        let (base, span, shift) = (least ^ sign, most.minus(least), varying.widen().trailing_zeros());
        match choose(rows, base, span, shift) {
            Choice::Raw => {
                out.push(RAW);
                out.extend_from_slice(values);
                self.planes.breaks.push(out.len());
            }
            Choice::Sparse(common) if may_nest => self.pack_sparse(rows, common, signed, out),
            Choice::Offset | Choice::Sparse(_) => {
                put_head(out, OFFSET, base, shift);
                let bits = W::truncate(u64::MAX >> (span >> shift).widen().leading_zeros());
                self.planes.pack(rows, bits, |value| value.minus(base) >> shift, out);
            }
            Choice::Delta => self.pack_deltas::<W>(rows, shift, out),
        }
    }

    fn pack_deltas<W: Word>(&mut self, rows: &[W::Row], shift: u32, out: &mut Vec<u8>) {
        put_head(out, DELTA, W::read(&rows[0]), shift);
        let deltas = sized::<W>(&mut self.deltas, rows.len());
        deltas[0] = W::ZERO.row();
        let mut bits = W::ZERO;
        for ((delta, value), before) in deltas[1..].iter_mut().zip(&rows[1..]).zip(rows) {
            let step = W::read(value).minus(W::read(before)).zigzag(shift);
            bits = bits | step;
            *delta = step.row();
        }
        self.planes.pack(deltas, bits, |step| step, out);
    }

    fn pack_sparse<W: Word>(&mut self, rows: &[W::Row], common: W, signed: bool, out: &mut Vec<u8>) {
        out.push(SPARSE);
        put_varint(out, common.widen());
        let mut buffer = take(&mut self.exceptions);
        let exceptions = sized::<W>(&mut buffer, rows.len());
        let (common, mut count) = (common.row(), 0);
        for eight in rows.chunks(8) {
            let mut marks = 0;
            for (bit, row) in eight.iter().enumerate() {
                // Written without a branch: which rows differ is not predictable.
                exceptions[count] = *row;
                count += usize::from(*row != common);
                marks |= u8::from(*row != common) << bit;
            }
            out.push(marks);
        }
        self.planes.breaks.push(out.len());
        self.pack_words::<W>(&buffer[..count * W::WIDTH], signed, false, out);
        self.exceptions = buffer;
    }

    /// The caller has checked `rows` against the limits.
    pub(super) fn unpack(
        &mut self,
        element: Element,
        rows: usize,
        input: &mut Input<'_>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        with_width!(element.width(), self.unpack_words(rows, true, input, out))
    }

    fn unpack_words<W: Word>(
        &mut self,
        count: usize,
        may_nest: bool,
        input: &mut Input<'_>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        match input.byte()? {
            RAW => {
                out.clear();
                out.extend_from_slice(input.take(count * W::WIDTH)?);
            }
            CONSTANT => {
                let value = word::<W>(input)?;
                sized::<W>(out, count).fill(value.row());
            }
            OFFSET => {
                let (base, shift) = head::<W>(input)?;
                let rows = sized::<W>(out, count);
                self.planes.unpack::<W>(input, rows)?;
                if base != W::ZERO || shift != 0 {
                    rows.iter_mut().for_each(|row| *row = base.plus(W::read(row) << shift).row());
                }
            }
            DELTA => {
                let (mut value, shift) = head::<W>(input)?;
                let rows = sized::<W>(out, count);
                self.planes.unpack::<W>(input, rows)?;
                for row in rows {
                    value = value.plus(W::read(row).unzigzag(shift));
                    *row = value.row();
                }
            }
            SPARSE if may_nest => self.unpack_sparse::<W>(count, input, out)?,
            _ => return Err(Error::damaged("a column has an unknown codec")),
        }
        Ok(())
    }

    fn unpack_sparse<W: Word>(&mut self, count: usize, input: &mut Input<'_>, out: &mut Vec<u8>) -> Result<()> {
        let common = word::<W>(input)?;
        let marks = input.take(count.div_ceil(8))?;
        if !count.is_multiple_of(8) && marks[count / 8] >> (count % 8) != 0 {
            return Err(Error::damaged("a sparse column marks a row that it lacks"));
        }
        let marked = marks.iter().map(|marks| marks.count_ones() as usize).sum();
        let mut buffer = take(&mut self.exceptions);
        self.unpack_words::<W>(marked, false, input, &mut buffer)?;
        let rows = sized::<W>(out, count);
        rows.fill(common.row());
        let mut exceptions = W::rows(&buffer).iter();
        for (group, marks) in rows.chunks_mut(64).zip(marks.chunks(8)) {
            let mut marks = marks.iter().rev().fold(0, |all, &byte| all << 8 | u64::from(byte));
            for &exception in exceptions.by_ref().take(marks.count_ones() as usize) {
                group[marks.trailing_zeros() as usize] = exception;
                marks &= marks - 1;
            }
        }
        self.exceptions = buffer;
        Ok(())
    }
}

fn put_head<W: Word>(out: &mut Vec<u8>, codec: u8, base: W, shift: u32) {
    out.push(codec);
    put_varint(out, base.widen());
    out.push(shift as u8);
}

fn head<W: Word>(input: &mut Input<'_>) -> Result<(W, u32)> {
    let (base, shift) = (word(input)?, u32::from(input.byte()?));
    match shift < W::BITS {
        true => Ok((base, shift)),
        false => Err(Error::damaged("a column's shift is wider than its numbers")),
    }
}

fn word<W: Word>(input: &mut Input<'_>) -> Result<W> {
    let value = input.varint()?;
    let word = W::truncate(value);
    match word.widen() == value {
        true => Ok(word),
        false => Err(Error::damaged("a number is wider than its column")),
    }
}
