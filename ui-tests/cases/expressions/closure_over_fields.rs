use savegame::{Load, Save};

#[derive(Save, Load)]
#[migrate(2, |health, mana| health += mana)]
struct Player {
    health: u32,
    #[since(2, default = || 5)]
    mana: u32,
}

fn main() {}
