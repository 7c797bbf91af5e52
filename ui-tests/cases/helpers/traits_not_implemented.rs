use savegame::{Load, Save};

#[derive(Save, Load)]
struct Motion(f32);

#[derive(Save, Load)]
#[save(helper = Motion)]
struct Player {
    health: u32,
}

fn main() {}
