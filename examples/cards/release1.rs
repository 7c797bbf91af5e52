//! What the first release saved, and a battle that a player left halfway.

use std::collections::VecDeque;
use std::rc::Rc;

use savegame::{Load, Save, SerdeAround};
use slotmap::SlotMap;

use crate::UnitKey;
use crate::races::{ByName, Race, Races};

#[derive(Save, Load)]
pub struct Battle {
    #[save(with = SerdeAround<Unit>)]
    units: SlotMap<UnitKey, Unit>,
    #[save(serde)]
    turns: VecDeque<UnitKey>,
}

#[derive(Save, Load)]
#[save(serde_element)]
struct Unit {
    name: String,
    #[save(with = ByName)]
    race: Rc<Race>,
    hp: u8,
    hand: VecDeque<Card>,
    effects: Vec<Box<dyn Effect>>,
}

#[derive(Save, Load)]
enum Card {
    Attack(Attack),
    Spell(Spell),
    Combo(Vec<Card>),
}

#[derive(Save, Load)]
enum Attack {
    Hit { damage: u8 },
    Kick,
    Enchanted(Box<Attack>, Spell),
}

#[derive(Save, Load)]
enum Spell {
    Ignite { turns: u8 },
    Drain,
}

#[savegame::dynamic]
trait Effect {}

#[derive(Save, Load)]
struct Fire {
    #[save(serde)]
    owner: UnitKey,
    turns: u8,
}

#[savegame::dynamic("fire")]
impl Effect for Fire {}

#[derive(Save, Load)]
struct Leech {
    #[save(serde)]
    owner: UnitKey,
    amount: u32,
}

#[savegame::dynamic("leech")]
impl Effect for Leech {}

pub fn races() -> Races {
    Races::new(&[("elf", 0), ("troll", 0)])
}

pub fn played(races: &Races) -> Battle {
    let unit = |name: &str, race, hp, hand: Vec<Card>| {
        let race = races.find(race).expect("the first release has this race");
        Unit { name: name.to_owned(), race, hp, hand: hand.into(), effects: Vec::new() }
    };
    let flaming = Attack::Enchanted(Box::new(Attack::Hit { damage: 3 }), Spell::Ignite { turns: 2 });
    let combo = Card::Combo(vec![Card::Attack(Attack::Kick), Card::Spell(Spell::Drain)]);

    let mut units = SlotMap::with_key();
    let fallen = units.insert(unit("Fen", "elf", 0, Vec::new()));
    let wren = units.insert(unit("Wren", "elf", 9, vec![Card::Attack(flaming), Card::Attack(Attack::Kick)]));
    // The troll takes the slot of the fallen unit, whose leech must not feed it.
    units.remove(fallen);
    let grub = units.insert(unit("Grub", "troll", 12, vec![combo, Card::Attack(Attack::Hit { damage: 2 })]));
    units[wren].effects = vec![Box::new(Leech { owner: fallen, amount: 2 }), Box::new(Fire { owner: grub, turns: 1 })];
    units[grub].effects = vec![Box::new(Leech { owner: wren, amount: 1 })];
    Battle { units, turns: [wren, grub].into() }
}
