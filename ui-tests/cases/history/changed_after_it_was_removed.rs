use savegame::{Load, Save};

#[derive(Save, Load)]
#[removed(3, #[since(3)] armor: u8, #[until(4, name = "guard")] shield: u8)]
struct Player {
    health: u32,
}

fn main() {}
