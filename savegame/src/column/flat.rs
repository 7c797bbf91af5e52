//! The codecs of numbers that hold no other chunk: raw, constant, offset, delta and jumps.

use super::choose::Sample;
use super::codes::{CONSTANT, DELTA, JUMPS, OFFSET, RAW, unknown, word};
use super::packed::Packed;
use super::planes::Planes;
use super::sparse::{ones, to_bits};
use super::word::{Word, narrow, sized};
use crate::error::{Error, Result};
use crate::schema::Element;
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
}

pub(super) fn put_raw(values: &[u8], out: &mut Vec<u8>) {
    out.push(RAW);
    out.extend_from_slice(values);
}

/// Packs a chunk that is tiny or constant, and returns whether it was.
pub(super) fn pack_trivial<W: Word>(values: &[u8], out: &mut Packed) -> bool {
    if values.len() < FEWEST_PACKED_BYTES {
        put_raw(values, &mut out.bytes);
    } else if values[W::WIDTH..] == values[..values.len() - W::WIDTH] {
        out.bytes.push(CONSTANT);
        put_varint(&mut out.bytes, W::read(&W::rows(values)[0]).widen());
    } else {
        return false;
    }
    true
}

/// The bits that are not the same in every row.
pub(super) fn varying<W: Word>(rows: &[W::Row]) -> W {
    let first = W::read(&rows[0]);
    rows.iter().fold(W::ZERO, |varying, row| varying | (W::read(row) ^ first))
}

/// The bit to flip for the numbers to compare as unsigned ones do.
pub(super) fn sign<W: Word>(element: Element) -> W {
    W::truncate(matches!(element, Element::Signed(_)).into()) << (W::BITS - 1)
}

impl Flat {
    pub(super) fn pack<W: Word>(&mut self, values: &[u8], sign: W, out: &mut Packed) {
        if !pack_trivial::<W>(values, out) {
            let rows = W::rows(values);
            self.pack_varied(rows, sign, varying(rows), &Sample::of(rows), out);
        }
    }

    pub(super) fn pack_varied<W: Word>(
        &mut self,
        rows: &[W::Row],
        sign: W,
        varying: W,
        sample: &Sample<W>,
        out: &mut Packed,
    ) {
        let (first, shift) = (W::read(&rows[0]), varying.low_zeros());
        if (varying >> shift).widen() > 255 && sample.is_smooth(sign, shift) {
            return self.pack_steps::<W>(rows, shift, sample.has_short_steps(shift), out);
        }
        let (mut base, mut bits) = ((first | varying) ^ varying, varying >> shift);
        if sample.is_clustered(sign, varying, shift) {
            let widen = |(least, most): (W, W), value| (least.min(value), most.max(value));
            let (least, most) = rows.iter().map(|row| W::read(row) ^ sign).fold((first ^ sign, first ^ sign), widen);
            base = least ^ sign;
            bits = W::truncate(u64::MAX >> (most.minus(least) >> shift).widen().leading_zeros());
        }
        put_head(OFFSET, base, shift, &mut out.bytes);
        self.planes.pack(rows, bits, |value| value.minus(base) >> shift, out);
    }

    fn pack_steps<W: Word>(&mut self, rows: &[W::Row], shift: u32, are_short: bool, out: &mut Packed) {
        let step = |(value, before)| W::read(value).minus(W::read(before)).zigzag(shift);
        if are_short {
            return self.pack_jumps::<W>(rows, shift, out);
        }
        let steps = sized::<W>(&mut self.steps, rows.len());
        steps[0] = W::ZERO.row();
        let mut bits = W::ZERO;
        for (row, step) in steps[1..].iter_mut().zip(rows[1..].iter().zip(rows).map(step)) {
            bits = bits | step;
            *row = step.row();
        }
        put_head(DELTA, W::read(&rows[0]), shift, &mut out.bytes);
        self.planes.pack(steps, bits, |step| step, out);
    }

    /// Falls back on plain deltas if every step turns out to be short.
    fn pack_jumps<W: Word>(&mut self, rows: &[W::Row], shift: u32, out: &mut Packed) {
        let (mut bits, mut steps, jump) = (W::ZERO, [W::ZERO.row(); 64], W::truncate(JUMP.into()));
        self.jumps.clear();
        self.steps.clear();
        self.steps.push(0);
        for (group, before) in rows[1..].chunks(64).zip(rows.chunks(64)) {
            let (steps, mut group_bits) = (&mut steps[..group.len()], W::ZERO);
            for ((row, value), before) in steps.iter_mut().zip(group).zip(before) {
                let step = W::read(value).minus(W::read(before)).zigzag(shift);
                (*row, group_bits) = (step.row(), group_bits | step);
            }
            bits = bits | group_bits;
            if group_bits < jump {
                narrow(steps, &mut self.steps, |step: W| step.widen() as u8);
                continue;
            }
            let start = self.steps.len();
            narrow(steps, &mut self.steps, |step: W| if step >> 4 >> 4 == W::ZERO { step.widen() as u8 } else { JUMP });
            for row in ones(to_bits(self.steps[start..].iter().map(|&step| step == JUMP))) {
                self.jumps.extend_from_slice(bytemuck::bytes_of(&steps[row]));
            }
        }
        if bits < jump {
            put_head(DELTA, W::read(&rows[0]), shift, &mut out.bytes);
            return self.planes.pack(u8::rows(&self.steps), bits.widen() as u8, |step| step, out);
        }
        put_head(JUMPS, W::read(&rows[0]), shift, &mut out.bytes);
        out.bytes.extend_from_slice(&self.steps);
        out.mark_break();
        self.planes.pack(W::rows(&self.jumps), bits, |step: W| step, out);
    }

    pub(super) fn unpack<W: Word>(&mut self, count: usize, input: &mut Input<'_>, out: &mut Vec<u8>) -> Result<()> {
        match input.byte()? {
            RAW => {
                let values = input.take(count * W::WIDTH)?;
                out.clear();
                out.reserve_exact(values.len());
                out.extend_from_slice(values);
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
                let (start, shift) = head::<W>(input)?;
                let rows = sized::<W>(out, count);
                self.planes.unpack::<W>(input, rows)?;
                sum_steps(start, shift, rows);
            }
            JUMPS => {
                let ((start, shift), steps) = (head::<W>(input)?, input.take(count)?);
                let long = steps.chunks(224).map(|steps| steps.iter().map(|&step| u8::from(step == JUMP)).sum::<u8>());
                let long = sized::<W>(&mut self.jumps, long.map(usize::from).sum());
                self.planes.unpack::<W>(input, long)?;
                sum_jumps(start, shift, steps, long, sized::<W>(out, count));
            }
            _ => return Err(unknown()),
        }
        Ok(())
    }
}

/// `long` has a number for each of the `steps` that is a jump.
fn sum_jumps<W: Word>(mut value: W, shift: u32, steps: &[u8], long: &[W::Row], rows: &mut [W::Row]) {
    let (short, mut long): ([W; 256], _) =
        (std::array::from_fn(|step| W::truncate(step as u64).unzigzag(shift)), long.iter());
    let mut add = |step: u8, may_jump: bool| {
        let jump = if may_jump && step == JUMP { long.next() } else { None };
        value = value.plus(jump.map_or(short[usize::from(step)], |step| W::read(step).unzigzag(shift)));
        value.row()
    };
    let ((groups, last_steps), (targets, last_rows)) = (steps.as_chunks::<16>(), rows.as_chunks_mut::<16>());
    for (rows, steps) in targets.iter_mut().zip(groups) {
        match steps.iter().fold(false, |any, &step| any | (step == JUMP)) {
            true => rows.iter_mut().zip(steps).for_each(|(row, &step)| *row = add(step, true)),
            false => rows.iter_mut().zip(steps).for_each(|(row, &step)| *row = add(step, false)),
        }
    }
    last_rows.iter_mut().zip(last_steps).for_each(|(row, &step)| *row = add(step, true));
}

fn sum_steps<W: Word>(mut value: W, shift: u32, rows: &mut [W::Row]) {
    // Apart from the sum, this pass is vectorised.
    rows.iter_mut().for_each(|row| *row = W::read(row).unzigzag(shift).row());
    for row in rows {
        value = value.plus(W::read(row));
        *row = value.row();
    }
}

fn put_head<W: Word>(codec: u8, base: W, shift: u32, out: &mut Vec<u8>) {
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
