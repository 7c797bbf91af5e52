//! What the second release saves. It counts health in tenths, and adds shields.

use std::collections::VecDeque;
use std::fmt::Debug;
use std::rc::Rc;

use savegame::{Load, Save, SerdeAround};
use slotmap::SlotMap;

use crate::UnitKey;
use crate::races::{ByName, Race, Races};

pub type Units = SlotMap<UnitKey, Unit>;

#[derive(Save, Load)]
pub struct Battle {
    #[save(with = SerdeAround<Unit>)]
    pub units: Units,
    /// The first unit plays a card against the second.
    #[save(serde)]
    pub turns: VecDeque<UnitKey>,
}

#[derive(Save, Load)]
#[save(serde_element)]
#[migrate(2, health *= 10)]
pub struct Unit {
    pub name: String,
    #[save(with = ByName)]
    pub race: Rc<Race>,
    #[until(2, name = "hp", ty = u8)]
    pub health: u32,
    pub hand: VecDeque<Card>,
    pub effects: Vec<Box<dyn Effect>>,
}

#[derive(Save, Load, Debug, PartialEq)]
pub enum Card {
    Attack(Attack),
    Spell(Spell),
    Combo(Vec<Card>),
}

#[derive(Save, Load, Debug, PartialEq)]
#[removed(3, Kick => Strike { damage: 15 })]
pub enum Attack {
    #[until(2, name = "Hit")]
    #[migrate(2, damage *= 10)]
    Strike {
        #[until(2, ty = u8)]
        damage: u32,
    },
    Enchanted(Box<Attack>, Spell),
}

#[derive(Save, Load, Debug, PartialEq)]
pub enum Spell {
    Ignite { turns: u8 },
    Drain,
    Shield,
}

/// Something that a unit bears. Its owner is the unit that cast it.
#[savegame::dynamic]
pub trait Effect: Debug {
    /// Acts at the end of its bearer's turn, and returns whether it lasts.
    fn tick(&mut self, bearer: UnitKey, units: &mut Units) -> bool;

    /// How much of an attack it stops.
    fn blocks(&self) -> u32 {
        0
    }
}

#[derive(Save, Load, Debug)]
pub struct Burn {
    #[save(serde)]
    pub owner: UnitKey,
    pub turns: u8,
    #[since(2, default = 10)]
    pub heat: u32,
}

#[savegame::dynamic("burn", was = "fire")]
impl Effect for Burn {
    fn tick(&mut self, bearer: UnitKey, units: &mut Units) -> bool {
        units[bearer].hurt(self.heat);
        self.turns = self.turns.saturating_sub(1);
        self.turns > 0 && units.contains_key(self.owner)
    }
}

#[derive(Save, Load, Debug)]
#[migrate(2, amount *= 10)]
pub struct Leech {
    #[save(serde)]
    pub owner: UnitKey,
    pub amount: u32,
}

#[savegame::dynamic("leech")]
impl Effect for Leech {
    fn tick(&mut self, bearer: UnitKey, units: &mut Units) -> bool {
        let Some([bearer, owner]) = units.get_disjoint_mut([bearer, self.owner]) else { return false };
        owner.health += bearer.hurt(self.amount);
        true
    }
}

#[derive(Save, Load, Debug)]
pub struct Shield;

#[savegame::dynamic("shield")]
impl Effect for Shield {
    fn tick(&mut self, _: UnitKey, _: &mut Units) -> bool {
        true
    }

    fn blocks(&self) -> u32 {
        10
    }
}

/// There is a new race, and trolls have grown armor.
pub fn races() -> Races {
    Races::new(&[("dwarf", 10), ("elf", 0), ("troll", 5)])
}
