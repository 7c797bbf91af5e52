use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::{Rc, Weak};
use std::sync::{self, Arc, Mutex, RwLock};

use savegame::{Arena, ErrorKind, Limits, Load, Loader, Save, Saver, Targeter};
use savegame_test_support::{assert_mentions, reload};

#[derive(Save, Load, Default)]
struct Tree {
    name: String,
    #[target]
    parent: RefCell<Weak<Tree>>,
    #[target]
    children: RefCell<Vec<Rc<Tree>>>,
}

fn child_of(parent: &Rc<Tree>, name: &str) -> Rc<Tree> {
    let child = Rc::new(Tree { name: name.into(), parent: Rc::downgrade(parent).into(), ..Tree::default() });
    parent.children.borrow_mut().push(Rc::clone(&child));
    child
}

#[test]
fn shared_stays_shared_and_equal_stays_apart() {
    let (sword, twin, map) = (Rc::new("sword".to_owned()), Rc::new("sword".to_owned()), Arc::<[u8]>::from([1, 2]));
    let (swords, maps): (Vec<Rc<String>>, [Arc<[u8]>; 2]) = reload(&(vec![sword.clone(), twin, sword], [&map, &map]));
    assert!(Rc::ptr_eq(&swords[0], &swords[2]) && !Rc::ptr_eq(&swords[0], &swords[1]));
    assert_eq!((Rc::strong_count(&swords[0]), Rc::strong_count(&swords[1]), &**swords[1]), (2, 1, "sword"));
    assert!(Arc::ptr_eq(&maps[0], &maps[1]) && *maps[0] == [1, 2]);
}

#[test]
fn parent_pointers_are_restored() {
    let root = Rc::new(Tree::default());
    child_of(&child_of(&root, "branch"), "leaf");
    child_of(&root, "twig");
    let loaded: Rc<Tree> = reload(&root);
    let branch = Rc::clone(&loaded.children.borrow()[0]);
    let leaf = Rc::clone(&branch.children.borrow()[0]);
    assert!(Rc::ptr_eq(&leaf.parent.borrow().upgrade().unwrap(), &branch));
    assert!(Rc::ptr_eq(&branch.parent.borrow().upgrade().unwrap(), &loaded));
    assert!(loaded.parent.borrow().upgrade().is_none());
    assert_eq!((Rc::strong_count(&loaded), Rc::weak_count(&loaded), &*leaf.name), (1, 2, "leaf"));
    assert_eq!(savegame::to_bytes(&loaded).unwrap(), savegame::to_bytes(&root).unwrap());
}

#[test]
fn a_weak_may_come_before_its_owner() {
    let object = Rc::new(7u8);
    let (weak, strong): (Weak<u8>, Rc<u8>) = reload(&(Rc::downgrade(&object), &object));
    assert!(Rc::ptr_eq(&weak.upgrade().unwrap(), &strong));
}

#[test]
fn cyclic_weaks_work_through_locks_and_across_types() {
    #[derive(Save, Load, Default)]
    struct Guild {
        #[target]
        members: Vec<Arc<RwLock<Member>>>,
        #[target]
        itself: sync::Weak<Mutex<Guild>>,
    }
    #[derive(Save, Load, Default)]
    struct Member {
        #[target]
        guild: sync::Weak<Mutex<Guild>>,
        #[target]
        friends: HashMap<u8, Option<sync::Weak<RwLock<Member>>>>,
    }
    let guild = Arc::new(Mutex::new(Guild::default()));
    let members: Vec<Arc<RwLock<Member>>> = (0..20).map(|_| Arc::default()).collect();
    for member in &members {
        let friends = (0..).zip(members.iter().map(|friend| Some(Arc::downgrade(friend)))).collect();
        *member.write().unwrap() = Member { guild: Arc::downgrade(&guild), friends };
    }
    *guild.lock().unwrap() = Guild { members, itself: Arc::downgrade(&guild) };

    let loaded: Arc<Mutex<Guild>> = reload(&guild);
    let Guild { members, itself } = &*loaded.lock().unwrap();
    assert_eq!(itself.as_ptr(), Arc::as_ptr(&loaded));
    for member in members.iter().map(|member| member.read().unwrap()) {
        assert_eq!((member.guild.as_ptr(), member.friends.len()), (Arc::as_ptr(&loaded), 20));
        for (&index, friend) in &member.friends {
            assert_eq!(friend.as_ref().unwrap().as_ptr(), Arc::as_ptr(&members[usize::from(index)]));
        }
    }
}

#[test]
fn a_dead_weak_stays_dead_and_an_unsaved_one_is_reported() {
    #[derive(Save, Load)]
    struct Watcher {
        #[target]
        watched: Vec<Weak<u8>>,
    }
    let (unsaved, dead) = (Rc::new(1), Rc::downgrade(&Rc::new(2)));
    let watcher = Watcher { watched: vec![dead, Weak::new(), Rc::downgrade(&unsaved), Rc::downgrade(&unsaved)] };
    let (loaded, report) = Loader::new().from_bytes::<Watcher>(&savegame::to_bytes(&watcher).unwrap()).unwrap();
    assert!(loaded.watched.len() == 4 && loaded.watched.iter().all(|weak| weak.upgrade().is_none()));
    assert_eq!(report.to_string(), "cleared dangling watched[] (2)\n");
}

#[test]
fn what_cannot_be_rebuilt_fails_when_saving() {
    #[derive(Save)]
    struct Frozen(#[target] Weak<Frozen>);
    assert_mentions(&savegame::to_bytes(&Rc::new_cyclic(|me| Frozen(me.clone()))).unwrap_err(), &["`RefCell`"]);
}

#[test]
fn a_bare_weak_works_if_its_target_can_be_built_first() {
    #[derive(Save, Load)]
    struct Sign(u8, #[target] Weak<Sign>);
    let last = Rc::new(Sign(2, Weak::new()));
    let signs: Vec<Rc<Sign>> = reload(&vec![Rc::new(Sign(1, Rc::downgrade(&last))), last]);
    assert_eq!((signs[0].0, signs[0].1.as_ptr()), (1, Rc::as_ptr(&signs[1])));
}

#[derive(Save, Load, Default)]
struct Link {
    number: u32,
    #[target]
    next: Option<Rc<RefCell<Link>>>,
    #[target]
    previous: Weak<RefCell<Link>>,
}

/// Takes a chain apart link by link, as dropping it would overflow the stack, and checks each.
fn unlink(head: Rc<RefCell<Link>>) -> u32 {
    let mut link = head;
    while let Some(next) = { link.borrow_mut().next.take() } {
        assert_eq!(next.borrow().previous.as_ptr(), Rc::as_ptr(&link));
        assert_eq!(next.borrow().number, link.borrow().number + 1);
        link = next;
    }
    link.borrow().number + 1
}

#[test]
fn a_long_chain_needs_no_stack_even_when_its_load_fails() {
    let chain = || {
        let head = (0..100_000).rev().fold(None::<Rc<RefCell<Link>>>, |next, number| {
            let link = Rc::new(RefCell::new(Link { number, next: next.clone(), previous: Weak::new() }));
            next.inspect(|next| next.borrow_mut().previous = Rc::downgrade(&link));
            Some(link)
        });
        let bytes = savegame::to_bytes(&(&head, 0u8)).unwrap();
        assert_eq!(unlink(head.unwrap()), 100_000);
        assert_eq!(unlink(savegame::from_bytes::<(Option<_>, u8)>(&bytes).unwrap().0.unwrap()), 100_000);
        let failed = savegame::from_bytes::<(Option<Rc<RefCell<Link>>>, std::num::NonZeroU8)>(&bytes);
        assert_eq!(failed.err().unwrap().kind(), ErrorKind::InvalidValue);
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(chain).unwrap().join().unwrap();
}

#[test]
fn pointers_in_hash_maps_give_equal_bytes() {
    let world = |seed| {
        let mut numbers: Vec<u32> = (0..50).collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut numbers);
        let keys: HashSet<Rc<(u32, Rc<u32>)>> = numbers.iter().map(|&n| Rc::new((n % 5, Rc::new(n)))).collect();
        let again: HashMap<_, _> = keys.iter().map(|key| (Rc::clone(key), Rc::new(*key.1))).collect();
        (keys, again)
    };
    assert_eq!(savegame::to_bytes(&world(1)).unwrap(), savegame::to_bytes(&world(2)).unwrap());
    savegame_test_support::assert_round_trip(&world(3));
}

#[test]
fn random_graphs_keep_every_edge_and_load_under_the_limits_that_saved_them() {
    #[derive(Save, Load, Default)]
    struct Node {
        label: String,
        #[target]
        owned: Vec<Rc<Node>>,
        #[target]
        seen: RefCell<Vec<Weak<Node>>>,
    }
    let edges = |nodes: &[Rc<Node>]| -> Vec<(String, Vec<usize>)> {
        let index = |pointer| nodes.iter().position(|node| Rc::as_ptr(node) == pointer).unwrap();
        let targets = |node: &Node| {
            let seen = node.seen.borrow();
            node.owned.iter().map(Rc::as_ptr).chain(seen.iter().map(Weak::as_ptr)).map(index).collect()
        };
        nodes.iter().map(|node| (node.label.clone(), targets(node))).collect()
    };
    let mut saved_under_a_limit = 0;
    for mut random in (0..200).map(fastrand::Rng::with_seed) {
        let mut nodes: Vec<Rc<Node>> = Vec::new();
        for label in 0..random.usize(1..30) {
            let owned = nodes.iter().filter(|_| random.u8(..8) == 0).cloned().collect();
            nodes.push(Rc::new(Node { label: label.to_string(), owned, ..Node::default() }));
        }
        for node in &nodes {
            node.seen.replace(nodes.iter().filter(|_| random.u8(..8) == 0).map(Rc::downgrade).collect());
        }
        random.shuffle(&mut nodes);
        assert_eq!(edges(&reload::<Vec<_>>(&nodes)), edges(&nodes));

        let saver = |memory| Saver::new().limits(Limits::default().max_memory(memory));
        let memories: Vec<u64> = (0..1 << 16).collect();
        let least = memories.partition_point(|&memory| saver(memory).to_bytes(&nodes).is_err()) as u64;
        if let Ok(bytes) = saver(least).to_bytes(&nodes) {
            Loader::new().limits(Limits::default().max_memory(least)).from_bytes::<Vec<Rc<Node>>>(&bytes).unwrap();
            saved_under_a_limit += 1;
        }
    }
    assert!(saved_under_a_limit > 150);
}

#[test]
fn append_remaps_a_shared_object_once_and_counts_what_it_cannot_reach() {
    #[derive(Save, Load, Default)]
    struct Pole {
        #[target]
        shared: Rc<Cell<Targeter<Pole>>>,
        #[target]
        unique: Rc<Targeter<Pole>>,
    }
    let mut pasted = Arena::new();
    let first = pasted.insert(Pole::default());
    let mut shared = Rc::new(Cell::new(first));
    let poles = [(); 2].map(|()| pasted.insert(Pole { shared: Rc::clone(&shared), unique: Rc::new(first) }));
    let mut world: Arena<Pole> = [Pole::default()].into_iter().collect();
    let remap = world.append(pasted);
    remap.apply(&mut shared);
    let moved = remap.get(first).unwrap();
    assert_eq!((shared.get(), *world[remap.get(poles[1]).unwrap()].unique, remap.missed()), (moved, moved, 0));

    remap.apply(&mut [Rc::new(first)].map(|frozen| (Rc::clone(&frozen), frozen)));
    assert_eq!(remap.missed(), 1);
}

#[test]
fn append_remaps_a_skipped_cache_and_leaves_what_it_points_at() {
    #[derive(Save, Load, Default)]
    struct Pole {
        #[save(skip)]
        nearest: Vec<Targeter<Pole>>,
        #[save(skip)]
        players_cursor: Rc<Cell<Targeter<Pole>>>,
        #[save(skip)]
        _unloadable: Option<std::time::Instant>,
    }
    let mut world: Arena<Pole> = Arena::new();
    let cursor = Rc::new(Cell::new(world.insert(Pole::default())));
    let mut pasted = Arena::new();
    let pole = pasted.insert_with(|me| Pole { nearest: vec![me], players_cursor: cursor.clone(), _unloadable: None });
    let moved = world.append(pasted).get(pole).unwrap();
    assert_eq!((&*world[moved].nearest, world[moved].players_cursor.get()), (&[moved][..], pole));
}

#[test]
fn a_weak_to_a_slice_is_restored() {
    #[derive(Save, Load)]
    struct Seat(#[target] std::cell::RefCell<std::rc::Weak<[Seat]>>);

    let seat = || Seat(std::cell::RefCell::new(std::rc::Weak::<[Seat; 0]>::new()));
    let rows: [Rc<[Seat]>; 2] = [Rc::new([seat(), seat()]), Rc::new([seat()])];
    (*rows[0][0].0.borrow_mut(), *rows[1][0].0.borrow_mut()) = (Rc::downgrade(&rows[1]), Rc::downgrade(&rows[1]));
    let rows: [Rc<[Seat]>; 2] = savegame_test_support::reload(&rows);
    let target = |seat: &Seat| seat.0.borrow().upgrade().map(|row| Rc::ptr_eq(&row, &rows[1]));
    assert_eq!([&rows[0][0], &rows[0][1], &rows[1][0]].map(target), [Some(true), None, Some(true)]);
}
