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
    let mut items = Objects::new();
    let sword = items.spawn("sword");
    let sword = items.place(sword, Tile(1)).unwrap();
    let _ = items.attempt_detach(sword, |items, sword| {
        let _ = items.place(sword, Tile(2));
        Some(sword)
    });
}
