#![allow(unused)]

use savegame::session::{Phase, SessionBuilder};

fn main() {
    let mut frames = 0;
    let _ = SessionBuilder::new("match").system(Phase::Update, move |_, _| frames += 1);
}
