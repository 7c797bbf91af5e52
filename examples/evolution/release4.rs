//! Health gets a finer scale, weapons come in kinds, and the hero leaves the grid.

use savegame::{Arena, Load, Save, Targeter};

use crate::release1::{self, Item, Tile, pack};
use crate::release2::{Gold, Looks};
use crate::release3::{Pet, Spell};

#[derive(Save, Load)]
#[removed(3, armor: u8, shield: u8, tutorial)]
#[migrate(4, health *= 10)]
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
    #[until(4, ty = Vec<Tile>)]
    trail: Vec<Point>,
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
#[until(4, ty = release1::Weapon, convert = |old| match old.damage { 0 => Self::Fists, damage => Self::Sword { damage } })]
enum Weapon {
    Fists,
    Sword { damage: u8 },
    Bow { arrows: u16 },
}

#[derive(Save, Load)]
struct Point(f32, f32);

impl From<Tile> for Point {
    fn from(Tile(x, y): Tile) -> Self {
        Self(f32::from(x) + 0.5, f32::from(y) + 0.5)
    }
}

pub fn played() -> Hero {
    let (pack, held) = pack();
    Hero {
        name: "Wren the Bold".into(),
        health: 5125,
        mana: 90,
        defence: 20,
        gold: Gold(9000),
        weapon: Weapon::Bow { arrows: 40 },
        spells: vec![Spell::Firebolt],
        trail: vec![Point(2.25, 7.75)],
        pack,
        held,
        looks: Looks { hair: "white".into() },
        pet: Some(Pet { name: "Moss".into(), loyalty: 95 }),
    }
}
