use savegame::{Load, Save};

#[derive(Save, Load)]
#[migrate(2, health += mana)]
struct Player {
    health: u32,
    #[since(3)]
    mana: u32,
    #[since(3, default = mana * 2)]
    max_mana: u32,
}

fn main() {}
