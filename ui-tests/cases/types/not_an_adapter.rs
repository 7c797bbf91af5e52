use savegame::{Load, Save};

struct ByName;

#[derive(Save, Load)]
struct Player {
    #[save(with = ByName)]
    joined: std::time::Instant,
}

fn main() {}
