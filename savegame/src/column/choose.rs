//! Choosing a column's codec from a sample of its rows.

use super::small::STATES;
use super::word::Word;

const RUNS: usize = 16;
const RUN: usize = 8;

/// Short runs of neighbours, spread evenly over the column.
fn runs<T>(rows: &[T]) -> impl Iterator<Item = &[T]> {
    let stride = (rows.len() / RUNS).max(RUN) | 1;
    rows.chunks(stride).take(RUNS).map(|run| &run[..run.len().min(RUN + 1)])
}

/// Some rows, each with the one before it.
pub(super) struct Sample<W> {
    pairs: [(W, W); RUNS * RUN],
    len: usize,
}

impl<W: Word> Sample<W> {
    pub(super) fn of(rows: &[W::Row]) -> Self {
        let mut sample = Self { pairs: [(W::ZERO, W::ZERO); _], len: 0 };
        for run in runs(rows) {
            for (pair, rows) in sample.pairs[sample.len..].iter_mut().zip(run.windows(2)) {
                *pair = (W::read(&rows[0]), W::read(&rows[1]));
            }
            sample.len += run.len() - 1;
        }
        sample
    }

    fn pairs(&self) -> impl Iterator<Item = (W, W)> {
        self.pairs[..self.len].iter().copied()
    }

    pub(super) fn values(&self) -> impl Iterator<Item = W> {
        self.pairs().map(|(_, value)| value)
    }

    /// A smaller sample is of a column too short for a nested codec to pay.
    pub(super) fn is_telling(&self) -> bool {
        self.len >= 32
    }

    fn changes(&self) -> usize {
        self.pairs().filter(|(before, value)| before != value).count()
    }

    /// Whether most rows differ from the one before.
    pub(super) fn is_restless(&self) -> bool {
        self.changes() * 2 > self.len
    }

    pub(super) fn has_long_runs(&self) -> bool {
        self.changes() * 24 <= self.len
    }

    /// The value that most rows have, if there is one, and in how many eighths of the rows it is.
    pub(super) fn common_value(&self) -> (W, usize) {
        let (mut common, mut lead) = (W::ZERO, 0);
        for value in self.values() {
            common = if lead == 0 { value } else { common };
            lead += if value == common { 1 } else { -1 };
        }
        let share = |common| (common, self.values().filter(|&value| value == common).count() * 8 / self.len);
        // The vote can miss a value that is in about half of the rows, which is most often zero.
        std::cmp::max_by_key(share(W::ZERO), share(common), |&(_, share)| share)
    }

    /// Whether values other than the `common` one keep coming back. A run counts once.
    pub(super) fn has_few_values(&self, common: W) -> bool {
        let draws = || {
            let fresh = self.pairs().enumerate().filter(|&(at, (before, value))| before != value || at % RUN == 0);
            fresh.map(|(_, (_, value))| value).filter(|&value| value != common)
        };
        distinct(draws().map(|value| value.hash(u8::BITS) as u8)) * 3 <= draws().count() * 2
    }

    /// Whether steps between neighbours are much shorter than offsets from the least value.
    /// All differences between values have `shift` low zero bits.
    pub(super) fn is_smooth(&self, sign: W, shift: u32) -> bool {
        let least = self.values().map(|value| value ^ sign).min().unwrap_or(W::ZERO) ^ sign;
        let (mut offset_bits, mut step_bits, mut all_offsets) = (0, 0, W::ZERO);
        for (before, value) in self.pairs() {
            let offset = value.minus(least) >> shift;
            all_offsets = all_offsets | offset;
            offset_bits += bit_length(offset);
            step_bits += 2 + bit_length(value.minus(before).zigzag(shift));
        }
        all_offsets.widen() > 255 && step_bits < offset_bits
    }

    /// Whether most steps between neighbours fit in a byte.
    pub(super) fn has_short_steps(&self, shift: u32) -> bool {
        let long = self.pairs().filter(|&(before, value)| value.minus(before).zigzag(shift).widen() >= 255);
        long.count() * 3 < self.len
    }

    /// Whether counting from the least value would take fewer planes, or half as wide a plane, as
    /// the `varying` bits do.
    pub(super) fn is_clustered(&self, sign: W, varying: W, shift: u32) -> bool {
        let ordered = || self.values().map(|value| value ^ sign);
        let span = ordered().max().zip(ordered().min()).map_or(W::ZERO, |(most, least)| most.minus(least));
        let size = |bits: W| if bits.widen() < STATES.into() { 0 } else { bit_length(bits).div_ceil(8) };
        size(span >> shift) < size(varying >> shift)
    }
}

/// Whether a plane's bytes are spread so evenly that entropy coding would gain next to nothing.
pub(super) fn is_noise(plane: &[u8]) -> bool {
    // Of 144 random bytes 110 are distinct, give or take 4. With 7 random bits each, 87 are.
    plane.len() >= 256 && distinct(runs(plane).flatten().copied()) >= 95
}

fn distinct(bytes: impl Iterator<Item = u8>) -> usize {
    let mut seen = [0u8; 256];
    bytes.for_each(|byte| seen[usize::from(byte)] = 1);
    seen.iter().map(|&seen| u16::from(seen)).sum::<u16>().into()
}

fn bit_length(value: impl Word) -> u32 {
    u64::BITS - value.widen().leading_zeros()
}
