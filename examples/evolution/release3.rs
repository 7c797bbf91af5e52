//! Armour and shield merge, the tutorial and two spells go, and pets arrive.

use savegame::{Arena, Load, Save, Targeter};

use crate::release1::{Item, Tile, Weapon, pack};
use crate::release2::{Gold, Looks};

#[derive(Save, Load)]
#[removed(3, armor: u8, shield: u8, tutorial)]
pub struct Hero {
    name: String,
    #[until(2, name = "hp", ty = u8)]
    health: u32,
    #[since(2, default = u32::from(hp) / 2)]
    mana: u32,
    #[since(3, default = u32::from(armor) + u32::from(shield))]
    defence: u32,
    gold: Gold,
    weapon: Weapon,
    spells: Vec<Spell>,
    trail: Vec<Tile>,
    pack: Arena<Item>,
    #[target]
    held: Targeter<Item>,
    #[since(2)]
    #[save(serde)]
    looks: Looks,
    #[since(3)]
    pet: Option<Pet>,
}

#[derive(Save, Load)]
#[removed(3, Sonic => Firebolt, Shout(text: String) => Chant { text, rounds: 1 })]
pub enum Spell {
    #[until(2, name = "Spark")]
    Firebolt,
    Chant {
        text: String,
        rounds: u8,
    },
}

/// The pets of this release's beta had no loyalty.
#[derive(Save, Load)]
pub struct Pet {
    pub name: String,
    #[since(3, default = 50)]
    pub loyalty: u8,
}

pub fn played() -> Hero {
    let (pack, held) = pack();
    Hero {
        name: "Wren".into(),
        health: 450,
        mana: 60,
        defence: 14,
        gold: Gold(2200),
        weapon: Weapon { damage: 11 },
        spells: vec![Spell::Chant { text: "Rise".into(), rounds: 3 }],
        trail: vec![Tile(9, 9)],
        pack,
        held,
        looks: Looks { hair: "grey".into() },
        pet: Some(Pet { name: "Moss".into(), loyalty: 80 }),
    }
}
