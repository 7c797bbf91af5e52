use savegame::{Load, Save};

mod engine {
    pub struct Rect {
        pub w: f32,
        pub h: f32,
    }

    pub enum Key {
        Up,
        Down,
    }
}

#[derive(Save, Load)]
#[save(remote = engine::Rect)]
struct RectFields {
    w: f32,
}

#[derive(Save)]
#[save(remote = engine::Key)]
enum KeyFields {
    Up,
}

#[derive(Save, Load)]
#[save(remote)]
struct Unnamed;

fn main() {}
