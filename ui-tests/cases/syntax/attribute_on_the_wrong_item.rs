use savegame::{Load, Save};

#[derive(Save, Load)]
#[since(2)]
#[target]
#[save(skip)]
struct Player {
    #[removed(2)]
    armor: u8,
    #[migrate(2, health *= 10)]
    health: u32,
    #[save(transparent)]
    name: String,
}

#[derive(Save, Load)]
#[migrate(2, ttl += 1)]
enum Order {
    #[save(skip)]
    Talk { ttl: u8 },
}

fn main() {}
