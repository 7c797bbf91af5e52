//! Choosing a column's codec from a sample of its rows.

use super::word::Word;

#[derive(Clone, Copy)]
pub(super) enum Choice<W> {
    Raw,
    Offset,
    Delta,
    Sparse(W),
}

const RUNS: usize = 16;
const RUN: usize = 8;

/// Short runs of neighbours, spread evenly over the column.
pub(super) fn sample<T>(rows: &[T]) -> impl Iterator<Item = &[T]> + Clone {
    let stride = (rows.len() / RUNS).max(RUN) | 1;
    rows.chunks(stride).take(RUNS).map(|run| &run[..run.len().min(RUN + 1)])
}

fn bit_length(value: u64) -> u32 {
    u64::BITS - value.leading_zeros()
}

/// `base` is the least value, and all differences between values have `shift` low zero bits.
pub(super) fn choose<W: Word>(rows: &[W::Row], base: W, span: W, shift: u32) -> Choice<W> {
    let pairs = sample(rows).flat_map(|run| run.windows(2)).map(|pair| (W::read(&pair[0]), W::read(&pair[1])));
    let (mut count, mut offset_bits, mut delta_bits) = (0, 0, 0);
    let (mut common, mut lead) = (base, 0);
    for (before, value) in pairs.clone() {
        count += 1;
        offset_bits += bit_length((value.minus(base) >> shift).widen());
        delta_bits += bit_length(value.minus(before).zigzag(shift).widen());
        if lead == 0 {
            common = value;
        }
        lead += if value == common { 1 } else { -1 };
    }
    let range = (span >> shift).widen();
    if range < super::small::STATES.into() {
        return Choice::Offset;
    }
    let repeats = pairs.filter(|&(_, value)| value == common).count() as u32;
    if count >= 32 && repeats * 4 >= count * 3 {
        return Choice::Sparse(common);
    }
    if range > 255 && delta_bits + 2 * count < offset_bits {
        return Choice::Delta;
    }
    match W::WIDTH == 1 {
        true => Choice::Raw,
        false => Choice::Offset,
    }
}
