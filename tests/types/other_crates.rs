//! indexmap, smallvec, arrayvec and uuid.

use std::collections::{BTreeMap, HashMap};

use arrayvec::{ArrayString, ArrayVec};
use indexmap::{IndexMap, IndexSet};
use savegame::ErrorKind;
use savegame_test_support::counting::{Counting, measure};
use savegame_test_support::{assert_mentions, assert_round_trip, reload};
use smallvec::SmallVec;
use uuid::Uuid;

use crate::{bytes, refusal_in_field};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn index_maps_and_sets_keep_their_order() {
    let mut keys: Vec<u16> = (0..500).collect();
    fastrand::Rng::with_seed(3).shuffle(&mut keys);
    let map: IndexMap<u16, String> = keys.iter().map(|&key| (key, key.to_string())).collect();
    assert!(reload::<IndexMap<u16, String>>(&map).iter().eq(&map));
    assert!(reload::<IndexSet<u16>>(&keys).iter().eq(&keys));
    assert_eq!(bytes(&keys.iter().collect::<IndexSet<_>>()), bytes(&keys));
}

#[test]
fn an_index_map_swaps_with_stds_maps() {
    let tree = BTreeMap::from([(1u8, 'a'), (2, 'b')]);
    let indexed: IndexMap<u8, char> = reload(&tree);
    assert_eq!(bytes(&indexed), bytes(&tree));
    assert_eq!(reload::<HashMap<u8, char>>(&indexed), HashMap::from_iter(tree));
}

#[test]
fn a_small_vec_is_a_vec_that_spills_only_when_it_must() {
    for len in [0, 3, 4, 5, 1000] {
        let list: Vec<String> = (0..len).map(|n| n.to_string()).collect();
        let small: SmallVec<[String; 4]> = reload(&list);
        assert_eq!((small.as_slice(), small.spilled()), (list.as_slice(), len > 4));
        assert_eq!(bytes(&small), bytes(&list));
    }
}

#[test]
fn array_vecs_and_strings_are_vecs_and_strings() {
    for text in ["", "ab", "żó"] {
        let (list, string): (ArrayVec<u8, 4>, ArrayString<4>) = reload(&(text.as_bytes(), text));
        assert_eq!((list.as_slice(), string.as_str()), (text.as_bytes(), text));
        assert_eq!(bytes(&(list, string)), bytes(&(text.as_bytes(), text)));
    }
}

#[test]
fn inline_collections_load_without_allocating() {
    fn allocations<T: savegame::Load>(saved: &[u8]) -> u64 {
        let mut loader = savegame::Loader::new().threads(1);
        loader.from_bytes::<Vec<T>>(saved).unwrap();
        measure(|| loader.from_bytes::<Vec<T>>(saved).unwrap()).1.allocations
    }
    let saved = bytes(&vec![(vec![1u8, 2], "name", vec![3u16]); 1000]);
    let inline = allocations::<(ArrayVec<u8, 4>, ArrayString<8>, SmallVec<[u16; 2]>)>(&saved);
    let on_heap = allocations::<(Vec<u8>, String, Vec<u16>)>(&saved);
    assert!(inline < 200 && on_heap >= 3000, "{inline} allocations against {on_heap}");
}

#[test]
fn more_than_the_capacity_is_refused() {
    for error in [
        refusal_in_field::<_, ArrayVec<u8, 4>>(vec![1u8], vec![0; 5]),
        refusal_in_field::<_, ArrayString<4>>("fits", "żóa"),
    ] {
        assert_eq!((error.kind(), error.path()), (ErrorKind::InvalidValue, "held[1]"));
        assert_mentions(&error, &["has 5", "capacity is 4", "raise the capacity"]);
    }
}

#[test]
fn a_uuid_is_its_number() {
    let id = Uuid::parse_str("00112233-4455-6677-8899-aabbccddeeff").unwrap();
    assert_round_trip(&[Uuid::nil(), id, Uuid::max()]);
    assert_eq!(bytes(&id), bytes(&0x00112233_4455_6677_8899_aabbccddeeffu128));
}
