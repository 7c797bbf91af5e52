use savegame::{Load, Save};

#[derive(Save, Load)]
#[migrate(2, health *= 10, mana += 1)]
struct Player {
    health: u32,
    mana: u32,
}

fn main() {}
