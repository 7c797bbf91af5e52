use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use savegame::content::{Content, ContentKind};
use savegame::inspect::{Item, SaveFile};
use savegame::{Arena, ErrorKind, Limits, Save, Saver, Targeter};
use savegame_test_support::counting::measure;

use crate::open;

#[derive(Save)]
pub struct World {
    pub players: Arena<Player>,
    pub stock: BTreeMap<String, u32>,
    pub chunks: BTreeMap<(i32, i32), [u8; 2]>,
    pub names: BTreeMap<u8, char>,
    pub extremes: (u128, i128, i8, f64, bool),
}

#[derive(Save)]
pub struct Player {
    pub name: String,
    pub state: State,
    pub pet: Option<Box<Player>>,
    #[target]
    pub rival: Targeter<Player>,
}

#[derive(Save)]
pub enum State {
    Idle,
    Walking { speed: f32 },
    At(i16, i16),
}

pub fn player(name: &str, state: State) -> Player {
    Player { name: name.into(), state, pet: None, rival: Targeter::NULL }
}

pub fn world() -> World {
    let mut players = Arena::new();
    let gone = players.insert(player("gone", State::Idle));
    let pet = Some(Box::new(player("cat", State::At(-3, 4))));
    let first = players.insert(Player { pet, ..player("knight", State::Walking { speed: 1.5 }) });
    players.insert(Player { rival: first, ..player("rogue", State::Idle) });
    players.remove(gone);
    World {
        players,
        stock: [("iron".into(), 7), ("wood".into(), 9)].into(),
        chunks: [((1, -2), [3, 4])].into(),
        names: [(1, 'é'), (7, 'x')].into(),
        extremes: (u128::MAX, i128::MIN, -1, -0.0, true),
    }
}

#[track_caller]
fn text_at(save: &SaveFile, path: &str) -> String {
    let value = save.get(path).unwrap().unwrap_or_else(|| panic!("nothing is at {path}"));
    value.to_string()
}

#[test]
fn every_kind_of_value_is_found_by_its_path() {
    let save = open(&world());
    let root = save.get("").unwrap().unwrap();
    for (path, text) in [
        ("players[0]", "vacant"),
        ("players[1].state", "Walking { speed: 1.5 }"),
        ("players[1].state.Walking", "Walking { speed: 1.5 }"),
        ("players[1].state.Walking.speed", "1.5"),
        ("players[1].pet.state", "At(-3, 4)"),
        ("players[1].pet.state.At.0", "-3"),
        ("players[2]", r#"Player { name: "rogue", state: Idle, pet: None, rival: Targeter(1v1) }"#),
        ("players[1].rival", "Targeter(null)"),
        ("stock", r#"{"iron": 7, "wood": 9}"#),
        ("stock[1]", "9"),
        ("stock[1].key", r#""wood""#),
        (r#"stock["wood"]"#, "9"),
        ("chunks[(1, -2)][1]", "4"),
        ("names[1]", "'x'"),
        ("names[key=1]", "'é'"),
        (
            ".extremes",
            "(340282366920938463463374607431768211455, -170141183460469231731687303715884105728, -1, -0.0, true)",
        ),
    ] {
        assert_eq!(text_at(&save, path), text, "at {path}");
        assert_eq!(root.get(path).unwrap().to_string(), text, "at {path}");
    }
    for path in
        ["player", "players[3]", "players[0].name", "players[2].pet.name", "players[2].state.At", r#"stock["i"]"#]
    {
        assert!(save.get(path).unwrap().is_none() && root.get(path).is_none(), "at {path}");
    }
}

#[test]
fn a_walk_visits_each_value_once_and_can_skip() {
    let save = open(&(vec![Some(1u8), None], vec![5u8, 6], "end"));
    let (mut walk, mut seen) = (save.walk(), Vec::new());
    while let Some(item) = walk.next().unwrap().map(|item| item.to_string()) {
        seen.push(format!("{} {}={item}", walk.depth(), walk.path()));
        if walk.path() == "1" {
            walk.skip().unwrap();
        }
    }
    let expected = [
        "0 =(..)",
        "1 0=[2 elements]",
        "2 0[0]=Some(..)",
        "3 0[0]=1",
        "2 0[1]=None",
        "1 1=[2 elements]",
        r#"1 2="end""#,
    ];
    assert_eq!(seen, expected);
    assert_eq!(walk.next().unwrap(), None);
}

#[test]
fn children_come_with_their_paths() {
    let state = open(&world()).get("players[1].pet.state").unwrap().unwrap();
    let children: Vec<_> = state.children().map(|(path, child)| format!("{path}={child}")).collect();
    assert_eq!(children, ["At.0=-3", "At.1=4"]);
}

#[test]
fn the_digest_is_that_of_the_value() {
    assert_eq!(open(&world()).digest().unwrap(), savegame::digest(&world()).unwrap());
    let blocks: Vec<(u64, String)> = (0..120_000).map(|n| (n * 977, (n % 100).to_string())).collect();
    assert_eq!(open(&blocks).digest().unwrap(), savegame::digest(&blocks).unwrap());
}

#[test]
fn a_walk_holds_a_block_and_not_the_save() {
    let save = open(&vec![[7u64; 10]; 150_000]);
    let (last, usage) = measure(|| save.get("[149999][9]").unwrap().unwrap().to_string());
    assert_eq!(last, "7");
    assert!(usage.peak < 4 << 20, "12 MB of values took {} bytes", usage.peak);
}

#[test]
fn ids_have_their_names() {
    struct Tool;
    impl ContentKind for Tool {
        const NAME: &str = "tool";
    }
    let mut content = Content::builder();
    let ids = [content.register::<Tool>("axe"), content.register::<Tool>("saw")];
    let mut saver = Saver::new().content(&content.build().unwrap());
    let save = SaveFile::from_bytes(saver.to_bytes(&ids).unwrap(), Limits::default()).unwrap();
    assert_eq!(save.get("[1]").unwrap().unwrap().item(), Item::Id(1, Some("saw")));
    assert_eq!(save.digest().unwrap(), saver.digest(&ids).unwrap());
}

#[derive(Save)]
pub struct Room {
    pub name: String,
    #[target]
    pub inner: Vec<Rc<Room>>,
    #[target]
    pub outer: RefCell<Weak<Room>>,
}

pub fn house(cellar: &str) -> Rc<Room> {
    let room = |name: &str, inner| Rc::new(Room { name: name.into(), inner, outer: RefCell::default() });
    let house = room("house", vec![room(cellar, Vec::new())]);
    *house.inner[0].outer.borrow_mut() = Rc::downgrade(&house);
    house
}

#[test]
fn shared_objects_are_reached_by_their_numbers() {
    let save = open(&house("cellar"));
    assert_eq!(text_at(&save, ""), "#1");
    assert_eq!(text_at(&save, "#1"), r#"Room { name: "house", inner: [#2], outer: Weak(dead) }"#);
    assert_eq!(text_at(&save, "#2.outer"), "Weak(#1)");
    assert_eq!(text_at(&save, "<shared Room>[2].name"), r#""cellar""#);
    assert_eq!(save.digest().unwrap(), savegame::digest(&house("cellar")).unwrap());
}

#[derive(Save)]
pub struct Bridged(#[save(serde)] pub Camera);

#[derive(serde::Serialize)]
pub struct Camera {
    pub zoom: f32,
    pub at: Vec<i8>,
}

#[test]
fn a_bridged_value_reads_as_its_fields() {
    let save = open(&Bridged(Camera { zoom: 2.0, at: vec![1, -1] }));
    assert_eq!(text_at(&save, "0"), r#"{"zoom": 2.0, "at": [1, -1]}"#);
    assert_eq!(save.get(r#"0["at"][1]"#).unwrap().unwrap().item(), Item::Signed(-1));
}

#[test]
fn a_file_that_cannot_be_opened_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.sav");
    assert_eq!(SaveFile::open(&path, Limits::default()).unwrap_err().kind(), ErrorKind::NotFound);
    std::fs::write(&path, "a shopping list").unwrap();
    let error = SaveFile::open(&path, Limits::default()).unwrap_err();
    assert!(error.kind() == ErrorKind::NotASave && error.to_string().contains("world.sav"), "{error}");
    Saver::new().game("hollow", 3).save(&path, &world()).unwrap();
    assert_eq!(SaveFile::open(&path, Limits::default()).unwrap().header().game(), Some("hollow"));
}
