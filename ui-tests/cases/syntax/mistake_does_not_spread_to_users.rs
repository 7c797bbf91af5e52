use savegame::{Load, Save};

#[derive(Save, Load)]
struct Player {
    #[since(two)]
    mana: u32,
}

#[derive(Save, Load)]
struct World {
    players: Vec<Player>,
}

fn copy(world: &World) -> savegame::Result<World> {
    savegame::from_bytes(&savegame::to_bytes(world)?)
}

fn main() {}
