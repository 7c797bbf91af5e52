//! Choosing a column's codec from a sample of its rows.

use std::ops::Range;

use super::integers::Integers;
use super::small::STATES;
use super::word::Word;

const RUNS: usize = 16;
const RUN: usize = 8;

/// Short runs of neighbours, spread evenly over the column.
#[inline]
fn runs(rows: usize) -> impl Iterator<Item = Range<usize>> {
    let stride = (rows / RUNS).max(RUN) | 1;
    (0..rows).step_by(stride).take(RUNS).map(move |start| start..rows.min(start + RUN + 1))
}

/// Some rows, each with the one before it.
pub(super) struct Sample {
    pairs: [(u64, u64); RUNS * RUN],
    len: usize,
    /// How many differ from the one before.
    changes: usize,
    sign: u64,
    spare_bits: u32,
}

impl Sample {
    #[inline(never)]
    pub(super) fn of(rows: Integers<'_>) -> Self {
        let (mut pairs, mut len, mut changes) = ([(0, 0); _], 0, 0);
        for run in runs(rows.len()) {
            let mut before = rows.get(run.start);
            for value in (run.start + 1..run.end).map(|row| rows.get(row)) {
                pairs[len] = (before, value);
                (len, changes, before) = (len + 1, changes + usize::from(before != value), value);
            }
        }
        Self { pairs, len, changes, sign: rows.sign, spare_bits: rows.spare_bits() }
    }

    #[inline]
    fn pairs(&self) -> impl Iterator<Item = (u64, u64)> {
        self.pairs[..self.len].iter().copied()
    }

    #[inline]
    pub(super) fn values(&self) -> impl Iterator<Item = u64> {
        self.pairs().map(|(_, value)| value)
    }

    /// Each difference from the row before, as the delta codec stores it.
    #[inline]
    fn steps(&self, shift: u32) -> impl Iterator<Item = u64> {
        self.pairs()
            .map(move |(before, value)| (value.minus(before) << self.spare_bits).zigzag(self.spare_bits + shift))
    }

    /// The least and the greatest value, with their signs flipped.
    #[inline(never)]
    fn bounds(&self) -> (u64, u64) {
        let ordered = self.values().map(|value| value ^ self.sign);
        ordered.fold((u64::MAX, 0), |(least, most), value| (least.min(value), most.max(value)))
    }

    /// A smaller sample is of a column too short for a nested codec to pay.
    pub(super) fn is_telling(&self) -> bool {
        self.len >= 32
    }

    /// Whether most rows differ from the one before.
    pub(super) fn is_restless(&self) -> bool {
        self.changes * 2 > self.len
    }

    pub(super) fn has_long_runs(&self) -> bool {
        self.changes * 24 <= self.len
    }

    /// The value that most rows have, if there is one, and in how many eighths of the rows it is.
    pub(super) fn common_value(&self) -> (u64, usize) {
        let (mut common, mut lead) = (0, 0);
        for value in self.values() {
            common = if lead == 0 { value } else { common };
            lead += if value == common { 1 } else { -1 };
        }
        let share = |common| (common, self.values().filter(|&value| value == common).count() * 8 / self.len);
        // The vote can miss a value that is in about half of the rows, which is most often zero.
        std::cmp::max_by_key(share(0), share(common), |&(_, share)| share)
    }

    /// Whether values other than the `common` one keep coming back. A run counts once.
    pub(super) fn has_few_values(&self, common: u64) -> bool {
        let (mut seen, mut draws) = (Seen([0; _]), 0);
        for (at, (before, value)) in self.pairs().enumerate() {
            let is_drawn = u8::from((before != value) | (at % RUN == 0)) & u8::from(value != common);
            seen.0[value.hash(u8::BITS)] |= is_drawn;
            draws += usize::from(is_drawn);
        }
        seen.count() * 3 <= draws * 2
    }

    /// Whether steps between neighbours are much shorter than offsets from the least value.
    /// All differences between values have `shift` low zero bits.
    pub(super) fn is_smooth(&self, shift: u32) -> bool {
        let (least, most) = self.bounds();
        let offsets = self.values().map(|value| ((value ^ self.sign) - least) >> shift);
        let saved = offsets.zip(self.steps(shift)).map(|(offset, step)| bit_length(offset) - bit_length(step) - 2);
        (most - least) >> shift > 255 && saved.sum::<i32>() > 0
    }

    /// Whether most steps between neighbours fit in a byte.
    pub(super) fn has_short_steps(&self, shift: u32) -> bool {
        self.steps(shift).filter(|&step| step >= 255).count() * 3 < self.len
    }

    /// Whether counting from the least value would take fewer planes, or half as wide a plane, as
    /// the `varying` bits do.
    pub(super) fn is_clustered(&self, varying: u64, shift: u32) -> bool {
        let size = |bits: u64| if bits >> shift < STATES.into() { 0 } else { (bit_length(bits >> shift) + 7) / 8 };
        size(varying) > 0 && {
            let (least, most) = self.bounds();
            size(most - least) < size(varying)
        }
    }
}

/// Whether the bytes of a plane of `len` rows are spread so evenly that entropy coding would gain next to nothing.
pub(super) fn is_noise(len: usize, byte: impl Fn(usize) -> u8) -> bool {
    len >= 256 && {
        let mut seen = Seen([0; _]);
        runs(len).for_each(|run| run.for_each(|row| seen.0[usize::from(byte(row))] = 1));
        // Of 144 random bytes 110 are distinct, give or take 4. With 7 random bits each, 87 are.
        seen.count() >= 95
    }
}

/// A 1 for each byte that has turned up.
struct Seen([u8; 256]);

impl Seen {
    /// No sample has as many as 256 rows.
    fn count(&self) -> usize {
        self.0.iter().sum::<u8>().into()
    }
}

#[inline]
fn bit_length(value: u64) -> i32 {
    (u64::BITS - value.leading_zeros()) as i32
}
