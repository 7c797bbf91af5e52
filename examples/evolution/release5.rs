//! Today's game. This file alone loads the saves of every release.

use std::net::Ipv4Addr;

use savegame::{
    Arena, As, Error, Load, LoadContext, LoadHelper, Result, Save, SaveContext, SaveHelper, Serde, Targeter,
};

#[derive(Save, Load, Debug, PartialEq)]
#[removed(3, armor: u8, shield: u8, tutorial)]
#[migrate(4, health *= 10)]
#[save(helper(DiceState, since = 5), on_load = Self::check)]
pub struct Hero {
    #[until(5, ty = String, convert = Name::split)]
    pub name: Name,
    #[until(2, name = "hp", ty = u8)]
    pub health: u32,
    #[since(2, default = u32::from(hp) / 2)]
    pub mana: u32,
    #[since(3, default = u32::from(armor) + u32::from(shield))]
    pub defence: u32,
    pub gold: Gold,
    pub weapon: Weapon,
    pub spells: Vec<Spell>,
    #[until(4, ty = Vec<Tile>)]
    pub trail: Vec<Point>,
    pub pack: Arena<Item>,
    #[target]
    pub held: Targeter<Item>,
    /// It has left the serde bridge, so from now on it can have a history.
    #[since(2)]
    #[until(5, with = Serde)]
    pub looks: Looks,
    #[since(3)]
    pub pet: Option<Pet>,
    #[since(5)]
    #[save(with = Option<As<u32>>)]
    pub guild_server: Option<Ipv4Addr>,
    /// The demo is built without this field.
    #[save(optional)]
    pub cloaks: Vec<String>,
    #[save(skip = pack.iter().map(|(_, item)| item.weight).sum())]
    pub burden: u32,
    #[save(skip = fastrand::Rng::with_seed(0))]
    pub dice: fastrand::Rng,
}

impl Hero {
    fn check(&mut self, _: &mut LoadContext) -> Result<()> {
        if self.name.given.is_empty() { Err(Error::custom("the hero has no name")) } else { Ok(()) }
    }
}

#[derive(Save, Load, Debug, PartialEq)]
pub struct Name {
    pub given: String,
    pub title: Option<String>,
}

impl Name {
    fn split(whole: String) -> Self {
        match whole.split_once(' ') {
            Some((given, title)) => Self { given: given.into(), title: Some(title.into()) },
            None => Self { given: whole, title: None },
        }
    }
}

#[derive(Save, Load, Debug, PartialEq)]
#[save(transparent)]
pub struct Gold(pub u32);

#[derive(Save, Load, Debug, PartialEq)]
#[until(4, ty = OldWeapon, convert = |old| match old.damage { 0 => Self::Fists, damage => Self::Sword { damage } })]
pub enum Weapon {
    Fists,
    Sword { damage: u8 },
    Bow { arrows: u16 },
}

#[derive(Load)]
struct OldWeapon {
    damage: u8,
}

#[derive(Save, Load, Debug, PartialEq)]
#[removed(3, Sonic => Firebolt, Shout(text: String) => Chant { text, rounds: 1 })]
pub enum Spell {
    #[until(2, name = "Spark")]
    Firebolt,
    Chant {
        text: String,
        #[until(5, name = "rounds", ty = u8, convert = |rounds| f32::from(rounds) * 6.0)]
        seconds: f32,
    },
    Frost,
}

#[derive(Save, Load, Debug, PartialEq)]
pub struct Point(pub f32, pub f32);

#[derive(Load)]
struct Tile(i16, i16);

impl From<Tile> for Point {
    fn from(Tile(x, y): Tile) -> Self {
        Self(f32::from(x) + 0.5, f32::from(y) + 0.5)
    }
}

#[derive(Save, Load, Debug, PartialEq)]
pub struct Item {
    pub name: String,
    pub weight: u32,
}

#[derive(Save, Load, serde::Deserialize, Debug, Default, PartialEq)]
pub struct Looks {
    pub hair: String,
}

/// Pets from the beta of release 3 are now refused, and the `since` that served them is gone.
#[derive(Save, Load, Debug, PartialEq)]
#[save(oldest = 3)]
pub struct Pet {
    pub name: String,
    pub loyalty: u8,
}

/// Keeps the dice's state, so that reloading does not change the next roll.
#[derive(Save, Load)]
struct DiceState(u64);

impl SaveHelper<Hero> for DiceState {
    fn save(hero: &Hero, _: &mut SaveContext) -> Result<Self> {
        Ok(Self(hero.dice.get_seed()))
    }
}

impl LoadHelper<Hero> for DiceState {
    fn load(self, hero: &mut Hero, _: &mut LoadContext) -> Result<()> {
        hero.dice.seed(self.0);
        Ok(())
    }
}

pub fn played() -> Hero {
    let mut pack = Arena::new();
    let held = pack.insert(Item { name: "lantern".into(), weight: 4 });
    Hero {
        name: Name { given: "Wren".into(), title: Some("of the Marsh".into()) },
        health: 7000,
        mana: 120,
        defence: 31,
        gold: Gold(15),
        weapon: Weapon::Sword { damage: 25 },
        spells: vec![Spell::Frost, Spell::Chant { text: "Sleep".into(), seconds: 2.5 }],
        trail: vec![Point(-3.5, 1.0)],
        pack,
        held,
        looks: Looks { hair: "none".into() },
        pet: None,
        guild_server: Some(Ipv4Addr::new(192, 0, 2, 7)),
        cloaks: vec!["midnight".into()],
        burden: 4,
        dice: fastrand::Rng::with_seed(2026),
    }
}
