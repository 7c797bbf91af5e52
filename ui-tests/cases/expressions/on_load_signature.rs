use savegame::{Load, Save};

#[derive(Save, Load)]
#[save(on_load = Self::rebuild)]
struct Player {
    health: u32,
}

impl Player {
    fn rebuild(&mut self) {}
}

fn main() {}
