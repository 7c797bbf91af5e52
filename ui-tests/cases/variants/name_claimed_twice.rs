use savegame::{Load, Save};

#[derive(Save, Load)]
#[removed(2, Say => Wait)]
enum Order {
    Wait,
    #[until(2, name = "Say")]
    Talk,
}

fn main() {}
