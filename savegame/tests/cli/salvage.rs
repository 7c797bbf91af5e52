//! `salvage`.

use std::ops::RangeInclusive;

use savegame::regions::{Dictionary, Extent, Maintenance, Store, Xy};
use serde_json::json;

use crate::folders::add_store;
use crate::{Desk, assert_has};

#[test]
fn a_sound_store_is_copied_whole() {
    let desk = Desk::new();
    add_store(&desk, "world", 5);
    assert_eq!(desk.ok("salvage world -o rescued"), "3 records intact, 0 outdated, 0 unconfirmed, 0 lost\n");
    assert_eq!(desk.ok("diff world rescued"), "");
}

#[test]
fn a_damaged_record_is_named_and_the_original_is_unchanged() {
    let desk = Desk::new();
    add_store(&desk, "world", 5);
    let archive = format!("world/{}", desk.json("info world --json")["archives"][0]["name"].as_str().unwrap());
    let mut bytes = desk.read(&archive);
    let sign = bytes.windows(6).position(|window| window == b"a sign").unwrap();
    bytes[sign] ^= 1;
    desk.write(&archive, &bytes);

    let ran = desk.run("salvage world -o rescued");
    assert_eq!((ran.status, desk.read(&archive)), (1, bytes));
    assert_has(&ran.out, &["lost: record 2 at (5, 5)", "2 records intact"]);
    assert_eq!(desk.ok("verify rescued"), "ok: 2 records checked\n");
    let report: serde_json::Value = serde_json::from_str(&desk.run("salvage world -o again --json").out).unwrap();
    assert_eq!(report["lost"], json!([{ "id": "2", "key": "(5, 5)" }]));
}

#[test]
fn a_store_with_an_old_catalog_or_none_gives_its_newest_records() {
    let desk = Desk::new();
    add_store(&desk, "world", 5);
    let older = desk.read("world/store.catalog");
    Store::open(desk.path("world"), Xy::new()).unwrap().save((-3, 7), 1, "newest").unwrap();
    desk.write("world/store.catalog", older);
    assert_has(&desk.run("verify world").out, &["newer than the catalog"]);
    assert_has(&desk.run("salvage world -o stale").out, &["3 unconfirmed"]);
    std::fs::remove_file(desk.path("world/store.catalog")).unwrap();
    assert_has(&desk.run("salvage world -o lost").out, &["3 unconfirmed"]);
    for name in ["stale", "lost"] {
        let store = Store::open(desk.path(name), Xy::new()).unwrap();
        assert_eq!(store.load::<String>((-3, 7), 1).unwrap().unwrap(), "newest");
    }
}

struct Floors;

impl Dictionary for Floors {
    type Key = u8;

    fn name(&self) -> String {
        "floors".into()
    }

    fn bits(&self) -> u32 {
        8
    }

    fn position(&self, floor: &u8) -> savegame::Result<u128> {
        Ok((*floor).into())
    }

    fn key(&self, position: u128) -> u8 {
        position as u8
    }

    fn split(&self, region: Extent) -> Option<u32> {
        region.bits().checked_sub(4)
    }

    fn file_stem(&self, region: Extent) -> String {
        format!("floors-{}-{}", region.start(), region.last())
    }

    fn overlaps(&self, region: Extent, area: &RangeInclusive<u8>) -> bool {
        self.key(region.start()) <= *area.end() && *area.start() <= self.key(region.last())
    }
}

#[test]
fn a_games_own_dictionary_opens_what_was_salvaged_without_it() {
    let (desk, floors) = (Desk::new(), [3, 4, 90, 200]);
    let store = Store::open(desk.path("dungeon"), Floors).unwrap();
    floors.iter().for_each(|&floor| store.save_bytes(floor, floor.into(), &[floor; 100]).unwrap());
    store.maintain_with(Maintenance::new().split_above(300)).unwrap();
    drop(store);
    std::fs::remove_file(desk.path("dungeon/store.catalog")).unwrap();
    assert_has(&desk.run("salvage dungeon -o rescued").out, &["unconfirmed: record 90 at position 90"]);

    let store = Store::open(desk.path("rescued"), Floors).unwrap();
    store.save_bytes(150, 150, &[150; 100]).unwrap();
    store.maintain().unwrap();
    assert_eq!(store.archives()[0].name, "floors-0-255.sav");
    floors.iter().for_each(|&floor| assert_eq!(store.load_bytes(floor, floor.into()).unwrap().unwrap(), [floor; 100]));
}

#[test]
fn it_writes_only_to_an_empty_folder_and_leaves_nothing_if_it_fails() {
    let desk = Desk::with_world();
    add_store(&desk, "world", 5);
    std::fs::create_dir(desk.path("empty")).unwrap();
    for target in ["world", "world.sav", ".", "-"] {
        assert_has(&desk.refusal(&format!("salvage world -o {target}")), &["not an empty folder"]);
    }
    assert_has(&desk.refusal("salvage world.sav -o new"), &["not a folder"]);
    assert_has(&desk.refusal("salvage empty -o new"), &["no store"]);
    let game = Store::open(desk.path("world"), Xy::new()).unwrap();
    assert_has(&desk.refusal("salvage world -o new"), &["locked"]);
    assert!(!desk.path("new").exists());
    drop(game);
    desk.ok("salvage world -o empty");
}
