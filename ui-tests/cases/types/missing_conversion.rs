use savegame::{Load, Save};

#[derive(Save, Load)]
struct Player {
    #[until(2, ty = f32)]
    health: u32,
}

#[derive(Save, Load)]
#[until(2, ty = u8)]
enum Class {
    Mage,
}

fn main() {}
