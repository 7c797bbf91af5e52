use savegame::{Load, Save};

#[derive(Save, Load)]
#[migrate(2, helth *= 10)]
struct Player {
    health: u32,
}

fn main() {}
