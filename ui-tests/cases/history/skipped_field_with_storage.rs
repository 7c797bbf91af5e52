use savegame::{Load, Save};

#[derive(Save, Load)]
#[removed(2, #[save(skip)] old: u8)]
struct Player {
    #[since(2)]
    #[save(skip)]
    cache: u32,
    #[save(skip, optional)]
    path: u32,
}

fn main() {}
