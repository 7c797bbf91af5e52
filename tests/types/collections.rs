//! std's collections.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasherDefault, Hash, Hasher};

use savegame::{ErrorKind, Load, Save};
use savegame_test_support::{assert_round_trip, reload};

use crate::{bytes, digest, refusal_in_field};

/// As poor as a hasher can be.
#[derive(Default)]
struct LastByte(u8);

impl Hasher for LastByte {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.first().copied().unwrap_or(self.0);
    }

    fn finish(&self) -> u64 {
        self.0.into()
    }
}

type Poor = BuildHasherDefault<LastByte>;

#[test]
fn sequences_and_sets_swap_freely() {
    for len in [0, 1, 300] {
        let list: Vec<i32> = (0..len).map(|n| n * 7 - 100).collect();
        macro_rules! check {
            ($($type:ty),*) => {$(
                let other: $type = reload(&list);
                assert_eq!(other, list.iter().copied().collect::<$type>());
                assert_eq!(bytes(&other), bytes(&list));
            )*};
        }
        check!(Vec<i32>, VecDeque<i32>, LinkedList<i32>, Box<[i32]>, BTreeSet<i32>, HashSet<i32>, HashSet<i32, Poor>);
    }
}

#[test]
fn maps_swap_freely_with_any_hasher() {
    let tree: BTreeMap<String, Vec<u8>> = (0..200).map(|n| (format!("key {n}"), vec![n; n as usize % 3])).collect();
    let hashed: HashMap<String, Vec<u8>> = reload(&tree);
    let poor: HashMap<String, Vec<u8>, Poor> = reload(&tree);
    assert_eq!(hashed, tree.clone().into_iter().collect());
    assert_eq!(bytes(&hashed), bytes(&tree));
    assert_eq!(bytes(&poor), bytes(&tree));
    assert_eq!(reload::<BTreeMap<String, Vec<u8>>>(&poor), tree);
}

#[test]
fn a_deque_that_wraps_around_saves_in_its_order() {
    let mut deque: VecDeque<u8> = (0..8).collect();
    deque.drain(..3);
    deque.extend([8, 9]);
    assert!(!deque.as_slices().1.is_empty());
    assert_eq!(bytes(&deque), bytes(&(3..10).collect::<Vec<u8>>()));
}

#[test]
fn equal_hash_tables_give_equal_bytes() {
    fn check<K: Save + Load + Hash + Eq + Clone + std::fmt::Debug>(key: impl Fn(i32) -> K) {
        let mut keys: Vec<(K, i32)> = (-60..60).map(|n| (key(n), n)).collect();
        let first: HashMap<K, i32> = keys.iter().cloned().collect();
        fastrand::Rng::with_seed(1).shuffle(&mut keys);
        let mut second = HashMap::with_capacity(4096);
        second.extend(keys);
        assert_eq!(bytes(&first), bytes(&second));
        assert_eq!(digest(&first), digest(&second));
        assert_round_trip(&first);
        assert_eq!(
            bytes(&first.into_keys().collect::<HashSet<K>>()),
            bytes(&second.into_keys().collect::<HashSet<K>>())
        );
    }
    check(|n| n);
    check(|n| "x".repeat((n + 60) as usize));
    check(|n| (n % 7, i128::from(n) << 70));
    check(|n| vec![(n % 2 == 0).then_some(n); (n + 61) as usize]);
    check(|n| if n < 0 { Err(n.to_string()) } else { Ok(n..=n + 1) });
}

#[test]
fn a_list_with_repeats_does_not_load_as_a_set() {
    for error in [
        refusal_in_field::<_, HashSet<u8>>(vec![1u8], vec![1, 2, 1]),
        refusal_in_field::<_, BTreeSet<u8>>(vec![1u8], vec![1, 2, 1]),
    ] {
        assert_eq!((error.kind(), error.path()), (ErrorKind::InvalidValue, "held[1][2]"));
    }
}

/// Ordered by tick alone, so most events tie.
#[derive(Save, Load, Clone, Debug, Eq)]
struct Event {
    tick: u8,
    id: u32,
}

impl Ord for Event {
    fn cmp(&self, other: &Self) -> Ordering {
        self.tick.cmp(&other.tick)
    }
}

impl PartialOrd for Event {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Event {
    fn eq(&self, other: &Self) -> bool {
        self.tick == other.tick
    }
}

fn play(heap: &mut BinaryHeap<Reverse<Event>>, seed: u64, steps: u32) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let step = |id| match rng.u8(..3) {
        0 => heap.pop().map(|event| event.0.id),
        _ => {
            heap.push(Reverse(Event { tick: rng.u8(..4), id }));
            None
        }
    };
    (0..steps).filter_map(step).collect()
}

#[test]
fn a_loaded_heap_pops_ties_in_the_saved_ones_order() {
    for seed in 0..60 {
        let mut heap = BinaryHeap::new();
        play(&mut heap, seed, seed as u32 * 5);
        let mut loaded = reload(&heap);
        assert_eq!(play(&mut loaded, seed + 100, 200), play(&mut heap, seed + 100, 200));
        let rest = |mut heap: BinaryHeap<Reverse<Event>>| Vec::from_iter(std::iter::from_fn(|| Some(heap.pop()?.0.id)));
        assert_eq!(rest(loaded), rest(heap));
    }
}

#[test]
fn any_list_loads_as_a_heap() {
    assert_eq!(reload::<BinaryHeap<u8>>(&vec![1u8, 9, 4, 7]).into_sorted_vec(), [1, 4, 7, 9]);
}
