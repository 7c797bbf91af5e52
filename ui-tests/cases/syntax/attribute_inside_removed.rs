use savegame::{Load, Save};

#[derive(Save, Load)]
#[removed(3, #[sinse(2)] armor: u8)]
#[removed(4, #[cfg(unix)] shield: u8)]
struct Player {
    health: u32,
}

fn main() {}
