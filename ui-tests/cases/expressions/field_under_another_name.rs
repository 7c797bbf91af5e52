use savegame::{Load, Save};

#[derive(Save, Load)]
#[migrate(2, health *= 10)]
#[migrate(3, hp += 1)]
struct Player {
    #[until(3, name = "hp")]
    health: u32,
}

fn main() {}
