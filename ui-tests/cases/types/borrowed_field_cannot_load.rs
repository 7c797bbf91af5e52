use savegame::{Load, Save};

#[derive(Save, Load)]
struct Player {
    name: &'static str,
}

fn main() {}
