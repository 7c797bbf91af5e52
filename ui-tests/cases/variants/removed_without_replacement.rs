use savegame::{Load, Save};

#[derive(Save, Load)]
#[removed(2, Sonic)]
enum Order {
    Raw,
}

fn main() {}
