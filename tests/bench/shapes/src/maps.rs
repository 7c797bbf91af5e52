//! Maps with integers, strings and coordinates for keys. They have std's hasher, and grow as a game's do.

use std::collections::{BTreeMap, HashMap};

use bitcode::{Decode, Encode};
use fastrand::Rng;
use savegame::{Load, Save};

use crate::COUNT;
use crate::units::{Unit, units, word};

/// Ids come from a counter, and most of the units that had one are gone.
fn units_with_ids() -> impl Iterator<Item = (u64, Unit)> {
    let (mut rng, mut id) = (Rng::with_seed(2), 0);
    units().into_iter().map(move |unit| {
        id += rng.u64(1..8);
        (id, unit)
    })
}

pub fn hashed_units() -> HashMap<u64, Unit> {
    let mut map = HashMap::new();
    units_with_ids().for_each(|(id, unit)| _ = map.insert(id, unit));
    map
}

pub fn ordered_units() -> BTreeMap<u64, Unit> {
    let mut map = BTreeMap::new();
    units_with_ids().for_each(|(id, unit)| _ = map.insert(id, unit));
    map
}

/// A script's variables. Their names start alike, which makes them slow to sort.
pub fn counters() -> HashMap<String, u32> {
    let (rng, mut map) = (&mut Rng::with_seed(3), HashMap::new());
    while map.len() < COUNT {
        let kind = ["quest", "dialogue", "stats.killed", "discovered"][rng.usize(..4)];
        let name = format!("{kind}.{}_{}.{}", word(rng), word(rng), rng.u16(..100));
        map.insert(name, if rng.bool() { 1 } else { rng.u32(..1000) });
    }
    map
}

#[derive(PartialEq, Save, Load, Encode, Decode)]
pub struct Chunk {
    tiles: Vec<Tile>,
    /// By their tiles' coordinates.
    chests: HashMap<(u8, u8), Chest>,
    last_visit: u64,
}

#[derive(Clone, Copy, PartialEq, Save, Load, Encode, Decode)]
struct Tile {
    ground: Ground,
    height: u8,
    ore: u16,
    is_explored: bool,
}

#[derive(Clone, Copy, PartialEq, Save, Load, Encode, Decode)]
enum Ground {
    Grass,
    Dirt,
    Sand,
    Rock,
    Water,
}

#[derive(PartialEq, Save, Load, Encode, Decode)]
struct Chest {
    item: String,
    count: u16,
}

fn chunk(rng: &mut Rng) -> Chunk {
    let mut tile = Tile { ground: Ground::Grass, height: rng.u8(40..90), ore: 0, is_explored: rng.bool() };
    let mut next_tile = || {
        if rng.u8(..8) == 0 {
            tile.ground = [Ground::Grass, Ground::Dirt, Ground::Sand, Ground::Rock, Ground::Water][rng.usize(..5)];
        }
        tile.height = tile.height.saturating_add_signed(rng.i8(-1..=1));
        tile.ore = if tile.ground == Ground::Rock { rng.u16(..3000) } else { 0 };
        tile.is_explored ^= rng.u8(..64) == 0;
        tile
    };
    let tiles = (0..1024).map(|_| next_tile()).collect();
    let chests = (0..rng.u8(..16))
        .map(|_| ((rng.u8(..32), rng.u8(..32)), Chest { item: word(rng).into(), count: rng.u16(1..200) }))
        .collect();
    Chunk { tiles, chests, last_visit: rng.u64(..5_000_000) }
}

pub fn chunks() -> HashMap<(i32, i32), Chunk> {
    let rng = &mut Rng::with_seed(4);
    (0..400).map(|index| ((index % 20 - 10, index / 20 - 10), chunk(rng))).collect()
}
