//! Whatever a player types is a slot of its own.

use std::collections::BTreeSet;
use std::sync::Arc;

use savegame::ErrorKind;
use savegame::regions::{Options, Xy};
use savegame::slots::{Slots, platform_folder};
use savegame::storage::SimulatedDisk;
use savegame_test_support::assert_mentions;

use crate::common::*;

fn awkward_names() -> Vec<String> {
    let short = [
        "../x",
        "..",
        ".",
        "/",
        "a/b",
        "a\\b",
        "C:",
        "CON",
        "con",
        "nul",
        "NUL.txt",
        "com1",
        "lpt9",
        "a",
        "a.",
        "a ",
        " ",
        "Save",
        "save",
        "SAVE",
        "save.sav",
        "save.1.bak",
        ".slots.lock",
        "-rf",
        "🐉",
        "🐲",
        "é",
        "e\u{301}",
        "a\0b",
        "a\nb",
    ];
    let long = ["x".repeat(128), "x".repeat(127) + "y", "🐉".repeat(128), "x".repeat(255)];
    short.map(String::from).into_iter().chain(long).collect()
}

#[test]
fn each_name_is_a_slot_of_its_own_inside_the_folder_and_lists_as_typed() {
    let outer = tempfile::tempdir().unwrap();
    let folder = outer.path().join("saves");
    let mut slots = Slots::open(&folder).unwrap();
    for (name, turn) in awkward_names().iter().zip(0..) {
        save_turns(&mut slots, name, [turn]);
    }
    drop(slots);

    let mut slots = Slots::open(&folder).unwrap();
    assert_eq!(names(&slots), awkward_names().into_iter().rev().collect::<Vec<_>>());
    for (name, turn) in awkward_names().iter().zip(0..) {
        assert_eq!(turn_in(&mut slots, name), Some(turn), "{name}");
    }
    assert!(slots.list().unwrap().iter().all(|slot| slot.path().parent() == Some(&folder)));
    assert_eq!(std::fs::read_dir(outer.path()).unwrap().count(), 1);
}

#[test]
fn file_names_are_safe_on_windows_and_where_case_is_ignored() {
    let disk = SimulatedDisk::new();
    let mut slots = open(&disk);
    awkward_names().iter().for_each(|name| save_turns(&mut slots, name, [1, 2]));
    let folded: BTreeSet<_> = file_names(&disk).iter().map(|name| name.to_lowercase()).collect();
    assert_eq!(folded.len(), 2 * awkward_names().len());
    for name in folded {
        assert!(name.len() < 80 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_~.".contains(&byte)));
        assert!(!["con", "nul", "com1", "lpt9", ""].contains(&name.split('.').next().unwrap()), "{name}");
    }
}

#[test]
fn a_name_that_spells_another_slots_file_does_not_reach_it() {
    let disk = disk_with("My hero", [1]);
    let mut slots = open(&disk);
    let stem = file_names(&disk)[0].replace(".sav", "");
    assert_eq!(slots.delete(&stem).unwrap_err().kind(), ErrorKind::NotFound);
    save_turns(&mut slots, &stem, [2]);
    assert_eq!((turn_in(&mut slots, "My hero"), turn_in(&mut slots, &stem)), (Some(1), Some(2)));
}

#[test]
fn a_file_put_there_by_hand_is_not_shadowed_where_case_is_ignored() {
    let disk = SimulatedDisk::new();
    disk.write("saves/Save.sav", savegame::to_bytes(&world(1)).unwrap()).unwrap();
    let mut slots = open(&disk);
    save_turns(&mut slots, "save", [2]);
    assert!(!file_names(&disk).contains(&"save.sav".to_owned()));
    assert_eq!((turn_in(&mut slots, "Save"), turn_in(&mut slots, "save")), (Some(1), Some(2)));
}

#[test]
fn files_that_would_list_under_one_name_each_get_their_own() {
    let disk = disk_with("My hero", [1]);
    for (file, turn) in [("My hero.sav", 2), ("My hero (2).sav", 3), ("hero.sav", 4), ("hero.SAV", 5)] {
        disk.write(format!("saves/{file}"), from_another_device("My hero", turn)).unwrap();
    }
    let expected = [("My hero", 1), ("My hero (3)", 2), ("My hero (2)", 3), ("hero", 4), ("hero.SAV", 5)];
    for (name, turn) in expected {
        let disk = disk.after_kill();
        let mut slots = open(&disk);
        assert_eq!((turn_at(&disk, listed(&slots, name).path()), turn_in(&mut slots, name)), (Some(turn), Some(turn)));
        slots.rename(name, "Renamed").unwrap();
        assert_eq!(turn_in(&mut slots, "Renamed"), Some(turn));
        slots.delete("Renamed").unwrap();
        let left: BTreeSet<_> = turns_on(&disk).into_iter().collect();
        assert_eq!(left, (1..=5).filter(|&other| other != turn).collect());
    }
}

#[test]
fn a_stores_archive_in_the_same_folder_is_no_slot_even_with_a_bit_flipped() {
    let start = SimulatedDisk::new();
    let store = Options::new().storage(Arc::new(start.clone())).open(FOLDER, Xy::new()).unwrap();
    store.save((0, 0), 1, "a castle").unwrap();
    store.close().unwrap();
    let (file, archive) = files(&start).into_iter().find(|(name, _)| name.ends_with(".sav")).unwrap();
    let (name, path) = (file.trim_end_matches(".sav"), format!("saves/{file}"));
    for bit in (0..64).map(Some).chain([None]) {
        let (disk, mut archive) = (start.after_kill(), archive.clone());
        if let Some(bit) = bit {
            archive[bit / 8] ^= 1 << (bit % 8);
        }
        disk.write(&path, archive.clone()).unwrap();
        let mut slots = open(&disk);
        assert!(names(&slots).is_empty());
        for refused in [slots.delete(name), slots.rename(name, "a"), slots.load::<World>(name).map(drop)] {
            assert_eq!(refused.unwrap_err().kind(), ErrorKind::NotFound);
        }
        save_turns(&mut slots, name, [1, 2]);
        assert_eq!((names(&slots), turn_in(&mut slots, name)), (vec![name.to_owned()], Some(2)));
        assert_eq!(disk.read(&path).unwrap(), archive);
    }
}

#[test]
fn an_empty_or_overlong_name_is_refused() {
    let disk = disk_with("hero", [1]);
    let mut slots = open(&disk);
    for name in [String::new(), "x".repeat(256)] {
        assert_mentions(&slots.save(&name, &world(2), details()).unwrap_err(), &["1 to 255 characters"]);
        assert_eq!(slots.rename("hero", &name).unwrap_err().kind(), ErrorKind::InvalidValue);
    }
    assert_eq!(file_names(&disk), ["hero.sav"]);
}

#[test]
fn the_platform_folder_is_the_games_own() {
    let folder = platform_folder("studio/hollow").unwrap();
    assert!(folder.is_absolute() && folder.ends_with("studio/hollow/saves"));
    for game in ["", "..", "/etc", "a/../b"] {
        assert_eq!(platform_folder(game).unwrap_err().kind(), ErrorKind::InvalidValue);
    }
}
