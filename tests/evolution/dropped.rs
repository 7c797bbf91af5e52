//! Variants that were removed with nothing in their place.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::{Rc, Weak};

use savegame::content::Prune;
use savegame::{Arena, ErrorKind, Load, LoadContext, Loader, Result, Save, digest};
use savegame_test_support::{assert_mentions, refusal, reload};

use crate::{reload_both_ways, reload_with};

#[derive(Save, Load, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum First {
    Ghost(String),
    Cat(u32),
    Imp { horns: Vec<u8> },
    Wisp,
}

#[derive(Save, Load)]
#[removed(2, Imp => _, Wisp => Ghost("wisp".into()))]
enum Second {
    Ghost(String),
    Cat(u32),
}

/// No variant of it could stand in for a dropped one.
#[derive(Save, Load, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[removed(2, Imp => _, Wisp => Ghost("wisp".into()))]
#[removed(3, Ghost => _)]
enum Pet {
    Cat(u32),
}

fn pet(number: u32) -> First {
    match number % 5 {
        0 => First::Ghost(number.to_string()),
        2 => First::Imp { horns: vec![1, 2] },
        3 if number.is_multiple_of(2) => First::Wisp,
        _ => First::Cat(number),
    }
}

fn is_cat(number: &u32) -> bool {
    matches!(pet(*number), First::Cat(_))
}

#[derive(Save, Load, Debug, PartialEq)]
struct Pruned<T>(#[save(with = Prune)] Vec<T>);

#[test]
fn the_nearest_holder_goes_and_is_reported() {
    #[derive(Save, Load, Debug, PartialEq)]
    struct Home<P: Ord> {
        #[save(with = Prune)]
        pets: VecDeque<P>,
        guards: Vec<Option<P>>,
        pens: BTreeMap<u32, Vec<P>>,
        prices: BTreeMap<P, String>,
        seen: BTreeSet<P>,
        after: String,
    }

    let (all, cats) = (|| 0..700, || (0..700).filter(is_cat));
    let old = Home {
        pets: all().map(pet).collect(),
        guards: all().map(|n| Some(pet(n))).collect(),
        pens: all().map(|n| (n, vec![First::Cat(0), pet(n), First::Cat(1)])).collect(),
        prices: all().map(|n| (pet(n), n.to_string())).collect(),
        seen: all().map(pet).collect(),
        after: "end".into(),
    };
    let expected = Home {
        pets: cats().map(Pet::Cat).collect(),
        guards: all().map(|n| is_cat(&n).then_some(Pet::Cat(n))).collect(),
        pens: cats().map(|n| (n, vec![Pet::Cat(0), Pet::Cat(n), Pet::Cat(1)])).collect(),
        prices: cats().map(|n| (Pet::Cat(n), n.to_string())).collect(),
        seen: cats().map(Pet::Cat).collect(),
        after: "end".into(),
    };
    let (home, report) = reload_both_ways::<Home<Pet>>(&old);
    assert_eq!(home, expected);
    let dropped: Vec<_> = report.dropped_variants.iter().map(|dropped| (&*dropped.path, dropped.count)).collect();
    assert_eq!(dropped[..3], [("pets[].Ghost", 140), ("pets[].Imp", 140), ("pets[].Wisp", 70)]);
    assert!(report.to_string().contains("dropped variant seen[].Imp (1)\n"), "{report}");
}

#[test]
fn a_save_of_several_blocks_keeps_the_rest() {
    let old = Pruned((0..3000).map(|n| (pet(n), n.to_string().repeat(200))).collect());
    let kept: Vec<_> = (0..3000).filter(is_cat).map(|n| (Pet::Cat(n), n.to_string().repeat(200))).collect();
    assert!(reload::<Pruned<(Pet, String)>>(&old).0 == kept);
}

#[test]
fn with_no_holder_the_load_fails_only_if_there_is_such_a_value() {
    #[derive(Save, Load)]
    struct Home<P> {
        pets: Vec<P>,
    }

    assert_eq!(reload::<Home<Pet>>(&Home { pets: vec![pet(1)] }).pets, [Pet::Cat(1)]);
    let error = refusal::<Home<Pet>>(&Home { pets: vec![pet(1), pet(5)] });
    assert_eq!((error.kind(), error.path()), (ErrorKind::Mismatch, "pets[1]"));
    assert_mentions(&error, &["`Pet::Ghost`", "with = Prune", "#[removed(3, ...)]"]);
    assert_eq!(refusal::<(u8, Rc<Pet>)>(&(0u8, Rc::new(pet(0)))).path(), "1");
}

#[test]
fn one_in_a_field_that_is_skipped_takes_nothing() {
    #[derive(Save)]
    struct Old {
        former: First,
        current: First,
    }
    #[derive(Load)]
    #[removed(2, former)]
    struct New {
        current: Pet,
    }

    assert_eq!(reload::<New>(&Old { former: pet(0), current: pet(1) }).current, Pet::Cat(1));
}

#[test]
fn an_arena_frees_slots_as_each_release_would_have() {
    let mut old = Arena::new();
    let handles: Vec<_> = (0..30).map(|number| old.insert(pet(number))).collect();
    [21, 4, 26].into_iter().for_each(|slot| _ = old.remove(handles[slot]));

    let mut by_hand = old.clone();
    by_hand.retain(|_, pet| !matches!(pet, First::Imp { .. }));
    by_hand.retain(|_, pet| matches!(pet, First::Cat(_)));
    let (jumped, stepped): (Arena<Pet>, Arena<Pet>) = (reload(&old), reload(&reload::<Arena<Second>>(&old)));
    assert_eq!(digest(&jumped).unwrap(), digest(&stepped).unwrap());
    assert_eq!(digest(&jumped).unwrap(), digest(&reload::<Arena<Pet>>(&by_hand)).unwrap());
    assert_eq!(jumped.len(), by_hand.len());
}

#[test]
fn a_shared_object_takes_each_owner_and_leaves_its_weaks_dead() {
    type Pens<P> = (Pruned<Rc<(u8, Rc<P>)>>, Option<Rc<P>>, Vec<Weak<P>>);

    let pets = [0, 1].map(|number| Rc::new(pet(number)));
    let pens = Pruned([0, 1, 0, 1].map(|index| Rc::new((index as u8, Rc::clone(&pets[index])))).into());
    let old: Pens<First> = (pens, Some(Rc::clone(&pets[0])), pets.iter().map(Rc::downgrade).collect());
    let ((Pruned(pens), favourite, watched), report) = reload_with::<Pens<Pet>>(Loader::new(), &old);
    assert_eq!((pens.len(), favourite, watched[0].upgrade()), (2, None, None));
    assert!(pens.iter().all(|pen| pen.0 == 1 && Rc::ptr_eq(&pen.1, &watched[1].upgrade().unwrap())));
    assert_eq!((report.dropped_variants[0].count, report.dangling[0].count), (1, 1));
}

#[test]
fn a_recursive_type_whose_fields_were_reordered_loses_whole_branches() {
    #[derive(Save)]
    struct Old {
        left: Option<Box<Old>>,
        pet: First,
        right: Vec<Old>,
    }
    #[derive(Load, Debug, PartialEq)]
    struct New {
        #[save(with = Prune)]
        right: Vec<New>,
        pet: Pet,
        left: Option<Box<New>>,
    }

    fn old(n: u32) -> Old {
        let child = |step| (n < 200).then(|| old(n * 3 + step));
        Old { left: child(1).map(Box::new), pet: pet(n), right: [2, 3].into_iter().filter_map(child).collect() }
    }
    fn new(n: u32) -> New {
        let child = |step| Some(n * 3 + step).filter(|child| n < 200 && is_cat(child)).map(new);
        New { left: child(1).map(Box::new), pet: Pet::Cat(n), right: [2, 3].into_iter().filter_map(child).collect() }
    }
    assert_eq!(reload::<New>(&old(1)), new(1));
}

#[test]
fn no_hook_runs_on_what_goes() {
    thread_local!(static SEEN: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) });

    #[derive(Save, Load)]
    #[save(on_load = Self::note)]
    struct Collar(u32);
    impl Collar {
        fn note(&mut self, _: &mut LoadContext) -> Result<()> {
            SEEN.with_borrow_mut(|seen| seen.push(self.0));
            Ok(())
        }
    }

    reload::<Pruned<(Collar, Pet)>>(&Pruned((0..5).map(|n| (Collar(n), pet(n))).collect()));
    assert_eq!(SEEN.take(), [1, 3, 4]);
}

#[test]
fn a_strong_cycle_loses_one_member_and_stays_closed() {
    #[derive(Save, Load)]
    struct Unit<P: 'static> {
        pet: P,
        spare: Option<P>,
        #[target]
        friends: RefCell<Vec<Option<Rc<Unit<P>>>>>,
    }

    let units = [1, 0, 4].map(|n| Rc::new(Unit { pet: pet(n), spare: Some(pet(n + 2)), friends: RefCell::default() }));
    units.iter().for_each(|unit| *unit.friends.borrow_mut() = units.iter().cloned().map(Some).collect());
    let loaded: Vec<Option<Rc<Unit<Pet>>>> = reload(&*units[0].friends.borrow());
    let addresses =
        |units: &[Option<Rc<Unit<Pet>>>]| Vec::from_iter(units.iter().map(|it| it.as_ref().map(Rc::as_ptr)));
    let pets: Vec<_> =
        loaded.iter().map(|unit| unit.as_ref().map(|unit| (unit.pet.clone(), unit.spare.clone()))).collect();
    assert_eq!(pets, [Some((Pet::Cat(1), Some(Pet::Cat(3)))), None, Some((Pet::Cat(4), Some(Pet::Cat(6))))]);
    for unit in loaded.iter().flatten() {
        assert_eq!(addresses(&unit.friends.take()), addresses(&loaded));
    }
}

#[test]
fn a_container_that_serde_stores_cannot_lose_an_element() {
    #[derive(Save, Load)]
    #[save(serde_element)]
    struct Road;
    #[derive(Save, Load)]
    #[save(serde_element)]
    struct OldPen(First);
    #[derive(Save, Load)]
    #[save(serde_element)]
    struct Pen(Pet);
    #[derive(Save)]
    struct Old(#[save(with = savegame::SerdeAround<(Road, OldPen)>)] (Road, OldPen));
    #[derive(Load)]
    struct New(#[save(with = savegame::SerdeAround<(Road, Pen)>)] (Road, Pen));

    let old = [0, 1].map(|number| Some(Old((Road, OldPen(pet(number))))));
    assert_eq!(reload::<[Option<New>; 2]>(&old).map(|town| town.map(|town| town.0.1.0)), [None, Some(Pet::Cat(1))]);
}
