//! Under any limits, a value that saves also loads.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet, LinkedList, VecDeque};
use std::rc::{Rc, Weak};

use fastrand::Rng;
use savegame::{Arena, As, Capture, Compression, ErrorKind, Limits, Load, Loader, Save, Saver};

#[derive(Save, Load, PartialEq, Debug)]
enum Thing {
    Nothing,
    Units(Vec<()>),
    Bytes(Box<[u8]>),
    Names(VecDeque<Rc<str>>),
    Queue(LinkedList<u16>),
    Boxed(Box<[Option<Thing>; 2]>),
    Sorted(BTreeMap<u8, Thing>),
    Hashed(HashMap<String, Thing>, HashSet<(u8, Vec<u8>)>),
    Slots(Arena<Thing>),
    Adapted(#[save(with = LinkedList<Box<As<u64>>>)] LinkedList<Box<u8>>),
    Wrapped(Wrapper),
    Small(smallvec::SmallVec<[u32; 2]>, indexmap::IndexSet<u8>),
}

#[derive(Save, Load, PartialEq, Debug)]
#[save(transparent)]
struct Wrapper(Box<Thing>);

fn thing(rng: &mut Rng, depth: u32) -> Thing {
    let (few, many) = (0..rng.u8(..4), 0..rng.u8(..));
    let mut child = || thing(&mut rng.fork(), depth - 1);
    let kind = Rng::with_seed(u64::from(many.end) << 8 | u64::from(few.end)).u8(..if depth == 0 { 7 } else { 14 });
    match kind {
        0 => Thing::Nothing,
        1 => Thing::Units(many.map(drop).collect()),
        2 => Thing::Bytes(many.collect()),
        3 => Thing::Names(many.map(|n| (n % 5).to_string().into()).collect()),
        4 => Thing::Queue(many.map(u16::from).collect()),
        5 => Thing::Adapted(many.map(Box::new).collect()),
        6 => Thing::Small(few.map(u32::from).collect(), many.collect()),
        7 | 8 => Thing::Boxed(Box::new([Some(child()), None])),
        9 | 10 => Thing::Sorted(few.map(|key| (key, child())).collect()),
        11 => Thing::Hashed(few.map(|key| (key.to_string(), child())).collect(), [(1, vec![2]), (1, vec![])].into()),
        12 => Thing::Slots(few.map(|_| child()).collect()),
        _ => Thing::Wrapped(Wrapper(Box::new(child()))),
    }
}

const SETTERS: [fn(Limits, u64) -> Limits; 5] =
    [Limits::max_bytes, Limits::max_memory, Limits::max_header, Limits::max_schema, |limits, depth| {
        limits.max_depth(depth as u32)
    }];

/// The tightest limit that the value saves under, which is where a loader would first disagree.
fn tightest(value: &impl Save, saver: impl Fn() -> Saver, set: fn(Limits, u64) -> Limits) -> (Limits, Vec<u8>) {
    let save = |limit| saver().limits(set(Limits::default(), limit)).to_bytes(value);
    let (mut low, mut high) = (0, 1);
    while save(high).is_err() {
        (low, high) = (high, high * 8);
    }
    while low < high {
        let middle = u64::midpoint(low, high);
        match save(middle) {
            Ok(_) => high = middle,
            Err(error) => {
                assert_eq!(error.kind(), ErrorKind::LimitExceeded, "{error}");
                low = middle + 1;
            }
        }
    }
    (set(Limits::default(), high), save(high).unwrap())
}

#[track_caller]
fn assert_loads_at_the_edge<T: Save + Load + PartialEq>(
    value: &T,
    packing: bool,
    setters: &[fn(Limits, u64) -> Limits],
) {
    let file = tempfile::NamedTempFile::new().unwrap();
    for &set in setters {
        let (limits, bytes) = tightest(value, || Saver::new().game("hollow", 1).packing(packing), set);
        std::fs::write(&file, bytes).unwrap();
        let loaded = Loader::new().limits(limits).threads(3).load::<T>(&file);
        assert!(loaded.unwrap_or_else(|error| panic!("under {limits:?}: {error}")).0 == *value);
    }
}

#[test]
fn random_values_load_under_the_tightest_limits_that_they_save_under() {
    for seed in 0..24 {
        assert_loads_at_the_edge(&thing(&mut Rng::with_seed(seed), 4), seed % 2 == 0, &SETTERS);
    }
}

#[test]
fn tiny_values_whose_framing_outweighs_them_load_too() {
    assert_loads_at_the_edge(&(), true, &SETTERS);
    assert_loads_at_the_edge(&7u8, true, &SETTERS);
    assert_loads_at_the_edge(&(1u8, true, -1i8, String::new()), false, &SETTERS);
}

#[test]
fn values_of_several_blocks_load_too() {
    let value = (vec![7u64; 300_000], "x".repeat(1_500_000), vec![1u8; 2_000_000]);
    assert_loads_at_the_edge(&value, false, &SETTERS[..2]);
}

#[test]
fn shared_objects_that_point_forwards_load_too() {
    #[derive(Save, Load)]
    struct Node(String, #[target] RefCell<Weak<Node>>);

    impl PartialEq for Node {
        fn eq(&self, other: &Self) -> bool {
            self.0 == other.0 && self.1.borrow().strong_count() == other.1.borrow().strong_count()
        }
    }

    let nodes = ["a", "b"].map(|name| Rc::new(Node(name.into(), RefCell::default())));
    nodes[0].1.replace(Rc::downgrade(&nodes[1]));
    assert_loads_at_the_edge(&nodes, true, &SETTERS);
    assert_loads_at_the_edge(&(vec![1u8; 2_500_000], nodes), false, &SETTERS[1..2]);
}

#[test]
fn each_limit_refuses_both_ways_and_names_its_setter() {
    let value = Thing::Wrapped(Wrapper(Box::new(Thing::Bytes([1; 100].into()))));
    let saver = || Saver::new().game("hollow", 1).compression(Compression::None);
    let bytes = saver().to_bytes(&value).unwrap();
    for (set, name) in SETTERS.into_iter().zip(["max_bytes", "max_memory", "max_header", "max_schema", "max_depth"]) {
        let limits = set(Limits::default(), 2);
        let mut capture = Capture::new();
        let mut capturing = saver().limits(limits);
        let errors = [
            saver().limits(limits).to_bytes(&value).unwrap_err(),
            capturing.capture(&value, &mut capture).and_then(|()| capturing.capture_to_bytes(&capture)).unwrap_err(),
            Loader::new().limits(limits).from_bytes::<Thing>(&bytes).unwrap_err(),
        ];
        for error in errors {
            assert!(error.kind() == ErrorKind::LimitExceeded && error.to_string().contains(name), "{name}: {error}");
        }
    }
}

#[test]
fn the_highest_limits_do_not_overflow() {
    let limits = SETTERS.iter().fold(Limits::default(), |limits, set| set(limits, u64::MAX));
    let (value, file) = (thing(&mut Rng::with_seed(3), 4), tempfile::NamedTempFile::new().unwrap());
    Saver::new().limits(limits).save(&file, &value).unwrap();
    assert_eq!(Loader::new().limits(limits).load::<Thing>(&file).unwrap().0, value);
}

#[test]
fn the_defaults_are_as_documented() {
    const MIB: u64 = 1 << 20;
    let stated = |bytes, memory, depth, each| {
        Limits::default().max_bytes(bytes).max_memory(memory).max_depth(depth).max_header(each).max_schema(each)
    };
    let share = if usize::BITS == 32 { 4 } else { 1 };
    assert_eq!(Limits::default(), stated(2048 * MIB / share, 4096 * MIB / share, 256, 16 * MIB));
    assert_eq!(Limits::untrusted(), stated(128 * MIB, 256 * MIB, 64, 2 * MIB));
}
