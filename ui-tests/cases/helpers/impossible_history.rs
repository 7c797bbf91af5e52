use savegame::{Load, Save};

#[derive(Save, Load)]
#[save(helper(_, since = 2))]
#[save(helper(_, since = 4, until = 3))]
struct Player {
    health: u32,
}

fn main() {}
