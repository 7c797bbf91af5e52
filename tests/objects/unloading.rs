//! An unload takes effect only once all of it is stored.

use std::sync::Arc;

use savegame::objects::{Objects, Region, Status};
use savegame::regions::{Options, Store, Xy};
use savegame::storage::SimulatedDisk;
use savegame::{Error, ErrorKind, Result, Save, Saver, to_bytes};
use savegame_test_support::{assert_mentions, reload};

use crate::game::Spot::{Hand, Tile};
use crate::game::*;

fn unload_to(store: &Store<Xy>, items: &mut Items) -> Result<()> {
    items.unload_together(&[0], |regions, remaining| {
        store.transaction(|tx| tx.save((0, 0), 1, &regions[0]).and_then(|()| tx.save((0, 0), 0, remaining)))
    })
}

#[test]
fn a_failed_transaction_leaves_its_regions_loaded() {
    let store = Options::new().storage(Arc::new(SimulatedDisk::new())).open("world", Xy::new()).unwrap();
    let mut items = world();
    let crown = put_tracked(&mut items, item("crown"), Tile(0));
    let held = items.spawn(item("ring"));
    assert_eq!(unload_to(&store, &mut items).unwrap_err().kind(), ErrorKind::Unsavable);
    assert_eq!((items.status(crown), store.list_all().unwrap()), (Status::Live, vec![]));

    items.place(held, Hand).unwrap();
    unload_to(&store, &mut items).unwrap();
    let mut items: Items = store.load((0, 0), 0).unwrap().unwrap();
    items.load(store.load((0, 0), 1).unwrap().unwrap()).unwrap();
    assert_eq!(items[crown].name, "crown");
}

#[test]
fn a_failure_after_everything_was_saved_changes_nothing() {
    let mut items = world();
    put_tracked(&mut items, item("crown"), Tile(0));
    let before = to_bytes(&items).unwrap();
    let failed = items.unload_together(&[0, 1], |regions, remaining| {
        to_bytes(&(regions, remaining)).and(Err::<(), _>(Error::custom("the commit failed")))
    });
    assert_mentions(&failed.unwrap_err(), &["the commit failed"]);
    assert_mentions(&items.unload_together(&[0, 0], |_, _| Ok(())).unwrap_err(), &["region 0 is listed twice"]);
    assert_eq!(to_bytes(&items).unwrap(), before);
}

#[test]
fn what_remains_saves_as_the_objects_will() {
    let (mut items, mut files) = (world(), Files::default());
    items.load(Region::new(3)).unwrap();
    let coins = [Tile(0), Tile(10), Tile(30), Hand, Hand].map(|spot| put_tracked(&mut items, item("coin"), spot));
    merge(&mut items, coins[3], coins[0]);
    files.unload(&mut items, 1);
    let remaining = items.unload_together(&[3, 2, 0], |_, remaining| to_bytes(remaining)).unwrap();
    assert_eq!(remaining, to_bytes(&items).unwrap());
}

#[test]
fn a_region_that_came_with_an_older_ledger_is_stored_again() {
    for starts_empty in [false, true] {
        let (mut items, mut files) = (world(), Files::default());
        if !starts_empty {
            put(&mut items, item("ring"), Tile(0));
        }
        files.unload(&mut items, 0);
        files.load(&mut items, 0);
        let mut quickloaded: Items = reload(&items);
        put(&mut items, item("later"), Tile(0));
        files.unload(&mut items, 0);

        files.unload(&mut quickloaded, 0);
        files.load(&mut quickloaded, 0);
        assert_eq!(names(quickloaded.iter()), if starts_empty { vec![] } else { vec!["ring"] });
        assert!(!quickloaded.unload(&0, |region| Ok(region.has_changed())).unwrap());
    }
}

#[test]
fn objects_whose_adapters_need_the_savers_context_unload() {
    struct Scaled;

    impl savegame::Adapter<u32> for Scaled {
        type Saved<'a> = u32;
        type Loaded = u32;

        fn save(value: &u32, cx: &mut savegame::SaveContext<'_>) -> Result<u32> {
            Ok(value * *cx.get::<u32>()?)
        }

        fn load(stored: u32, _: &mut savegame::LoadContext<'_>) -> Result<u32> {
            Ok(stored)
        }
    }

    #[derive(Save, savegame::Load)]
    struct Weight(#[save(with = Scaled)] u32);

    let mut weights = Objects::new();
    weights.load(Region::new(0)).unwrap();
    let weight = weights.spawn(Weight(2));
    weights.place(weight, Tile(0)).unwrap();
    let file = weights.unload(&0, |region| Saver::new().context(3u32).to_bytes(region)).unwrap();
    weights.load(savegame::from_bytes(&file).unwrap()).unwrap();
    assert_eq!(weights.iter().next().unwrap().1.0, 6);
}

#[test]
fn tracked_objects_unload_from_any_depth_without_the_doomed_ones() {
    let (mut items, mut files) = (world(), Files::default());
    let mut innermost = put(&mut items, item("box"), Tile(0));
    for _ in 0..20_000 {
        innermost = put_inside(&mut items, item("box"), innermost);
        items.safe_ref(innermost).unwrap();
    }
    let innermost = items.safe_ref(innermost).unwrap();
    let (preview, sack) = (items.spawn_temporary(item("preview")), items.spawn(item("sack")));
    let doomed = [preview, sack.cache_ref()].map(|container| {
        let coin = put_inside(&mut items, item("coin"), container);
        let [coin, change] = [items.safe_ref(coin).unwrap(), put_tracked(&mut items, item("coin"), Hand)];
        merge(&mut items, change, coin);
        change
    });
    drop(sack);
    files.unload(&mut items, 0);

    let mut items: Items = reload(&items);
    files.load(&mut items, 0);
    assert_eq!((items.place_of(innermost), items.tracked()), (Some(&Tile(0)), 20_000));
    assert_eq!(doomed.map(|coin| items.status(coin)), [Status::Destroyed; 2]);
}
