use savegame::{Load, Save};

#[derive(Save, Load)]
#[save(version = 2, serde)]
struct Player {
    #[save(default)]
    mana: u32,
    #[save(rename = "hp")]
    health: u32,
    #[save(since = 2)]
    level: u32,
}

fn main() {}
