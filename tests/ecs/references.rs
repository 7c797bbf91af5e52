use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::{Rc, Weak};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use savegame::foreign::{Allocator, Foreign, ForeignId, Roster};
use savegame::{Arena, ErrorKind, Load, LoadContext, Loader, Result, Save, Saver};
use savegame_test_support::assert_mentions;

use crate::toy::{Id, Toy, dangling, loader, reload, toy};

#[test]
fn overlapping_ids_are_mapped_exactly_once_in_any_container() -> Result<()> {
    let state = |[a, b, c]: [Id; 3]| {
        let maps = (HashMap::from([(a, b), (b, c), (c, a)]), BTreeMap::from([((b, 7u8), vec![Some(a), None])]));
        (a, [b, c], maps, HashSet::from([a, c]), Box::new(b), Rc::new(c), Id::NONE)
    };
    let (loaded, report) = reload(state([1, 2, 3].map(Id)))?;
    assert_eq!(loaded, state([2, 3, 4].map(Id)));
    assert!(report.is_empty());
    Ok(())
}

#[test]
fn hooks_and_migrations_see_only_new_ids() -> Result<()> {
    #[derive(Save)]
    struct Old {
        #[target]
        friend: Id,
    }

    #[derive(Load)]
    #[save(on_load = Self::note)]
    #[removed(2, friend: Id)]
    struct New {
        #[target]
        #[since(2, default = vec![friend])]
        friends: Vec<Id>,
        #[save(skip)]
        seen: Vec<Id>,
    }

    impl New {
        fn note(&mut self, _: &mut LoadContext) -> Result<()> {
            self.seen = self.friends.clone();
            Ok(())
        }
    }

    let (world, _) = loader().from_bytes::<Toy<New>>(&savegame::to_bytes(&toy(Old { friend: Id(2) }))?)?;
    assert_eq!((world.state.friends, world.state.seen), (vec![Id(3)], vec![Id(3)]));
    Ok(())
}

#[test]
fn a_reference_to_an_unsaved_entity_is_cleared_and_reported() -> Result<()> {
    // 4 is unsaved, and is then the new id of another entity.
    let (loaded, report) = reload(vec![Id(4), Id(3), Id(99)])?;
    assert_eq!(loaded, [Id::NONE, Id(4), Id::NONE]);
    assert_eq!(dangling(&report), [("state[]", 2)]);
    Ok(())
}

#[test]
fn an_option_of_an_unsaved_entity_becomes_none_and_one_that_holds_more_stays() -> Result<()> {
    let (loaded, report) = reload((Some(Id(4)), Some((Id(4), 9u8)), Some(Some(Id(4))), Some(Id::NONE)))?;
    assert_eq!(loaded, (None, Some((Id::NONE, 9)), Some(None), Some(Id::NONE)));
    assert_eq!(report.dangling.len(), 3);
    // Long lists are loaded another way.
    assert_eq!(reload([Some(Id(4)), Some(Id(1))].repeat(100))?.0, [None, Some(Id(2))].repeat(100));
    Ok(())
}

#[test]
fn entries_keyed_by_unsaved_entities_are_dropped() -> Result<()> {
    let entries = [(Id(7), Id(1)), (Id(1), Id(8)), (Id(9), Id(2)), (Id::NONE, Id(3))];
    let (loaded, report) = reload((HashMap::from(entries), BTreeSet::from([None, Some(Id(7)), Some(Id(8))])))?;
    assert_eq!(loaded, (HashMap::from([(Id(2), Id::NONE), (Id::NONE, Id(4))]), BTreeSet::from([None])));
    assert_eq!(report.dangling.iter().map(|dangling| dangling.count).sum::<u64>(), 5);
    Ok(())
}

#[test]
fn equal_maps_with_unsaved_keys_give_equal_bytes() -> Result<()> {
    let entries = || (0..50).map(|id| (Id(id), id));
    let (forwards, backwards): (HashMap<_, _>, HashMap<_, _>) = (entries().collect(), entries().rev().collect());
    assert_eq!(savegame::to_bytes(&toy(&forwards))?, savegame::to_bytes(&toy(backwards))?);
    assert_eq!(reload(forwards)?.0, HashMap::from([(Id(2), 1), (Id(3), 2), (Id(4), 3)]));
    Ok(())
}

#[test]
fn cyclic_shared_objects_allocate_once() -> Result<()> {
    #[derive(Save, Load)]
    struct Squad {
        #[target]
        leader: Id,
        #[target]
        itself: RefCell<Weak<Squad>>,
    }

    let squad = Rc::new_cyclic(|itself| Squad { leader: Id(3), itself: RefCell::new(itself.clone()) });
    let calls = Arc::new(AtomicU32::new(0));
    let counted = Arc::clone(&calls);
    let mut loader = Loader::new().context(Allocator::new(move |count| {
        counted.fetch_add(1, Ordering::Relaxed);
        (10..).take(count).map(Id).collect()
    }));
    let (world, _) = loader.from_bytes::<Toy<Rc<Squad>>>(&savegame::to_bytes(&toy(squad))?)?;
    assert_eq!((world.state.leader, calls.load(Ordering::Relaxed)), (Id(12), 1));
    assert_eq!(world.entities.ids(), [10, 11, 12].map(Id));
    Ok(())
}

#[test]
fn appending_an_arena_leaves_entities_alone() {
    let mut arena = Arena::new();
    arena.append([Id(1)].into_iter().collect());
    assert_eq!(arena.iter().map(|(_, id)| *id).collect::<Vec<_>>(), [Id(1)]);
}

#[test]
fn another_crates_id_goes_through_the_adapter() -> Result<()> {
    struct Letters;

    impl ForeignId<char> for Letters {
        const NONE: char = '?';

        fn to_bits(id: char) -> u64 {
            id.into()
        }

        fn from_bits(bits: u64) -> char {
            char::from(bits as u8)
        }
    }

    #[derive(Save, Load)]
    struct Scene {
        all: Roster<char, Letters>,
        #[target]
        #[save(with = HashMap<Foreign<Letters>, Option<Foreign<Letters>>>)]
        next: HashMap<char, Option<char>>,
    }

    let next = HashMap::from([('a', Some('b')), ('b', Some('z')), ('y', None), ('z', None)]);
    let bytes = savegame::to_bytes(&Scene { all: Roster::new(['a', 'b']), next })?;
    let mut loader = Loader::new().context(Allocator::new(|count| ('b'..).take(count).collect()));
    assert_eq!(loader.from_bytes::<Scene>(&bytes)?.0.next, HashMap::from([('b', Some('c')), ('c', None)]));
    Ok(())
}

#[test]
fn a_save_that_could_not_be_loaded_is_refused() {
    let roster = || Roster::<Id>::new([Id(1)]);
    let mut saver = Saver::new();
    saver.to_bytes(&toy(Id(1))).unwrap();
    let refusals = [
        (saver.to_bytes(&Id(1)), "after a `Roster`"),
        (saver.to_bytes(&(None::<Id>, roster())), "move this one up"),
        (saver.to_bytes(&vec![roster(), roster()]), "one `Roster`"),
        (saver.to_bytes(&Roster::<Id>::new([Id(1), Id(1)])), "twice"),
        (saver.to_bytes(&toy(hecs::World::new().spawn(()))), "hecs"),
    ];
    for (result, advice) in refusals {
        let error = result.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsavable);
        assert_mentions(&error, &[advice]);
    }
}

#[test]
fn a_missing_or_short_allocator_is_an_error() {
    let bytes = savegame::to_bytes(&toy(Id(1))).unwrap();
    assert_mentions(&savegame::from_bytes::<Toy<Id>>(&bytes).unwrap_err(), &["Allocator", "Loader::context"]);
    let mut short = Loader::new().context(Allocator::new(|_| vec![Id(1)]));
    assert_mentions(&short.from_bytes::<Toy<Id>>(&bytes).unwrap_err(), &["asked for 3", "gave 1"]);
}
