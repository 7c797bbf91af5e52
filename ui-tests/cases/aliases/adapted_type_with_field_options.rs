use savegame::{Load, Save};

#[derive(Save, Load)]
#[save(with = savegame::As<u32>)]
struct Health {
    #[since(2)]
    points: u32,
    #[save(skip)]
    cache: u32,
}

fn main() {}
