use savegame::{Load, Save};

#[derive(Save, Load)]
struct Player {
    #[since(3)]
    #[until(2, name = "magic")]
    mana: u32,
}

fn main() {}
