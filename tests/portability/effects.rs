//! Trait objects, whose implementors each platform's linker collects in its own way.

use savegame::{Load, Save};

#[savegame::dynamic]
pub trait Effect {
    fn describe(&self) -> String;
}

impl PartialEq for dyn Effect {
    fn eq(&self, other: &Self) -> bool {
        self.describe() == other.describe()
    }
}

#[derive(Save, Load)]
struct Burn(usize);

#[savegame::dynamic("burn")]
impl Effect for Burn {
    fn describe(&self) -> String {
        format!("burns for {}", self.0)
    }
}

#[derive(Save, Load)]
pub struct Delayed(pub Box<dyn Effect>);

#[savegame::dynamic("delayed")]
impl Effect for Delayed {
    fn describe(&self) -> String {
        format!("later {}", self.0.describe())
    }
}

pub fn one_of_each() -> Vec<Box<dyn Effect>> {
    vec![Box::new(Delayed(Box::new(Burn(2)))), Box::new(Burn(5))]
}
