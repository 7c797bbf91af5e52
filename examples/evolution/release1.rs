//! The game as it first shipped. Nothing has a history yet.

use savegame::{Arena, Load, Save, Targeter};

#[derive(Save, Load)]
pub struct Hero {
    name: String,
    hp: u8,
    armor: u8,
    shield: u8,
    gold: u32,
    tutorial: Tutorial,
    weapon: Weapon,
    spells: Vec<Spell>,
    trail: Vec<Tile>,
    pack: Arena<Item>,
    #[target]
    held: Targeter<Item>,
}

#[derive(Save, Load, Default)]
pub struct Tutorial {
    hints_seen: Vec<String>,
}

#[derive(Save, Load)]
pub struct Weapon {
    pub damage: u8,
}

#[derive(Save, Load)]
enum Spell {
    Spark,
    Sonic { pitch: u8 },
    Shout(String),
}

#[derive(Save, Load)]
pub struct Tile(pub i16, pub i16);

#[derive(Save, Load)]
pub struct Item {
    pub name: String,
    pub weight: u32,
}

/// A pack with a gap where a potion was, and the handle of its torch.
pub fn pack() -> (Arena<Item>, Targeter<Item>) {
    let mut pack = Arena::new();
    let [_, potion, torch] = [("rope", 3), ("potion", 1), ("torch", 2)]
        .map(|(name, weight)| pack.insert(Item { name: name.into(), weight }));
    pack.remove(potion);
    (pack, torch)
}

pub fn played() -> Hero {
    let (pack, held) = pack();
    Hero {
        name: "Wren".into(),
        hp: 12,
        armor: 2,
        shield: 1,
        gold: 30,
        tutorial: Tutorial { hints_seen: vec!["walking".into()] },
        weapon: Weapon { damage: 0 },
        spells: vec![Spell::Spark, Spell::Sonic { pitch: 9 }, Spell::Shout("Begone".into())],
        trail: vec![Tile(0, 0), Tile(1, 0)],
        pack,
        held,
    }
}
