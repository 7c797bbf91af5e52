//! The dictionary for worlds of planets.

use std::ops::RangeInclusive;

use super::dictionary::{Dictionary, Extent, deinterleave, interleave, meet};
use crate::error::{Error, Result};

const FACE_BITS: u32 = 3;

/// A place on a planet, whose surface is the six faces of a cube.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlanetKey {
    /// The planet's number.
    pub planet: u32,
    /// From 0 to 5, or [`GLOBAL_FACE`](Self::GLOBAL_FACE).
    pub face: u8,
    /// The first coordinate on the face.
    pub u: u32,
    /// The second coordinate on the face.
    pub v: u32,
}

impl PlanetKey {
    /// The face for what belongs to a whole planet. Its only place is `u = 0, v = 0`.
    pub const GLOBAL_FACE: u8 = 6;

    /// A place on a face.
    pub const fn new(planet: u32, face: u8, u: u32, v: u32) -> Self {
        Self { planet, face, u, v }
    }

    /// The key of planet-wide records.
    pub const fn global(planet: u32) -> Self {
        Self::new(planet, Self::GLOBAL_FACE, 0, 0)
    }
}

/// Splits a world into planets, a planet into faces, and a face as a quadtree.
///
/// As the world grows, its archives are `planet-R.sav` for everything, then `planet-3.sav`, then
/// `planet-3-global.sav` and such as `planet-3-face-2-sz32-u64-v96.sav`. An area holds the keys
/// whose planet, face, `u` and `v` each lie between its corners'.
///
/// ```
/// use savegame::regions::{PlanetKey, Planets, Store};
///
/// # let temporary = tempfile::tempdir()?;
/// # let folder = temporary.path();
/// let store = Store::open(folder, Planets::with_side(256))?;
/// store.save(PlanetKey::new(3, 2, 64, 96), 1, "a crater")?;
/// store.save(PlanetKey::global(3), 2, "the weather")?;
///
/// let face = PlanetKey::new(3, 2, 0, 0)..=PlanetKey::new(3, 2, 255, 255);
/// assert_eq!(store.list_area(face)?, [(PlanetKey::new(3, 2, 64, 96), 1)]);
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Planets {
    side_bits: u32,
}

impl Planets {
    /// Planets on whose faces `u` and `v` run from 0 to `side - 1`.
    ///
    /// # Panics
    ///
    /// Unless `side` is a power of two.
    pub const fn with_side(side: u32) -> Self {
        assert!(side.is_power_of_two(), "a face's side must be a power of two");
        Self { side_bits: side.ilog2() }
    }

    fn bits_in_face(self) -> u32 {
        2 * self.side_bits
    }

    fn bits_in_planet(self) -> u32 {
        self.bits_in_face() + FACE_BITS
    }
}

impl Dictionary for Planets {
    type Key = PlanetKey;

    fn name(&self) -> String {
        format!("planets-{}", 1u32 << self.side_bits)
    }

    fn bits(&self) -> u32 {
        self.bits_in_planet() + u32::BITS
    }

    fn position(&self, key: &PlanetKey) -> Result<u128> {
        let (&PlanetKey { planet, face, u, v }, side) = (key, 1u32 << self.side_bits);
        let fix = match face {
            ..PlanetKey::GLOBAL_FACE if u.max(v) >= side => format!("keep `u` and `v` below {side}"),
            PlanetKey::GLOBAL_FACE if u.max(v) > 0 => "the planet-wide face has only `u = 0, v = 0`".to_owned(),
            ..=PlanetKey::GLOBAL_FACE => {
                let face = u128::from(planet) << FACE_BITS | u128::from(face);
                return Ok(face << self.bits_in_face() | u128::from(interleave(u, v)));
            }
            _ => "use a face from 0 to 5, or `PlanetKey::global`".to_owned(),
        };
        Err(Error::invalid(format_args!("the key {key:?} is outside the world; {fix}")))
    }

    fn key(&self, position: u128) -> PlanetKey {
        let (u, v) = deinterleave(position as u64 & ((1 << self.bits_in_face()) - 1));
        let face = (position >> self.bits_in_face()) as u8 & ((1 << FACE_BITS) - 1);
        PlanetKey { planet: (position >> self.bits_in_planet()) as u32, face, u, v }
    }

    fn split(&self, region: Extent) -> Option<u32> {
        match region.bits() {
            bits if bits > self.bits_in_planet() => Some(self.bits_in_planet()),
            bits if bits > self.bits_in_face() => Some(self.bits_in_face()),
            _ if self.key(region.start()).face == PlanetKey::GLOBAL_FACE => None,
            bits => bits.checked_sub(2),
        }
    }

    fn file_stem(&self, region: Extent) -> String {
        let PlanetKey { planet, face, u, v } = self.key(region.start());
        match region.bits() {
            bits if bits > self.bits_in_planet() => "planet-R".to_owned(),
            bits if bits > self.bits_in_face() => format!("planet-{planet}"),
            _ if face == PlanetKey::GLOBAL_FACE => format!("planet-{planet}-global"),
            bits => format!("planet-{planet}-face-{face}-sz{}-u{u}-v{v}", 1u32 << (bits / 2)),
        }
    }

    fn overlaps(&self, region: Extent, area: &RangeInclusive<PlanetKey>) -> bool {
        let (low, high, from, to) = (self.key(region.start()), self.key(region.last()), area.start(), area.end());
        meet((low.planet, high.planet), (from.planet, to.planet))
            && meet((low.face, high.face), (from.face, to.face))
            && meet((low.u, high.u), (from.u, to.u))
            && meet((low.v, high.v), (from.v, to.v))
    }
}
