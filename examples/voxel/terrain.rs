//! Chunks of voxels, and a generator for them.

use std::collections::BTreeMap;

use savegame::{Load, Save};

/// A chunk's x and z, in chunks.
pub type ChunkKey = (i32, i32);

pub type Terrain = BTreeMap<ChunkKey, Chunk>;

/// A block's id times 16, plus its variant.
pub type Voxel = u16;

pub const AIR: Voxel = 0;
const STONE: Voxel = 1 << 4;
const GRASS: Voxel = 2 << 4;
const DIRT: Voxel = 3 << 4;
pub const TORCH: Voxel = 50 << 4;

pub const SECTION_VOXELS: usize = 16 * 16 * 16;

/// A column of 16 by 256 by 16 voxels.
#[derive(Save, Load, Clone, Default, PartialEq)]
pub struct Chunk {
    /// Cubes of voxels in y, z, x order, by height. A missing one is air.
    pub sections: BTreeMap<u8, Box<[Voxel; SECTION_VOXELS]>>,
}

/// A voxel's position within its chunk.
#[derive(Clone, Copy)]
pub struct Cell {
    pub x: u8,
    pub y: u8,
    pub z: u8,
}

impl Cell {
    fn index(self) -> usize {
        usize::from(self.y % 16) << 8 | usize::from(self.z) << 4 | usize::from(self.x)
    }
}

impl Chunk {
    pub fn get(&self, cell: Cell) -> Voxel {
        self.sections.get(&(cell.y / 16)).map_or(AIR, |section| section[cell.index()])
    }

    pub fn set(&mut self, cell: Cell, voxel: Voxel) {
        self.sections.entry(cell.y / 16).or_insert_with(|| Box::new([AIR; SECTION_VOXELS]))[cell.index()] = voxel;
    }

    /// The highest cell of a column that is not air, or else its lowest.
    pub fn surface(&self, x: u8, z: u8) -> Cell {
        (0..=u8::MAX).rev().map(|y| Cell { x, y, z }).find(|&cell| self.get(cell) != AIR).unwrap_or(Cell { x, y: 0, z })
    }

    pub fn voxels(&self) -> usize {
        self.sections.len() * SECTION_VOXELS
    }
}

/// Rolling hills, `side` chunks square, around the origin.
pub fn generate(side: i32) -> Terrain {
    let span = -side / 2..side - side / 2;
    span.clone().flat_map(|x| span.clone().map(move |z| ((x, z), hills((x, z))))).collect()
}

fn hills(key: ChunkKey) -> Chunk {
    let wave = |position: i32, period: i32| (position.rem_euclid(period) - period / 2).abs();
    let mut chunk = Chunk::default();
    for (x, z) in (0..16).flat_map(|x| (0..16).map(move |z| (x, z))) {
        let (east, south) = (key.0 * 16 + i32::from(x), key.1 * 16 + i32::from(z));
        let height = (20 + wave(east, 46) / 2 + wave(south + east / 3, 62) / 3) as u8;
        for y in 0..=height {
            let voxel = match height - y {
                0 => GRASS,
                1..4 => DIRT,
                _ => STONE,
            };
            chunk.set(Cell { x, y, z }, voxel);
        }
    }
    chunk
}
