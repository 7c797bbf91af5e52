use savegame::{Load, Save};

#[derive(Save, Load)]
#[until(2, ty = u8, convert = |old| Self { health: old })]
#[removed(3, armor: u8)]
#[migrate(3, health += armor)]
struct Player {
    health: u8,
}

fn main() {}
