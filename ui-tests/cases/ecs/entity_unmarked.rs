use std::collections::HashMap;

use savegame::foreign::{Foreign, ForeignId};
use savegame::{Load, Save};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Entity(u64);

impl ForeignId for Entity {
    const NONE: Self = Self(0);

    fn to_bits(id: Self) -> u64 {
        id.0
    }

    fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

savegame::foreign_id!(Entity);

#[derive(Save, Load)]
struct Guard {
    post: Entity,
}

#[derive(Save, Load)]
struct Troll {
    grudges: HashMap<Entity, u8>,
}

#[derive(Save, Load)]
struct Patrol {
    #[save(with = Vec<Foreign<Entity>>)]
    route: Vec<Entity>,
}

fn main() {}
