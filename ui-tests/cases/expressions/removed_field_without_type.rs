use savegame::{Load, Save};

#[derive(Save, Load)]
#[removed(2, armor)]
struct Player {
    #[since(2, default = armor)]
    defence: u32,
}

fn main() {}
