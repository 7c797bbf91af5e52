//! What survives the serde bridge.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Debug;
use std::net::IpAddr;

use indexmap::{IndexMap, IndexSet};
use savegame::{Load, Save, Serde};
use savegame_test_support::{assert_round_trip, reload};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};

use crate::{Bridged, bytes, digest};

#[track_caller]
fn assert_bridges<T: Serialize + DeserializeOwned + PartialEq + Debug + 'static>(held: T) {
    assert_round_trip(&Bridged { held });
}

#[track_caller]
fn cross<New: DeserializeOwned + 'static>(held: impl Serialize) -> New {
    reload::<Bridged<New>>(&Bridged { held }).held
}

#[derive(Serialize, Deserialize, Debug, PartialEq, Eq, Hash, Clone)]
enum Order {
    Wait,
    Say(String),
    Move(i8, i8),
    Build { what: String, at: Option<(u8, u8)> },
    Nothing(()),
}

fn orders() -> Vec<Order> {
    let build = Order::Build { what: "wall".into(), at: Some((1, 2)) };
    vec![Order::Wait, Order::Say("hi".into()), Order::Move(-1, 1), build, Order::Nothing(())]
}

#[test]
fn all_of_serdes_data_model_round_trips() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Marker;
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Meters(u16);
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Pair(u8, String);

    assert_bridges((u8::MAX, u16::MAX, u32::MAX, u64::MAX, u128::MAX, usize::MAX));
    assert_bridges((i8::MIN, i16::MIN, i32::MIN, i64::MIN, i128::MIN, isize::MIN));
    assert_bridges((true, '🦀', String::new(), (), Marker, Meters(3), Pair(1, "p".into()), [0u8; 0]));
    assert_bridges(c"bytes \xff".to_owned());
    assert_bridges(orders());
    assert_bridges(vec![None, Some(None), Some(Some(None)), Some(Some(Some(())))]);
    assert_bridges(BTreeMap::from([((1, -1), vec![1u8]), ((0, 2), vec![])]));
    assert_bridges(orders().into_iter().zip(0u8..).collect::<HashMap<_, _>>());
    assert_bridges(serde_json::json!({ "a": [1, -2, 0.5, null, "x"], "b": { "c": true } }));
}

#[test]
fn floats_cross_bit_for_bit() {
    let (singles, doubles) = ([0x8000_0000, 1, 0x7f80_0001, u32::MAX], [1 << 63, 1, (0x7ff << 52) + 1, u64::MAX]);
    let loaded: ([f32; 4], [f64; 4]) = cross((singles.map(f32::from_bits), doubles.map(f64::from_bits)));
    assert_eq!((loaded.0.map(f32::to_bits), loaded.1.map(f64::to_bits)), (singles, doubles));
}

#[test]
fn every_way_of_tagging_an_enum_works() {
    macro_rules! check {
        ($($tagging:tt)*) => {{
            #[derive(Serialize, Deserialize, Debug, PartialEq)]
            #[serde($($tagging)*)]
            enum Message {
                Ping,
                Queue { orders: Vec<Order>, delay: Option<Option<u8>> },
                Peer { address: IpAddr, by_tile: BTreeMap<(i8, i8), f32> },
                Table(BTreeMap<String, u8>),
            }
            assert_bridges(vec![
                Message::Ping,
                Message::Queue { orders: orders(), delay: Some(None) },
                Message::Peer { address: "192.0.2.1".parse().unwrap(), by_tile: [((1, 2), 0.1)].into() },
                Message::Table([("a".into(), 1)].into()),
            ]);
        }};
    }
    check!(rename_all = "kebab-case");
    check!(tag = "kind");
    check!(tag = "kind", content = "body");
    check!(untagged);
}

#[test]
fn flattened_and_skipped_fields_work() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Position {
        x: f32,
        y: f32,
    }
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Unit {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        name: Option<String>,
        #[serde(flatten)]
        at: Position,
        #[serde(flatten)]
        order: Order,
        #[serde(flatten)]
        extra: BTreeMap<String, u8>,
    }
    let unit = |(order, n): (Order, u8)| Unit {
        name: (n > 2).then(|| "scout".into()),
        at: Position { x: n.into(), y: 0.1 },
        order,
        extra: (0..n).map(|key| (key.to_string(), key)).collect(),
    };
    assert_bridges(orders().into_iter().zip(0..).map(unit).collect::<Vec<_>>());
}

#[test]
fn hash_tables_inside_a_value_give_equal_bytes() {
    fn as_pairs<S: Serializer>(map: &HashMap<u8, u8>, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(map.iter().filter(|entry| *entry.1 > 0).map(|(key, value)| [key, value]))
    }
    #[derive(Serialize)]
    struct Tables {
        nested: Vec<HashMap<Order, HashSet<(String, i32)>>>,
        #[serde(serialize_with = "as_pairs")]
        pairs: HashMap<u8, u8>,
    }
    let build = || {
        let set = || (-30..30).map(|n| ((n % 4).to_string(), n)).collect();
        let nested = vec![orders().into_iter().map(|order| (order, set())).collect()];
        Bridged { held: Tables { nested, pairs: (0..60).map(|n| (n, n)).collect() } }
    };
    assert_eq!(bytes(&build()), bytes(&build()));
    assert_eq!(digest(&build()), digest(&build()));
}

#[test]
fn ordered_collections_keep_their_order() {
    #[derive(Serialize, Deserialize)]
    struct Ordered {
        map: IndexMap<u8, HashSet<u8>>,
        set: IndexSet<u8>,
        list: Vec<HashSet<u8>>,
        #[serde(flatten)]
        flattened: IndexMap<String, u8>,
    }
    let keys = [9, 2, 7];
    let sets = keys.map(|key| HashSet::from([key]));
    let loaded: Ordered = cross(Ordered {
        map: keys.into_iter().zip(sets.clone()).collect(),
        set: keys.into(),
        list: sets.to_vec(),
        flattened: keys.map(|key| (key.to_string(), key)).into(),
    });
    assert!(loaded.map.keys().eq(&keys) && loaded.set.iter().eq(&keys) && loaded.flattened.values().eq(&keys));
    assert_eq!(loaded.list, sets);
}

#[test]
fn fields_and_variants_go_by_name() {
    #[derive(Serialize)]
    enum OldKind {
        Sword,
        Bow,
    }
    #[derive(Serialize)]
    struct Old {
        a: u8,
        b: u8,
        dropped: Vec<Order>,
        kinds: [OldKind; 2],
    }
    #[derive(Deserialize, Debug, PartialEq)]
    enum Kind {
        Axe,
        Bow,
        #[serde(alias = "Sword")]
        Blade,
    }
    #[derive(Deserialize, Debug, PartialEq)]
    struct New {
        kinds: Vec<Kind>,
        b: Option<u8>,
        a: i64,
        #[serde(default)]
        added: u8,
    }
    let new: New = cross(Old { a: 1, b: 2, dropped: orders(), kinds: [OldKind::Sword, OldKind::Bow] });
    assert_eq!(new, New { kinds: vec![Kind::Blade, Kind::Bow], b: Some(2), a: 1, added: 0 });
}

#[test]
fn a_field_can_leave_the_bridge_and_enter_it() {
    #[derive(Save, Load, Serialize, Deserialize, Debug, PartialEq)]
    struct Point {
        x: i32,
    }
    #[derive(Save, Load)]
    struct Left {
        #[until(2, with = Serde)]
        held: Point,
    }
    #[derive(Load)]
    struct Returned {
        #[until(2, with = Serde)]
        #[until(3, ty = Point)]
        #[save(serde)]
        held: Point,
    }
    #[derive(Load)]
    struct Retyped {
        #[until(2, ty = Point, with = Serde, convert = |old| old.x)]
        held: i32,
    }
    let first = Bridged { held: Point { x: 5 } };
    let left: Left = reload(&first);
    assert_eq!([&left.held, &reload::<Left>(&left).held], [&first.held; 2]);
    assert_eq!([&reload::<Returned>(&first).held, &reload::<Returned>(&left).held], [&first.held; 2]);
    assert_eq!(reload::<Retyped>(&first).held, 5);
}

#[test]
fn a_whole_type_can_be_bridged() {
    #[derive(Save, Load, Serialize, Deserialize, Debug, PartialEq)]
    #[save(with = Serde)]
    struct Queue {
        orders: Vec<Order>,
    }
    assert_round_trip(&vec![Queue { orders: orders() }]);
}

#[test]
fn a_random_generator_saved_mid_stream_continues() {
    /// Has the parts that real generators have: a 128-bit state, and a half-used buffer.
    #[derive(Serialize, Deserialize)]
    struct Generator {
        state: u128,
        buffer: [u32; 8],
        used: usize,
    }
    impl Iterator for Generator {
        type Item = u32;

        fn next(&mut self) -> Option<u32> {
            if self.used == self.buffer.len() {
                self.used = 0;
                self.buffer = self.buffer.map(|_| {
                    self.state = self.state.wrapping_mul(0xda94_2042_e4dd_58b5);
                    (self.state >> 96) as u32
                });
            }
            self.used += 1;
            Some(self.buffer[self.used - 1])
        }
    }
    let mut generator = Generator { state: u128::MAX / 3, buffer: [0; 8], used: 8 };
    generator.nth(42);
    assert!(cross::<Generator>(&generator).take(1000).eq(generator.take(1000)));
}
