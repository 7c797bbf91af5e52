//! An `until` whose containers stay, and whose elements change type.

#![deny(deprecated)]
#![allow(clippy::type_complexity, reason = "nests of containers are what is tested")]

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};

use arrayvec::ArrayVec;
use indexmap::IndexMap;
use savegame::{Arena, As, ErrorKind, Limits, Load, Loader, Save, Targeter};
use savegame_test_support::{assert_mentions, refusal, reload};
use smallvec::{SmallVec, smallvec};

#[derive(Save)]
struct Old<T> {
    value: T,
}

/// Loads a value through `#[until(2, ty = $Old)]`, as a `Result`.
macro_rules! upgraded {
    ($value:expr, $Old:ty => $New:ty) => {{
        #[derive(Load)]
        struct New {
            #[until(2, ty = $Old)]
            value: $New,
        }
        let value: $Old = $value;
        savegame::from_bytes::<New>(&savegame::to_bytes(&Old { value }).unwrap()).map(|new| new.value)
    }};
}

#[test]
fn earlier_steps_see_the_old_elements() {
    #[derive(Save, Load)]
    #[migrate(2, for level in &mut value { *level = level.saturating_add(100) })]
    struct Second {
        value: Vec<u8>,
    }
    #[derive(Load)]
    #[migrate(2, for level in &mut value { *level = level.saturating_add(100) })]
    #[migrate(4, for level in &mut value { *level += 1000 })]
    struct Fourth {
        #[until(3, ty = Vec<u8>)]
        value: Vec<u32>,
    }
    let first = Old { value: vec![1u8, 200] };
    assert_eq!(reload::<Fourth>(&first).value, [1101, 1255]);
    assert_eq!(reload::<Fourth>(&reload::<Second>(&first)).value, [1101, 1255]);
}

#[test]
fn every_container_converts() {
    macro_rules! same_values {
        ($($value:expr, $Old:ty => $New:ty;)*) => {$({
            let expected: $New = $value;
            assert_eq!(upgraded!($value, $Old => $New).unwrap(), expected);
        })*};
    }
    same_values! {
        [1, 2].into(), VecDeque<u8> => VecDeque<i64>;
        [1, 2].into(), LinkedList<u8> => LinkedList<i64>;
        [1, 2].into(), Box<[u8]> => Box<[i64]>;
        [1, 2].into(), HashSet<u8> => HashSet<i64>;
        [1, 2].into(), BTreeSet<u8> => BTreeSet<i64>;
        [(1, 2)].into(), HashMap<u8, u8> => HashMap<u16, i64>;
        [(3, 2), (1, 2)].into(), IndexMap<u8, u8> => IndexMap<u16, i64>;
        [1, 2].into(), ArrayVec<u8, 2> => ArrayVec<i64, 2>;
        smallvec![(vec![1], 2)], SmallVec<[(Vec<u8>, u8); 2]> => SmallVec<[(Vec<u8>, i64); 4]>;
        Box::new([[1, 2], [3, 4]]), Box<[[u8; 2]; 2]> => Box<[[i64; 2]; 2]>;
        (Ok(1), Err(2), 3..4), (Result<u8, u8>, Result<u8, u8>, std::ops::Range<u8>)
            => (Result<u16, u8>, Result<u8, u16>, std::ops::Range<u16>);
        [(1, vec![None, Some((RefCell::new(2), "a".into()))])].into(),
            BTreeMap<u8, Vec<Option<(RefCell<u8>, String)>>> => BTreeMap<u32, Vec<Option<(RefCell<u64>, String)>>>;
    }
    let heap = upgraded!([2, 1, 3].map(Reverse).into(), BinaryHeap<Reverse<u8>> => BinaryHeap<Reverse<u32>>);
    assert_eq!(heap.unwrap().into_sorted_vec(), [3, 2, 1].map(Reverse));
}

#[test]
fn try_from_wins_at_every_level() {
    assert_eq!(upgraded!(None, Option<u8> => Option<Option<u8>>).unwrap(), Some(None));
    assert_eq!(upgraded!(vec![None], Vec<Option<u8>> => Vec<Option<Option<u8>>>).unwrap(), [Some(None)]);
    assert_eq!(upgraded!(vec![vec![1]], Vec<Vec<u8>> => Vec<VecDeque<u8>>).unwrap(), [[1]]);
    let unchanged = upgraded!([(1, vec![vec![2]])].into(), BTreeMap<u8, Vec<Vec<u8>>> => BTreeMap<u32, Vec<Vec<u8>>>);
    assert_eq!(unchanged.unwrap(), [(1, vec![vec![2]])].into());
}

#[test]
fn aliases_convert_as_what_they_stand_for() {
    type Grid<T> = Vec<Vec<T>>;
    type Before = Grid<u8>;
    type After = Grid<u16>;
    type Paths = Vec<(Before, u16)>;
    assert_eq!(upgraded!(vec![vec![7]], Before => After).unwrap(), [[7]]);
    assert_eq!(upgraded!(vec![vec![7]], Grid<u8> => Grid<u16>).unwrap(), [[7]]);
    assert_eq!(upgraded!(vec![(vec![], 7)], Vec<(Before, u8)> => Paths).unwrap(), [(vec![], 7)]);
}

#[test]
fn an_element_that_does_not_fit_names_its_path() {
    let error = upgraded!(vec![(1, 2), (3, 300)], Vec<(u8, u16)> => Vec<(u8, u8)>).unwrap_err();
    assert_eq!((error.kind(), error.path()), (ErrorKind::InvalidValue, "value[1].1"));
    assert_mentions(&error, &["#[until(2)]", "convert = |old| ..."]);
}

#[test]
fn keys_that_collide_fail_a_map_and_become_one_in_a_set() {
    #[derive(Save, Load, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    struct Tens(u8);
    impl From<u8> for Tens {
        fn from(number: u8) -> Self {
            Self(number / 10)
        }
    }
    let in_a_map = upgraded!([(11, 1), (12, 2)].into(), BTreeMap<u8, u8> => BTreeMap<Tens, u8>).unwrap_err();
    assert_eq!((in_a_map.kind(), in_a_map.path()), (ErrorKind::InvalidValue, "value"));
    assert_mentions(&in_a_map, &["the same key"]);
    assert_eq!(upgraded!([11, 12].into(), HashSet<u8> => HashSet<Tens>).unwrap(), [Tens(1)].into());
}

#[test]
fn an_arena_keeps_its_handles_and_its_free_list() {
    #[derive(Load)]
    struct New {
        #[until(2, ty = (Arena<u8>, Vec<Targeter<u8>>))]
        #[target]
        value: (Arena<u32>, Vec<Targeter<u32>>),
    }
    let mut arena = Arena::new();
    let handles: Vec<_> = (0..5u8).map(|value| arena.insert(value)).collect();
    arena.remove(handles[3]);
    arena.remove(handles[1]);
    let (mut loaded, targets) = reload::<New>(&Old { value: (&arena, &handles) }).value;
    let values: Vec<_> = targets.iter().map(|&target| loaded.get(target).copied()).collect();
    assert_eq!(values, [Some(0), None, Some(2), None, Some(4)]);
    (0..3).for_each(|_| assert_eq!(loaded.insert(9).to_bits(), arena.insert(9).to_bits()));
}

#[test]
fn larger_elements_count_against_the_memory_limit() {
    #[derive(Load)]
    struct New<T: From<u8>> {
        #[until(2, ty = Vec<u8>)]
        value: Vec<T>,
    }
    let bytes = savegame::to_bytes(&Old { value: vec![1u8; 1 << 20] }).unwrap();
    let mut loader = Loader::new().limits(Limits::default().max_memory(26 << 20));
    assert_eq!(loader.from_bytes::<New<u16>>(&bytes).unwrap().0.value.len(), 1 << 20);
    assert_eq!(loader.from_bytes::<New<u128>>(&bytes).err().unwrap().kind(), ErrorKind::LimitExceeded);
}

#[test]
fn an_adapter_that_no_earlier_step_meets_needs_no_warning() {
    #[derive(Load)]
    #[migrate(3, value.push(9))]
    struct New {
        #[until(3, with = Vec<As<u8>>)]
        value: Vec<u32>,
    }
    assert_eq!(reload::<New>(&Old { value: vec![1u8] }).value, [1, 9]);
    assert_eq!(refusal::<New>(&Old { value: vec![1u16] }).kind(), ErrorKind::Mismatch);
}
