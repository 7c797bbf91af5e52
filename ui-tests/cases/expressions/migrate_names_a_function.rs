use savegame::{Load, Save};

#[derive(Save, Load)]
#[migrate(2, Self::upgrade)]
struct Player {
    health: u32,
}

fn main() {}
