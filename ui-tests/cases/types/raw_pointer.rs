use savegame::{Load, Save};

#[derive(Save, Load)]
struct Player {
    rival: *const Player,
}

fn main() {}
