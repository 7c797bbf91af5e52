//! A lock file that 0.1.0 wrote. It gives the paths of types that share a name, and the library's have since moved.

use std::fs;
use std::time::Duration;

use savegame::objects::SafeRef;
use savegame::{Load, Save, Serde, Targeter};

use crate::{Game, in_mode};

mod map {
    #[derive(savegame::Save, savegame::Load)]
    pub struct Slot<T>(#[target] pub T);

    #[derive(savegame::Save, savegame::Load)]
    pub struct Duration(pub u32);

    #[derive(savegame::Save, savegame::Load)]
    pub struct SafeRef(pub u8);

    #[derive(savegame::Save, savegame::Load)]
    pub struct Vec2<T>(pub T, pub T);
}

#[derive(Save, Load)]
struct Slot<T>(#[target] T);

#[derive(Save, Load)]
struct World {
    times: (Duration, map::Duration),
    #[target]
    chests: (SafeRef<u8>, map::SafeRef),
    positions: (glam_0_33::Vec2, map::Vec2<f32>),
    slots: (Slot<Targeter<u8>>, map::Slot<Targeter<u8>>),
    #[save(with = Vec<Serde>)]
    keys: Vec<char>,
}

const RELEASED: &str = include_str!("released.schema");

fn passes_untouched(mode: &str) {
    in_mode(mode, || {
        for module in ["codec", "ext", "objects", "target"] {
            assert!(RELEASED.contains(&format!("savegame::{module}::")));
        }
        let game = Game::new();
        let path = game.0.path().join("world.schema");
        fs::write(&path, RELEASED).unwrap();
        savegame::assert_locked::<World>(&path);
        assert_eq!(fs::read_to_string(&path).unwrap(), RELEASED);
    });
}

#[test]
fn it_passes_a_check_untouched() {
    passes_untouched("");
}

/// This mode fails wherever a plain check would ask for the file to be recorded again.
#[test]
fn it_passes_as_a_release_untouched() {
    passes_untouched("release");
}
