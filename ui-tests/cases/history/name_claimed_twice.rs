use savegame::{Load, Save};

#[derive(Save, Load)]
struct Player {
    #[until(2, name = "mana")]
    health: u32,
    mana: u32,
}

fn main() {}
