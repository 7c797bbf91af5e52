#![deny(unused_must_use)]

use savegame::objects::{Objects, Place};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Tile(i32);

impl Place for Tile {
    type Region = ();

    fn region(&self) -> Option<()> {
        None
    }
}

fn main() {
    let mut items = Objects::<_, Tile>::new();
    items.spawn("sword");
}
