use savegame::{Load, Save};

#[derive(Save, Load)]
#[save(transparent)]
#[migrate(2, points *= 10)]
struct Health {
    #[until(3, ty = u8)]
    points: u32,
}

fn main() {}
