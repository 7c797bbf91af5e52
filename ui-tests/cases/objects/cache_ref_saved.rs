use savegame::objects::CacheRef;
use savegame::{Load, Save};

#[derive(Save, Load)]
struct Archer {
    aim: CacheRef<String>,
}

fn main() {}
