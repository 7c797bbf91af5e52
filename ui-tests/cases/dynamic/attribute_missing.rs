use savegame::{Load, Save};

#[savegame::dynamic]
trait Effect {}

#[derive(Save, Load)]
struct Burn;

impl Effect for Burn {}

struct Stun;

#[savegame::dynamic("stun")]
impl Effect for Stun {}

fn main() {}
