//! `Bits` and `EnumMap`.

use std::collections::BTreeMap;

use enum_map::{Enum, EnumMap, enum_map};
use savegame::{Arena, As, Bits, Load, Save, Targeter};
use savegame_test_support::{assert_mentions, assert_round_trip, refusal, reload};

use crate::{Holder, digest};

bitflags::bitflags! {
    #[derive(Debug, PartialEq)]
    struct Tile: u8 { const WALL = 1; const WET = 2; }
    #[derive(Debug, PartialEq)]
    struct WideTile: u32 { const SOLID = 1; }
}

#[derive(Save, Load, Debug, PartialEq)]
struct Tiles {
    #[save(with = Vec<Bits>)]
    held: Vec<Tile>,
}

#[test]
fn flags_are_their_number_with_any_unknown_bits() {
    let tiles = Tiles { held: vec![Tile::all(), Tile::empty(), Tile::from_bits_retain(0x81)] };
    assert_round_trip(&tiles);
    assert_eq!(reload::<Holder<Vec<u8>>>(&tiles).held, [3, 0, 0x81]);
}

#[test]
fn flags_widen_from_their_old_number() {
    #[derive(Save)]
    struct Old<T: bitflags::Flags<Bits = u8>>(#[save(with = Bits)] T);
    #[derive(Load)]
    struct New(
        #[until(2, ty = u8, convert = |old| WideTile::from_bits_retain(old.into()))]
        #[save(with = Bits)]
        WideTile,
    );
    assert_eq!(reload::<New>(&Old(Tile::WALL)).0, WideTile::SOLID);
}

#[derive(Save, Load, Enum, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Ore {
    Iron,
    Copper,
}

#[test]
fn values_follow_their_keys_and_a_new_key_takes_the_default() {
    #[derive(Load, Enum, Debug)]
    enum Later {
        Tin,
        Copper,
        #[until(2, name = "Iron")]
        Steel,
    }
    let stock = enum_map! { Ore::Iron => 3u32, Ore::Copper => 5 };
    assert_round_trip(&stock);
    assert_eq!(reload::<EnumMap<Later, u32>>(&stock).as_slice(), [0, 5, 3]);
    assert_eq!(digest(&stock), digest(&BTreeMap::from([(Ore::Iron, 3u32), (Ore::Copper, 5)])));
    assert_eq!(reload::<EnumMap<Ore, u32>>(&BTreeMap::from([(Ore::Copper, 5u32)])).as_slice(), [0, 5]);
}

#[test]
fn two_keys_that_became_one_are_refused() {
    #[derive(Load, Enum)]
    #[removed(2, Copper => Iron)]
    enum Fewer {
        Iron,
    }
    let error = refusal::<EnumMap<Fewer, u32>>(&enum_map! { Ore::Iron => 3u32, Ore::Copper => 5 });
    assert_mentions(&error, &["already in the collection"]);
}

#[test]
fn values_take_adapters_and_are_remapped() {
    #[derive(Save, Load, Default)]
    struct Mine {
        #[save(with = EnumMap<_, As<u64>>)]
        output: EnumMap<Ore, u8>,
        #[target]
        feeds: EnumMap<Ore, Targeter<Mine>>,
    }
    let mut pasted = Arena::<Mine>::new();
    let old = pasted.insert(Mine::default());
    (pasted[old].feeds[Ore::Copper], pasted[old].output[Ore::Iron]) = (old, 9);
    let mut world: Arena<Mine> = Arena::from_iter([Mine::default()]);
    let new = world.append(reload(&pasted)).get(old).unwrap();
    assert_eq!((world[new].feeds.as_slice(), world[new].output[Ore::Iron]), (&[Targeter::NULL, new][..], 9));
}
