use savegame::{As, Load, Save};

#[derive(Save, Load)]
struct Player {
    #[save(with = Vec<As<u32>>)]
    home: Option<std::net::Ipv4Addr>,
}

fn main() {}
