use savegame::{Load, Save};

#[derive(Save, Load)]
struct Player {
    joined: std::time::Instant,
    laps: Vec<std::time::Instant>,
}

fn main() {}
