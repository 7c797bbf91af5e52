use savegame::{Load, Save};

#[derive(Save, Load)]
struct Player {
    #[save(serde)]
    home: std::net::Ipv4Addr,
}

fn main() {}
