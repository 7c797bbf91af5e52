use savegame::{Load, Save};

#[derive(Save, Load)]
union Bits {
    int: u32,
    float: f32,
}

#[derive(Save, Load)]
struct Player {
    bits: Vec<Bits>,
}

fn main() {}
