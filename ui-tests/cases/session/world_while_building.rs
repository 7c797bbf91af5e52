use savegame::session::SessionBuilder;

fn main() {
    let mut builder = SessionBuilder::new("menu");
    builder.world_mut().spawn();
    builder.world.spawn();
}
