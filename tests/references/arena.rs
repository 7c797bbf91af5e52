//! `Arena` and `Targeter`.

use std::collections::{BTreeMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use fastrand::Rng;
use savegame::{Arena, Load, Save, Targeter};
use savegame_test_support::raw::{Block, File};
use savegame_test_support::{assert_round_trip, reload};

/// An arena that is saved and loaded now and then, one that never is, and the map that both must equal.
#[derive(Default)]
struct Model {
    saved: Arena<u32>,
    unsaved: Arena<u32>,
    map: BTreeMap<Targeter<u32>, u32>,
    ever: Vec<Targeter<u32>>,
}

impl Model {
    fn both<R: PartialEq + std::fmt::Debug>(&mut self, act: impl Fn(&mut Arena<u32>) -> R) -> R {
        let result = act(&mut self.saved);
        assert_eq!(act(&mut self.unsaved), result);
        result
    }

    fn step(&mut self, rng: &mut Rng) {
        let (value, target) = (rng.u32(..1000), rng.choice(&self.ever).copied().unwrap_or_default());
        match rng.u8(..100) {
            0..40 => {
                let new = self.both(|arena| arena.insert(value));
                assert!(!new.is_null() && !self.ever.contains(&new), "{new:?} was handed out before");
                self.ever.push(new);
                self.map.insert(new, value);
            }
            40..75 => assert_eq!(self.both(|arena| arena.remove(target)), self.map.remove(&target)),
            75..85 => {
                let replace = |old: &mut u32| std::mem::replace(old, value);
                assert_eq!(
                    self.both(|arena| arena.get_mut(target).map(replace)),
                    self.map.get_mut(&target).map(replace)
                );
            }
            85..88 => {
                self.both(|arena| arena.retain(|_, kept| *kept % 4 != value % 4));
                self.map.retain(|_, kept| *kept % 4 != value % 4);
            }
            88 => {
                assert_eq!(self.both(|arena| arena.drain().collect::<BTreeMap<_, _>>()), std::mem::take(&mut self.map))
            }
            89 => {
                self.both(Arena::clear);
                self.map.clear();
            }
            _ => (self.saved, self.ever) = reload(&(&self.saved, &self.ever)),
        }
    }

    fn check(&self) {
        let Self { saved, unsaved, map, ever } = self;
        assert_eq!(saved, unsaved);
        assert_eq!((saved.len(), saved.is_empty()), (map.len(), map.is_empty()));
        assert!(saved.iter().eq(map.iter().map(|(&target, value)| (target, value))));
        for &target in ever {
            assert_eq!((saved.get(target), saved.contains(target)), (map.get(&target), map.contains_key(&target)));
        }
    }
}

#[test]
fn an_arena_acts_as_a_map_whether_or_not_it_is_saved() {
    for seed in 0..12 {
        let (mut model, mut rng) = (Model::default(), Rng::with_seed(seed));
        for _ in 0..400 {
            model.step(&mut rng);
            model.check();
        }
    }
}

#[test]
fn insert_five_remove_two_save_load_insert_three() {
    let mut unsaved = Arena::new();
    let first = ['a', 'b', 'c', 'd', 'e'].map(|letter| unsaved.insert(letter));
    unsaved.remove(first[3]);
    unsaved.remove(first[1]);
    let mut loaded: Arena<char> = reload(&unsaved);
    for letter in ['x', 'y', 'z'] {
        assert_eq!(loaded.insert(letter), unsaved.insert(letter));
    }
    assert!(loaded.iter().eq(&unsaved));
    assert_eq!(loaded.values().collect::<String>(), "axcyez");
}

#[test]
fn a_handle_to_a_reused_slot_stays_dead_and_the_live_one_resolves() {
    let mut chests = Arena::new();
    let dead = chests.insert("oak");
    chests.remove(dead);
    let live = chests.insert("iron");
    assert_eq!(dead.to_bits() as u32, live.to_bits() as u32, "the slot should be reused");

    let (mut chests, handles): (Arena<String>, [Targeter<String>; 3]) = reload(&(chests, [dead, live, Targeter::NULL]));
    assert_eq!(handles.map(Targeter::to_bits), [dead, live, Targeter::NULL].map(Targeter::to_bits));
    assert_eq!(handles.map(|handle| chests.get(handle).map(String::as_str)), [None, Some("iron"), None]);
    assert_eq!((chests.remove(handles[0]), chests.len()), (None, 1));
}

#[test]
fn a_slot_whose_generations_run_out_is_never_used_again() {
    let worn = Block::new().numbers(0, 4, &[1]).numbers(1, 4, &[(u32::MAX - 1).into()]).numbers(2, 4, &[0]);
    let mut arena: Arena<u8> =
        savegame::from_bytes(&File::of(&Arena::<u8>::new()).with_blocks([worn]).to_bytes()).unwrap();
    let last = arena.insert(1);
    assert_eq!(last.to_bits(), u64::from(u32::MAX) << 32);
    assert_eq!(arena.remove(last), Some(1));
    assert_round_trip(&arena);
    for mut arena in [reload(&arena), arena] {
        assert_eq!(arena.insert(2).to_bits() as u32, 1);
        assert_eq!([last, Targeter::from_bits(1 << 32)].map(|old| arena.get(old)), [None, None]);
    }
}

#[test]
fn a_chain_of_a_million_handles_loads_on_a_small_stack() {
    #[derive(Save, Load)]
    struct Link(#[target] Targeter<Link>);

    let test = || {
        let mut links = Arena::new();
        let head = (0..1_000_000).fold(Targeter::NULL, |next, _| links.insert(Link(next)));
        let (links, head): (Arena<Link>, Targeter<Link>) = reload(&(links, head));
        let walk = std::iter::successors(links.get(head), |link| links.get(link.0));
        assert_eq!(walk.count(), 1_000_000);
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_free_list_in_any_order_survives_across_blocks() {
    let mut arena: Arena<()> = std::iter::repeat_n((), 200_000).collect();
    let mut handles: Vec<_> = arena.keys().collect();
    Rng::with_seed(1).shuffle(&mut handles);
    handles[1000..].iter().for_each(|&handle| arena.remove(handle).unwrap());
    let bytes = savegame::to_bytes(&arena).unwrap();
    assert!(File::parse(&bytes).blocks().count() > 1);
    assert!(savegame::from_bytes::<Arena<()>>(&bytes).unwrap() == arena);
}

#[test]
fn arenas_that_will_hand_out_different_handles_have_different_digests() {
    let emptied = |order: [usize; 2]| {
        let mut arena = Arena::new();
        let handles = [arena.insert(1u8), arena.insert(2)];
        order.into_iter().for_each(|index| _ = arena.remove(handles[index]));
        savegame::digest(&arena).unwrap()
    };
    assert_ne!(emptied([0, 1]), emptied([1, 0]));
}

#[test]
fn a_handle_is_a_plain_eight_byte_value_whatever_it_points_at() {
    fn assert_plain<T: Copy + Ord + std::hash::Hash + std::fmt::Debug + Default + Send + Sync + Save + Load>() {}
    struct Neither(#[allow(dead_code)] Rc<()>);
    assert_plain::<Targeter<Neither>>();
    assert_eq!((size_of::<Targeter<Neither>>(), size_of::<Option<Targeter<Neither>>>()), (8, 8));

    let mut arena = Arena::new();
    let handles = [arena.insert(()), arena.insert(()), Targeter::default()];
    assert_eq!(handles.map(|handle| Targeter::from_bits(handle.to_bits())), handles);
    assert_eq!(handles.map(Targeter::is_null), [false, false, true]);
    assert_eq!(HashSet::from(handles).len(), 3);
    assert_eq!(format!("{handles:?}"), "[Targeter(0v1), Targeter(1v1), Targeter(null)]");
}

#[test]
fn any_bits_make_a_handle_that_saves_and_loads() {
    let halves = [0, 1, 2, 3, u32::MAX - 1, u32::MAX].map(u64::from);
    for bits in halves.into_iter().flat_map(|high| halves.map(|low| high << 32 | low)) {
        let handle = Targeter::<u8>::from_bits(bits);
        assert!(handle.is_null() || handle.to_bits() == bits);
        assert_round_trip(&handle);
    }
}

#[test]
fn iterators_skip_holes_from_both_ends_and_know_their_length() {
    let mut arena: Arena<u8> = (0..7).collect();
    arena.retain(|_, value| ![0, 3, 6].contains(value));
    let mut values = arena.values().copied();
    assert_eq!((values.len(), values.next(), values.next_back(), values.len()), (4, Some(1), Some(5), 2));
    assert_eq!((values.clone().collect::<Vec<_>>(), values.rev().collect::<Vec<_>>()), (vec![2, 4], vec![4, 2]));

    arena.values_mut().for_each(|value| *value *= 10);
    arena.iter_mut().rev().zip(0..).for_each(|((_, value), rank)| *value += rank);
    let handles: Vec<_> = arena.keys().collect();
    assert!(handles.is_sorted());
    assert!(arena.into_iter().eq(handles.into_iter().zip([13, 22, 41, 50])));
}

#[test]
fn disjoint_elements_can_be_borrowed_together() {
    let mut arena = Arena::new();
    let [a, b, gone] = [1, 2, 3].map(|value| arena.insert(value));
    arena.remove(gone);
    arena.insert(4);
    let [first, second] = arena.get_disjoint_mut([b, a]).unwrap();
    std::mem::swap(first, second);
    assert_eq!((arena[a], arena[b]), (2, 1));
    for pair in [[a, a], [a, gone], [a, Targeter::NULL]] {
        assert_eq!(arena.get_disjoint_mut(pair), None);
    }
}

#[test]
fn an_element_can_know_its_own_handle_and_a_panic_there_changes_nothing() {
    let mut arena = Arena::new();
    let first = arena.insert_with(Targeter::to_bits);
    assert_eq!(arena.remove(first), Some(first.to_bits()));
    let before = arena.clone();
    catch_unwind(AssertUnwindSafe(|| arena.insert_with(|_| panic!("no element")))).unwrap_err();
    assert_eq!(arena, before);
    let second = arena.insert_with(Targeter::to_bits);
    assert_eq!(arena[second], second.to_bits());
}

#[test]
#[should_panic = "the targeted element is gone"]
fn indexing_by_a_stale_handle_panics() {
    let mut arena = Arena::new();
    let stale = arena.insert(1);
    arena.clear();
    arena[stale] = 2;
}

#[test]
fn reserving_counts_the_free_slots() {
    let mut arena: Arena<u8> = Arena::with_capacity(10);
    arena.extend(0..10);
    arena.clear();
    arena.reserve(10);
    assert_eq!(arena.capacity(), 10);
    arena.reserve(11);
    assert!(arena.capacity() >= 11);
}

#[test]
fn a_type_that_holds_itself_through_an_arena_can_have_its_fields_reordered() {
    #[derive(Default, savegame::Save)]
    struct Before {
        size: u8,
        rooms: Arena<Before>,
        name: String,
    }
    #[derive(savegame::Load)]
    struct After {
        name: String,
        rooms: Arena<After>,
        size: u8,
    }
    fn house(random: &mut fastrand::Rng, depth: u8) -> Before {
        let mut rooms: Arena<_> = (0..random.u8(..=depth)).map(|_| house(random, depth - 1)).collect();
        rooms.retain(|_, _| random.bool());
        rooms.insert(Before::default());
        Before { size: random.u8(..), rooms, name: random.alphabetic().into() }
    }
    fn assert_same(before: &Before, after: &After) {
        assert_eq!((before.size, &before.name), (after.size, &after.name));
        assert!(before.rooms.keys().map(Targeter::to_bits).eq(after.rooms.keys().map(Targeter::to_bits)));
        before.rooms.values().zip(after.rooms.values()).for_each(|(before, after)| assert_same(before, after));
    }
    for seed in 0..50 {
        let house = house(&mut fastrand::Rng::with_seed(seed), 5);
        assert_same(&house, &savegame_test_support::reload(&house));
    }
}
