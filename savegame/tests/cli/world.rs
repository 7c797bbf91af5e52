//! A small game with one of everything.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use savegame::content::{Content, ContentKind, Id};
use savegame::{Arena, Load, Loader, Save, Saver, Targeter};

/// Text that would end a script, drive a terminal and reorder a line, if anything let it.
pub const NASTY: &str = "</script><img src=x onerror=alert(1)>\u{1b}[2J\u{9b}\u{202e}\"\\\r\n\u{1f980}";

pub struct Item;

impl ContentKind for Item {
    const NAME: &str = "item";
}

#[derive(Save, Load)]
#[migrate(2, tick += 0)]
pub struct World {
    pub tick: u64,
    pub players: Arena<Player>,
    pub stock: BTreeMap<Id<Item>, u16>,
    pub wide: (u64, i64, u128, i128),
    pub floats: Vec<f32>,
    pub doubles: Vec<f64>,
    pub maybe: Vec<Option<Option<Wrapped>>>,
    pub small: ((), Marker, [i8; 2], char, bool),
    #[target]
    pub house: Rc<Room>,
    #[save(serde)]
    pub camera: Camera,
}

#[derive(Save, Load)]
pub struct Player {
    pub name: String,
    pub health: u8,
    pub state: State,
    pub holds: Option<Id<Item>>,
    #[target]
    pub rival: Targeter<Player>,
}

#[derive(Save, Load)]
pub enum State {
    Idle,
    Walking { speed: f32 },
    At(i16, i16),
    Waiting(u32),
}

#[derive(Save, Load)]
pub struct Wrapped(Option<u8>);

#[derive(Save, Load)]
pub struct Marker;

#[derive(Save, Load)]
pub struct Room {
    pub name: String,
    #[target]
    pub inner: Vec<Rc<Room>>,
    #[target]
    pub outer: RefCell<Weak<Room>>,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Camera {
    zoom: f32,
    follows: Option<String>,
}

fn content() -> (Content, [Id<Item>; 2]) {
    let mut content = Content::builder();
    let ids = ["sword", "apple"].map(|name| content.register::<Item>(name));
    content.add_mod("base", (1, 2, 3)).add_mod(NASTY, 1).set_setting("difficulty", "hard");
    content.add_renames::<Item>("base", "1.1", &[("blade", "sword")]);
    (content.build().unwrap(), ids)
}

pub fn saver() -> Saver {
    let mut saver = Saver::new().game("hollow", (1, 4, 0)).content(&content().0);
    saver.set_metadata(&("Sunken Keep", u64::MAX)).unwrap();
    saver
}

pub fn loader() -> Loader {
    Loader::new().game("hollow", 1..=2).content(&content().0)
}

pub fn world() -> World {
    let [sword, apple] = content().1;
    let player = |name: &str, state, rival| Player { name: name.into(), health: 9, state, holds: Some(sword), rival };
    let mut players = Arena::new();
    let knight = players.insert(player("knight", State::Walking { speed: 0.1 }, Targeter::NULL));
    let gone = [(); 2].map(|()| players.insert(player("gone", State::Idle, knight)));
    players.insert(player(NASTY, State::At(-3, 4), knight));
    players.insert(player("rogue", State::Idle, gone[0]));
    players.insert(player("monk", State::Waiting(3), knight));
    gone.into_iter().rev().for_each(|gone| drop(players.remove(gone)));
    let room = |name: &str, inner| Rc::new(Room { name: name.into(), inner, outer: RefCell::default() });
    let cellar = room("cellar", Vec::new());
    let house = room("house", vec![cellar.clone(), cellar.clone()]);
    *cellar.outer.borrow_mut() = Rc::downgrade(&house);
    let floats = [0x7fc0_0000, 0xffc0_0000, 0x7f80_0001, 0xff80_0000, 0x8000_0000, 1, 0x7f7f_ffff, 0x15ae_43fd, 0];
    let doubles = [0x7ff8 << 48, 0x7ff0 << 48 | 1, 0x7ff0 << 48, 1 << 63, 1, (0x7ff0 << 48) - 1, 0x3fb9_9999_9999_999a];
    World {
        tick: 1_000_000_000_000,
        players,
        stock: [(sword, 1), (apple, 30)].into(),
        wide: (1 << 53 | 1, i64::MIN, u128::MAX, i128::MIN),
        floats: floats.map(f32::from_bits).into(),
        doubles: doubles.map(f64::from_bits).into(),
        maybe: vec![None, Some(None), Some(Some(Wrapped(None))), Some(Some(Wrapped(Some(1))))],
        small: ((), Marker, [-128, 127], '\u{1f980}', true),
        house,
        camera: Camera { zoom: 2.5, follows: Some("knight".into()) },
    }
}
