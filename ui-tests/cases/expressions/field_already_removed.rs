use savegame::{Load, Save};

#[derive(Save, Load)]
#[removed(2, armor: u32)]
#[migrate(3, health += armor)]
struct Player {
    health: u32,
}

fn main() {}
