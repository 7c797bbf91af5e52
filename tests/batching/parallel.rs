//! `Parallel` changes where blocks are cut and which threads gather them, and nothing else.

use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

use savegame::{
    Adapter, Arena, Capture, Error, ErrorKind, Limits, Load, LoadContext, Loader, Parallel, Result, Save, SaveContext,
    Saver, Targeter, digest, from_bytes, to_bytes,
};

/// A collection with the adapter.
#[derive(Save, Load, PartialEq)]
struct Divided<C> {
    before: u8,
    #[save(with = Parallel)]
    values: C,
    after: u8,
}

/// The same without it.
#[derive(Save, Load, PartialEq)]
struct Whole<C> {
    before: u8,
    values: C,
    after: u8,
}

fn divided<C>(values: C) -> Divided<C> {
    Divided { before: 1, values, after: 2 }
}

fn captured(saver: &mut Saver, value: &impl Save, capture: &mut Capture) -> Result<Vec<u8>> {
    saver.capture(value, capture)?;
    saver.capture_to_bytes(capture)
}

/// Checks that every way to save gives one file, which loads with and without the adapter.
fn check<C: Save + Load + PartialEq>(values: C, capture: &mut Capture)
where
    Divided<C>: Save + Load,
{
    let world = divided(values);
    let bytes = to_bytes(&world).unwrap();
    for threads in [1, 3] {
        assert!(captured(&mut Saver::new().threads(threads), &world, capture).unwrap() == bytes);
    }
    assert!(from_bytes::<Divided<C>>(&bytes).unwrap() == world);
    let whole: Whole<C> = from_bytes(&bytes).unwrap();
    assert!(whole.values == world.values && (whole.before, whole.after) == (1, 2));
    assert_eq!(digest(&whole).unwrap(), digest(&world).unwrap());
}

#[derive(Save, Load, PartialEq)]
enum Order {
    Idle,
    Say(String),
    Then(Box<Order>, [u16; 3]),
}

#[derive(Save, Load, PartialEq)]
struct Unit {
    health: Option<u32>,
    order: Order,
    stock: HashMap<String, u8>,
    /// Makes few units large.
    memory: Vec<u64>,
    #[target]
    rival: Targeter<Unit>,
}

fn order(random: &mut fastrand::Rng) -> Order {
    match random.u8(..3) {
        0 => Order::Idle,
        1 => Order::Say(random.u64(..).to_string()),
        _ => Order::Then(Box::new(order(random)), [random.u16(..); 3]),
    }
}

fn unit(random: &mut fastrand::Rng) -> Unit {
    Unit {
        health: random.bool().then(|| random.u32(..)),
        order: order(random),
        stock: (0..random.u8(..3)).map(|count| (random.u8(..).to_string(), count)).collect(),
        memory: vec![random.u64(..); random.usize(..500)],
        rival: Targeter::NULL,
    }
}

#[test]
fn a_collection_of_any_length_loads_and_keeps_its_digest() {
    let (mut random, mut capture) = (fastrand::Rng::with_seed(1), Capture::new());
    for len in [5000, 0, 1, 2, 17, 300, 2100, 2500, 3333] {
        check((0..len).map(|_| unit(&mut random)).collect::<Vec<_>>(), &mut capture);
    }
    check((0..900_001).collect::<Box<[u64]>>(), &mut capture);
    check(vec![(); 1000], &mut capture);
}

#[test]
fn an_arena_keeps_its_handles_and_its_free_list() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut arena: Arena<Unit> = (0..6000).map(|_| unit(&mut random)).collect();
    let mut handles: Vec<_> = arena.iter().map(|(handle, _)| handle).collect();
    random.shuffle(&mut handles);
    handles[..2000].iter().for_each(|&handle| _ = arena.remove(handle));
    handles[2000..].windows(2).for_each(|pair| arena[pair[0]].rival = pair[1]);

    let world = divided(arena);
    let mut loaded = from_bytes::<Divided<Arena<Unit>>>(&to_bytes(&world).unwrap()).unwrap().values;
    let mut arena = world.values;
    for _ in 0..1000 {
        assert!(loaded.insert(unit(&mut random)) == arena.insert(unit(&mut random)));
    }
    check(arena, &mut Capture::new());
}

#[test]
fn it_nests_in_batches_in_itself_and_in_keys() {
    #[derive(Save, Load, PartialEq, Eq, Hash)]
    struct Layer {
        height: u32,
        #[save(with = Parallel)]
        cells: Vec<u64>,
    }
    let layer = |height| Layer { height, cells: (0..if height % 20 == 5 { 600_000 } else { 3 }).collect() };
    check((0..70).map(layer).collect::<Vec<_>>(), &mut Capture::new());
    check((0..4).map(|index| layer(5 + 20 * index)).collect::<Vec<_>>(), &mut Capture::new());
    check(vec![(4..7).map(layer).collect::<HashSet<_>>()], &mut Capture::new());
}

#[test]
fn large_elements_before_many_small_ones_do_not_make_a_block_of_each() {
    let rows: Vec<_> = (0..50_000).map(|row| vec![7u8; if row == 0 { 3 << 20 } else { 1 }]).collect();
    assert!(to_bytes(&divided(rows)).unwrap().len() < 5000);
}

#[test]
fn shared_objects_stay_shared() {
    let shared = Arc::new(5u8);
    let world = divided(vec![(vec![0u64; 1000], Arc::clone(&shared)); 1000]);
    let bytes = captured(&mut Saver::new().threads(2), &world, &mut Capture::new()).unwrap();
    let loaded: Divided<Vec<(Vec<u64>, Arc<u8>)>> = from_bytes(&bytes).unwrap();
    assert_eq!(Arc::strong_count(&loaded.values[0].1), 1000);
}

type Call = dyn Fn(usize, &mut SaveContext<'_>) -> Result<()> + Send + Sync;

/// Saves as `len` numbers, after calling its function with its index.
#[derive(Save)]
#[save(with = Calling)]
struct Probe {
    index: usize,
    len: usize,
    call: Arc<Call>,
}

struct Calling;

impl Adapter<Probe> for Calling {
    type Saved<'a> = Vec<u64>;
    type Loaded = Vec<u64>;

    fn save(probe: &Probe, cx: &mut SaveContext<'_>) -> Result<Vec<u64>> {
        (probe.call)(probe.index, cx).map(|()| vec![0; probe.len])
    }

    fn load(_: Vec<u64>, _: &mut LoadContext<'_>) -> Result<Probe> {
        Err(Error::custom("probes are only saved"))
    }
}

fn probes(call: impl Fn(usize, &mut SaveContext<'_>) -> Result<()> + Send + Sync + 'static) -> Divided<Vec<Probe>> {
    let call: Arc<Call> = Arc::new(call);
    divided((0..1000).map(|index| Probe { index, len: 1000, call: Arc::clone(&call) }).collect())
}

/// Checks that a capture visits each probe once, and that the last is on another thread than the one at `waiting`.
fn check_threads(waiting: usize, len: fn(usize) -> usize) {
    let seen = Arc::new((Mutex::new(HashMap::<usize, ThreadId>::new()), Condvar::new()));
    let shared = Arc::clone(&seen);
    let mut world = probes(move |index, _| {
        let mut threads = shared.0.lock().unwrap();
        assert!(threads.insert(index, thread::current().id()).is_none());
        shared.1.notify_all();
        // An early piece waits for the last, which another thread must then take.
        let is_waiting = |threads: &mut HashMap<_, _>| index == waiting && !threads.contains_key(&999);
        drop(shared.1.wait_timeout_while(threads, Duration::from_secs(60), is_waiting));
        Ok(())
    });
    world.values.iter_mut().for_each(|probe| probe.len = len(probe.index));
    Saver::new().threads(2).capture(&world, &mut Capture::new()).unwrap();
    let threads = seen.0.lock().unwrap();
    assert!(threads.len() == 1000 && threads[&waiting] != threads[&999]);
}

#[test]
fn a_capture_uses_another_thread_and_visits_each_element_once() {
    check_threads(100, |_| 1000);
}

#[test]
fn empty_elements_at_the_start_do_not_hide_the_large_ones() {
    check_threads(600, |index| if index < 500 { 0 } else { 4000 });
}

#[test]
fn elements_that_share_a_lock_do_not_find_it_held_by_each_other() {
    static FACTION: Mutex<[u64; 8]> = Mutex::new([7; 8]);
    let world = divided(vec![&FACTION; 200_000]);
    assert!(captured(&mut Saver::new().threads(4), &world, &mut Capture::new()).unwrap() == to_bytes(&world).unwrap());
    let _held = FACTION.lock().unwrap();
    assert_eq!(Saver::new().threads(4).capture(&world, &mut Capture::new()).unwrap_err().path(), "values[0]");
}

#[test]
fn a_piece_that_fails_once_leaves_no_blocks_behind() {
    let has_failed = AtomicBool::new(false);
    let world = probes(move |index, _| match index == 998 && !has_failed.swap(true, Ordering::Relaxed) {
        true => Err(Error::custom("busy")),
        false => Ok(()),
    });
    assert!(captured(&mut Saver::new().threads(2), &world, &mut Capture::new()).unwrap() == to_bytes(&world).unwrap());
}

#[test]
fn every_element_sees_the_context_and_what_is_lent() {
    let (mut saver, mut capture) = (Saver::new().threads(2).context(0u32), Capture::new());
    saver.capture(&probes(|_, cx| cx.get::<u32>().map(|count| *count += 1)), &mut capture).unwrap();
    assert_eq!(saver.context_mut(), Some(&mut 1000u32));
    let world = probes(|_, cx| cx.lent::<u8>().map(drop));
    Saver::new().threads(2).lend(&7u8).capture(&world, &mut capture).unwrap();
}

#[test]
fn the_first_failure_is_reported_under_its_own_index_and_a_panic_is_passed_on() {
    let (mut saver, mut capture) = (Saver::new().threads(3), Capture::new());
    for first in [0, 20, 500, 999] {
        let world = probes(move |index, _| if index < first { Ok(()) } else { Err(Error::custom("jammed")) });
        for error in [saver.capture(&world, &mut capture).unwrap_err(), to_bytes(&world).unwrap_err()] {
            assert_eq!(error.path(), format!("values[{first}]"));
        }
    }
    let world = probes(|index, _| match index {
        200 => Err(Error::custom("jammed")),
        900 => std::panic::panic_any(7u8),
        _ => Ok(()),
    });
    assert_eq!(saver.capture(&world, &mut capture).unwrap_err().path(), "values[200]");
    let world = probes(|index, _| if index < 500 { Ok(()) } else { std::panic::panic_any(7u8) });
    let panic = catch_unwind(AssertUnwindSafe(|| saver.capture(&world, &mut capture))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&7u8));
    let world = probes(|_, _| Ok(()));
    assert!(captured(&mut saver, &world, &mut capture).unwrap() == to_bytes(&world).unwrap());
}

#[test]
fn what_is_captured_at_the_edge_of_a_limit_loads_under_it() {
    let (world, mut capture) = (divided(vec![vec![1u64; 1000]; 1000]), Capture::new());
    for limit in [Limits::max_bytes, Limits::max_memory] {
        let saver = |bytes, threads| Saver::new().limits(limit(Limits::default(), bytes)).threads(threads);
        let (mut refused, mut taken) = (1 << 20, 1 << 27);
        while taken - refused > 1 {
            let middle = u64::midpoint(refused, taken);
            *if saver(middle, 2).capture(&world, &mut capture).is_ok() { &mut taken } else { &mut refused } = middle;
        }
        assert_eq!(saver(refused, 1).to_bytes(&world).unwrap_err().kind(), ErrorKind::LimitExceeded);
        let bytes = saver(taken, 1).to_bytes(&world).unwrap();
        let loaded = Loader::new().limits(limit(Limits::default(), taken)).from_bytes::<Divided<Vec<Vec<u64>>>>(&bytes);
        assert!(loaded.unwrap().0 == world);
    }
}
