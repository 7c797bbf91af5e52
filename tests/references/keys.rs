//! Keys that are told apart by an address, or by what is not saved.

#![allow(clippy::mutable_key_type, reason = "these keys are compared by address")]

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{Hash, Hasher};
use std::rc::{Rc, Weak};

use fastrand::Rng;
use indexmap::IndexSet;
use savegame::{As, ErrorKind, Load, LoadContext, LoadReport, Loader, Result, Save};
use savegame_test_support::reload;

#[derive(Default, Save, Load)]
struct Wolf {
    age: u8,
    grudges: HashMap<Known, u8>,
    #[save(skip)]
    _scent: usize,
}

type Shared = Rc<RefCell<Wolf>>;

#[derive(Save, Load)]
struct Known(#[target] Weak<RefCell<Wolf>>);

#[derive(Save, Load)]
struct Owned(#[target] Shared);

macro_rules! compare_by {
    ($($Key:ty: |$key:ident| $by:expr;)*) => {$(
        impl PartialEq for $Key {
            fn eq(&self, other: &Self) -> bool {
                let by = |$key: &Self| $by;
                by(self) == by(other)
            }
        }

        impl Eq for $Key {}

        impl Hash for $Key {
            fn hash<H: Hasher>(&self, state: &mut H) {
                let $key = self;
                $by.hash(state);
            }
        }
    )*};
}

compare_by! {
    Known: |key| key.0.as_ptr();
    Owned: |key| Rc::as_ptr(&key.0);
}

fn pack(count: usize) -> Vec<Shared> {
    (0..count).map(|_| Shared::default()).collect()
}

fn known(wolf: &Shared) -> Known {
    Known(Rc::downgrade(wolf))
}

fn with_report<T: Save + Load>(value: &T) -> (T, LoadReport) {
    Loader::new().from_bytes(&savegame::to_bytes(value).unwrap()).unwrap()
}

#[test]
fn objects_that_key_each_others_maps_keep_every_entry() {
    let (wolves, pairs) = (pack(5), || (0..25).map(|pair| (pair / 5, pair % 5, pair as u8)));
    pairs().for_each(|(a, b, grudge)| _ = wolves[a].borrow_mut().grudges.insert(known(&wolves[b]), grudge));
    let (wolves, report) = with_report(&wolves);
    assert!(pairs().all(|(a, b, grudge)| wolves[a].borrow().grudges[&known(&wolves[b])] == grudge));
    assert!(report.is_empty(), "{report}");
}

#[test]
fn entries_with_dead_or_unsaved_keys_are_dropped_and_reported() {
    let (mut wolves, strays) = (pack(3), pack(2));
    let all = || wolves.iter().chain(&strays);
    let ranks: HashMap<_, _> = all().map(known).zip(1u8..).collect();
    let trails: HashSet<_> = all().map(|wolf| (7u8, known(wolf))).collect();
    wolves.truncate(1);
    let ((wolves, ranks, trails), report) = with_report(&(wolves, ranks, trails));
    assert!(ranks == HashMap::from([(known(&wolves[0]), 1)]) && trails == HashSet::from([(7, known(&wolves[0]))]));
    let reported: Vec<_> = report.dangling.iter().map(|dangling| (&*dangling.path, dangling.count)).collect();
    assert_eq!(reported, [("1[].key.0", 4), ("2[].1.0", 4)]);
}

#[test]
fn entries_go_when_their_keys_lose_their_last_owner_to_a_removed_field() {
    #[derive(Save)]
    struct Before {
        #[target]
        wolves: Vec<Shared>,
        #[target]
        strays: Vec<Shared>,
        ranks: HashMap<Known, u8>,
    }
    #[derive(Load)]
    #[removed(2, strays)]
    struct After {
        #[target]
        wolves: Vec<Shared>,
        ranks: HashMap<Known, u8>,
    }
    let (wolves, strays) = (pack(1), pack(2));
    let ranks = || wolves.iter().chain(&strays).map(known).zip(1u8..).collect::<HashMap<_, _>>();
    wolves[0].borrow_mut().grudges = ranks();
    let file = savegame::to_bytes(&Before { ranks: ranks(), wolves, strays }).unwrap();
    let (after, report) = Loader::new().from_bytes::<After>(&file).unwrap();
    let left = HashMap::from([(known(&after.wolves[0]), 1)]);
    assert!(after.ranks == left && after.wolves[0].borrow().grudges == left);
    assert_eq!(report.dangling.iter().map(|dangling| dangling.count).collect::<Vec<_>>(), [2, 2]);
}

#[test]
fn a_key_with_other_fields_outlives_its_weak_unless_it_then_equals_another() {
    #[derive(Save, Load)]
    struct Den {
        number: u8,
        builder: Known,
    }
    compare_by! { Den: |den| den.number; }
    let dens: HashSet<_> = (0..3).map(|number| Den { number, builder: Known(Weak::new()) }).collect();
    assert!(reload::<HashSet<Den>>(&dens) == dens);

    #[derive(PartialEq, Eq, Hash, Save, Load)]
    struct Bite {
        depth: u8,
        by: Known,
    }
    let bites: HashSet<_> = pack(3).iter().map(|wolf| Bite { depth: 1, by: known(wolf) }).collect();
    let (bites, report) = with_report(&bites);
    assert_eq!((bites.len(), report.dangling[0].count), (1, 2));
}

#[test]
fn shared_keys_whose_weaks_have_died_load_as_one() {
    let wolves = pack(1);
    let keys: HashSet<_> = wolves.iter().chain(&pack(3)).map(|wolf| Rc::new(known(wolf))).collect();
    let ((wolves, keys), report) = with_report(&(wolves, keys));
    assert!(keys == HashSet::from([known(&wolves[0]), Known(Weak::new())].map(Rc::new)));
    assert_eq!(report.dangling[0].count, 2);
}

/// Hash maps that hold equal wolves, and a list that tells those apart.
type Forest = (Vec<(HashMap<Owned, u8>, HashMap<Known, u8>)>, Vec<Shared>);

/// Each map's value for each wolf of the list.
fn values((maps, wolves): &Forest) -> Vec<Option<u8>> {
    let of = |wolf| {
        maps.iter().flat_map(move |(strong, weak)| [strong.get(&Owned(Rc::clone(wolf))), weak.get(&known(wolf))])
    };
    wolves.iter().flat_map(of).map(|value| value.copied()).collect()
}

#[test]
fn equal_objects_stay_distinct_keys_and_give_one_digest() {
    for seed in 0..200 {
        let forest = || -> Forest {
            let (random, wolves) = (&mut Rng::with_seed(seed), pack(6));
            let mut entries =
                || wolves.iter().filter_map(|wolf| Some((wolf, random.u8(..3).checked_sub(1)?))).collect::<Vec<_>>();
            let maps = (0..2).map(|_| {
                let strong = entries().into_iter().map(|(wolf, value)| (Owned(Rc::clone(wolf)), value)).collect();
                (strong, entries().into_iter().map(|(wolf, value)| (known(wolf), value)).collect())
            });
            (maps.collect(), wolves)
        };
        let digest = savegame::digest(&forest()).unwrap();
        assert!((0..4).all(|_| savegame::digest(&forest()).unwrap() == digest), "seed {seed}");
        assert_eq!(values(&reload(&forest())), values(&forest()), "seed {seed}");
    }
}

#[test]
fn equal_objects_are_told_apart_by_an_object_that_is_stored_after_them() {
    let world = || {
        let wolves = pack(5);
        let leader = Wolf { grudges: [(known(&wolves[3]), 1), (known(&wolves[1]), 2)].into(), ..Wolf::default() };
        (wolves.into_iter().map(Owned).collect::<HashSet<_>>(), Rc::new(RefCell::new(leader)))
    };
    assert!((0..20).all(|_| savegame::digest(&world()).unwrap() == savegame::digest(&world()).unwrap()));
    let ((wolves, leader), _) = with_report(&world());
    assert_eq!((wolves.len(), leader.borrow().grudges.len()), (5, 2));
    assert!(leader.borrow().grudges.keys().all(|wolf| wolves.contains(&Owned(wolf.0.upgrade().unwrap()))));
}

#[test]
fn equal_entries_with_several_objects_each_keep_their_pairs() {
    for seed in 0..200 {
        let (random, wolves) = (&mut Rng::with_seed(seed), pack(6));
        let pairs: Vec<_> = (0..6).map(|wolf| [wolf, random.usize(..6), random.usize(..6)]).collect();
        let mates = |mate: usize| -> HashMap<Owned, Shared> {
            pairs.iter().map(|pair| (Owned(Rc::clone(&wolves[pair[0]])), Rc::clone(&wolves[pair[mate]]))).collect()
        };
        let ((maps, wolves), _) = with_report(&([mates(1), mates(2)], wolves.clone()));
        for (pair, mate) in pairs.iter().flat_map(|pair| [(pair, 1), (pair, 2)]) {
            assert!(
                Rc::ptr_eq(&maps[mate - 1][&Owned(Rc::clone(&wolves[pair[0]]))], &wolves[pair[mate]]),
                "seed {seed}"
            );
        }
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Save, Load)]
struct Howl {
    #[save(skip)]
    serial: u8,
    pitch: u8,
}

/// The two that are saved alike are not neighbours.
const HOWLS: [Howl; 3] = [Howl { serial: 0, pitch: 5 }, Howl { serial: 1, pitch: 9 }, Howl { serial: 2, pitch: 5 }];

#[track_caller]
fn assert_refused(value: impl Save) {
    let error = savegame::to_bytes(&value).unwrap_err();
    assert!(error.kind() == ErrorKind::Unsavable && error.to_string().contains("would load as one"), "{error}");
}

#[test]
fn keys_that_would_load_as_one_are_refused() {
    #[derive(PartialEq, Eq, PartialOrd, Ord, Save)]
    #[save(transparent)]
    struct Echo(u8, #[save(skip)] u8);
    #[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
    struct Fine(u16);
    impl From<Fine> for u8 {
        fn from(fine: Fine) -> u8 {
            (fine.0 / 256) as u8
        }
    }
    #[derive(Save)]
    struct Rounded(#[save(with = BTreeSet<As<u8>>)] BTreeSet<Fine>);

    assert_refused(BTreeSet::from(HOWLS));
    assert_refused(IndexSet::from(HOWLS));
    assert_refused(BTreeMap::from(HOWLS.map(|howl| ((1u8, vec![Some(howl)]), 0u8))));
    assert_refused(BTreeSet::from([Echo(1, 1), Echo(1, 2)]));
    assert_refused(Rounded([Fine(1), Fine(2)].into()));
    let (shared, wolf) = (HOWLS.map(Rc::new), &pack(1)[0]);
    assert_refused(BTreeSet::from(shared.clone()));
    assert_refused((shared.clone(), HashSet::from(shared)));
    assert_refused((wolf, HashSet::from(HOWLS.map(|howl| (howl, known(wolf))))));
    assert_eq!(reload::<BTreeSet<Howl>>(&BTreeSet::from_iter(&HOWLS[..2])).len(), 2);
}

#[test]
fn ordered_keys_that_a_load_tells_apart_are_saved() {
    fn next(cx: &mut LoadContext) -> Result<u8> {
        cx.get::<std::ops::RangeFrom<u8>>().map(|serials| serials.next().unwrap())
    }
    #[derive(PartialEq, Eq, PartialOrd, Ord, Save, Load)]
    struct Counted(u8, #[save(skip = |cx| next(cx)?)] u8);
    #[derive(PartialEq, Eq, PartialOrd, Ord, Save, Load)]
    #[save(on_load = |hooked, cx| next(cx).map(|serial| hooked.0.serial = serial))]
    struct Hooked(Howl);

    let bytes =
        savegame::to_bytes(&(BTreeSet::from([Counted(1, 1), Counted(1, 2)]), BTreeSet::from(HOWLS.map(Hooked))));
    let loaded = Loader::new().context(0u8..).from_bytes::<(BTreeSet<Counted>, BTreeSet<Hooked>)>(&bytes.unwrap());
    let ((counted, hooked), _) = loaded.unwrap();
    assert_eq!((counted.len(), hooked.len()), (2, 3));
}
