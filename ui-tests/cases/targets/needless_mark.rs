use savegame::{Load, Save, Targeter};

#[derive(Save, Load)]
struct Player {
    #[target]
    health: u32,
    #[target]
    orders: Vec<Order>,
}

#[derive(Save, Load)]
enum Order {
    Follow(#[target] Targeter<Player>),
}

fn main() {}
