use savegame::session::{Phase, SessionBuilder};

fn main() {
    let _ = SessionBuilder::new("menu").system(Phase::Update, |_, cx| {
        cx.session("match").unwrap().spawn();
    });
}
