use savegame::{Bits, Load, Save};

struct Tile(u8);

#[derive(Save, Load)]
struct Floor {
    #[save(with = Bits)]
    tile: Tile,
}

fn main() {}
