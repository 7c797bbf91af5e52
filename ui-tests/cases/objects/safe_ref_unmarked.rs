use savegame::objects::SafeRef;
use savegame::{Load, Save};

#[derive(Save, Load)]
struct Quest {
    wanted: Vec<SafeRef<String>>,
}

fn main() {}
