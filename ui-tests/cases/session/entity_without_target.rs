use savegame::session::Entity;
use savegame::{Load, Save};

#[derive(Save, Load)]
struct Follows {
    leader: Entity,
}

fn main() {}
