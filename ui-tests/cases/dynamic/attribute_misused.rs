use savegame::{Load, Save};

#[savegame::dynamic("effect")]
trait Effect {}

#[savegame::dynamic]
trait Applies<T> {}

#[savegame::dynamic]
trait Yields {
    type Output;
}

#[savegame::dynamic("burn")]
#[derive(Save, Load)]
struct Burn;

#[savegame::dynamic]
impl Effect for Burn {}

#[savegame::dynamic("heal", was = "heal", was = "")]
impl Effect for u8 {}

#[savegame::dynamic(name = "stun")]
impl Effect for u16 {}

#[savegame::dynamic("many")]
impl<T> Effect for Vec<T> {}

fn main() {}
