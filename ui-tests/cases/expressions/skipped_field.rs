use savegame::{Load, Save};

#[derive(Save, Load)]
#[migrate(2, health += cache)]
struct Player {
    health: u32,
    #[save(skip)]
    cache: u32,
}

fn main() {}
