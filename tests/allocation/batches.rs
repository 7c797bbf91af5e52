//! A `Vec` is gathered in batches and a `VecDeque` one by one, so their digests must agree.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use fastrand::Rng;
use savegame::{Arena, Load, Loader, Result, Save, SaveContext, SaveHelper, Saver, Targeter};
use savegame_test_support::raw::File;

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
}

fn some<T, C: FromIterator<T>>(random: &mut Rng, make: fn(&mut Rng) -> T) -> C {
    let len = if random.u8(..40) == 0 { random.usize(..200) } else { random.usize(..3) };
    (0..len).map(|_| make(random)).collect()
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
        order: if random.bool() { Order::Wait } else { Order::Guard(some(random, team)) },
        at: (random.f32(), [random.i16(..), 1, 2]),
        alive: random.bool(),
        name: random.bool().then(|| Box::new((some(random, Rng::alphabetic), random.bool().then(|| team(random))))),
        path: some(random, |random| some(random, |random| (random.u8(..), random.char(..)))),
        samples: some(random, |random| random.u16(..)),
        tags: some(random, |random| (random.u8(..), some(random, team))),
        inner,
        rival: Targeter::from_bits(random.u64(..)),
    }
}

#[track_caller]
fn assert_same_rows<T: Save + Load + PartialEq>(values: Vec<T>) {
    assert!(savegame_test_support::reload::<Vec<T>>(&values) == values);
    assert_eq!(savegame::digest(&values).unwrap(), savegame::digest(&VecDeque::from(values)).unwrap());
}

#[test]
fn a_batch_writes_the_rows_of_its_values() {
    let random = &mut Rng::with_seed(1);
    for len in [11, 12, 64, 65, 127, 128, 129, 140, 1000] {
        assert_same_rows((0..len).map(|_| unit(random)).collect());
        let mut arena: Arena<Unit> = (0..len).map(|_| unit(random)).collect();
        arena.retain(|_, _| random.u8(..4) > 0);
        assert!(savegame_test_support::reload::<Arena<Unit>>(&arena) == arena);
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
fn an_error_in_a_batch_has_its_whole_path() {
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
