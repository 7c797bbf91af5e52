trait Effect {}

#[savegame::dynamic("heal")]
impl Effect for u8 {}

fn main() {}
