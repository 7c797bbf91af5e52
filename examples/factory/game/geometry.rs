//! Positions, tiles and directions.

use savegame::{Load, Save};

use super::{Entity, Prototype};

/// A tile or a chunk, or an offset in tiles. The second number grows southwards.
pub type Point = (i32, i32);

const PER_TILE: i32 = 256;
const TILES_PER_CHUNK: i32 = 32;

/// In 256ths of a tile.
#[derive(Clone, Copy, Debug, PartialEq, Save, Load)]
pub struct Position {
    pub x: i32,
    pub y: i32,
}

impl Position {
    pub fn tile(self) -> Point {
        (self.x.div_euclid(PER_TILE), self.y.div_euclid(PER_TILE))
    }

    pub fn chunk(self) -> Point {
        let (x, y) = self.tile();
        (x.div_euclid(TILES_PER_CHUNK), y.div_euclid(TILES_PER_CHUNK))
    }

    /// The tiles of a rectangle that is centred here.
    pub fn area(self, (width, height): Point) -> impl Iterator<Item = Point> {
        let corner = Self { x: self.x - (width - 1) * PER_TILE / 2, y: self.y - (height - 1) * PER_TILE / 2 };
        let (left, top) = corner.tile();
        (top..top + height).flat_map(move |y| (left..left + width).map(move |x| (x, y)))
    }
}

pub fn shifted((x, y): Point, (dx, dy): Point, times: i32) -> Point {
    (x + dx * times, y + dy * times)
}

impl Entity {
    /// One tile in the direction that it faces.
    pub fn forward(&self) -> Point {
        [(0, -1), (1, 0), (0, 1), (-1, 0)][usize::from(self.direction / 4 % 4)]
    }

    pub fn footprint(&self, prototype: &Prototype) -> impl Iterator<Item = Point> + use<> {
        let (across, along) = prototype.size;
        self.position.area(if self.forward().0 == 0 { (across, along) } else { (along, across) })
    }
}
