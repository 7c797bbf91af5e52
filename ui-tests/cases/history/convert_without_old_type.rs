use savegame::{Load, Save};

#[derive(Save, Load)]
struct Player {
    #[until(2, convert = |old| old * 10)]
    health: u32,
}

fn main() {}
