use savegame::{Load, Save};

#[derive(Save, Load)]
struct Player {
    #[until(2, ty = u8, convert = || 1)]
    health: u32,
    #[until(2, ty = u8, convert = "widen")]
    mana: u32,
}

fn main() {}
