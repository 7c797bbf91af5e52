//! Folders of slots, and region stores.

use std::time::{Duration, UNIX_EPOCH};

use savegame::regions::{PlanetKey, Planets, Store, Xy};
use savegame::slots::{Details, SlotStatus, Slots};
use serde_json::json;

use crate::{Desk, assert_has};

pub fn with_slots() -> Desk {
    let desk = Desk::new();
    let mut slots = Slots::open(desk.path("saves")).unwrap();
    let details = || {
        Details::new().area("Crypt").play_time(Duration::from_secs(3725)).time(UNIX_EPOCH + Duration::from_secs(86_400))
    };
    for (name, gold) in [("keep", 1u32), ("keep", 2), ("Über", 3)] {
        slots.save(name, &vec![gold], details().thumbnail([1, 2, 3])).unwrap();
    }
    desk
}

pub fn add_store(desk: &Desk, name: &str, gold: u32) {
    let store = Store::open(desk.path(name), Xy::new()).unwrap();
    store.save((-3, 7), 1, &("chest", 0u32)).unwrap();
    store.save((-3, 7), 1, &("chest", gold)).unwrap();
    store.save_bytes((5, 5), 2, format!("a sign that says {gold}").as_bytes()).unwrap();
    store.save((9, 9), 3 + u64::from(gold), &("barrel", 1u32)).unwrap();
    store.close().unwrap();
}

#[test]
fn a_folder_of_slots_is_listed_while_its_game_runs() {
    let desk = with_slots();
    let _game = Slots::open(desk.path("saves")).unwrap();
    assert_has(&desk.ok("info saves"), &["keep ready 1970-01-02T00:00:00Z 1:02:05", "Über ready"]);
    let info = desk.json("info saves --json");
    assert_eq!((&info["slots"][0]["name"], &info["slots"][1]["backups"]), (&json!("Über"), &json!(["keep.1.bak"])));
    assert_has(&desk.ok("info saves --slot keep"), &["slot keep", "area Crypt", "counter 86,400,000,001"]);
}

#[test]
fn a_slot_is_chosen_by_its_name() {
    let desk = with_slots();
    assert_eq!(desk.json("dump saves --slot Über")["value"], json!([3]));
    assert_has(&desk.refusal("dump saves"), &["--slot NAME"]);
    assert_has(&desk.refusal("size saves --slot moat"), &["no slot named `moat`"]);
    assert_has(&desk.refusal("schema saves --record 1"), &["`--record` is for a region store"]);
    assert_eq!(desk.run("diff saves saves/keep.1.bak --slot keep").out, "[0]: 2 != 1\n");
}

#[test]
fn a_repaired_slot_keeps_its_label_and_loads() {
    let desk = with_slots();
    let mut dump = desk.json("dump saves --slot keep");
    dump["value"] = json!([7, 80_000, 9]);
    desk.write("keep.json", dump.to_string());
    desk.ok("pack keep.json -o saves/keep.sav");
    let slots = Slots::open(desk.path("saves")).unwrap().list().unwrap();
    let keep = &slots[1];
    assert_eq!(
        (keep.name(), keep.status(), keep.area(), keep.thumbnail()),
        ("keep", SlotStatus::Ready, "Crypt", Some(&[1, 2, 3][..]))
    );
    assert_eq!(savegame::load::<Vec<u32>>(keep.path()).unwrap(), [7, 80_000, 9]);
}

#[test]
fn verify_checks_backups_too() {
    let desk = with_slots();
    assert_eq!(desk.ok("verify saves"), "ok: 3 saves checked\n");
    desk.write("saves/keep.1.bak", desk.read("saves/keep.1.bak").split_last().unwrap().1);
    let ran = desk.run("verify saves");
    assert_eq!(ran.status, 1);
    assert_has(&ran.out, &["keep.1.bak: the file ends at", "1 problem, 3 saves"]);
}

#[test]
fn a_store_shows_its_archives_and_records() {
    let desk = Desk::new();
    add_store(&desk, "world", 5);
    let expected = &Store::open(desk.path("world"), Xy::new()).unwrap().archives()[0];
    let info = desk.json("info world --json");
    let archive = json!({ "name": expected.name, "records": 3, "live_bytes": expected.live_bytes, "wasted_bytes": expected.wasted_bytes });
    assert!(expected.wasted_bytes > 0 && info["archives"] == json!([archive]), "{info}");
    assert_has(&desk.ok("info world --records"), &["3 records in 1 archive", "1 (-3, 7)", "2 (5, 5) 18 bytes"]);
    assert_eq!(desk.json("dump world --record 1")["value"], json!(["chest", 5]));
    assert_has(&desk.refusal("dump world"), &["--record ID"]);
    assert_has(&desk.refusal("dump world --record 2"), &["plain bytes"]);
    assert_has(&desk.refusal("dump world --record 4"), &["no record 4"]);
    assert_has(&desk.refusal(&format!("info world/{}", expected.name)), &["give the store's folder"]);
}

#[test]
fn a_planets_keys_are_spelled_out() {
    let desk = Desk::new();
    let store = Store::open(desk.path("system"), Planets::with_side(256)).unwrap();
    store.save(PlanetKey::new(3, 2, 64, 96), 1, "a crater").unwrap();
    assert_has(&desk.refusal("info system"), &["lock"]);
    drop(store);
    assert_has(&desk.ok("info system --records"), &["planet 3, face 2, (64, 96)"]);
}

#[test]
fn two_stores_are_compared_record_by_record() {
    let desk = Desk::new();
    for (name, gold) in [("one", 5), ("same", 5), ("other", 6)] {
        add_store(&desk, name, gold);
    }
    assert_eq!(desk.ok("diff one same"), "");
    let ran = desk.run("diff one other");
    assert_eq!((ran.status, ran.out.lines().count()), (1, 4), "{ran:?}");
    assert_has(
        &ran.out,
        &["record 1 at (-3, 7): 1: 5 != 6", "record 2 at (5, 5): [17]: 53 != 54", "record 9 at (9, 9): (absent) !="],
    );
}

#[test]
fn verify_names_a_stores_damaged_record_and_changes_nothing() {
    let desk = Desk::new();
    add_store(&desk, "world", 5);
    assert_eq!(desk.ok("verify world"), "ok: 3 records checked\n");
    let archive = first_archive(&desk);
    let mut bytes = desk.read(&archive);
    let sign = bytes.windows(6).position(|window| window == b"a sign").unwrap();
    bytes[sign] ^= 1;
    desk.write(&archive, &bytes);
    let ran = desk.run("verify world");
    assert_eq!(ran.status, 1);
    assert_has(&ran.out, &["record 2 cannot be read", "1 problem"]);
    assert_eq!(desk.read(&archive), bytes);
}

#[test]
fn a_slot_whose_file_is_missing_is_neither_ready_nor_ok() {
    let desk = with_slots();
    std::fs::remove_file(desk.path("saves/keep.sav")).unwrap();
    assert_has(&desk.ok("info saves"), &["keep missing"]);
    let ran = desk.run("verify saves");
    assert_eq!(ran.status, 1);
    assert_has(&ran.out, &["keep.1.bak: the slot's `.sav` file is missing"]);
}

fn first_archive(desk: &Desk) -> String {
    format!("world/{}", desk.json("info world --json")["archives"][0]["name"].as_str().unwrap())
}

#[test]
fn info_lists_a_missing_archive_as_a_problem() {
    let desk = Desk::new();
    add_store(&desk, "world", 5);
    assert_eq!(desk.json("info world --json")["problems"], json!([]));
    std::fs::remove_file(desk.path(&first_archive(&desk))).unwrap();
    assert_has(&desk.ok("info world"), &["problem", "missing"]);
}

#[test]
fn verify_does_not_vouch_for_bytes_that_a_store_drops_or_ignores() {
    let desk = Desk::new();
    add_store(&desk, "world", 5);
    desk.write("world/copy.sav", desk.read(&first_archive(&desk)));
    desk.write("world/store.catalog", [desk.read("world/store.catalog"), vec![7; 9]].concat());
    let out = desk.ok("verify world");
    assert_has(&out, &["9 bytes at its end", "copy.sav"]);
    assert!(!out.contains("nothing is lost"), "{out}");
}

#[test]
fn nothing_is_written_over_a_stores_files_or_packed_over_what_is_not_a_save() {
    let desk = Desk::with_world();
    add_store(&desk, "world", 5);
    desk.write("dump.json", desk.ok("dump world.sav"));
    desk.write("notes.txt", "mine");
    let archive = first_archive(&desk);
    desk.write("copy.sav", desk.read(&archive));
    let assert_kept = |command: &str, file: &str, problem: &str| {
        let before = desk.read(file);
        assert_has(&desk.refusal(&format!("{command} -o {file}")), &[problem]);
        assert_eq!(desk.read(file), before);
    };
    for file in [&archive, "world/store.catalog", "world/store.index", "world/store.lock"] {
        assert_kept("pack dump.json", file, "region store");
        assert_kept("view world.sav", file, "region store");
    }
    assert_kept("pack dump.json", "notes.txt", "not a save");
    assert_kept("pack dump.json", "copy.sav", "not a save");
}

#[test]
fn a_dash_packs_to_standard_output() {
    let desk = Desk::with_world();
    desk.write("dump.json", desk.ok("dump world.sav"));
    desk.ok("pack dump.json -o packed.sav");
    assert_eq!(desk.command("pack dump.json -o -").output().unwrap().stdout, desk.read("packed.sav"));
    assert!(!desk.path("-").exists());
}
