//! Magic costs mana, `hp` outgrows a byte, and a spell gets a better name.

use savegame::{Arena, Load, Save, Targeter};
use serde::{Deserialize, Serialize};

use crate::release1::{Item, Tile, Tutorial, Weapon, pack};

#[derive(Save, Load)]
pub struct Hero {
    name: String,
    #[until(2, name = "hp", ty = u8)]
    health: u32,
    #[since(2, default = u32::from(hp) / 2)]
    mana: u32,
    armor: u8,
    shield: u8,
    gold: Gold,
    tutorial: Tutorial,
    weapon: Weapon,
    spells: Vec<Spell>,
    trail: Vec<Tile>,
    pack: Arena<Item>,
    #[target]
    held: Targeter<Item>,
    #[since(2)]
    #[save(serde)]
    looks: Looks,
}

/// Stored as the bare number that it replaces, so the field needs no attribute.
#[derive(Save, Load)]
#[save(transparent)]
pub struct Gold(pub u32);

/// It comes from the character editor, which knows only serde.
#[derive(Serialize, Deserialize, Default)]
pub struct Looks {
    pub hair: String,
}

#[derive(Save, Load)]
enum Spell {
    #[until(2, name = "Spark")]
    Firebolt,
    Sonic {
        pitch: u8,
    },
    Shout(String),
}

pub fn played() -> Hero {
    let (pack, held) = pack();
    Hero {
        name: "Wren".into(),
        health: 300,
        mana: 25,
        armor: 5,
        shield: 4,
        gold: Gold(410),
        tutorial: Tutorial::default(),
        weapon: Weapon { damage: 6 },
        spells: vec![Spell::Firebolt, Spell::Shout("Halt".into())],
        trail: vec![Tile(4, -2)],
        pack,
        held,
        looks: Looks { hair: "red".into() },
    }
}
