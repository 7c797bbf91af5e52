use savegame::{Load, Save};

#[derive(Save, Load)]
#[save(transparent, with = savegame::As<u32>)]
struct Health {
    points: u32,
}

fn main() {}
