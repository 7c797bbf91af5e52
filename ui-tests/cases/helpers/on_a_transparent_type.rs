use savegame::{Load, Save};

#[derive(Save, Load)]
#[save(transparent, helper = Motion)]
struct Player {
    health: u32,
}

fn main() {}
