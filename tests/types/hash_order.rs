//! Keys of a fixed size are sorted without their sort keys, and have to come out in the same order.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::Hash;
use std::net::Ipv6Addr;
use std::num::NonZero;
use std::time::Duration;

use fastrand::Rng;
use indexmap::IndexMap;
use savegame::{As, ErrorKind, Limits, Load, Save, Saver};
use savegame_test_support::reload;

use crate::digest;

/// Past the lengths at which the way of sorting changes, and at which keys are taken back.
const LENGTHS: [usize; 4] = [2, 30, 600, 2100];

/// The bits that vary between a map's keys are few or many, and anywhere.
struct Bits {
    random: Rng,
    mask: u64,
}

impl Bits {
    fn next(&mut self) -> u64 {
        self.random.u64(..) & self.mask
    }
}

fn maps<K: Hash + Eq>(key: impl Fn(&mut Bits) -> K) -> impl Iterator<Item = HashMap<K, usize>> {
    let masks = [u64::MAX, 0xfff, 0x8000_0003_8000_80ff];
    LENGTHS.into_iter().flat_map(move |len| masks.map(|mask| (len, mask))).map(move |(len, mask)| {
        let mut bits = Bits { random: Rng::with_seed(mask ^ len as u64), mask };
        (0..len).map(|value| (key(&mut bits), value)).collect()
    })
}

#[track_caller]
fn assert_general_order<K: Save + Load + Hash + Eq>(key: impl Fn(&mut Bits) -> K) {
    for map in maps(key) {
        let direct: IndexMap<K, usize> = reload(&map);
        // An `Option` takes away the fixed size, and being last and always `None` it changes no order.
        let padded: HashMap<_, _> = map.into_iter().map(|(key, value)| ((key, None::<u8>), value)).collect();
        let general: IndexMap<(K, Option<u8>), usize> = reload(&padded);
        assert!(direct.values().eq(general.values()));
    }
}

#[track_caller]
fn assert_natural_order<K: Save + Hash + Ord>(key: impl Fn(&mut Bits) -> K) {
    for map in maps(key) {
        assert_eq!(digest(&map), digest(&map.iter().collect::<BTreeMap<_, _>>()));
        assert_eq!(digest(&map.keys().collect::<HashSet<_>>()), digest(&map.keys().collect::<BTreeSet<_>>()));
    }
}

#[derive(Save, Load, PartialEq, Eq, Hash)]
struct Id(i32);

#[derive(Save, Load, PartialEq, Eq, Hash)]
#[save(transparent)]
struct Inverted(Reverse<i16>);

#[derive(Save, Load, Clone, Copy, PartialEq, Eq, Hash)]
enum Layer {
    Sky = 9,
    Ground = 2,
    Cave = 5,
}

#[derive(Save, Load, PartialEq, Eq, Hash)]
struct Cell {
    layer: Layer,
    #[save(with = As<i64>)]
    height: i8,
    corners: [(i8, Id); 2],
    is_lit: bool,
}

#[test]
fn keys_of_a_fixed_size_are_in_the_general_order() {
    assert_general_order(|bits| Id(bits.next() as i32));
    assert_general_order(|bits| Inverted(Reverse(bits.next() as i16)));
    assert_general_order(|bits| (i128::from(bits.next() as i64) << 64) | i128::from(bits.next() & !0xff0));
    assert_general_order(|bits| (Box::new(bits.next() as isize % 3), [0u8; 0], NonZero::<u64>::MIN | bits.next()));
    assert_general_order(|bits| Ipv6Addr::from_bits(u128::from(bits.next()) << 40));
    assert_general_order(|bits| Duration::new(bits.next() % 9, bits.next() as u32 % 1_000_000_000));
    assert_general_order(|bits| Cell {
        layer: [Layer::Sky, Layer::Ground, Layer::Cave][bits.next() as usize % 3],
        height: bits.next() as i8 % 2,
        corners: [(); 2].map(|()| (bits.next() as i8 % 2, Id(bits.next() as i32 % 3))),
        is_lit: bits.next() % 2 == 1,
    });
}

#[test]
fn integers_strings_and_their_tuples_are_in_a_btrees_order() {
    assert_natural_order(Bits::next);
    assert_natural_order(|bits| bits.next() as i64);
    assert_natural_order(|bits| [(); 3].map(|()| bits.next() as i32 >> 28));
    assert_natural_order(|bits| (bits.next() as i8, bits.next() as u16 % 3, bits.next() as i64));
    let text = |bits: &mut Bits| -> String {
        let ending: String = (0..bits.next() % 12).map(|_| ['\0', 'a', char::MAX][bits.next() as usize % 3]).collect();
        "quests/".repeat(bits.next() as usize % 4) + &ending
    };
    assert_natural_order(text);
    assert_natural_order(|bits| (text(bits), bits.next() as i16));
}

#[test]
fn two_of_many_keys_that_save_alike_are_refused() {
    #[derive(Save, PartialEq, Eq, Hash)]
    struct Tagged(u32, #[save(skip)] bool);

    for len in LENGTHS {
        let mut keys: HashSet<_> = (0..len as u32).map(|number| Tagged(number, false)).collect();
        assert!(savegame::to_bytes(&keys).is_ok());
        keys.insert(Tagged(1, true));
        assert_eq!(savegame::to_bytes(&keys).unwrap_err().kind(), ErrorKind::Unsavable);
    }
}

#[test]
fn sorting_spends_none_of_the_memory_limit() {
    fn least_memory(value: &impl Save) -> u64 {
        let fails = |kib: &u64| Saver::new().limits(Limits::default().max_memory(kib << 10)).digest(value).is_err();
        Vec::from_iter(0..4096).partition_point(fails) as u64
    }
    let keys = || (0..600u64).map(|number| Box::new([number; 4]));
    let ordered = least_memory(&keys().collect::<BTreeSet<_>>());
    assert!(ordered < 4096 && least_memory(&keys().collect::<HashSet<_>>()) == ordered);
}
