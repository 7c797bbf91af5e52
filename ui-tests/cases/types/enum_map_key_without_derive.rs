use enum_map::{Enum, EnumMap};
use savegame::{Load, Save};

#[derive(Enum)]
enum Tool {
    Axe,
}

#[derive(Save, Load)]
struct Belt {
    uses: EnumMap<Tool, u32>,
}

fn main() {}
