use savegame::{Load, Save};

#[derive(Save, Load)]
struct Player {
    name: String,
    #[since(2, default = name)]
    title: String,
}

fn main() {}
