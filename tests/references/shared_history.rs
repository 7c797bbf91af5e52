use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use savegame::{ErrorKind, Load, LoadContext, Loader, Result, Save};
use savegame_test_support::{assert_mentions, refusal, reload};

#[derive(Save)]
struct OldShop {
    #[target]
    window: Rc<String>,
    #[target]
    shelf: Vec<Rc<String>>,
    #[target]
    wish: Weak<String>,
    #[target]
    till: Rc<(u32, Rc<u8>)>,
}

#[derive(Load)]
#[removed(2, window, till)]
struct Shop {
    #[target]
    shelf: Vec<Rc<String>>,
    #[target]
    wish: Weak<String>,
}

#[test]
fn an_object_outlives_the_removed_field_of_its_first_owner() {
    let (hat, till) = (Rc::new("hat".to_owned()), Rc::new((1, Rc::new(2))));
    let shop: Shop = reload(&OldShop { window: hat.clone(), wish: Rc::downgrade(&hat), shelf: vec![hat], till });
    assert_eq!((&**shop.shelf[0], shop.wish.as_ptr()), ("hat", Rc::as_ptr(&shop.shelf[0])));
}

#[test]
fn an_object_that_loses_its_last_owner_dies_and_is_reported() {
    let hat = Rc::new("hat".to_owned());
    let old = OldShop { wish: Rc::downgrade(&hat), window: hat, shelf: vec![], till: Rc::default() };
    let (shop, report) = Loader::new().from_bytes::<Shop>(&savegame::to_bytes(&old).unwrap()).unwrap();
    assert!(shop.wish.upgrade().is_none());
    assert_eq!((&*report.dangling[0].path, report.dangling[0].count), ("wish", 1));
}

#[derive(Save, Default)]
struct OldRoom {
    number: u8,
    #[target]
    doors: RefCell<Vec<Weak<OldRoom>>>,
}

fn ring_of_rooms() -> Vec<Rc<OldRoom>> {
    let rooms: Vec<_> = (0..3).map(|number| Rc::new(OldRoom { number, ..OldRoom::default() })).collect();
    rooms.iter().for_each(|room| drop(room.doors.replace(rooms.iter().map(Rc::downgrade).collect())));
    rooms
}

#[test]
fn a_weak_is_restored_wherever_a_migration_moves_it_and_hooks_run_once() {
    #[derive(Load)]
    #[migrate(2, doors.get_mut().reverse())]
    #[save(on_load = Self::count)]
    struct Room {
        #[target]
        doors: RefCell<Vec<Weak<Room>>>,
        #[until(2, ty = u8)]
        number: u32,
    }
    impl Room {
        fn count(&mut self, cx: &mut LoadContext) -> Result<()> {
            cx.get::<Cell<u32>>().map(|calls| calls.update(|calls| calls + 1))
        }
    }
    let mut loader = Loader::new().context(Cell::new(0u32));
    let (rooms, _) = loader.from_bytes::<Vec<Rc<Room>>>(&savegame::to_bytes(&ring_of_rooms()).unwrap()).unwrap();
    for room in &rooms {
        let doors: Vec<_> = room.doors.borrow().iter().map(|door| door.upgrade().unwrap().number).collect();
        assert_eq!(doors, [2, 1, 0]);
    }
    assert_eq!(loader.context_mut::<Cell<u32>>().unwrap().get(), 3);
}

#[test]
fn a_cyclic_weak_that_left_its_cell_is_an_error() {
    #[derive(Load)]
    #[removed(2, number)]
    struct Room {
        #[target]
        #[allow(dead_code)]
        doors: Vec<Weak<Room>>,
    }
    assert_mentions(&refusal::<Vec<Rc<Room>>>(&ring_of_rooms()), &["<shared OldRoom>[1]", "`RefCell`"]);
}

#[test]
fn reordered_fields_of_a_recursive_type_keep_their_pointers() {
    #[derive(Save)]
    struct Old {
        left: Vec<Old>,
        #[target]
        tag: Rc<u8>,
        right: Vec<Old>,
    }
    #[derive(Load)]
    struct New {
        right: Vec<New>,
        #[target]
        tag: Rc<u8>,
        left: Vec<New>,
    }
    let (one, leaf) = (Rc::new(1), |tag| Old { left: vec![], tag, right: vec![] });
    let new: New = reload(&Old { left: vec![leaf(Rc::new(2))], tag: one.clone(), right: vec![leaf(one)] });
    assert!(Rc::ptr_eq(&new.tag, &new.right[0].tag) && *new.left[0].tag == 2);
}

#[test]
fn rc_may_become_arc_everywhere_but_not_in_some_places() {
    let shared = Rc::new(5u8);
    let (a, b): (Arc<u8>, Arc<u8>) = reload(&(&shared, &shared));
    assert!(Arc::ptr_eq(&a, &b));
    assert_eq!(refusal::<(Rc<u8>, Arc<u8>)>(&(&shared, &shared)).kind(), ErrorKind::Mismatch);
    assert_mentions(&refusal::<u8>(&shared), &["`Rc<u8>`"]);
}

/// The code for shared objects is reached through pointers, and these loads and saves have none to reach it by.
mod without_pointers {
    use std::cell::RefCell;
    use std::rc::{Rc, Weak};

    use savegame::{Load, Save};

    #[derive(Save)]
    enum Link {
        End,
        To(#[target] Rc<RefCell<Link>>),
    }

    #[derive(Save)]
    struct OldTree {
        left: Vec<OldTree>,
        right: Vec<OldTree>,
    }

    #[derive(Save)]
    struct Old {
        #[target]
        ring: Rc<RefCell<Link>>,
        tree: OldTree,
    }

    #[derive(Load)]
    #[removed(2, ring)]
    struct New<Tree> {
        tree: Tree,
    }

    fn save_with_a_cycle() -> Vec<u8> {
        let ring = Rc::new(RefCell::new(Link::End));
        *ring.borrow_mut() = Link::To(ring.clone());
        let tree = OldTree { left: vec![OldTree { left: Vec::new(), right: Vec::new() }], right: Vec::new() };
        savegame::to_bytes(&Old { ring, tree }).unwrap()
    }

    #[test]
    fn a_removed_cycle_is_skipped() {
        #[derive(Load)]
        struct Tree {
            left: Vec<Tree>,
            right: Vec<Tree>,
        }
        let New::<Tree> { tree } = savegame::from_bytes(&save_with_a_cycle()).unwrap();
        assert_eq!((tree.left.len(), tree.right.len()), (1, 0));
    }

    #[test]
    fn a_removed_cycle_is_skipped_while_rows_are_rearranged() {
        #[derive(Load)]
        struct Tree {
            right: Vec<Tree>,
            left: Vec<Tree>,
        }
        let New::<Tree> { tree } = savegame::from_bytes(&save_with_a_cycle()).unwrap();
        assert_eq!((tree.left.len(), tree.right.len()), (1, 0));
    }

    #[test]
    fn a_value_that_points_at_nothing_saves_an_empty_directory() {
        type Value = (Vec<Rc<u8>>, Weak<u8>, u8);
        let bytes = savegame::to_bytes::<Value>(&(Vec::new(), Weak::new(), 7)).unwrap();
        let (owned, weak, last) = savegame::from_bytes::<Value>(&bytes).unwrap();
        assert_eq!((owned.len(), weak.upgrade(), last), (0, None, 7));
    }
}
