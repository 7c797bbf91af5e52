use savegame::{Load, Save};

#[derive(Save, Load)]
struct Player {
    #[since(2, default = "lots")]
    mana: u32,
}

fn main() {}
