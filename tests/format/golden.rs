//! Saves that each release wrote, which every later one has to load.
//!
//! Neither these types nor their values may change. To cover something new, add a save with a new name.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};

use savegame::content::{Content, ContentKind, Id};
use savegame::{Arena, Compression, Load, Loader, Save, Saver, Targeter};

use crate::reader;

#[derive(Save, Load)]
struct Shapes {
    unsigned: (bool, u8, u16, u32, u64, u128, usize),
    signed: (i8, i16, i32, i64, i128, isize),
    floats: [(f32, f64); 2],
    stock: HashMap<String, Option<Id<Item>>>,
    seen: HashSet<(i16, char)>,
    units: Arena<Unit>,
    #[target]
    ring: Vec<Rc<Link>>,
}

#[derive(Save, Load)]
#[migrate(2, _0 = Targeter::NULL)]
struct Unit(#[target] Targeter<Unit>, Order);

#[derive(Save, Load)]
enum Order {
    Idle,
    Queue { first: Box<Order>, rest: Vec<Order> },
}

#[derive(Save, Load)]
struct Link(#[target] Rc<u8>, #[target] RefCell<Weak<Link>>);

struct Item;

impl ContentKind for Item {
    const NAME: &str = "item";
}

fn content() -> (Content, Id<Item>) {
    let mut content = Content::builder();
    let [_, gear] = ["plate", "gear"].map(|name| content.register::<Item>(name));
    content.add_mod("base", (1, 2, 3)).set_setting("ore", "rich");
    (content.build().unwrap(), gear)
}

fn shapes() -> Shapes {
    let mut units = Arena::new();
    let gone = units.insert(Unit(Targeter::NULL, Order::Idle));
    let order = Order::Queue { first: Box::new(Order::Idle), rest: vec![Order::Idle] };
    units.insert(Unit(gone, order));
    units.remove(gone);
    let colour = Rc::new(7);
    let ring: Vec<_> = (0..3).map(|_| Rc::new(Link(Rc::clone(&colour), RefCell::default()))).collect();
    (0..3).for_each(|link| _ = ring[link].1.replace(Rc::downgrade(&ring[(link + 1) % 3])));
    Shapes {
        unsigned: (true, u8::MAX, u16::MAX, u32::MAX, u64::MAX, u128::MAX - 1, 1 << 31),
        signed: (i8::MIN, i16::MIN, i32::MIN, i64::MIN, i128::MIN + 1, -1),
        floats: [(f32::from_bits(0x7fc0_0123), -0.0), (f32::from_bits(1), f64::NEG_INFINITY)],
        stock: HashMap::from([("chest".into(), Some(content().1)), ("".into(), None)]),
        seen: HashSet::from([(-1, '語'), (1, 'a'), (-1, 'z')]),
        units,
        ring,
    }
}

type Integers = (Vec<u8>, Vec<u32>, Vec<i64>, Vec<u32>, Vec<u16>, Vec<u64>, Vec<u32>, Vec<i32>);

/// A column for each codec, and enough for several blocks.
#[derive(Save, Load)]
struct Columns {
    integers: Integers,
    floats: (Vec<f32>, Vec<f64>),
    strings: (Vec<String>, Vec<String>),
    voxels: Vec<u64>,
}

fn columns() -> Columns {
    fn column<T>(row: impl Fn(u32, u32) -> T) -> Vec<T> {
        let scatter = |n: u32| (n.wrapping_mul(0x9e37_79b9) ^ 0x5bd1_e995).wrapping_pow(3).rotate_left(13);
        (0..600).map(|n| row(n, scatter(n))).collect()
    }
    Columns {
        integers: (
            column(|_, random| random as u8 % 3),
            column(|_, random| random),
            column(|n, random| 5000 * i64::from(n) + i64::from(random % 900)),
            column(|_, random| if random % 7 == 0 { random } else { 9 }),
            column(|n, _| (n / 150 * 7000) as u16),
            column(|_, random| u64::from(random % 5) * 0x1234_5678_9abd),
            column(|_, _| 300),
            column(|n, random| (n / 40 * 70_001 + random % 9) as i32),
        ),
        floats: (column(|_, random| (random % 4000) as f32 / 2.0 - 99.0), column(|n, _| f64::from(n) / 3.0)),
        strings: (column(|n, _| n.to_string()), column(|_, random| ["iron", "", "é"][random as usize % 3].into())),
        voxels: (0..300_000).map(|n| n / 5000).collect(),
    }
}

fn releases() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("format/golden")
}

/// Loads every release's saves of this name, and returns today's as the page's reader sees it.
fn check<T: Save + Load>(name: &str, value: T, saver: Saver, digest: u128) -> reader::Save {
    let agrees = |_: T, bytes: &[u8]| assert_eq!(reader::Save::read(bytes).digest(), digest);
    check_each(name, &value, saver, Loader::new(), digest, agrees)
}

/// The same, and hands each loaded value to `examine`, with its file.
pub fn check_each<T: Save + Load>(
    name: &str,
    value: &T,
    saver: Saver,
    loader: Loader,
    digest: u128,
    examine: impl Fn(T, &[u8]),
) -> reader::Save {
    let content = content().0;
    let mut saver = saver.game("golden", (1, 2, 3)).content(&content);
    saver.set_metadata(name).unwrap();
    let today = saver.to_bytes(value).unwrap();
    if std::env::var_os("WRITE_GOLDEN_SAVES").is_some() {
        let folder = releases().join(env!("CARGO_PKG_VERSION"));
        fs::create_dir_all(&folder).unwrap();
        if !folder.join(name).exists() {
            fs::File::create_new(folder.join(name)).unwrap().write_all(&today).unwrap();
        }
    }
    let paths = releases().read_dir().unwrap().map(|release| release.unwrap().path().join(name));
    let saves: Vec<_> = paths.filter(|path| path.exists()).map(|path| fs::read(path).unwrap()).collect();
    assert!(!saves.is_empty(), "no release has a golden `{name}`; see docs/format.md");
    assert_eq!(format!("{:#034x}", savegame::digest(value).unwrap()), format!("{digest:#034x}"));
    let mut loader = loader.game("golden", 1..=2).content(&content);
    for bytes in saves.iter().chain([&today]) {
        let loaded = loader.from_bytes::<T>(bytes).unwrap().0;
        assert_eq!(savegame::digest(&loaded).unwrap(), digest);
        assert_eq!(loader.header_from_bytes(bytes).unwrap().metadata::<String>().unwrap().unwrap(), name);
        examine(loaded, bytes);
    }
    reader::Save::read(&today)
}

#[test]
fn golden_saves_of_every_shape_load() {
    const DIGEST: u128 = 0xa5550664f3f093e8aa12b2ec80de458c;
    let text = check("shapes.sav", shapes(), Saver::new(), DIGEST).text();
    let plain = Saver::new().packing(false).compression(Compression::None);
    assert_eq!(check("shapes-plain.sav", shapes(), plain, DIGEST).text(), text);
    let units = "{Targeter(1v1): Unit(Targeter(0v1), Queue { first: Idle, rest: [Idle] })} free [0]";
    let ring = "ring: [#1, #2, #3] } where #4 = 7, #1 = Link(#4, Weak(#2)), awaited #2 = ";
    assert!(text.contains(units) && text.contains(ring), "{text}");
}

#[test]
fn golden_saves_of_every_codec_load() {
    const DIGEST: u128 = 0x918cbac5de308f516feee44b215a59ef;
    check("columns.sav", columns(), Saver::new(), DIGEST);
    let read = check("columns-uncompressed.sav", columns(), Saver::new().compression(Compression::None), DIGEST);
    let every = (0..=8).map(|codec| (false, codec)).chain([(true, 0), (true, 1)]);
    assert_eq!(read.codecs().collect::<BTreeSet<_>>(), every.collect(), "a codec is never chosen");
}

/// The byte of a file that holds its format version.
const FORMAT: usize = 8;

/// Each level of these has eight times the paths of the one inside it.
#[derive(Save, Load, Clone, Debug, PartialEq)]
enum Rule<T> {
    Never,
    Is(T),
    Not(Box<T>),
    Both(T, T),
    Unless { then: T, except: Option<T> },
    Any(Vec<T>, Vec<T>),
}

type Twice<T> = Rule<Rule<T>>;

/// A value of every variant, made of the first two and the last of `inner`.
fn rules<T: Clone>(inner: &[T]) -> Vec<Rule<T>> {
    let [a, b, c] = [0, 1, inner.len() - 1].map(|index| move || inner[index].clone());
    vec![
        Rule::Is(c()),
        Rule::Unless { then: b(), except: Some(a()) },
        Rule::Never,
        Rule::Not(Box::new(a())),
        Rule::Both(b(), c()),
        Rule::Any(vec![a()], vec![b(), a()]),
    ]
}

#[test]
fn golden_saves_with_shared_columns_load() {
    let many: Vec<Twice<Twice<i16>>> = rules(&rules(&rules(&rules(&[-7, 300, 9]))));
    // This digest is that of a column for each path, which the page's reader does not lay out.
    const UNSHARED: u128 = 0x5901a1c8bcddf71b90f928f89ada6cde;
    let read = check_each("shared.sav", &many, Saver::new(), Loader::new(), UNSHARED, |loaded, bytes| {
        assert_eq!((&loaded, bytes[FORMAT]), (&many, 2));
    });
    assert!(read.text().starts_with("[Is(Any([Is(Any([-7], [300, -7]))], [Unless { then: Unless { then: 300, "));

    // These paths are too many for that, so the digest is that of the stored columns.
    const DIGEST: u128 = 0x40ab0897c7facaa9c35dd6bda136c1d6;
    let most = rules(&rules(&rules(&many)));
    check_each("shared-deep.sav", &most, Saver::new(), Loader::new(), DIGEST, |loaded, bytes| {
        assert_eq!((&loaded, bytes[FORMAT], reader::Save::read(bytes).digest()), (&most, 2, DIGEST));
    });
}

#[derive(Save, Load)]
struct Room {
    name: char,
    #[target]
    exits: RefCell<Vec<Rc<Room>>>,
}

#[test]
fn golden_saves_of_a_strong_cycle_load() {
    const DIGEST: u128 = 0x587b7222c84aa81ee3baadbee2048ec1;
    let [hall, cellar] = ['h', 'c'].map(|name| Rc::new(Room { name, exits: RefCell::default() }));
    hall.exits.replace(vec![Rc::clone(&cellar)]);
    cellar.exits.replace(vec![Rc::clone(&hall), Rc::clone(&cellar)]);
    let read = check_each("cycle.sav", &hall, Saver::new(), Loader::new(), DIGEST, |hall, bytes| {
        assert_eq!((bytes[FORMAT], reader::Save::read(bytes).digest()), (2, DIGEST));
        let [cellar] = &hall.exits.take()[..] else { panic!("the hall has one exit") };
        let [up, round] = &cellar.exits.take()[..] else { panic!("the cellar has two exits") };
        assert_eq!((hall.name, cellar.name), ('h', 'c'));
        assert!(Rc::ptr_eq(up, &hall) && Rc::ptr_eq(round, cellar));
    });
    cellar.exits.take();
    let objects =
        "in a cycle #2 = Room { name: 'c', exits: [#1, #2] }, in a cycle #1 = Room { name: 'h', exits: [#2] }";
    assert_eq!(read.text(), format!("#1 where {objects}"));
}
