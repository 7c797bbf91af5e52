use savegame::{Load, Save, Targeter};

#[derive(Save)]
struct Player {
    rival: Targeter<Player>,
}

#[derive(Load)]
struct Pet {
    owner: Targeter<Player>,
}

fn main() {}
