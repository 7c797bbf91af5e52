use savegame::{Load, Save};

struct Inventory;

#[derive(Save, Load)]
struct Player {
    inventory: Inventory,
}

#[derive(Save, Load)]
enum Order {
    Give(Inventory),
}

fn main() {}
