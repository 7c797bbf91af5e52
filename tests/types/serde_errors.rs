//! How the serde bridge fails: with the path, and within the limits.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::num::NonZero;

use indexmap::{IndexMap, IndexSet};
use savegame::{Error, ErrorKind, Limits, Loader, Save, Saver, SerdeInOrder};
use savegame_test_support::{assert_mentions, refusal, reload};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};

use crate::{Bridged, Holder, bytes, on_stack_of};

#[track_caller]
fn refused<New: DeserializeOwned + 'static>(held: impl Serialize) -> Error {
    refusal::<Bridged<New>>(&Bridged { held })
}

#[derive(Serialize, Deserialize)]
enum Slot<T> {
    Empty,
    Stack { counts: BTreeMap<String, (u8, T)> },
}

fn slots<T>(count: T) -> Vec<Slot<T>> {
    vec![Slot::Empty, Slot::Stack { counts: [("ore".into(), (0, count))].into() }]
}

const PATH: &str = "held[1].Stack.counts.ore[1]";

#[test]
fn a_failed_save_names_the_path_inside_the_value() {
    let cell = RefCell::new(1);
    let _borrowed = cell.borrow_mut();
    let error = savegame::to_bytes(&Bridged { held: slots(&cell) }).unwrap_err();
    assert_eq!((error.kind(), error.path()), (ErrorKind::Unsavable, PATH));
    assert_mentions(&error, &["borrowed"]);
}

#[test]
fn a_failed_load_names_the_path_inside_the_value() {
    for (error, kind, part) in [
        (refused::<Vec<Slot<u8>>>(slots(300u16)), ErrorKind::InvalidValue, "300"),
        (refused::<Vec<Slot<NonZero<u8>>>>(slots(0u8)), ErrorKind::InvalidValue, "nonzero"),
        (refused::<Vec<Slot<u8>>>(slots("many")), ErrorKind::Mismatch, "with = Serde"),
        (refused::<Vec<Slot<[u8; 2]>>>(slots([1, 2, 3])), ErrorKind::Mismatch, "3 elements"),
        (refused::<Vec<Slot<[u8; 2]>>>(slots([1])), ErrorKind::Mismatch, "1 elements"),
        (refused::<Vec<Slot<Slot<u8>>>>(slots(Ok::<u8, u8>(1))), ErrorKind::Mismatch, "#[serde(alias = \"Ok\")]"),
    ] {
        assert_eq!((error.kind(), error.path()), (kind, PATH));
        assert_mentions(&error, &[part]);
    }
    assert_eq!(refused::<BTreeMap<u8, u8>>(BTreeMap::from([(1, 1), (300, 1)])).path(), "held[1].key");
}

#[test]
fn a_missing_field_says_what_to_write() {
    let error = refused::<std::ops::Range<u8>>(1u8..);
    assert_eq!((error.kind(), error.path()), (ErrorKind::Mismatch, "held"));
    assert_mentions(&error, &["`end`", "#[serde(default)]"]);
}

#[test]
fn entering_or_leaving_the_bridge_without_an_attribute_says_what_to_write() {
    for (error, fix) in [
        (refusal::<Holder<u8>>(&Bridged { held: 1u8 }), "#[until(2, with = Serde)]"),
        (refusal::<Holder<Result<u8, u8>>>(&Bridged { held: Ok::<u8, u8>(1) }), "#[until(2, with = Serde)]"),
        (refusal::<Bridged<u8>>(&Holder { held: 1u8 }), "#[until(2, ty = u8)]"),
        (refusal::<Bridged<u8>>(&Holder { held: std::cmp::Ordering::Less }), "#[until(2, ty = Ordering)]"),
    ] {
        assert_eq!((error.kind(), error.path()), (ErrorKind::Mismatch, "held"));
        assert_mentions(&error, &["through serde", fix]);
    }
}

#[test]
fn a_variant_does_not_silently_lose_its_content() {
    #[derive(Serialize)]
    enum Old {
        Empty(u8),
    }
    assert_eq!(refused::<Slot<u8>>(Old::Empty(3)).path(), "held.Empty");
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
enum Tree {
    Leaf,
    List(Vec<Tree>),
    Named { inner: Box<Tree> },
    Keyed(BTreeMap<u8, Tree>),
}

/// Each wrapper adds two levels.
const WRAPPERS: [fn(Tree) -> Tree; 3] =
    [|tree| Tree::List(vec![tree]), |tree| Tree::Named { inner: tree.into() }, |tree| Tree::Keyed([(0, tree)].into())];

#[test]
fn the_depth_limit_is_the_same_in_both_directions() {
    on_stack_of(1024, || {
        for wrap in WRAPPERS {
            let nested = |levels| Bridged { held: (0..levels).fold(Tree::Leaf, |tree, _| wrap(tree)) };
            assert_eq!(reload::<Bridged<Tree>>(&nested(127)), nested(127));
            assert_eq!(savegame::to_bytes(&nested(128)).unwrap_err().kind(), ErrorKind::LimitExceeded);
            let too_deep = Saver::new().limits(Limits::default().max_depth(300)).to_bytes(&nested(128)).unwrap();
            assert_eq!(savegame::from_bytes::<Bridged<Tree>>(&too_deep).unwrap_err().kind(), ErrorKind::LimitExceeded);
        }
    });
}

#[test]
fn an_endless_value_fails_to_save() {
    struct Deep;
    impl Serialize for Deep {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.serialize_some(self)
        }
    }
    struct Long;
    impl Serialize for Long {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_seq(std::iter::repeat(0u8))
        }
    }
    let mut saver = Saver::new().limits(Limits::default().max_memory(1 << 20));
    assert_mentions(&saver.to_bytes(&Bridged { held: Deep }).unwrap_err(), &["max_depth"]);
    assert_mentions(&saver.to_bytes(&Bridged { held: Long }).unwrap_err(), &["max_memory"]);
}

#[test]
fn a_type_that_only_wraps_itself_does_not_recurse_for_ever() {
    #[derive(Deserialize)]
    struct Chain(#[allow(dead_code)] Option<Box<Chain>>);
    assert_eq!(refused::<Chain>(7u8).kind(), ErrorKind::InvalidValue);
}

#[test]
fn what_saves_within_a_memory_limit_loads_within_it() {
    let value = Bridged { held: vec![(1u64, "text".to_owned(), [7u64; 16]); 100] };
    let mut outcomes = Vec::new();
    for limit in (1..30).map(|step| Limits::default().max_memory(step * 20_000)) {
        let saved = Saver::new().limits(limit).to_bytes(&value).is_ok();
        let loaded = Loader::new().limits(limit).from_bytes(&bytes(&value)).map(|(loaded, _)| value == loaded);
        assert_eq!(loaded.map_err(|error| error.kind()), if saved { Ok(true) } else { Err(ErrorKind::LimitExceeded) });
        outcomes.push(saved);
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

#[test]
fn small_nodes_that_load_as_large_values_count_towards_the_limit() {
    let saved = bytes(&Bridged { held: vec![None::<u8>; 1000] });
    let mut loader = Loader::new().limits(Limits::default().max_memory(1 << 20));
    assert_eq!(loader.from_bytes::<Bridged<Vec<Option<u8>>>>(&saved).unwrap().0.held.len(), 1000);
    let error = loader.from_bytes::<Bridged<Vec<Option<[[u64; 32]; 32]>>>>(&saved).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded);
}

#[test]
fn a_wide_integer_in_serdes_own_buffer_is_an_error_and_not_a_wrong_value() {
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Tagged {
        Wide { value: u128 },
    }
    assert_mentions(&refused::<Tagged>(Tagged::Wide { value: u128::MAX }), &["u128"]);
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
struct Key(#[serde(skip)] u8, u8);

/// Each key has another value.
fn entries(last: u8) -> [(Key, u8); 3] {
    [(Key(0, 1), 0), (Key(1, 2), 1), (Key(2, last), 2)]
}

#[test]
fn keys_that_differ_only_in_a_skipped_field_are_refused() {
    #[derive(Save)]
    struct InOrder(#[save(with = SerdeInOrder)] HashMap<Key, u8>);
    struct AsPairs(HashMap<Key, u8>);
    impl Serialize for AsPairs {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_seq(&self.0)
        }
    }
    let keys = |last| entries(last).map(|(key, _)| key);
    let save = |last| {
        [
            savegame::to_bytes(&Bridged { held: BTreeMap::from(entries(last)) }),
            savegame::to_bytes(&Bridged { held: HashMap::from(entries(last)) }),
            savegame::to_bytes(&Bridged { held: IndexMap::from(entries(last)) }),
            savegame::to_bytes(&Bridged { held: BTreeSet::from(keys(last)) }),
            savegame::to_bytes(&Bridged { held: HashSet::from(keys(last)) }),
            savegame::to_bytes(&Bridged { held: IndexSet::from(keys(last)) }),
            savegame::to_bytes(&Bridged { held: AsPairs(entries(last).into()) }),
            savegame::to_bytes(&InOrder(entries(last).into())),
        ]
    };
    assert!(save(3).iter().all(Result::is_ok));
    for error in save(1).map(Result::unwrap_err) {
        assert_eq!(error.kind(), ErrorKind::Unsavable);
        assert_mentions(&error, &["would load as one"]);
    }
}

#[test]
fn an_iterator_may_repeat_a_key() {
    struct Multimap(HashMap<Key, u8>);
    impl Serialize for Multimap {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_map(self.0.iter())
        }
    }
    #[derive(Default)]
    struct Pairs(Vec<([u8; 1], u8)>);
    impl<'de> Deserialize<'de> for Pairs {
        fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_map(Self::default())
        }
    }
    impl<'de> serde::de::Visitor<'de> for Pairs {
        type Value = Self;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("pairs")
        }

        fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Self)
        }
    }
    let old = Bridged { held: Multimap(entries(1).into()) };
    assert_eq!(reload::<Bridged<Pairs>>(&old).held.0, [([1], 0), ([1], 2), ([2], 1)]);
    // This is also how an earlier release stored the map itself.
    assert_eq!(reload::<Bridged<HashMap<[u8; 1], u8>>>(&old).held, [([1], 2), ([2], 1)].into());
}
