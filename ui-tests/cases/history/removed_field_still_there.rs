use savegame::{Load, Save};

#[derive(Save, Load)]
#[removed(2, armor)]
struct Player {
    armor: u8,
}

fn main() {}
