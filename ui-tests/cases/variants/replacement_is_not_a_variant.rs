use savegame::{Load, Save};

#[derive(Save, Load)]
#[removed(2, Sonic => Talk { ttl: 0, ..old })]
enum Order {
    Talk { text: String, ttl: u8 },
}

fn main() {}
