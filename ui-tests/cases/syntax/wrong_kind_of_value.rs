use savegame::{Load, Save};

#[derive(Save, Load)]
#[save(on_load = "rebuild")]
struct Player {
    #[until(2, name = hp)]
    health: u32,
    #[until(2, ty = "u8")]
    mana: u32,
    #[save(optional = true)]
    luck: u32,
    #[target(Player)]
    rival: u32,
}

fn main() {}
