use savegame::{Load, Save};

#[derive(Save, Load)]
#[until(2, name = "Hero")]
struct Player {
    health: u32,
}

fn main() {}
