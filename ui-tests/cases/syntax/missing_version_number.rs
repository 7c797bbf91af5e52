use savegame::{Load, Save};

#[derive(Save, Load)]
#[migrate(health *= 10)]
#[removed(armor)]
struct Player {
    #[since]
    mana: u32,
    #[until(name = "hp")]
    health: u32,
    #[since = 2]
    level: u32,
}

fn main() {}
