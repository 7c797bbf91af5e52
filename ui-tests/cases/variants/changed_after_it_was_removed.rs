use savegame::{Load, Save};

#[derive(Save, Load)]
#[removed(2, #[until(3, name = "Speak")] Say => Wait)]
enum Order {
    Wait,
}

fn main() {}
