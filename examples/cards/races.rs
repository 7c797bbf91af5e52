//! The game's own data, which a save refers to by name and never holds.

use std::rc::Rc;

use savegame::{Adapter, Error, LoadContext, Result, SaveContext};

pub struct Race {
    pub name: &'static str,
    /// How much less damage a card does to it.
    pub armor: u32,
}

/// It holds `Rc`s, so it is not `Send`, and is lent to a load rather than given.
pub struct Races(Vec<Rc<Race>>);

impl Races {
    pub fn new(races: &[(&'static str, u32)]) -> Self {
        Self(races.iter().map(|&(name, armor)| Rc::new(Race { name, armor })).collect())
    }

    pub fn find(&self, name: &str) -> Option<Rc<Race>> {
        self.0.iter().find(|race| race.name == name).cloned()
    }
}

/// Stores a race as its name, and loads it as the registry's own.
pub struct ByName;

impl Adapter<Rc<Race>> for ByName {
    type Saved<'a> = &'a str;
    type Loaded = String;

    fn save<'a>(race: &'a Rc<Race>, _: &mut SaveContext<'_>) -> Result<&'a str> {
        Ok(race.name)
    }

    fn load(name: String, cx: &mut LoadContext<'_>) -> Result<Rc<Race>> {
        cx.lent::<Races>()?.find(&name).ok_or_else(|| Error::custom(format!("no race is named `{name}`")))
    }
}
