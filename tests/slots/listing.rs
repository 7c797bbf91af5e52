//! What a load menu sees.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use savegame::slots::{Details, SlotStatus, Slots};
use savegame::storage::{Memory, SimulatedDisk};
use savegame::{ErrorKind, Load, Loader, Save, Saver, Version};
use savegame_test_support::counting::measure;

use crate::common::*;

#[derive(Save)]
struct OldParty {
    level: u8,
}

#[derive(Load, Debug, PartialEq)]
struct Party {
    level: u8,
    #[since(2, default = 1)]
    members: u8,
}

#[test]
fn a_slot_lists_with_its_details_and_its_metadata_goes_through_its_history() {
    let disk = SimulatedDisk::new();
    let (time, play_time) = (UNIX_EPOCH + Duration::new(1_700_000_000, 500), Duration::from_millis(3_600_250));
    let details = Details::new().description("A gathering").area("The inn").time(time).play_time(play_time);
    let details = details.thumbnail(*b"\x89PNG").metadata(&OldParty { level: 7 }).unwrap();
    try_open(&disk, 3).unwrap().save("Chapter 1", &world(1), details).unwrap();

    let mut slots = try_open(&disk, 4).unwrap();
    for slot in [listed(&slots, "Chapter 1"), slots.load::<World>("Chapter 1").unwrap().slot] {
        assert_eq!((slot.name(), slot.description(), slot.area()), ("Chapter 1", "A gathering", "The inn"));
        assert_eq!((slot.time(), slot.play_time(), slot.thumbnail()), (Some(time), play_time, Some(&b"\x89PNG"[..])));
        assert_eq!((slot.game(), slot.game_version()), (Some("hollow"), Some(Version::from(3))));
        assert_eq!(slot.metadata::<Party>().unwrap(), Some(Party { level: 7, members: 1 }));
        assert_eq!(slot.metadata::<String>().unwrap_err().kind(), ErrorKind::Mismatch);
        assert_eq!((slot.status(), slot.size()), (SlotStatus::Ready, disk.read(slot.path()).unwrap().len() as u64));
    }
}

#[test]
fn details_do_not_carry_over_and_the_time_defaults_to_now() {
    let mut slots = open(&SimulatedDisk::new());
    slots.save("hero", &world(1), Details::new().area("Inn").metadata(&1u8).unwrap()).unwrap();
    let before = SystemTime::now();
    slots.save("hero", &world(2), Details::new()).unwrap();
    let slot = listed(&slots, "hero");
    assert_eq!((slot.area(), slot.thumbnail(), slot.metadata::<u8>().unwrap()), ("", None, None));
    assert!((before..=SystemTime::now()).contains(&slot.time().unwrap()));
}

#[test]
fn listing_costs_the_same_whatever_the_size_of_the_saves() {
    let cost = |size| {
        let disk = SimulatedDisk::new();
        let mut slots = open(&disk);
        slots.save("hero", &world_of_size(1, size), details()).unwrap();
        let before = disk.steps();
        let (list, usage) = measure(|| slots.list().unwrap());
        assert!(list[0].size() > size as u64 && usage.peak < 4096, "{} bytes", usage.peak);
        disk.steps() - before
    };
    assert_eq!(cost(100), cost(3_000_000));
}

#[test]
fn slots_sort_and_rotate_by_a_counter_when_the_clock_goes_backwards() {
    let disk = SimulatedDisk::new();
    let at = |turn: u32| Details::new().time(UNIX_EPOCH + Duration::from_secs(1000 - u64::from(turn)));
    for turn in 0..5 {
        open(&disk).autosave(&world(turn), at(turn)).unwrap();
    }
    open(&disk).save("hero", &world(5), Details::new().time(UNIX_EPOCH - Duration::from_secs(1))).unwrap();
    let mut slots = open(&disk);
    assert_eq!(names(&slots), ["hero", "autosave-2", "autosave-1", "autosave-3"]);
    assert_eq!(names(&slots).iter().map(|name| turn_in(&mut slots, name).unwrap()).collect::<Vec<_>>(), [5, 4, 3, 2]);
}

#[test]
fn a_save_sorts_after_one_that_arrived_from_another_device() {
    let disk = SimulatedDisk::new();
    let mut slots = open(&disk);
    disk.write("saves/laptop.sav", disk_with("laptop", 1..5).read("saves/laptop.sav").unwrap()).unwrap();
    save_turns(&mut slots, "hero", [1]);
    assert_eq!(names(&slots), ["hero", "laptop"]);
}

#[test]
fn each_kind_of_bad_slot_is_listed_as_such() {
    let disk = SimulatedDisk::new();
    for (name, version) in [("old", 1), ("good", 2), ("new", 3), ("cut", 2), ("grown", 2)] {
        save_turns(&mut try_open(&disk, version).unwrap(), name, [1]);
    }
    let (cut, grown) = (disk.read("saves/cut.sav").unwrap(), disk.read("saves/grown.sav").unwrap());
    disk.write("saves/cut.sav", &cut[..cut.len() - 1]).unwrap();
    disk.write("saves/grown.sav", [&grown[..], &[0]].concat()).unwrap();
    disk.write("saves/empty.sav", []).unwrap();
    disk.write("saves/text.sav", *b"hello, world").unwrap();
    disk.write("saves/folder.sav/inside", []).unwrap();
    disk.write("saves/other.sav", Saver::new().game("chess", 2).to_bytes(&1u8).unwrap()).unwrap();
    for ignored in ["saves/notes.txt", "saves/._good.sav", "saves/good.01.bak", "saves/gone.sav.failed"] {
        disk.write(ignored, []).unwrap();
    }

    let slots = open(&disk).loader(Loader::new().game("hollow", 2..=2));
    let mut found: Vec<_> =
        slots.list().unwrap().iter().map(|slot| format!("{}: {}", slot.name(), slot.status())).collect();
    found.sort();
    let expected = [
        "cut: damaged",
        "empty: damaged",
        "folder: unreadable",
        "good: ready",
        "grown: damaged",
        "new: too new",
        "old: too old",
        "other: another game's",
        "text: not a save",
    ];
    assert_eq!(found, expected);
}

#[test]
fn damage_past_the_header_is_found_by_verifying_and_listed_once_a_load_has_met_it() {
    let disk = disk_with("hero", [1, 2]);
    damage(&disk, "saves/hero.sav");
    let mut slots = open(&disk);
    assert_eq!(listed(&slots, "hero").status(), SlotStatus::Ready);
    assert_eq!(slots.verify(&listed(&slots, "hero")).unwrap_err().kind(), ErrorKind::Damaged);
    assert_eq!(turn_in(&mut slots, "hero"), Some(1));
    drop(slots);
    assert_eq!(listed(&open(&disk), "hero").status(), SlotStatus::Damaged);
}

#[test]
fn a_slot_with_no_header_is_named_by_its_backup_or_else_by_its_file() {
    for (turns, keeps_name) in [(1..3, true), (1..2, false)] {
        let disk = disk_with("My hero", turns);
        let mut slots = open(&disk);
        disk.write(listed(&slots, "My hero").path(), [0; 100]).unwrap();
        let slot = slots.list().unwrap().remove(0);
        assert_eq!((slot.status(), slot.name() == "My hero"), (SlotStatus::Damaged, keeps_name));
        slots.delete(slot.name()).unwrap();
        assert!(file_names(&disk).is_empty());
    }
}

#[test]
fn a_copy_that_a_cloud_client_made_under_another_file_name_is_a_slot() {
    let memory = Memory::new();
    memory.write("saves/hero (laptop's conflicted copy).sav", from_another_device("hero", 50)).unwrap();
    let mut slots = Slots::open_in(Arc::new(memory), FOLDER).unwrap();
    assert_eq!(names(&slots), ["hero (laptop's conflicted copy)"]);
    slots.rename("hero (laptop's conflicted copy)", "Laptop").unwrap();
    assert_eq!((names(&slots), turn_in(&mut slots, "Laptop")), (vec!["Laptop".to_owned()], Some(50)));
}
