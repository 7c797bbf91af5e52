#![deny(unused_must_use)]

use savegame::session::{GameBuilder, SessionBuilder};

fn main() {
    SessionBuilder::new("menu").resource("cursor", 0u8);
    GameBuilder::new().session("menu", |menu| menu);
}
