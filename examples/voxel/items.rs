//! The game's items, and where they can be.

use std::fmt;

use savegame::objects::{Objects, Place, SafeRef, Stack};
use savegame::{Load, Save};

use crate::terrain::ChunkKey;

pub type Items = Objects<Item, Spot>;

#[derive(Save, Load, Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Backpack,
    Chest,
    Emerald,
    Map,
    Torch,
}

#[derive(Save, Load, Clone)]
pub struct Item {
    pub kind: Kind,
    pub count: u32,
    /// What a map leads to.
    #[target]
    pub marks: SafeRef<Item>,
}

impl Item {
    pub fn new(kind: Kind, count: u32) -> Self {
        Self { kind, count, marks: SafeRef::NULL }
    }
}

impl Stack for Item {
    fn count(&self) -> u32 {
        self.count
    }

    fn split_off(&mut self, count: u32) -> Self {
        self.count -= count;
        Self { count, ..self.clone() }
    }

    fn absorb(&mut self, other: &Self) -> bool {
        let alike = (self.kind, self.marks) == (other.kind, other.marks);
        if alike {
            self.count += other.count;
        }
        alike
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = format!("{:?}", self.kind).to_lowercase();
        match self.count {
            1 => write!(f, "the {name}"),
            count => write!(f, "{count} {name}s"),
        }
    }
}

#[derive(Save, Load, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spot {
    Player,
    Ground(ChunkKey),
}

impl Place for Spot {
    type Region = ChunkKey;

    fn region(&self) -> Option<ChunkKey> {
        match *self {
            Self::Player => None,
            Self::Ground(chunk) => Some(chunk),
        }
    }
}

impl fmt::Display for Spot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Player => f.write_str("the player's side"),
            Self::Ground(chunk) => write!(f, "chunk {chunk:?}"),
        }
    }
}
