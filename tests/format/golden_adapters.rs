//! Golden saves of what is stored through an adapter, or as a trait object.
//!
//! Neither these types nor their values may change. To cover something new, add a save with a new name.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;
use std::net::Ipv4Addr;
use std::rc::Rc;

use enum_map::{Enum, EnumMap, enum_map};
use savegame::{As, Bits, Load, Loader, Save, Saver, Sections, Serde, SerdeAround, adapter};

use crate::golden::check_each;
use crate::reader;

/// `text` is the value as the page's reader has to see it in every file.
fn check<T: Save + Load>(name: &str, value: &T, loader: Loader, digest: u128, text: &str, examine: impl Fn(T)) {
    check_each(name, value, Saver::new(), loader, digest, |loaded, bytes| {
        let read = reader::Save::read(bytes);
        assert_eq!((&*read.text(), read.digest()), (text, digest));
        examine(loaded);
    });
}

#[savegame::dynamic]
trait Effect: Debug {}

#[derive(Save, Load, Debug)]
struct Burn {
    heat: u32,
}

#[derive(Save, Load, Debug)]
struct Delay(u8, Box<dyn Effect>);

#[savegame::dynamic("delay")]
impl Effect for Delay {}

#[savegame::dynamic("burn")]
impl Effect for Burn {}

#[test]
fn golden_saves_of_trait_objects_load() {
    let boxed: Vec<Box<dyn Effect>> =
        vec![Box::new(Delay(2, Box::new(Burn { heat: 300 }))), Box::new(Burn { heat: 4 })];
    let aura: Rc<dyn Effect> = Rc::new(Burn { heat: 9 });
    let effects = (boxed, [Rc::clone(&aura), aura]);
    let text = "([delay(Delay(2, burn(Burn { heat: 300 }))), burn(Burn { heat: 4 })], [#1, #1]) \
                where #1 = burn(Burn { heat: 9 })";
    let digest = 0xdae4265a12a6e793f98d812f70d5a4ea;
    check("trait-objects.sav", &effects, Loader::new(), digest, text, |loaded| {
        assert_eq!(format!("{loaded:?}"), format!("{effects:?}"));
        assert!(Rc::ptr_eq(&loaded.1[0], &loaded.1[1]));
    });
}

#[derive(Save, Load, Debug, PartialEq)]
#[save(serde_element)]
struct Town {
    people: u32,
}

#[derive(Save, Load, Debug, PartialEq)]
#[save(serde_element)]
struct Road(i8);

#[derive(Save, Load, Debug, PartialEq)]
struct Country {
    #[save(with = SerdeAround<Town>)]
    towns: HashMap<char, Town>,
    #[save(with = SerdeAround<(Town, Road)>)]
    route: (Town, Option<Road>, u8),
}

#[test]
fn golden_saves_of_elements_inside_serde_load() {
    let towns = HashMap::from([('b', Town { people: 70_000 }), ('a', Town { people: 5 })]);
    let country = Country { towns, route: (Town { people: 8 }, Some(Road(-3)), 6) };
    let text = "Country { towns: (Map({Char('a'): UnitVariant(\"$element\"), Char('b'): UnitVariant(\"$element\")}), \
                [Town { people: 5 }, Town { people: 70000 }]), \
                route: (Seq([UnitVariant(\"$element\"), Some(UnitVariant(\"$element\")), U8(6)]), \
                [(Some(Town { people: 8 }), None), (None, Some(Road(-3)))]) }";
    let digest = 0x087608d0a8426597eb813166794cccde;
    check("serde-around.sav", &country, Loader::new(), digest, text, |loaded| assert_eq!(loaded, country));
}

bitflags::bitflags! {
    #[derive(Debug, Default, PartialEq)]
    struct Tile: u16 { const WALL = 1; const WET = 4; }
}

#[derive(Save, Load, Enum, Debug)]
enum Ore {
    Iron,
    Copper,
}

mod engine {
    #[derive(Debug, PartialEq)]
    pub struct Rect {
        pub w: f32,
        pub h: f32,
    }

    #[derive(Debug, PartialEq)]
    pub enum Collider {
        Point,
        Box(Rect),
    }
}

#[derive(Save, Load)]
#[save(remote = engine::Rect)]
struct RectFields {
    w: f32,
    #[since(2, default = 1.0)]
    h: f32,
}

#[derive(Save, Load)]
#[save(remote = engine::Collider)]
enum ColliderVariants {
    Point,
    Box(#[save(with = RectFields)] engine::Rect),
}

#[derive(Save, Load, Debug, PartialEq)]
struct Mine {
    #[save(with = Vec<Bits>)]
    tiles: Vec<Tile>,
    stock: EnumMap<Ore, u32>,
    #[save(with = EnumMap<_, Bits>)]
    found_in: EnumMap<Ore, Tile>,
    #[save(with = Vec<ColliderVariants>)]
    colliders: Vec<engine::Collider>,
}

#[test]
fn golden_saves_of_flags_enum_maps_and_remote_types_load() {
    let mine = Mine {
        tiles: vec![Tile::all(), Tile::from_bits_retain(0x8001)],
        stock: enum_map! { Ore::Iron => 3, Ore::Copper => 0 },
        found_in: enum_map! { Ore::Iron => Tile::WALL, Ore::Copper => Tile::WET },
        colliders: vec![engine::Collider::Box(engine::Rect { w: 2.5, h: -3.0 }), engine::Collider::Point],
    };
    let text = "Mine { tiles: [5, 32769], stock: {Iron: 3, Copper: 0}, found_in: {Iron: 1, Copper: 4}, \
                colliders: [Box(RectFields { w: 2.5, h: -3.0 }), Point] }";
    let digest = 0x83cf50187fb93864b12152a5de5bcb32;
    check("other-crates.sav", &mine, Loader::new(), digest, text, |loaded| assert_eq!(loaded, mine));
}

#[test]
fn golden_saves_of_sections_with_adapters_load() {
    let servers = vec![(Ipv4Addr::new(1, 2, 3, 4), 80u16)];
    let keys = BTreeMap::from([('w', true)]);
    let mut game = Sections::new();
    game.insert_through("servers", servers.clone(), adapter!(Vec<(As<u32>, _)>)).unwrap();
    game.insert_through("keys", keys.clone(), adapter!(Serde)).unwrap();
    game.insert("tick", 12u64).unwrap();
    let text = "Sections { keys: Map({Char('w'): Bool(true)}), servers: [(16909060, 80)], tick: 12 }";
    let digest = 0x55a4e7f502ffc68b0b7f32dbf75de9ac;
    check("sections.sav", &game, Loader::new().sections(&game), digest, text, |loaded| {
        assert_eq!((loaded.get("servers"), loaded.get("keys")), (Some(&servers), Some(&keys)));
        assert_eq!(loaded.get("tick"), Some(&12u64));
    });
}
