//! Files that were not saved together are detected, and never give a wrong object.

use savegame::ErrorKind;
use savegame::objects::{Region, SafeRef, Status};
use savegame_test_support::{assert_mentions, reload};

use crate::game::Spot::{Hand, Tile};
use crate::game::*;
use crate::malformed::as_if_ids_were_not_marked;

#[track_caller]
fn assert_stale(items: &mut Items, region: Region<Item, Spot>, problem: &str) {
    let before = savegame::to_bytes(items).unwrap();
    let error = items.load(region).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Stale);
    assert_mentions(&error, &["region 0", problem, "Objects::restore"]);
    assert_eq!(savegame::to_bytes(items).unwrap(), before);
}

/// Stores region 0, and returns a copy of the files with the region loaded again.
fn back_up(items: &mut Items, files: &mut Files) -> Files {
    files.unload(items, 0);
    files.load(items, 0);
    files.clone()
}

#[test]
fn an_older_region_is_detected_even_if_nothing_in_it_has_an_id() {
    let (mut items, mut files) = (world(), Files::default());
    put(&mut items, stack("gold", 100), Tile(0));
    let backup = back_up(&mut items, &mut files);
    let (gold, _) = items.at(&Tile(0)).next().unwrap();
    items[gold].count = 1;
    files.unload(&mut items, 0);
    assert_stale(&mut items, backup.read(0), "older than the ledger");
    assert_stale(&mut items, Region::new(0), "empty or missing");

    files.load(&mut items, 0);
    items.attempt_each_at(&Tile(0), |_, _| None).unwrap();
    files.unload(&mut items, 0);
    assert_stale(&mut items, backup.read(0), "the ledger says that it has none");
}

#[test]
fn restoring_an_older_region_never_gives_a_wrong_object() {
    let (mut items, mut files) = (world(), Files::default());
    let names_then = ["stayed", "carried", "burnt", "coin"];
    let [stayed, carried, burnt, coin] = names_then.map(|name| put_tracked(&mut items, item(name), Tile(0)));
    put(&mut items, stack("coin", 50), Tile(1));
    put(&mut items, Item { opens: carried, ..item("key") }, Tile(2));
    let backup = back_up(&mut items, &mut files);

    carry(&mut items, carried, Hand);
    items.destroy(burnt).unwrap();
    let arrived = put_tracked(&mut items, item("arrived"), Tile(0));
    // The hoard takes over the coin's id, which the backup has on the coin itself.
    let (hoard, _) = items.at(&Tile(1)).next().unwrap();
    let absorbed = items.detach(coin).unwrap();
    items.merge(absorbed, hoard).unwrap();
    let hoard = items.safe_ref(hoard).unwrap();
    files.unload(&mut items, 0);

    items.restore(backup.read(0)).unwrap();
    for _ in 0..2 {
        assert_eq!(names(items.at(&Tile(0))), names_then);
        assert_eq!(items[stayed].name, "stayed");
        assert_eq!(items.place_of(carried), Some(&Hand));
        assert_eq!(items.at(&Tile(2)).next().unwrap().1.opens, carried);
        assert_eq!([burnt, arrived, hoard].map(|safe| items.status(safe)), [Status::Destroyed; 3]);
        files.unload(&mut items, 0);
        items = reload(&items);
        files.load(&mut items, 0);
    }
    assert_eq!(items.tracked(), 2);
}

#[test]
fn a_region_newer_than_the_ledger_is_detected_after_its_ids_are_issued_again() {
    let (mut items, mut files) = (world(), Files::default());
    let old_door = put_tracked(&mut items, item("old door"), Tile(0));
    files.unload(&mut items, 0);
    let mut rolled_back: Items = reload(&items);

    files.load(&mut items, 0);
    let new_door = put_tracked(&mut items, item("new door"), Tile(0));
    for opens in [old_door, new_door] {
        put(&mut items, Item { opens, ..item("key") }, Tile(1));
    }
    files.unload(&mut items, 0);

    assert_eq!(rolled_back.status(new_door), Status::Unloaded);
    assert_eq!(put_tracked(&mut rolled_back, item("impostor"), Hand), new_door);
    assert_stale(&mut rolled_back, files.read(0), "newer than the ledger");
    rolled_back.restore(files.read(0)).unwrap();
    let doors: Vec<_> = rolled_back.at(&Tile(1)).map(|(_, key)| rolled_back.get(key.opens)).collect();
    assert_eq!(doors, [Some(&item("old door")), None]);
}

#[test]
fn a_region_of_the_right_revision_with_other_objects_is_detected() {
    let (mut ours, mut theirs, mut files) = (world(), world(), Files::default());
    put_tracked(&mut ours, item("ring"), Tile(0));
    put(&mut theirs, item("ring"), Tile(0));
    files.unload(&mut ours, 0);
    files.unload(&mut theirs, 0);
    assert_stale(&mut ours, files.read(0), "other objects");
}

#[test]
fn a_lost_region_can_be_restored_as_empty() {
    let (mut items, mut files) = (world(), Files::default());
    let ring = put_tracked(&mut items, item("ring"), Tile(0));
    files.unload(&mut items, 0);
    items.restore(Region::new(0)).unwrap();
    assert_eq!((items.status(ring), items.tracked()), (Status::Destroyed, 0));
    files.unload(&mut items, 0);
    assert!(files.0.is_empty());
}

/// Plays on from a quicksave, and returns the game and its files.
fn timeline(quicksave: &Items, play: impl FnOnce(&mut Items, &mut Files)) -> (Items, Files) {
    let (mut items, mut files) = (reload(quicksave), Files::default());
    play(&mut items, &mut files);
    files.unload(&mut items, 0);
    (items, files)
}

#[test]
fn a_region_from_before_a_quickload_never_gives_a_wrong_object() {
    let (_, abandoned) = timeline(&world(), |items, _| _ = put_tracked(items, item("pebble"), Tile(0)));
    let mut crown = SafeRef::NULL;
    let (mut items, _) = timeline(&world(), |items, _| crown = put_tracked(items, item("crown"), Tile(0)));
    assert_stale(&mut items, abandoned.read(0), "other objects");
    items.restore(abandoned.read(0)).unwrap();
    assert_eq!((items.status(crown), names(items.iter())), (Status::Destroyed, vec!["pebble"]));
}

#[test]
fn a_reference_from_before_a_quickload_is_cleared_even_if_its_region_looks_older_or_the_same() {
    for visits in 0..3 {
        let play = |door| {
            move |items: &mut Items, files: &mut Files| {
                let opens = put_tracked(items, item(door), Hand);
                put(items, Item { opens, ..item("key") }, Tile(0));
                for _ in 0..if door == "gate" { visits } else { 0 } {
                    back_up(items, files);
                    put(items, item("litter"), Tile(1));
                }
            }
        };
        let ((_, abandoned), (mut items, _)) = (timeline(&world(), play("hatch")), timeline(&world(), play("gate")));
        assert_eq!(items.load(abandoned.read(0)).unwrap_err().kind(), ErrorKind::Stale);
        items.restore(abandoned.read(0)).unwrap();
        assert!(items.at(&Tile(0)).next().unwrap().1.opens.is_null());
    }
}

#[test]
fn an_older_region_keeps_its_references_to_objects_elsewhere() {
    let (mut items, mut files) = (world(), Files::default());
    let opens = put_tracked(&mut items, item("door"), Tile(10));
    put(&mut items, Item { opens, ..item("key") }, Tile(0));
    let backup = back_up(&mut items, &mut files);
    for _ in 0..3 {
        put(&mut items, item("litter"), Tile(1));
        back_up(&mut items, &mut files);
    }
    files.unload(&mut items, 0);
    items.restore(backup.read(0)).unwrap();
    assert_eq!(items.at(&Tile(0)).next().unwrap().1.opens, opens);
}

#[test]
fn a_reference_to_a_stack_never_leads_to_one_that_it_absorbed_in_abandoned_play() {
    for (hoard_at, restarts) in [(Tile(1), false), (Tile(1), true), (Tile(10), false), (Tile(10), true)] {
        let (mut items, mut files) = (world(), Files::default());
        let coin = put_tracked(&mut items, item("coin"), Hand);
        put(&mut items, item("key"), Tile(0));
        put(&mut items, stack("coin", 50), hoard_at);
        back_up(&mut items, &mut files);
        let mut quickloaded: Items = reload(&items);

        let (carried, hoard) = (items.detach(coin).unwrap(), items.at(&hoard_at).next().unwrap().0);
        items.merge(carried, hoard).unwrap();
        if restarts {
            files.unload(&mut items, 1);
            items = reload(&items);
            files.load(&mut items, 1);
        }
        let (opens, key) = (items.safe_ref(coin).unwrap(), items.at(&Tile(0)).next().unwrap().0);
        items[key].opens = opens;
        assert_eq!((items.safe_ref(opens).unwrap(), items[opens].count, items[coin].count), (opens, 51, 51));
        files.unload(&mut items, 0);

        Files::default().unload(&mut quickloaded, 0);
        quickloaded.restore(files.read(0)).unwrap();
        assert!(quickloaded.at(&Tile(0)).next().unwrap().1.opens.is_null());
        assert_eq!(quickloaded[coin].count, 1);
    }
}

/// Release 0.1.0 gave such a stack's references the id that it had inherited.
#[test]
fn an_id_that_a_restored_region_gives_to_another_object_is_not_trusted() {
    let (mut items, mut files) = (world(), Files::default());
    let coin = put_tracked(&mut items, item("coin"), Hand);
    put(&mut items, Item { opens: coin, ..item("key") }, Tile(0));
    put(&mut items, stack("coin", 50), Tile(1));
    files.unload(&mut items, 0);
    let mut quickloaded: Items = reload(&items);

    files.load(&mut items, 0);
    let (carried, hoard) = (items.detach(coin).unwrap(), items.at(&Tile(1)).next().unwrap().0);
    items.merge(carried, hoard).unwrap();
    files.unload(&mut items, 0);
    quickloaded.restore(as_if_ids_were_not_marked(&files.read(0))).unwrap();
    assert!(quickloaded.at(&Tile(0)).next().unwrap().1.opens.is_null());
}
