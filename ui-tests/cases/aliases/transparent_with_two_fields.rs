use savegame::{Load, Save};

#[derive(Save, Load)]
#[save(transparent)]
struct Point {
    x: f32,
    y: f32,
}

fn main() {}
