use savegame::{Load, Save};

#[derive(Save, Load)]
#[save(oldest = 2, oldest = 3)]
struct Player {
    #[since(2)]
    #[since(3)]
    mana: u32,
    #[until(2, name = "hp")]
    #[until(2, name = "life")]
    health: u32,
    #[save(skip, skip = 1)]
    cache: u32,
}

fn main() {}
