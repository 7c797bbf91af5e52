//! How keys are grouped into archives.

use std::fmt;
use std::ops::RangeInclusive;

use crate::error::{Error, Result};

/// The `2^bits` positions that differ only in their lowest `bits` bits. Each archive holds the
/// records of one extent, which is its region of the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extent {
    start: u128,
    bits: u32,
}

impl Extent {
    /// The extent of this size that holds `position`. More than 128 bits count as 128.
    pub fn around(position: u128, bits: u32) -> Self {
        let bits = bits.min(u128::BITS);
        Self { start: position & !low_bits(bits), bits }
    }

    /// Its first position.
    pub fn start(self) -> u128 {
        self.start
    }

    /// Its last position.
    pub fn last(self) -> u128 {
        self.start | low_bits(self.bits)
    }

    /// In how many bits its positions differ: 0 for a single position.
    pub fn bits(self) -> u32 {
        self.bits
    }

    /// Whether it holds this position.
    pub fn contains(self, position: u128) -> bool {
        self.positions().contains(&position)
    }

    pub(super) fn positions(self) -> RangeInclusive<u128> {
        self.start..=self.last()
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:#x}..={:#x}", self.start, self.last()))
    }
}

fn low_bits(bits: u32) -> u128 {
    u128::MAX.checked_shr(u128::BITS - bits).unwrap_or(0)
}

/// Maps a game's keys to archives.
///
/// It gives each key a position, a number whose leading bits nearby keys share, and says how a
/// [`Extent`] of positions splits. It has no state: the store remembers which regions have archives.
///
/// ```
/// use std::ops::RangeInclusive;
/// use savegame::regions::{Dictionary, Extent, Store};
///
/// /// A dungeon's floors, halved as they fill.
/// struct Floors;
///
/// impl Dictionary for Floors {
///     type Key = u8;
///
///     fn name(&self) -> String { "floors".into() }
///     fn bits(&self) -> u32 { 8 }
///     fn position(&self, floor: &u8) -> savegame::Result<u128> { Ok((*floor).into()) }
///     fn key(&self, position: u128) -> u8 { position as u8 }
///     fn split(&self, region: Extent) -> Option<u32> { region.bits().checked_sub(1) }
///     fn file_stem(&self, region: Extent) -> String { format!("floors-{}-{}", region.start(), region.last()) }
///     fn overlaps(&self, region: Extent, area: &RangeInclusive<u8>) -> bool {
///         self.key(region.start()) <= *area.end() && *area.start() <= self.key(region.last())
///     }
/// }
///
/// # let temporary = tempfile::tempdir()?;
/// # let folder = temporary.path();
/// let store = Store::open(folder, Floors)?;
/// store.save(12, 1, "a troll")?;
/// assert_eq!(store.list_area(10..=19)?, [(12, 1)]);
/// assert!(folder.join("floors-0-255.sav").exists());
/// # Ok::<(), savegame::Error>(())
/// ```
pub trait Dictionary {
    /// Where a record is in the world.
    type Key: fmt::Debug;

    /// Names this mapping, with any setting that changes it. A store opens only under the name
    /// that it was made with.
    fn name(&self) -> String;

    /// How many bits a position has, up to 128.
    fn bits(&self) -> u32;

    /// The key's own position, or an error if the key is out of range.
    fn position(&self, key: &Self::Key) -> Result<u128>;

    /// The inverse of [`position`](Self::position). A damaged file can make it see any number.
    fn key(&self, position: u128) -> Self::Key;

    /// The [`bits`](Extent::bits) of the parts that this region splits into, which are fewer than
    /// its own, or `None` if it cannot split.
    fn split(&self, region: Extent) -> Option<u32>;

    /// The name of the region's archive, to which the store adds `.sav`. Each region needs its own,
    /// of at most 128 ASCII letters, digits, `-` and `_`.
    fn file_stem(&self, region: Extent) -> String;

    /// Whether the region, which may be a single position, has a key in the area between two corners.
    fn overlaps(&self, region: Extent, area: &RangeInclusive<Self::Key>) -> bool;
}

/// A dictionary without its key type, so that the store's workings are compiled once.
pub(super) trait Tree {
    fn root(&self) -> Extent;
    /// The part of `region` that holds `position`, if the region splits.
    fn child(&self, region: Extent, position: u128) -> Option<Extent>;
    fn file_name(&self, region: Extent) -> Result<String>;

    /// The regions that could have an archive with this position in it, from the largest down.
    fn regions_around(&self, position: u128) -> Vec<Extent> {
        std::iter::successors(Some(self.root()), |&region| self.child(region, position)).collect()
    }
}

impl<D: Dictionary> Tree for D {
    fn root(&self) -> Extent {
        Extent::around(0, self.bits())
    }

    fn child(&self, region: Extent, position: u128) -> Option<Extent> {
        self.split(region).filter(|&bits| bits < region.bits).map(|bits| Extent::around(position, bits))
    }

    fn file_name(&self, region: Extent) -> Result<String> {
        let name = self.file_stem(region) + ".sav";
        match is_archive_name(&name) {
            true => Ok(name),
            false => Err(Error::invalid(format_args!(
                "the dictionary names an archive `{name}`; use 1 to 128 ASCII letters, digits, `-` and `_`"
            ))),
        }
    }
}

/// Such a name cannot leave the folder, nor be taken for one of the store's own files.
pub(super) fn is_archive_name(name: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() | (byte == b'-') | (byte == b'_');
    name.strip_suffix(".sav").is_some_and(|stem| (1..=128).contains(&stem.len()) && stem.bytes().all(is_plain))
}

/// Interleaves two coordinates' bits, so that each aligned square is one region.
pub(super) fn interleave(x: u32, y: u32) -> u64 {
    let spread = |value: u32| (0..5).rev().fold(u64::from(value), |bits, i| (bits | bits << (1 << i)) & MASKS[i]);
    spread(x) | spread(y) << 1
}

pub(super) fn deinterleave(bits: u64) -> (u32, u32) {
    let gather = |bits: u64| (0..5).fold(bits & MASKS[0], |bits, i| (bits | bits >> (1 << i)) & MASKS[i + 1]) as u32;
    (gather(bits), gather(bits >> 1))
}

/// Alternating runs of 1, 2, 4, 8, 16 and 32 bits.
const MASKS: [u64; 6] = [
    0x5555_5555_5555_5555,
    0x3333_3333_3333_3333,
    0x0f0f_0f0f_0f0f_0f0f,
    0x00ff_00ff_00ff_00ff,
    0x0000_ffff_0000_ffff,
    0x0000_0000_ffff_ffff,
];

/// Whether two inclusive ranges share a value.
pub(super) fn meet<T: Ord>((low, high): (T, T), (other_low, other_high): (T, T)) -> bool {
    low.max(other_low) <= high.min(other_high)
}
