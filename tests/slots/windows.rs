//! Drives that ignore case, keep an open file from being replaced, or have no locks.

use std::fs;

use savegame::slots::Slots;
use savegame::storage::{Open, SimulatedDisk, Storage};

use crate::common::*;

#[test]
fn a_file_whose_extension_is_in_capitals_is_a_slot_like_any_other() {
    for disk in [SimulatedDisk::new(), SimulatedDisk::new().like_windows()] {
        disk.write("saves/hero.SAV", from_another_device("hero", 1)).unwrap();
        let mut slots = open(&disk);
        assert_eq!((names(&slots), turn_in(&mut slots, "hero")), (vec!["hero".to_owned()], Some(1)));
        let saved = slots.save("hero", &world(2), details()).unwrap();
        assert_eq!((saved.conflict, saved.set_aside), (None, None));
        assert_eq!((turns_on(&disk), file_names(&disk)), (vec![1, 2], vec!["hero.1.bak".into(), "hero.SAV".into()]));
        slots.delete("hero").unwrap();
        assert!(file_names(&disk).is_empty());
    }
}

#[test]
fn a_slot_whose_files_changed_case_is_still_one_slot() {
    let changes = [
        ("hero.sav", "HERO.SAV"),
        ("hero.sav", "Hero.sav"),
        ("hero.1.bak", "HERO.1.bak"),
        ("hero.1.bak", "HERO.1.BAK"),
    ];
    for (from, to) in changes {
        let disk = disk_with("hero", [1, 2]).like_windows();
        disk.rename(format!("saves/{from}").as_ref(), format!("saves/{to}").as_ref()).unwrap();
        let mut slots = open(&disk).keep_backups(2);
        assert_eq!((names(&slots), turn_in(&mut slots, "hero")), (vec!["hero".to_owned()], Some(2)), "{to}");
        assert_eq!(slots.save("hero", &world(3), details()).unwrap().conflict, None);
        assert_eq!((turn_in(&mut slots, "hero"), turns_on(&disk).len()), (Some(3), 3), "{to}");
    }
}

#[test]
fn saving_works_while_another_program_has_each_file_open() {
    for disk in [SimulatedDisk::new().like_windows(), SimulatedDisk::new().like_windows().without_locks()] {
        let (mut slots, mut held) = (open(&disk), Vec::new());
        for turn in 1..6 {
            let saved = slots.save("hero", &world(turn), details()).unwrap();
            assert_eq!((saved.conflict, saved.set_aside, turn_in(&mut slots, "hero")), (None, None, Some(turn)));
            held.push(disk.open("saves/hero.sav".as_ref(), Open::Read).unwrap());
        }
        drop(held);
        assert_eq!(turns_on(&disk), [4, 5]);
    }
}

#[test]
fn a_folder_whose_files_are_all_read_only_opens_and_rotates() {
    let folder = tempfile::tempdir().unwrap();
    save_turns(&mut Slots::open(folder.path()).unwrap(), "hero", [1, 2]);
    for entry in fs::read_dir(folder.path()).unwrap().map(Result::unwrap) {
        let mut permissions = entry.metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(entry.path(), permissions).unwrap();
    }
    let mut slots = Slots::open(folder.path()).unwrap();
    save_turns(&mut slots, "hero", 3..6);
    assert_eq!((turn_in(&mut slots, "hero"), slots.backups("hero").unwrap().len()), (Some(5), 1));
    slots.delete("hero").unwrap();
    assert!(names(&slots).is_empty());
}
