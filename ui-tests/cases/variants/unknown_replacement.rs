use savegame::{Load, Save};

#[derive(Save, Load)]
#[removed(2, Sonic => Row)]
enum Order {
    Raw,
}

fn main() {}
