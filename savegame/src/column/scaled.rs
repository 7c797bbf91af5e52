//! Floats that are whole numbers of 256ths, such as positions on a grid, as those integers.

use super::choose::Sample;
use super::integers::Integers;
use super::word::{Word, sized};

const SCALE: u16 = 256;

fn to_float<W: Word>(integer: W) -> W {
    W::truncate(match W::WIDTH {
        4 => (integer.widen() as i32 as f32 / f32::from(SCALE)).to_bits().into(),
        _ => (integer.widen() as i64 as f64 / f64::from(SCALE)).to_bits(),
    })
}

/// Right only if `to_float` gives the same bits back.
fn to_integer<W: Word>(float: W) -> W {
    // Adding this leaves the rounded integer in the low bits. Unlike a cast, that is vectorised.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let value = match W::WIDTH {
        4 => f32::from_bits(float.widen() as u32).into(),
        _ => f64::from_bits(float.widen()),
    };
    W::truncate((value * f64::from(SCALE) + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()))
}

/// Returns whether every float fits.
pub(super) fn to_integers(floats: Integers<'_>, sample: &Sample, out: &mut Vec<u8>) -> bool {
    fn of_width<W: Word>(floats: &[u8], sample: &Sample, out: &mut Vec<u8>) -> bool {
        if !sample.values().map(W::truncate).all(|float| to_float(to_integer(float)) == float) {
            return false;
        }
        let mut lost = W::ZERO;
        for (row, float) in W::rows_mut(sized(out, floats.len())).iter_mut().zip(W::rows(floats)) {
            let integer = to_integer(W::read(float));
            lost = lost | (to_float(integer) ^ W::read(float));
            *row = integer.row();
        }
        lost == W::ZERO
    }
    let Integers { bytes, width, .. } = floats;
    if width == 4 { of_width::<u32>(bytes, sample, out) } else { of_width::<u64>(bytes, sample, out) }
}

pub(super) fn to_floats(values: &mut [u8], width: usize) {
    fn of_width<W: Word>(values: &mut [u8]) {
        W::rows_mut(values).iter_mut().for_each(|row| *row = to_float(W::read(row)).row());
    }
    if width == 4 { of_width::<u32>(values) } else { of_width::<u64>(values) }
}
