use savegame::{Load, Save, Targeter};

type Squad = Vec<(u8, Option<Targeter<Player>>)>;

#[derive(Save, Load)]
struct Player {
    rival: Targeter<Player>,
    squad: Squad,
    grudges: std::collections::BTreeMap<Targeter<Self>, u8>,
}

#[derive(Save, Load)]
enum Order {
    Follow(Targeter<Player>),
}

fn main() {}
