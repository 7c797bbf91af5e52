use savegame::{Load, Save};

#[derive(Save, Load)]
#[save(transparent)]
enum Order {
    Heal(u32),
}

fn main() {}
