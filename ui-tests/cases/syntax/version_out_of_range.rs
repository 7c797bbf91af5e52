use savegame::{Load, Save};

#[derive(Save, Load)]
#[save(oldest = 0)]
struct Player {
    #[since(1)]
    mana: u32,
    #[until(0, name = "hp")]
    health: u32,
    #[since(99999999999)]
    level: u32,
    #[since("1.2")]
    luck: u32,
}

fn main() {}
