use savegame::{Load, Save};

#[derive(Save, Load)]
#[removed(2, seed: u32, generated: bool)]
struct Map {}

#[derive(Save, Load)]
#[removed(2, map.generated, world.depth: u8, map.seed: u32)]
#[removed(2, #[save(with = savegame::As<u8>)] old.width: u32, old)]
struct Game {
    map: Map,
    seed: u32,
}

#[derive(Load)]
#[migrate(2, std::mem::swap(&mut map, &mut spare))]
#[removed(3, map.generated: bool)]
struct Swapped {
    map: Map,
    spare: Map,
}

fn main() {}
