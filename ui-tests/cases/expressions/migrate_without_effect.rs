use savegame::{Load, Save};

#[derive(Save, Load)]
#[migrate(2, health * 10)]
#[migrate(3, check(health))]
struct Player {
    health: u32,
}

fn check(_health: u32) -> savegame::Result<()> {
    Ok(())
}

fn main() {}
