//! Long collections are saved through windows, which must not show.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::num::NonZero;
use std::rc::Rc;
use std::time::Duration;

use fastrand::Rng;
use savegame::inspect::{SaveFile, Value};
use savegame::{Arena, As, Limits, Load, Loader, Result, Save, SaveContext, SaveHelper, Saver, Targeter};
use savegame_test_support::raw::File;
use savegame_test_support::reload;

#[derive(Debug, PartialEq, Save, Load)]
struct Unit {
    id: Wrapper,
    team: Team,
    order: Order,
    at: (f32, [i16; 3]),
    alive: bool,
    name: Option<Box<(String, Option<Team>)>>,
    path: Vec<Vec<(u8, char)>>,
    samples: Vec<u16>,
    tags: HashMap<u8, Vec<Team>>,
    inner: Arena<u8>,
    cargo: Option<Option<(u128, Option<[f32; 3]>)>>,
    cooldown: Option<Duration>,
    level: NonZero<u16>,
    #[save(with = As<u32>)]
    size: u16,
    #[target]
    rival: Targeter<Unit>,
}

#[derive(Debug, PartialEq, Save, Load)]
#[save(transparent)]
struct Wrapper(u64);

#[derive(Debug, PartialEq, Save, Load)]
enum Team {
    Red,
    Blue,
}

#[derive(Debug, PartialEq, Save, Load)]
enum Order {
    Wait,
    Guard(Vec<Team>),
    Move { to: [i32; 2], escort: Option<Team>, banner: String },
    Rest(()),
}

fn some<T, C: FromIterator<T>>(random: &mut Rng, make: fn(&mut Rng) -> T) -> C {
    let len = if random.u8(..40) == 0 { random.usize(..200) } else { random.usize(..3) };
    (0..len).map(|_| make(random)).collect()
}

fn maybe<T>(random: &mut Rng, make: fn(&mut Rng) -> T) -> Option<T> {
    random.bool().then(|| make(random))
}

fn team(random: &mut Rng) -> Team {
    if random.bool() { Team::Red } else { Team::Blue }
}

fn unit(random: &mut Rng) -> Unit {
    let mut inner: Arena<u8> = some(random, |random| random.u8(..));
    inner.retain(|_, _| random.bool());
    Unit {
        id: Wrapper(random.u64(..)),
        team: team(random),
        order: match random.u8(..4) {
            0 => Order::Wait,
            1 => Order::Guard(some(random, team)),
            2 => Order::Rest(()),
            _ => Order::Move {
                to: [random.i32(..), 3],
                escort: maybe(random, team),
                banner: some(random, Rng::alphabetic),
            },
        },
        at: (random.f32(), [random.i16(..), 1, 2]),
        alive: random.bool(),
        name: random.bool().then(|| Box::new((some(random, Rng::alphabetic), random.bool().then(|| team(random))))),
        path: some(random, |random| some(random, |random| (random.u8(..), random.char(..)))),
        samples: some(random, |random| random.u16(..)),
        tags: some(random, |random| (random.u8(..), some(random, team))),
        inner,
        cargo: maybe(random, |random| {
            maybe(random, |random| (random.u128(..), maybe(random, |random| [random.f32(); 3])))
        }),
        cooldown: maybe(random, |random| Duration::from_nanos(random.u64(..))),
        level: NonZero::<u16>::MIN | random.u16(..),
        size: random.u16(..),
        rival: Targeter::from_bits(random.u64(..)),
    }
}

/// Every value in a save, as the reader that knows no types finds it.
fn untyped(value: &impl Save) -> Value {
    SaveFile::from_bytes(savegame::to_bytes(value).unwrap(), Limits::default()).unwrap().get("").unwrap().unwrap()
}

fn leaves(value: &Value) -> Vec<String> {
    let children = value.children().flat_map(|(name, child)| [vec![name], leaves(&child)].concat());
    [format!("{:?}", value.item())].into_iter().chain(children).collect()
}

#[track_caller]
fn assert_same_rows<T: Save + Load + PartialEq>(values: Vec<T>) {
    assert!(reload::<Vec<T>>(&values) == values);
    assert_eq!(savegame::digest(&values).unwrap(), savegame::digest(&VecDeque::from(values)).unwrap());
}

#[test]
fn a_window_writes_what_each_value_does_alone() {
    let random = &mut Rng::with_seed(1);
    for len in [15, 16, 17, 255, 256, 257, 600] {
        let units: Vec<Unit> = (0..len).map(|_| unit(random)).collect();
        let together: Vec<_> = untyped(&units).children().map(|(_, unit)| leaves(&unit)).collect();
        assert!(together == units.iter().map(|unit| leaves(&untyped(unit))).collect::<Vec<_>>());
        assert_same_rows(units);
    }
}

#[test]
fn arenas_maps_and_boxes_round_trip_through_windows() {
    let random = &mut Rng::with_seed(2);
    for (len, vacant_eighths) in [(17, 0), (256, 1), (300, 4), (700, 7), (600, 8), (513, 0)] {
        let mut arena: Arena<Unit> = (0..len).map(|_| unit(random)).collect();
        arena.retain(|_, _| random.u8(..8) >= vacant_eighths);
        assert!(reload::<Arena<Unit>>(&arena) == arena);
        let map: BTreeMap<(u16, i8), Box<Unit>> = (0..len).map(|key| ((key, -1), Box::new(unit(random)))).collect();
        assert!(reload::<BTreeMap<_, _>>(&map) == map);
    }
}

#[test]
fn a_reused_window_keeps_nothing_of_the_last_save() {
    let (random, mut saver) = (&mut Rng::with_seed(3), Saver::new());
    let held = RefCell::new(0u8);
    for len in [300, 40, 290, 16] {
        let units: Vec<Unit> = (0..len).map(|_| unit(random)).collect();
        assert!(saver.to_bytes(&units).unwrap() == savegame::to_bytes(&units).unwrap());
        let (_borrow, failing) = (held.borrow_mut(), vec![(Some(Some(1u32)), &held); 99]);
        saver.to_bytes(&failing).unwrap_err();
    }
}

#[test]
fn recursive_and_shared_values_keep_their_order() {
    #[derive(PartialEq, Save, Load)]
    struct Tree(u8, Vec<Tree>, Vec<(u8, u8)>);
    fn tree(depth: u8, number: u8) -> Tree {
        Tree(number, (0..depth.min(1) * 13).map(|child| tree(depth - 1, child)).collect(), vec![(depth, number); 14])
    }
    assert_same_rows((0..20).map(|number| (number, tree(2, number))).collect());
    assert_same_rows((0..20u8).map(|number| (Rc::new(number), Rc::new(number + 100))).collect());
}

#[test]
fn large_elements_among_small_ones_still_make_small_blocks() {
    let size = |index| if index < 200 { 1 } else { 50_000 };
    let layers: Vec<_> = (0..240).map(|index| (vec![index; size(index)], "x".repeat(size(index)))).collect();
    let file = File::parse(&Saver::new().threads(1).to_bytes::<[(Vec<u8>, String)]>(&layers).unwrap());
    assert!(file.blocks().count() > 2 && file.blocks().all(|block| block.raw_size < 5 << 18));
    assert!(Loader::new().threads(1).from_bytes::<Vec<(Vec<u8>, String)>>(&file.to_bytes()).unwrap().0 == layers);
}

#[test]
fn an_error_in_a_window_has_its_whole_path() {
    let cells: Vec<_> = (0..300).map(|_| (0u8, Some(vec![RefCell::new(0u8); 20]))).collect();
    let _held = cells[150].1.as_ref().unwrap()[17].borrow_mut();
    assert_eq!(savegame::to_bytes(&cells).unwrap_err().path(), "[150].1[17]");
}

#[test]
fn the_games_code_runs_once_for_each_value_and_in_order() {
    #[derive(Save)]
    #[save(helper = Visit)]
    struct Watched(u16);
    #[derive(Save)]
    struct Visit;
    impl SaveHelper<Watched> for Visit {
        fn save(owner: &Watched, cx: &mut SaveContext<'_>) -> Result<Self> {
            cx.get::<Vec<u16>>().map(|visits| visits.push(owner.0)).map(|()| Self)
        }
    }
    let pairs: Vec<_> = (0..200).map(|index| (Watched(2 * index), Watched(2 * index + 1))).collect();
    let mut saver = Saver::new().context(Vec::<u16>::new());
    saver.to_bytes(&pairs).unwrap();
    assert!(saver.context_mut::<Vec<u16>>().unwrap().iter().copied().eq(0..400));
}

#[test]
fn blocks_may_end_inside_the_values_of_a_window() {
    let layer = |index: u32| {
        (index, index.is_multiple_of(3).then_some(index as u16), vec![index as u8; index as usize % 7 * 9_000])
    };
    let layers: Vec<_> = (0..400).map(layer).collect();
    let bytes = savegame::to_bytes(&layers).unwrap();
    assert!(File::parse(&bytes).blocks().count() > 8);
    assert!(savegame::from_bytes::<Vec<(u32, Option<u16>, Vec<u8>)>>(&bytes).unwrap() == layers);
    let arena: Arena<_> = layers.into_iter().collect();
    assert!(reload::<Arena<_>>(&arena) == arena);
}

#[test]
fn only_the_first_field_that_fails_is_reported() {
    #[derive(Save)]
    enum Chest<'a> {
        Locked { key: u8, lid: &'a RefCell<u8>, floor: &'a RefCell<u8> },
    }
    let (open, held) = (RefCell::new(0), RefCell::new(0));
    let _borrow = held.borrow_mut();
    let chest = |index| Chest::Locked {
        key: 1,
        lid: if index < 70 { &open } else { &held },
        floor: if index < 70 { &open } else { &held },
    };
    assert_eq!(savegame::to_bytes(&(0..99).map(chest).collect::<Vec<_>>()).unwrap_err().path(), "[70].Locked.lid");
    assert_eq!(savegame::to_bytes(&chest(70)).unwrap_err().path(), "Locked.lid");
}

#[test]
fn depth_is_counted_below_a_window_as_it_is_elsewhere() {
    #[derive(Debug, Save, Load)]
    struct Link(Option<Box<Link>>);
    #[derive(Debug, Save, Load)]
    struct Inner(u8, Vec<(u8, Box<Link>)>);
    #[derive(Debug, Save, Load)]
    struct Outer(u8, Inner);
    let chain = |links| (1..links).fold(Link(None), |next, _| Link(Some(Box::new(next))));
    let outer = |index| Outer(0, Inner(0, vec![(0, Box::new(chain(if index == 250 { 8 } else { 1 })))]));
    let outers: Vec<_> = (0..300).map(outer).collect();
    let bytes = savegame::to_bytes(&outers).unwrap();
    for (depth, fits) in [(9, false), (10, true)] {
        let limits = Limits::default().max_depth(depth);
        assert_eq!(Saver::new().limits(limits).to_bytes(&outers).is_ok(), fits);
        assert_eq!(Loader::new().limits(limits).from_bytes::<Vec<Outer>>(&bytes).is_ok(), fits);
    }
}

#[test]
fn windows_inside_a_recursive_type_keep_their_rows_in_order() {
    #[derive(Debug, PartialEq, Save, Load)]
    #[save(transparent)]
    struct Point((u16, u8));
    type Branch<Number, Points> = Option<(Vec<Number>, Points, Box<Fork>)>;
    #[derive(Debug, PartialEq, Save, Load)]
    struct Fork {
        left: Branch<NonZero<u16>, Vec<Point>>,
        right: Branch<u16, VecDeque<(u16, u8)>>,
    }
    fn fork(depth: u16) -> Fork {
        let numbers = || 1 + depth..1 + depth + depth * depth * 20;
        let points = || numbers().map(|number| (number, depth as u8));
        let left =
            || (numbers().filter_map(NonZero::new).collect(), points().map(Point).collect(), Box::new(fork(depth - 1)));
        let right = || (numbers().rev().collect(), points().rev().collect(), Box::new(fork(depth - 1)));
        Fork { left: (depth > 0).then(left), right: (depth > 0).then(right) }
    }
    assert!(reload::<Fork>(&fork(5)) == fork(5));
}
