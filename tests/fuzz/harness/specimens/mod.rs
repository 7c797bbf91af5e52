//! The types that are fuzzed. They are many and small, so that a mutation often leaves a file whole.

mod linked;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::ffi::CString;
use std::net::IpAddr;
use std::num::NonZero;
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::time::{Duration, SystemTime};

use savegame::{Arena, Compression, Load, Loader, Save, Saver, Targeter};
use savegame_test_support::raw::File;

use super::load_and_check;

pub struct Specimen {
    /// Saves a sample with about this many elements.
    save: fn(Saver, u32) -> Vec<u8>,
    pub load: fn(Loader, &[u8]) -> bool,
}

impl Specimen {
    /// A small plain file, a packed one, and a compressed one.
    pub fn files(&self) -> [File; 3] {
        let uncompressed = || Saver::new().compression(Compression::None);
        [(uncompressed().packing(false), 3), (uncompressed(), 70), (Saver::new(), 300)]
            .map(|(saver, count)| File::parse(&(self.save)(saver, count)))
    }
}

/// `Loaded: |count| what is saved`. Add to the end, since inputs start with a specimen's number.
macro_rules! specimens {
    ($($loaded:ty: |$count:pat_param| $sample:expr;)*) => {
        pub const SPECIMENS: &[Specimen] = &[
            Specimen { save: linked::save_depot, load: linked::load_depot },
            Specimen { save: linked::save_sections, load: linked::load_sections },
            $(Specimen {
                save: |mut saver, $count| saver.to_bytes(&$sample).unwrap(),
                load: load_and_check::<$loaded>,
            }),*
        ];
    };
}

specimens! {
    Vec<(u8, i16, u32, i64)>: |count| list(count, |n| (n as u8 % 3, 7i16, n * 4000, i64::from(n % 9 / 8 * n) << 33));
    Vec<Leaves>: |count| list(count, leaves);
    (Vec<String>, Vec<Rc<str>>): |count| (list(count, |n| format!("é{n}")), list(count, |n| ["iron", ""][n as usize % 2]));
    VecDeque<Option<Box<[u16; 3]>>>: |count| list(count, |n| (n % 3 > 0).then_some([n as u16; 3]));
    (Vec<()>, LinkedList<Vec<[u8; 0]>>): |count| (list(count, |_| ()), list(count, |n| list(n % 3, |_| [0u8; 0])));
    HashMap<(String, i8), BTreeSet<u16>>: |count| table(count, |n| ((n.to_string(), n as i8), [n as u16].to_vec()));
    Vec<BTreeMap<u8, HashSet<u32>>>: |count| list(count, |n| table(n % 3, |key| (key as u8, list(key, |n| n))));
    Arena<Pole>: |count| poles(count);
    Vec<Expression>: |count| list(count, |n| expression(n % 5));
    Tree: |count| old_tree(count.ilog2());
    Vec<Player>: |count| list(count, old_player);
    linked::Family: |count| linked::family(count);
    Vec<Checked>: |count| list(count, checked);
    Bridged: |count| Bridged(list(count / 3, note));
}

fn list<T>(count: u32, make: impl Fn(u32) -> T) -> Vec<T> {
    (0..count).map(make).collect()
}

fn table<K: Ord, V>(count: u32, make: impl Fn(u32) -> (K, V)) -> BTreeMap<K, V> {
    (0..count).map(make).collect()
}

/// Equal bit for bit.
#[derive(Save, Load, Debug)]
struct Floats(f32, f64);

impl PartialEq for Floats {
    fn eq(&self, other: &Self) -> bool {
        (self.0.to_bits(), self.1.to_bits()) == (other.0.to_bits(), other.1.to_bits())
    }
}

#[derive(Save, Load, Debug, PartialEq)]
struct Leaves {
    flag: bool,
    letter: char,
    wide: (u128, i128),
    size: usize,
    floats: Floats,
}

fn leaves(n: u32) -> Leaves {
    let floats = Floats(n as f32 / 2.0, f64::from(n).sqrt());
    Leaves { flag: n % 2 == 1, letter: '語', wide: (u128::from(n) << 60, -i128::from(n)), size: n as usize, floats }
}

/// Types that refuse some of what their shapes can hold.
type Checked = (Duration, SystemTime, NonZero<u8>, RangeInclusive<i8>, CString, IpAddr);

fn checked(n: u32) -> Checked {
    let time = Duration::new(n.into(), 999_999_999);
    (time, SystemTime::UNIX_EPOCH - time, NonZero::<u8>::MIN, -1..=n as i8, c"ore".into(), [10, 0, 0, 1].into())
}

#[derive(Save, Load, Debug, PartialEq)]
struct Bridged(#[save(serde)] Vec<Note>);

#[derive(serde::Serialize, serde::Deserialize, Debug, PartialEq)]
enum Note {
    Blank,
    Page { text: Option<String>, marks: BTreeMap<u8, (bool, char)> },
    Fold(Box<Note>, i64),
}

fn note(n: u32) -> Note {
    match n % 3 {
        0 => Note::Fold(Box::new(note(n + 1)), -7),
        1 => Note::Page { text: Some("go north".into()), marks: [(1, (true, 'x'))].into() },
        _ => Note::Blank,
    }
}

#[derive(Save, Load, Debug, PartialEq)]
struct Pole {
    #[target]
    wires: Vec<Targeter<Pole>>,
}

fn poles(count: u32) -> Arena<Pole> {
    let mut poles = Arena::new();
    let mut last = Targeter::NULL;
    for _ in 0..count {
        last = poles.insert(Pole { wires: vec![last] });
    }
    poles.retain(|pole, _| pole.to_bits() % 3 == 1);
    poles
}

#[derive(Save, Load, Debug, PartialEq)]
enum Expression {
    Nothing,
    Number(i32),
    Sum(Box<Expression>, Box<Expression>),
    Call { name: String, arguments: Vec<Expression> },
}

fn expression(depth: u32) -> Expression {
    match depth {
        0 => Expression::Nothing,
        1 => Expression::Number(-5),
        2 => Expression::Call { name: "max".into(), arguments: list(2, expression) },
        _ => Expression::Sum(Box::new(expression(depth - 1)), Box::new(expression(depth - 2))),
    }
}

#[derive(Save)]
struct OldTree {
    label: String,
    left: Option<Box<OldTree>>,
    junk: (Vec<OldTree>, Arena<[u8; 2]>, BTreeMap<u8, ()>),
    right: Option<Box<OldTree>>,
}

/// Its fields are reordered and one is dropped, so its rows have to be rearranged.
#[derive(Save, Load, Debug, PartialEq)]
#[removed(2, junk)]
struct Tree {
    right: Option<Box<Tree>>,
    left: Option<Box<Tree>>,
    label: String,
}

fn old_tree(depth: u32) -> OldTree {
    let child = |less| depth.checked_sub(less).map(|depth| Box::new(old_tree(depth)));
    let junk = (list(depth % 2, old_tree), [[1, 2]].into_iter().collect(), table(depth % 3, |key| (key as u8, ())));
    OldTree { label: depth.to_string(), left: child(1), junk, right: child(3) }
}

#[derive(Save)]
struct OldPlayer {
    hp: u16,
    armor: u8,
    notes: Vec<String>,
    weapon: OldWeapon,
    home: (i32, i32),
}

#[derive(Save)]
enum OldWeapon {
    Fists,
    Sonic,
    Sword { edge: u8 },
}

fn old_player(n: u32) -> OldPlayer {
    let weapon = match n % 3 {
        0 => OldWeapon::Fists,
        1 => OldWeapon::Sonic,
        _ => OldWeapon::Sword { edge: 9 },
    };
    OldPlayer { hp: n as u16 % 200, armor: 3, notes: list(n % 2, |_| "brave".into()), weapon, home: (n as i32, -4) }
}

#[derive(Save, Load, Debug, PartialEq)]
#[removed(3, armor: u8, notes)]
#[migrate(4, health = health.wrapping_mul(10))]
struct Player {
    home: Place,
    #[until(2, name = "hp", ty = u16)]
    health: u8,
    #[since(3, default = u32::from(armor))]
    defence: u32,
    weapon: Weapon,
    #[save(optional)]
    title: Option<String>,
}

#[derive(Save, Load, Debug, PartialEq)]
#[until(2, ty = (i32, i32), convert = |(x, y)| Place { x, y })]
struct Place {
    x: i32,
    y: i32,
}

#[derive(Save, Load, Debug, PartialEq)]
#[removed(2, Sonic => Fists)]
enum Weapon {
    #[until(2, name = "Sword")]
    Blade {
        edge: u8,
    },
    Fists,
}
