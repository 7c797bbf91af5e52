//! The dictionary for flat worlds.

use std::ops::RangeInclusive;

use super::dictionary::{Dictionary, Extent, deinterleave, interleave, meet};
use crate::error::{Error, Result};

/// A quadtree over `(x, y)` keys, centred on the origin. Its archives have names such as
/// `region-sz8192-x-16384-y0.sav`: the square's side, then its lowest corner.
///
/// ```
/// use savegame::regions::{Dictionary, Xy};
///
/// assert!(Xy::new().position(&(i32::MIN, i32::MAX)).is_ok());
/// assert!(Xy::with_side(65_536).position(&(-32_768, 32_767)).is_ok());
/// assert!(Xy::with_side(65_536).position(&(0, 32_768)).is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Xy {
    side_bits: u32,
}

impl Xy {
    /// A world of every pair of `i32`s.
    pub const fn new() -> Self {
        Self { side_bits: 32 }
    }

    /// A world whose coordinates run from `-side / 2` to `side / 2 - 1`.
    ///
    /// # Panics
    ///
    /// Unless `side` is a power of two, and at least 2.
    pub const fn with_side(side: u32) -> Self {
        assert!(side.is_power_of_two() && side >= 2, "a world's side must be a power of two, and at least 2");
        Self { side_bits: side.ilog2() }
    }

    fn half(self) -> i64 {
        1 << (self.side_bits - 1)
    }
}

impl Default for Xy {
    fn default() -> Self {
        Self::new()
    }
}

impl Dictionary for Xy {
    type Key = (i32, i32);

    fn name(&self) -> String {
        format!("xy-{}", 2 * self.half())
    }

    fn bits(&self) -> u32 {
        2 * self.side_bits
    }

    fn position(&self, &(x, y): &(i32, i32)) -> Result<u128> {
        let half = self.half();
        let shifted = |value: i32| (-half..half).contains(&value.into()).then(|| (i64::from(value) + half) as u32);
        match shifted(x).zip(shifted(y)) {
            Some((x, y)) => Ok(interleave(x, y).into()),
            None => Err(Error::invalid(format_args!(
                "the key ({x}, {y}) is outside the world; keep both coordinates from {} to {}",
                -half,
                half - 1
            ))),
        }
    }

    fn key(&self, position: u128) -> (i32, i32) {
        let (x, y) = deinterleave(position as u64);
        ((i64::from(x) - self.half()) as i32, (i64::from(y) - self.half()) as i32)
    }

    fn split(&self, region: Extent) -> Option<u32> {
        region.bits().checked_sub(2)
    }

    fn file_stem(&self, region: Extent) -> String {
        let (x, y) = self.key(region.start());
        format!("region-sz{}-x{x}-y{y}", 1u128 << (region.bits() / 2))
    }

    fn overlaps(&self, region: Extent, area: &RangeInclusive<(i32, i32)>) -> bool {
        let (low, high, from, to) = (self.key(region.start()), self.key(region.last()), area.start(), area.end());
        meet((low.0, high.0), (from.0, to.0)) && meet((low.1, high.1), (from.1, to.1))
    }
}
