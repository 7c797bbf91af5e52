use savegame::{As, Sections, adapter};

fn main() {
    let mut sections = Sections::new();
    let _ = sections.register_through::<std::time::Instant>("start", adapter!(As<u32>));
    let _ = sections.insert_through("gold", 5u8, "As<u32>");
}
