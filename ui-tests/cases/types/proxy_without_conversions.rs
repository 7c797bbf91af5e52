use savegame::{As, Load, Save};

struct Colour;

#[derive(Save, Load)]
struct Player {
    #[save(with = As<u32>)]
    colour: Colour,
}

fn main() {}
