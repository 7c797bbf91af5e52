use savegame::{Load, Save};

#[derive(Save, Load)]
struct OldPlayer {
    #[since(3)]
    hp: u8,
}

#[derive(Save, Load)]
#[until(3, ty = OldPlayer, convert = |old| Self { health: old.hp })]
struct Player {
    health: u8,
}

fn main() {}
