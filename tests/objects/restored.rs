//! Files that were not saved together are detected, and never give a wrong object.

use savegame::ErrorKind;
use savegame::objects::{Region, Status};
use savegame_test_support::{assert_mentions, reload};

use crate::game::Spot::{Hand, Tile};
use crate::game::*;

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
