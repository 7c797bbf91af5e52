//! The codecs of numbers that hold no other chunk: raw, constant, offset, delta and jumps.

use super::choose::Sample;
use super::codes::{CONSTANT, DELTA, JUMPS, OFFSET, RAW, unknown, word};
use super::integers::{Integers, fill};
use super::marks::{self, gather, scatter, to_bits};
use super::packed::Packed;
use super::planes::{Offset, Planes, add_planes};
use super::word::{Word, narrow, sized, with_width};
use crate::error::{Error, Result};
use crate::wire::{Input, put_varint};

/// With fewer bytes than this, no codec's parameters pay for themselves.
const FEWEST_PACKED_BYTES: usize = 9;

/// In the jumps codec, it stands for a step that is stored apart.
const JUMP: u8 = u8::MAX;

#[derive(Default)]
pub(super) struct Flat {
    planes: Planes,
    steps: Vec<u8>,
    jumps: Vec<u8>,
    marks: Vec<u64>,
}

pub(super) fn put_raw(values: &[u8], out: &mut Vec<u8>) {
    out.push(RAW);
    out.extend_from_slice(values);
}

/// Packs a chunk that is tiny or constant, and returns whether it was.
pub(super) fn pack_trivial(rows: Integers<'_>, out: &mut Packed) -> bool {
    let Integers { bytes, width, .. } = rows;
    if bytes.len() < FEWEST_PACKED_BYTES {
        put_raw(bytes, &mut out.bytes);
    } else if bytes[width..] == bytes[..bytes.len() - width] {
        out.bytes.push(CONSTANT);
        put_varint(&mut out.bytes, rows.get(0));
    } else {
        return false;
    }
    true
}

impl Flat {
    #[inline(never)]
    pub(super) fn pack(&mut self, rows: Integers<'_>, out: &mut Packed) {
        if !pack_trivial(rows, out) {
            let (sample, varying) = (Sample::of(rows), rows.varying());
            self.pack_varied(rows, varying, &sample, glides(varying, &sample), out);
        }
    }

    pub(super) fn pack_varied(
        &mut self,
        rows: Integers<'_>,
        varying: u64,
        sample: &Sample,
        glides: bool,
        out: &mut Packed,
    ) {
        let shift = varying.trailing_zeros();
        if glides {
            return self.pack_steps(rows, shift, sample.has_short_steps(shift), out);
        }
        let (mut base, mut bits) = (rows.get(0) & !varying, varying >> shift);
        if sample.is_clustered(varying, shift) {
            let (least, span) = rows.range();
            (base, bits) = (least, u64::MAX >> (span >> shift).leading_zeros());
        }
        put_head(OFFSET, base, shift, &mut out.bytes);
        self.planes.pack(rows, Offset { base, shift }, bits, out);
    }

    fn pack_steps(&mut self, rows: Integers<'_>, shift: u32, are_short: bool, out: &mut Packed) {
        let (width, steps) = (rows.width, sized(&mut self.steps, rows.bytes.len()));
        let bits = with_width!(width, take_steps(rows.bytes, shift, steps));
        let has_jumps = are_short && bits >= JUMP.into();
        put_head(if has_jumps { JUMPS } else { DELTA }, rows.get(0), shift, &mut out.bytes);
        let mut bytes = &*steps;
        if has_jumps {
            let start = out.bytes.len();
            with_width!(width, put_short_steps(steps, &mut out.bytes));
            let jumps = sized(&mut self.jumps, width * mark_jumps(&out.bytes[start..], &mut self.marks));
            out.mark_break();
            gather(&self.marks, steps, width, jumps);
            bytes = jumps;
        }
        self.planes.pack(Integers { bytes, ..rows }, Offset::NONE, bits, out);
    }

    #[inline(never)]
    pub(super) fn unpack(
        &mut self,
        count: usize,
        width: usize,
        input: &mut Input<'_>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        match input.byte()? {
            RAW => {
                let values = input.take(count * width)?;
                out.clear();
                out.reserve_exact(values.len());
                out.extend_from_slice(values);
            }
            CONSTANT => {
                let value = word(width, input)?;
                fill(sized(out, count * width), width, value);
            }
            OFFSET => {
                let offset = head(width, input)?;
                self.planes.unpack(input, offset, width, sized(out, count * width))?;
            }
            codec @ (DELTA | JUMPS) => {
                let Offset { base, shift } = head(width, input)?;
                if codec == DELTA {
                    self.planes.unpack(input, Offset::NONE, width, sized(out, count * width))?;
                } else {
                    let steps = input.take(count)?;
                    let jumps = sized(&mut self.jumps, width * mark_jumps(steps, &mut self.marks));
                    self.planes.unpack(input, Offset::NONE, width, jumps)?;
                    add_planes(steps, None, 0, Some(0), width, sized(out, count * width));
                    scatter(&self.marks, jumps, width, out);
                }
                with_width!(width, sum_steps(base, shift, out));
            }
            _ => return Err(unknown()),
        }
        Ok(())
    }
}

/// Whether numbers that need more than one plane are better stored as steps.
pub(super) fn glides(varying: u64, sample: &Sample) -> bool {
    let shift = varying.trailing_zeros();
    varying >> shift > 255 && sample.is_smooth(shift)
}

/// Returns every bit that any step has.
fn take_steps<W: Word>(values: &[u8], shift: u32, steps: &mut [u8]) -> u64 {
    let (rows, steps, mut bits) = (W::rows(values), W::rows_mut(steps), W::ZERO);
    steps[0] = W::ZERO.row();
    for ((row, value), before) in steps[1..].iter_mut().zip(&rows[1..]).zip(rows) {
        let step = W::read(value).minus(W::read(before)).zigzag(shift);
        (*row, bits) = (step.row(), bits | step);
    }
    bits.widen()
}

fn put_short_steps<W: Word>(steps: &[u8], out: &mut Vec<u8>) {
    narrow(W::rows(steps), out, |step: W| if step >> 4 >> 4 == W::ZERO { step.widen() as u8 } else { JUMP });
}

/// Returns how many there are.
#[inline(never)]
fn mark_jumps(steps: &[u8], marks: &mut Vec<u64>) -> usize {
    let (groups, last) = steps.as_chunks::<64>();
    let jumps = |steps: &[u8]| to_bits(steps.iter().map(|&step| step == JUMP));
    marks.clear();
    marks.reserve_exact(groups.len() + 1);
    marks.extend(groups.iter().map(|steps| to_bits(steps.iter().map(|&step| step == JUMP))));
    marks.push(jumps(last));
    marks::count(marks)
}

fn sum_steps<W: Word>(start: u64, shift: u32, steps: &mut [u8]) {
    let (mut value, rows) = (W::truncate(start), W::rows_mut(steps));
    // Apart from the sum, this pass is vectorised.
    rows.iter_mut().for_each(|row| *row = W::read(row).unzigzag(shift).row());
    for row in rows {
        value = value.plus(W::read(row));
        *row = value.row();
    }
}

fn put_head(codec: u8, base: u64, shift: u32, out: &mut Vec<u8>) {
    out.push(codec);
    put_varint(out, base);
    out.push(shift as u8);
}

fn head(width: usize, input: &mut Input<'_>) -> Result<Offset> {
    let (base, shift) = (word(width, input)?, input.byte()?);
    match usize::from(shift) < 8 * width {
        true => Ok(Offset { base, shift: shift.into() }),
        false => Err(Error::damaged("a column's shift is wider than its numbers")),
    }
}
