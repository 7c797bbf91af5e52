//! Shared objects that own each other.

#![allow(clippy::mutable_key_type, reason = "these keys are compared by address")]

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::hash::{Hash, Hasher};
use std::rc::{Rc, Weak};
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use savegame::content::{Content, ContentKind, Id, Missing};
use savegame::inspect::SaveFile;
use savegame::{Capture, ErrorKind, Limits, Load, LoadContext, Loader, Result, Save, Saver, Sections};
use savegame_test_support::reload;

type Shared<T = Unit> = Rc<RefCell<T>>;

#[derive(Save, Load, Default)]
struct Unit {
    number: u32,
    #[target]
    enemy: Option<Shared>,
    #[target]
    allies: Vec<(u8, Shared)>,
    #[target]
    grudges: BTreeMap<u8, Shared>,
    #[target]
    leader: Weak<RefCell<Unit>>,
    order: Order,
}

#[derive(Save, Load, Default)]
enum Order {
    Guard(#[target] Shared, Box<Order>),
    #[default]
    Rest,
}

impl Order {
    fn guarded(&self) -> Vec<Shared> {
        let Self::Guard(unit, then) = self else { return Vec::new() };
        [vec![unit.clone()], then.guarded()].concat()
    }
}

/// `links` is how often each kind of link is made, out of 8.
fn army(seed: u64, count: u32, links: u8) -> Vec<Shared> {
    let mut rng = Rng::with_seed(seed);
    let units: Vec<Shared> = (0..count).map(|number| Rc::new(Unit { number, ..Unit::default() }.into())).collect();
    for unit in &units {
        let mut other = || (rng.u8(..8) < links).then(|| units[rng.usize(..units.len())].clone());
        let unit = &mut *unit.borrow_mut();
        unit.enemy = other();
        unit.allies = (0..2).filter_map(|rank| Some((rank, other()?))).collect();
        unit.grudges = (0..2).filter_map(|rank| Some((rank, other()?))).collect();
        unit.leader = other().as_ref().map(Rc::downgrade).unwrap_or_default();
        unit.order =
            [other(), other()].into_iter().flatten().fold(Order::Rest, |then, it| Order::Guard(it, then.into()));
    }
    units
}

/// Each unit's owners, and the position of the unit that each of its links leads to.
fn links(units: &[Shared]) -> Vec<(usize, Vec<Option<usize>>)> {
    let of = |unit: &Shared| {
        let (owners, unit) = (Rc::strong_count(unit), unit.borrow());
        let listed = unit.allies.iter().map(|(_, ally)| ally).chain(unit.grudges.values()).cloned();
        let targets =
            [unit.enemy.clone(), unit.leader.upgrade()].into_iter().chain(listed.chain(unit.order.guarded()).map(Some));
        (
            owners,
            targets
                .map(|target| units.iter().position(|it| target.as_ref().is_some_and(|target| Rc::ptr_eq(it, target))))
                .collect(),
        )
    };
    units.iter().map(of).collect()
}

fn format_version(bytes: &[u8]) -> u8 {
    bytes[8]
}

#[test]
fn any_graph_loads_as_it_was_and_saves_alike() {
    for seed in 0..60 {
        let units = army(seed, [1, 2, 5, 40][seed as usize % 4], 1 + seed as u8 % 5);
        let bytes = savegame::to_bytes(&units).unwrap();
        let loaded: Vec<Shared> = savegame::from_bytes(&bytes).unwrap();
        assert_eq!(links(&loaded), links(&units), "seed {seed}");
        assert_eq!(savegame::to_bytes(&loaded).unwrap(), bytes);
        let file = SaveFile::from_bytes(bytes, Limits::default()).unwrap();
        assert_eq!(file.digest().unwrap(), savegame::digest(&units).unwrap());
    }
}

fn duel() -> Vec<Shared> {
    let units = army(0, 2, 0);
    (0..2).for_each(|unit| units[unit].borrow_mut().enemy = Some(units[1 - unit].clone()));
    units
}

#[test]
fn only_a_save_with_a_cycle_has_the_second_format() {
    let (units, mut saver, mut capture) = (duel(), Saver::new(), Capture::new());
    let bytes = saver.to_bytes(&units).unwrap();
    saver.capture(&units, &mut capture).unwrap();
    assert_eq!((format_version(&bytes), saver.capture_to_bytes(&capture).unwrap()), (2, bytes));
    units[0].borrow_mut().enemy = None;
    assert_eq!(format_version(&saver.to_bytes(&units).unwrap()), 1);
}

#[test]
fn a_long_ring_takes_no_stack_and_fits_the_limits_that_it_saved_under() {
    let units = army(0, 10_000, 0);
    (0..units.len()).for_each(|unit| units[unit].borrow_mut().enemy = Some(units[(unit + 1) % units.len()].clone()));
    let limits = |shift: u32| Limits::default().max_memory(1 << shift);
    let (shift, bytes) =
        (22..32).find_map(|shift| Some((shift, Saver::new().limits(limits(shift)).to_bytes(&units[0]).ok()?))).unwrap();
    let (first, _) = Loader::new().limits(limits(shift)).from_bytes::<Shared>(&bytes).unwrap();
    let ring = std::iter::successors(Some(first.clone()), |unit| unit.borrow().enemy.clone());
    assert_eq!(ring.skip(1).position(|unit| Rc::ptr_eq(&unit, &first)), Some(9_999));
}

#[test]
fn a_cycle_goes_through_its_history() {
    #[derive(Load)]
    #[removed(2, allies)]
    #[removed(2, order)]
    #[save(on_load = Self::count)]
    struct Later {
        #[target]
        leader: Weak<RefCell<Later>>,
        #[until(2, name = "grudges")]
        #[target]
        feuds: BTreeMap<u8, Shared<Later>>,
        #[until(2, name = "enemy", ty = Option<Shared<Later>>, convert = |old| old.into_iter().collect())]
        #[target]
        enemies: Vec<Shared<Later>>,
        number: u32,
        #[save(skip = enemies.iter().map(|enemy| enemy.borrow().number).collect())]
        enemy_numbers: Vec<u32>,
    }
    impl Later {
        fn count(&mut self, cx: &mut LoadContext) -> Result<()> {
            cx.get::<u32>().map(|hooks| *hooks += 1)
        }
    }
    let (units, mut loader) = (army(7, 40, 5), Loader::new().context(0u32));
    let (later, _) = loader.from_bytes::<Vec<Shared<Later>>>(&savegame::to_bytes(&units).unwrap()).unwrap();
    assert_eq!(loader.context_mut::<u32>(), Some(&mut 40));
    let twin = |unit: &Shared| Rc::as_ptr(&later[unit.borrow().number as usize]);
    for (old, new) in units.iter().zip(&later).map(|(old, new)| (old.borrow(), new.borrow())) {
        assert!(
            old.enemy.iter().chain(old.grudges.values()).map(twin).eq(new
                .enemies
                .iter()
                .chain(new.feuds.values())
                .map(Rc::as_ptr))
        );
        assert_eq!(old.leader.upgrade().map(|it| twin(&it)), new.leader.upgrade().map(|it| Rc::as_ptr(&it)));
        assert_eq!(
            (new.number, &new.enemy_numbers),
            (old.number, &Vec::from_iter(old.enemy.iter().map(|it| it.borrow().number)))
        );
    }
}

#[test]
fn a_step_sees_what_an_earlier_one_made_of_a_neighbours_links() {
    #[derive(Save)]
    struct First(#[target] RefCell<Vec<Rc<First>>>);
    #[derive(Load)]
    struct Third(
        #[target] RefCell<Vec<Rc<Third>>>,
        #[since(2, default = _0.borrow().len())] usize,
        #[since(3, default = _0.borrow().iter().map(|neighbour| neighbour.1).sum())] usize,
    );
    let towns: Vec<_> = (0..3).map(|_| Rc::new(First(RefCell::default()))).collect();
    towns.iter().for_each(|town| _ = town.0.replace(towns.clone()));
    assert!(reload::<Vec<Rc<Third>>>(&towns).iter().all(|town| (town.1, town.2) == (3, 9)));
}

#[test]
fn removed_content_takes_every_object_that_leads_to_it() {
    struct Item;
    impl ContentKind for Item {
        const NAME: &str = "item";
    }
    #[derive(Save, Load)]
    struct Chest(Id<Item>, #[target] RefCell<Vec<Rc<Chest>>>);
    let (mut before, mut after) = (Content::builder(), Content::builder());
    let ids = ["gear", "relic"].map(|name| before.register::<Item>(name));
    after.on_missing::<Item>(Missing::Remove).register::<Item>("gear");
    let (before, after) = (before.build().unwrap(), after.build().unwrap());
    for (doomed, steps) in (0..5).flat_map(|doomed| [(doomed, &[1][..]), (doomed, &[1, 4])]) {
        let ring: Vec<_> =
            (0..5).map(|at| Rc::new(Chest(ids[usize::from(at == doomed)], RefCell::default()))).collect();
        (0..5).for_each(|at| _ = ring[at].1.replace(steps.iter().map(|step| ring[(at + step) % 5].clone()).collect()));
        let bytes = Saver::new().content(&before).to_bytes(&Vec::from_iter(ring.iter().map(Some))).unwrap();
        let (loaded, _) = Loader::new().content(&after).from_bytes::<Vec<Option<Rc<Chest>>>>(&bytes).unwrap();
        assert!(loaded.iter().all(Option::is_none), "{doomed} {steps:?}");
    }
}

#[test]
fn a_child_may_have_a_bare_weak_to_its_parent() {
    #[derive(Save, Load)]
    struct Node(#[target] Weak<Node>, #[target] RefCell<Vec<Rc<Node>>>);
    let root = Rc::new(Node(Weak::new(), RefCell::default()));
    root.1.borrow_mut().push(Rc::new(Node(Rc::downgrade(&root), RefCell::default())));
    let root: Rc<Node> = reload(&root);
    assert_eq!((root.1.borrow()[0].0.as_ptr(), Rc::strong_count(&root)), (Rc::as_ptr(&root), 1));
}

#[test]
fn locks_may_be_each_others_keys() {
    #[derive(Save, Load, Default)]
    struct Town(HashSet<Road>);
    #[derive(Save, Load)]
    struct Road(#[target] Arc<Mutex<Town>>);
    impl PartialEq for Road {
        fn eq(&self, other: &Self) -> bool {
            Arc::ptr_eq(&self.0, &other.0)
        }
    }
    impl Eq for Road {}
    impl Hash for Road {
        fn hash<H: Hasher>(&self, state: &mut H) {
            Arc::as_ptr(&self.0).hash(state);
        }
    }
    let towns: [Arc<Mutex<Town>>; 3] = Default::default();
    let roads = || towns.iter().cloned().map(Road).collect::<HashSet<_>>();
    towns.iter().for_each(|town| town.lock().unwrap().0 = roads());
    let loaded: HashSet<Road> = reload(&roads());
    assert!(loaded.len() == 3 && loaded.iter().all(|road| road.0.lock().unwrap().0 == loaded));
}

#[test]
fn a_cycle_with_no_link_that_can_be_empty_is_refused() {
    #[derive(Save)]
    enum Link {
        To(#[target] Shared<Link>),
        End(u8),
    }
    let link = Rc::new(RefCell::new(Link::End(0)));
    link.replace(Link::To(link.clone()));
    assert_eq!(savegame::to_bytes(&link).unwrap_err().kind(), ErrorKind::Unsavable);
}

#[test]
fn an_unclaimed_section_keeps_its_cycle() {
    let (units, mut sections) = (army(3, 5, 4), Sections::new());
    sections.insert("army", units.clone()).unwrap();
    let again = savegame::to_bytes(&reload::<Sections>(&sections)).unwrap();
    let (loaded, _) = Loader::new().sections(&sections).from_bytes::<Sections>(&again).unwrap();
    drop(sections);
    assert_eq!((format_version(&again), links(loaded.get::<Vec<Shared>>("army").unwrap())), (2, links(&units)));
}
