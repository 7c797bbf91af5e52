use savegame::{Load, Save};

#[derive(Save, Load)]
struct Player {
    on_death: Box<dyn Fn()>,
    on_hit: fn(u32),
}

fn main() {}
