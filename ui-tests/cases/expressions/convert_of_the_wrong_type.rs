use savegame::{Load, Save};

#[derive(Save, Load)]
struct Player {
    #[until(2, ty = u8, convert = |old| old > 0)]
    health: u32,
}

fn main() {}
