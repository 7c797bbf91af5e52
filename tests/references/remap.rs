//! `Arena::append` and remapping.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::fmt::Debug;

use fastrand::Rng;
use savegame::{Adapter, Arena, As, Load, LoadContext, Remapper, Result, Save, SaveContext, Targeter};
use savegame_test_support::reload;

#[derive(Save, Load, Debug, PartialEq, Default, Clone)]
struct Pole {
    name: u32,
    #[target]
    wires: Vec<Handle>,
}

type Handle = Targeter<Pole>;

fn poles(names: std::ops::Range<u32>) -> Arena<Pole> {
    names.map(|name| Pole { name, wires: Vec::new() }).collect()
}

/// Pastes two poles into a world of one, and remaps `build(first, second)`. The first's new
/// handle is the second's old one, so a handle that is mapped twice or not at all shows.
#[track_caller]
fn assert_remaps<T: Load + PartialEq + Debug>(build: impl Fn(Handle, Handle) -> T) {
    let pasted = poles(1..3);
    let old: Vec<_> = pasted.keys().collect();
    let mut value = build(old[0], old[1]);
    let mut world = poles(0..1);
    world.append(pasted).apply(&mut value);
    let new: Vec<_> = world.keys().skip(1).collect();
    assert_eq!(new[0], old[1]);
    assert_eq!(value, build(new[0], new[1]));
}

#[test]
fn handles_are_remapped_inside_every_container() {
    assert_remaps(|a, _| a);
    assert_remaps(|a, b| (Some(a), None::<Handle>, Handle::NULL, 7u8, Box::new([a, b])));
    assert_remaps(|a, b| (vec![vec![a], vec![b, a]], VecDeque::from([a, b]), LinkedList::from([b])));
    assert_remaps(|a, b| (Box::<[_]>::from([a, b]), std::borrow::Cow::<[_]>::Owned(vec![a])));
    assert_remaps(|a, b| [Ok(a), Err(b)]);
    assert_remaps(|a, b| (std::cell::Cell::new(a), std::cell::RefCell::new(b)));
    assert_remaps(|a, b| [a, b].into_iter().collect::<Arena<_>>());
    assert_remaps(|a, b| (smallvec::SmallVec::from([a, b]), arrayvec::ArrayVec::from([a, b])));
}

#[test]
fn overlapping_old_and_new_handles_are_mapped_once_as_keys() {
    assert_remaps(|a, b| HashMap::from([(a, b), (b, a)]));
    assert_remaps(|a, b| BTreeMap::from([((1u8, a), vec![a]), ((1, b), vec![b])]));
    assert_remaps(|a, b| (HashSet::from([a, b]), BTreeSet::from([Some(a), Some(b), None])));
    assert_remaps(|a, b| BTreeMap::from([(BTreeSet::from([a]), 1u8), (BTreeSet::from([b]), 2)]));
    assert_remaps(|a, b| (indexmap::IndexMap::from([(b, 1u8), (a, 2)]), indexmap::IndexSet::from([b, a])));
}

#[test]
fn ordered_collections_are_in_order_after_remapping() {
    // The world's free list hands out its slots backwards.
    let (mut world, pasted) = (poles(0..3), poles(3..6));
    world.clear();
    let mut value: (BTreeSet<_>, BinaryHeap<_>, indexmap::IndexSet<_>) =
        (pasted.keys().collect(), pasted.keys().collect(), pasted.keys().collect());
    world.append(pasted).apply(&mut value);
    let names = |handles: Vec<Handle>| handles.into_iter().map(|handle| world[handle].name).collect::<Vec<_>>();
    assert_eq!(names(value.0.into_iter().collect()), [5, 4, 3]);
    assert_eq!(names(std::iter::from_fn(|| value.1.pop()).collect()), [3, 4, 5]);
    assert_eq!(names(value.2.into_iter().collect()), [3, 4, 5]);
}

#[test]
fn handles_are_remapped_inside_derived_types() {
    #[derive(Save, Load, Debug, PartialEq)]
    enum Order {
        Idle,
        Follow(#[target] Handle),
        Patrol {
            #[target]
            route: Vec<Handle>,
            then: Box<Order>,
        },
    }
    #[derive(Save, Load, Debug, PartialEq, Eq, Hash)]
    #[save(transparent)]
    struct Key(#[target] Handle);
    #[derive(Save, Load, Debug, PartialEq)]
    struct Unmarked {
        orders: HashMap<Key, Order>,
    }

    assert_remaps(|a, b| {
        let patrol = Order::Patrol { route: vec![a, b], then: Box::new(Order::Follow(a)) };
        Unmarked { orders: HashMap::from([(Key(a), patrol), (Key(b), Order::Idle)]) }
    });
}

#[test]
fn generic_fields_are_remapped_without_a_mark() {
    #[derive(Save, Load, Debug, PartialEq)]
    struct Pair<T, U>(T, Vec<Option<U>>);
    #[derive(Save, Load, Debug, PartialEq)]
    struct Aim<T: 'static>(Targeter<T>);

    assert_remaps(|a, b| Pair(a, vec![Some(Pair(7u8, vec![Some(b)]))]));
    assert_remaps(|a, _| Aim(a));
}

#[derive(Debug, PartialEq, Clone)]
struct Foreign(Handle);

impl From<Foreign> for (Handle,) {
    fn from(foreign: Foreign) -> Self {
        (foreign.0,)
    }
}

impl From<(Handle,)> for Foreign {
    fn from((handle,): (Handle,)) -> Self {
        Self(handle)
    }
}

struct Unwrapped;

impl Adapter<Foreign> for Unwrapped {
    type Saved<'a> = Handle;
    type Loaded = Handle;

    fn save(foreign: &Foreign, _: &mut SaveContext) -> Result<Handle> {
        Ok(foreign.0)
    }

    fn load(handle: Handle, _: &mut LoadContext) -> Result<Foreign> {
        Ok(Foreign(handle))
    }

    fn remap(foreign: &mut Foreign, remapper: &mut Remapper) {
        remapper.apply(&mut foreign.0);
    }
}

#[test]
fn handles_are_remapped_through_adapters() {
    #[derive(Save, Load, Debug, PartialEq)]
    struct Adapted {
        #[target]
        #[save(with = As<(Handle,)>)]
        proxied: Foreign,
        #[target]
        #[save(with = BTreeMap<_, Vec<(Unwrapped, _)>>)]
        nested: BTreeMap<Handle, Vec<(Foreign, Handle)>>,
    }
    assert_remaps(|a, b| Adapted { proxied: Foreign(a), nested: BTreeMap::from([(a, vec![(Foreign(b), a)])]) });
}

#[test]
fn handles_into_other_arenas_are_left_alone() {
    let chest = Arena::new().insert("chest".to_owned());
    assert_remaps(|a, _| (a, chest, BTreeSet::from([chest])));
}

#[test]
fn other_kinds_of_id_are_not_taken_for_handles_into_an_arena_of_them() {
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Node(u64);

    impl savegame::foreign::ForeignId for Node {
        const NONE: Self = Self(0);

        fn to_bits(id: Self) -> u64 {
            id.0
        }

        fn from_bits(bits: u64) -> Self {
            Self(bits)
        }
    }
    savegame::foreign_id!(Node);

    let mut nodes = Arena::new();
    nodes.append([Node(7)].into_iter().collect());
    assert_eq!(nodes.values().collect::<Vec<_>>(), [&Node(7)]);
}

#[test]
fn a_stale_handle_becomes_null_and_takes_the_entry_that_it_keys() {
    let mut pasted = poles(0..1);
    let stale = pasted.keys().next().unwrap();
    pasted.remove(stale);
    let live = pasted.insert(Pole { name: 1, wires: vec![stale] });
    let beyond = poles(0..9).keys().next_back().unwrap();

    let mut world = poles(2..12);
    let remap = world.append(pasted);
    let new = remap.get(live).unwrap();
    assert_eq!([stale, beyond, Handle::NULL].map(|old| remap.get(old)), [None; 3]);
    assert_eq!(world[new].wires, [Handle::NULL]);

    let mut value = (
        [stale, beyond, live],
        HashSet::from([stale, live, Handle::NULL]),
        BTreeMap::from([((stale, live), live), ((live, live), stale)]),
        BTreeSet::from([BTreeSet::from([stale, live])]),
    );
    remap.apply(&mut value);
    let expected = (
        [Handle::NULL, Handle::NULL, new],
        HashSet::from([new, Handle::NULL]),
        BTreeMap::from([((new, new), Handle::NULL)]),
        BTreeSet::from([BTreeSet::from([new])]),
    );
    assert_eq!(value, expected);
}

/// Poles wired at random, of which some have since been removed or replaced.
fn tangle(rng: &mut Rng, first_name: u32) -> Arena<Pole> {
    let (mut arena, mut ever) = (Arena::new(), Vec::new());
    for name in first_name..first_name + rng.u32(..40) {
        ever.push(arena.insert(Pole { name, wires: Vec::new() }));
        if rng.u8(..3) == 0 {
            arena.remove(*rng.choice(&ever).unwrap());
        }
    }
    arena.values_mut().for_each(|pole| pole.wires = (0..3).map(|_| *rng.choice(&ever).unwrap()).collect());
    arena
}

/// Each pole's name, and the names at the other ends of its wires.
fn wiring(arena: &Arena<Pole>) -> BTreeMap<u32, Vec<Option<u32>>> {
    let ends = |pole: &Pole| pole.wires.iter().map(|&wire| arena.get(wire).map(|end| end.name)).collect();
    arena.values().map(|pole| (pole.name, ends(pole))).collect()
}

#[test]
fn pasting_a_loaded_blueprint_keeps_both_graphs() {
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let (mut world, blueprint) = (tangle(rng, 0), tangle(rng, 100));
        let expected: BTreeMap<_, _> = wiring(&world).into_iter().chain(wiring(&blueprint)).collect();
        let remap = world.append(reload(&blueprint));
        assert_eq!(wiring(&world), expected, "seed {seed}");
        assert!(blueprint.iter().all(|(old, pole)| world[remap.get(old).unwrap()].name == pole.name));
    }
}
