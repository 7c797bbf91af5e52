use savegame::{Load, Save};

#[derive(Save, Load)]
#[migrate(2, self.health *= 10)]
struct Player {
    health: u32,
}

fn main() {}
