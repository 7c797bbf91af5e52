use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use savegame::content::{Content, Id, Missing, Prune};
use savegame::{Arena, Error, ErrorKind, Load, LoadContext, Result, Save, Saver, Stage, Targeter};
use savegame_test_support::assert_mentions;

use crate::{Item, carry, game, ids, load, plain, save};

type Items = Vec<Id<Item>>;

fn with_policy(items: &[&str], policy: Missing<Item>) -> Content {
    game(items, |game| _ = game.on_missing(policy))
}

#[test]
fn by_default_one_error_lists_all_that_the_save_uses() {
    let old = plain(&["a", "b", "c", "unused"]);
    let error = load::<Items>(&plain(&["a"]), &save(&old, &ids(&old, &["c", "a", "b", "c"]))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::MissingContent);
    assert_mentions(&error, &[": item `b` (1 use), item `c` (2 uses);", "on_missing"]);
}

#[test]
fn content_in_a_removed_field_is_not_missed() {
    #[derive(Save)]
    struct Old {
        junk: Items,
    }
    #[derive(Load)]
    #[removed(2, junk)]
    struct New {}
    let old = plain(&["a"]);
    assert!(load::<New>(&plain(&[]), &save(&old, &Old { junk: ids(&old, &["a"]) })).unwrap().1.content.is_empty());
}

#[test]
fn uses_are_counted_across_blocks() {
    let old = plain(&["a", "b"]);
    let new = game(&["a"], |game| {
        let a = game.register::<Item>("a");
        game.on_missing(Missing::Replace(a));
    });
    let (items, report) = load::<Items>(&new, &save(&old, &ids(&old, &["a", "b"]).repeat(400_000))).unwrap();
    assert_eq!(items, ids(&new, &["a"]).repeat(800_000));
    assert_eq!(report.to_string(), "replaced missing item b with a (400000)\n");
}

#[test]
fn a_name_can_have_a_policy_of_its_own() {
    let new = game(&["scrap", "coin"], |game| {
        let [scrap, coin] = ["scrap", "coin"].map(|name| game.register::<Item>(name));
        game.on_missing(Missing::Replace(scrap)).on_missing_name("gem", Missing::Replace(coin));
    });
    assert_eq!(carry(&plain(&["gem", "rag"]), &["gem", "rag"], &new), ["coin", "scrap"]);
}

#[test]
fn kept_content_returns_with_its_mod_and_its_migrations_do_not_run_again() {
    let modded = game(&["a", "x", "y"], |game| {
        game.add_mod("addon", 1).add_renames::<Item>("addon", "swap", &[("x", "y"), ("y", "x")]);
        game.add_migration::<Items>("addon", "swap", |_, _| Err(Error::custom("it ran again")));
    });
    let mut bytes = save(&modded, &ids(&modded, &["y", "a", "x"]));
    for items in [&["a"][..], &["new", "a"]] {
        let bare = with_policy(items, Missing::Keep);
        let mut saver = Saver::new().content(&bare);
        saver.to_bytes(&Items::new()).unwrap();
        let (loaded, report) = load::<Items>(&bare, &bytes).unwrap();
        assert_eq!((bare.name(loaded[0]), bare.kept_name(loaded[0]).as_deref()), (None, Some("y")));
        assert_eq!(report.to_string(), "kept missing item x (1)\nkept missing item y (1)\n");
        bytes = saver.to_bytes(&loaded).unwrap();
    }
    assert_eq!(load::<Items>(&modded, &bytes).unwrap().0, ids(&modded, &["y", "a", "x"]));
}

#[test]
fn a_joining_player_gives_kept_content_the_same_numbers() {
    let (old, host, guest) = (plain(&["x", "y"]), with_policy(&[], Missing::Keep), with_policy(&[], Missing::Keep));
    load::<Items>(&host, &save(&old, &ids(&old, &["x"]))).unwrap();
    let (playing, _) = load::<Items>(&host, &save(&old, &ids(&old, &["y"]))).unwrap();
    let (joined, report) = load::<Items>(&guest, &save(&host, &playing)).unwrap();
    assert_eq!((&joined, report.content_changed), (&playing, false));
    assert_eq!(save(&guest, &joined), save(&host, &playing));
}

#[test]
fn a_failed_load_keeps_nothing() {
    let (old, new) = (plain(&["x"]), with_policy(&[], Missing::Keep));
    let before = save(&new, &());
    load::<(Items, std::num::NonZeroU8)>(&new, &save(&old, &(ids(&old, &["x"]), 0u8))).unwrap_err();
    assert_eq!(save(&new, &()), before);
}

#[derive(Save, Load, Debug, PartialEq)]
struct Chest {
    prototype: Id<Item>,
    hand: Option<(Id<Item>, u8)>,
    label: Option<u8>,
    stock: BTreeMap<Id<Item>, u8>,
    slots: BTreeMap<u8, Id<Item>>,
    filters: HashSet<Id<Item>>,
    #[save(with = Prune)]
    queue: Items,
    #[target]
    neighbour: Targeter<Chest>,
}

fn chest(prototype: Id<Item>, items: &[Id<Item>], neighbour: Targeter<Chest>) -> Chest {
    Chest {
        prototype,
        hand: items.get(1).map(|&item| (item, 1)),
        label: Some(4),
        stock: items.iter().map(|&item| (item, 2)).collect(),
        slots: (0..).zip(items.iter().copied()).collect(),
        filters: items.iter().copied().collect(),
        queue: items.to_vec(),
        neighbour,
    }
}

#[test]
fn removal_takes_the_nearest_holder_and_nothing_else() {
    let (old, new) = (plain(&["gone", "a"]), with_policy(&["a"], Missing::Remove));
    let (items, a) = (ids(&old, &["a", "gone"]), new.id("a").unwrap());
    let mut chests = Arena::new();
    let doomed = chests.insert(chest(items[1], &items, Targeter::NULL));
    let kept = chests.insert(chest(items[0], &items, doomed));

    let (mut loaded, report) = load::<Arena<Chest>>(&new, &save(&old, &chests)).unwrap();
    assert_eq!((loaded.len(), &loaded[kept]), (1, &chest(a, &[a], doomed)));
    assert_eq!(report.to_string(), "removed missing item gone (11)\n");
    loaded.insert(chest(a, &[], kept));
    assert!(!loaded.contains(doomed));
}

#[test]
fn a_vec_that_has_not_opted_in_is_an_error() {
    #[derive(Save, Load, Debug)]
    struct Map {
        tiles: Items,
    }
    let old = plain(&["lava"]);
    let bytes = save(&old, &Map { tiles: ids(&old, &["lava"]) });
    let error = load::<Map>(&with_policy(&[], Missing::Remove), &bytes).unwrap_err();
    assert_eq!((error.kind(), error.path()), (ErrorKind::MissingContent, "tiles[]"));
    assert_mentions(&error, &["`lava`", "Prune"]);
}

#[test]
fn removal_reaches_every_owner_of_a_shared_object_and_arenas_inside_one() {
    type World = (Vec<Option<Rc<Id<Item>>>>, Vec<Rc<RefCell<Arena<Id<Item>>>>>);
    let (old, new) = (plain(&["a", "gone"]), with_policy(&["a"], Missing::Remove));
    let items = ids(&old, &["a", "gone"]);
    let (gone, arena) = (Rc::new(items[1]), Rc::new(RefCell::new(items.iter().copied().collect())));
    let world: World = (vec![Some(gone.clone()), Some(Rc::new(items[0])), Some(gone)], vec![arena.clone(), arena]);
    let ((hands, arenas), _) = load::<World>(&new, &save(&old, &world)).unwrap();
    assert_eq!((hands, arenas[1].borrow().len()), (vec![None, new.id("a").map(Rc::new), None], 1));
}

#[test]
fn a_staged_element_keeps_its_deferred_work_and_a_dropped_value_does_not() {
    type World = (Arena<Noisy>, Option<Noisy>, Option<Noisy>, Vec<String>);
    #[derive(Save, Load)]
    #[save(on_load = Self::announce)]
    struct Noisy(String, Id<Item>);
    impl Noisy {
        fn announce(&mut self, cx: &mut LoadContext) -> Result<()> {
            let line = format!("{} {}", self.0, self.1.is_removed());
            cx.defer::<World>(Stage::PreFinal, move |world, _| {
                let staged = world.0.keys().filter(|&key| world.0.is_staged_for_removal(key)).count();
                world.3.push(format!("{line} {staged}"));
                Ok(())
            })
        }
    }
    let (old, new) = (plain(&["a", "gone"]), with_policy(&["a"], Missing::Remove));
    let noisy = |name: &str, item| Noisy(name.into(), old.id(item).unwrap());
    let arena = [noisy("staged", "gone")].into_iter().collect();
    let world: World = (arena, Some(noisy("dropped", "gone")), Some(noisy("kept", "a")), vec![]);
    let (world, _) = load::<World>(&new, &save(&old, &world)).unwrap();
    assert_eq!((world.0.len(), world.3), (0, vec!["staged true 1".to_owned(), "kept false 1".to_owned()]));
}

#[test]
fn what_one_save_kept_does_not_excuse_another_from_a_migration() {
    type Purse = (Items, u32);
    let release = |has_migration: bool| {
        game(&["gem"], |game| {
            game.add_mod("addon", 1);
            if has_migration {
                game.add_migration::<Purse>("addon", "2", |purse, _| {
                    purse.1 *= 10;
                    Ok(())
                });
            }
        })
    };
    let (first, second, bare) = (release(false), release(true), with_policy(&[], Missing::Keep));
    let without_the_mod = |content| load::<Purse>(&bare, &save(content, &(ids(content, &["gem"]), 1u32))).unwrap().0;
    let purses = [without_the_mod(&first), without_the_mod(&second), (vec![], 1)];
    assert_eq!(purses.map(|purse| load::<Purse>(&second, &save(&bare, &purse)).unwrap().0.1), [10, 1, 10]);
}
