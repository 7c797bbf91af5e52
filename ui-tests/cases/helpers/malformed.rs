use savegame::{Load, Save};

#[derive(Save, Load)]
#[save(helper)]
#[save(helper(since = 2))]
#[save(helper(Motion, snice = 2))]
struct Player {
    health: u32,
}

fn main() {}
