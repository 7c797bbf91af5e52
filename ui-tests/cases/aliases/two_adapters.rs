use savegame::{Load, Save};

#[derive(Save, Load)]
struct Player {
    #[save(serde, with = savegame::As<u32>)]
    home: std::net::Ipv4Addr,
}

fn main() {}
