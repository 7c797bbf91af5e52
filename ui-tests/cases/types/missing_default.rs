use savegame::{Load, Save};

#[derive(Save, Load)]
struct Class(u8);

#[derive(Save, Load)]
struct Player {
    #[since(2)]
    class: Class,
    #[save(skip)]
    joined: std::time::Instant,
    #[save(optional)]
    second_class: Class,
}

fn main() {}
