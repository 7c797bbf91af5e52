use savegame::session::SessionBuilder;

fn plugin(builder: SessionBuilder) -> SessionBuilder {
    let _ = builder.resource("cursor", 0u8);
    builder
}

fn main() {
    let _ = SessionBuilder::new("menu").plugin(plugin).build();
}
