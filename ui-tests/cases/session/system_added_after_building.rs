use savegame::session::{Phase, SessionBuilder};

fn main() {
    let session = SessionBuilder::new("menu").build().unwrap();
    session.system(Phase::Update, |_, _| {});
}
