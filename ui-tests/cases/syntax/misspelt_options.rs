use savegame::{Load, Save};

#[derive(Save, Load)]
#[save(onload = Self::rebuild)]
struct Player {
    #[save(skpi)]
    cache: u32,
    #[since(2, defualt = 5)]
    mana: u32,
    #[until(2, nmae = "hp", type = u8)]
    health: u32,
}

fn main() {}
