use savegame::{Load, Save};

#[derive(Save, Load)]
#[removed(2)]
#[migrate(3)]
struct Player {
    #[until(2)]
    health: u32,
}

fn main() {}
