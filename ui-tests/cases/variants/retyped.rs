use savegame::{Load, Save};

#[derive(Save, Load)]
enum Order {
    #[until(2, ty = u8)]
    Heal(u32),
}

fn main() {}
