use savegame::{Load, Save};

#[derive(Save, Load)]
#[removed(2, hp => health)]
struct Player {
    health: u32,
}

fn main() {}
