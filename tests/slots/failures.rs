//! A game that goes on after its disk has failed, and two games on one folder.

use std::sync::Arc;

use savegame::ErrorKind;
use savegame::slots::{SlotStatus, Slots};
use savegame::storage::{Fault, SimulatedDisk};
use savegame_test_support::assert_mentions;

use crate::common::*;

/// The steps that one more save takes on this disk.
fn steps_of_a_save(start: &SimulatedDisk) -> u64 {
    let disk = start.after_kill();
    let mut slots = open(&disk);
    let before = disk.steps();
    save_turns(&mut slots, "hero", [3]);
    disk.steps() - before
}

#[test]
fn a_failed_save_is_reported_leaves_the_old_one_and_does_not_stop_the_next() {
    let (start, mut failures) = (disk_with("hero", [1, 2]), 0);
    for fault in [Fault::Io, Fault::Full] {
        for step in 0..steps_of_a_save(&start) {
            let disk = start.after_kill();
            let mut slots = open(&disk);
            disk.fail_at(disk.steps() + step, fault);
            let result = slots.save("hero", &world(3), details());
            disk.clear_faults();
            assert_eq!(temporary_files(&disk), 0, "{fault:?} at step {step}");

            let turn = turn_in(&mut open(&disk.after_kill()), "hero");
            match result {
                Ok(_) => assert_eq!(turn, Some(3)),
                Err(error) => {
                    failures += 1;
                    assert_eq!(error.kind(), ErrorKind::Io);
                    assert_mentions(&error, &["saves", "could not", "simulated"]);
                    assert!(holds(&disk, &start.read("saves/hero.sav").unwrap()), "{fault:?} at step {step}");
                    assert!(turn == Some(2) || turn == Some(3) && error.to_string().contains("sync the save's folder"));
                }
            }
            // A failed sync has forgotten its writes, so this holds only if they are all made again.
            assert_eq!(slots.save("hero", &world(4), details()).unwrap().conflict, None);
            assert_eq!(turn_in(&mut open(&disk.after_power_loss(0)), "hero"), Some(4));
        }
    }
    assert!(failures > 20);
}

#[test]
fn an_error_late_in_a_save_gives_the_old_file_its_name_back() {
    let start = disk_with("hero", [1, 2]);
    for step in 0..steps_of_a_save(&start) {
        let disk = start.after_kill();
        let mut slots = open(&disk);
        disk.fail_at(disk.steps() + step, Fault::Io);
        let _ = slots.save("hero", &world(3), details());
        assert!(turn_at(&disk, "saves/hero.sav").is_some(), "step {step}");
    }
}

#[test]
fn a_full_disk_still_opens_lists_and_loads() {
    let disk = disk_with("hero", [1, 2]);
    disk.fail_at(0, Fault::Full);
    let (mut slots, before) = (open(&disk), files(&disk));
    for turn in 3..20 {
        assert_mentions(&slots.autosave(&world(turn), details()).unwrap_err(), &["full"]);
    }
    assert_eq!(files(&disk), before);
    assert_eq!((names(&slots), turn_in(&mut slots, "hero")), (vec!["hero".to_owned()], Some(2)));
}

#[test]
fn a_load_that_fails_on_a_full_disk_still_protects_its_file() {
    let disk = disk_with("hero", [1]);
    let (mut slots, refused) = (open(&disk), disk.read("saves/hero.sav").unwrap());
    disk.fail_at(0, Fault::Full);
    assert_eq!(slots.load::<String>("hero").unwrap_err().kind(), ErrorKind::Mismatch);
    disk.clear_faults();
    save_turns(&mut slots, "hero", 2..6);
    assert!(holds(&disk, &refused));
    assert_eq!(listed(&slots, "hero").status(), SlotStatus::Ready);
}

#[test]
fn an_error_while_loading_gives_the_save_or_its_backup_and_says_which() {
    let (start, mut outcomes) = (disk_with("hero", [1, 2]), Vec::new());
    for step in 0..6 {
        let disk = start.after_kill();
        let mut slots = open(&disk);
        disk.fail_at(disk.steps() + step, Fault::Io);
        let loaded = slots.load::<World>("hero").map_err(|error| error.kind());
        outcomes.push(loaded.map(|loaded| (loaded.value.turn, loaded.recovered.map(|error| error.kind()))));
    }
    outcomes.dedup();
    assert_eq!(outcomes, [Err(ErrorKind::Io), Ok((1, Some(ErrorKind::Io))), Ok((2, None))]);
}

#[test]
fn a_second_handle_is_locked_out_until_the_first_is_gone() {
    let disk = SimulatedDisk::new();
    let first = open(&disk);
    let error = try_open(&disk, 1).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Locked);
    assert_mentions(&error, &["saves", "locked", "close the other"]);
    assert!(try_open(&disk.after_kill(), 1).is_ok());
    drop(first);
    assert!(try_open(&disk, 1).is_ok());
}

#[test]
fn a_read_only_handle_works_beside_the_game_and_writes_nothing() {
    let disk = disk_with("hero", [1, 2]);
    damage(&disk, "saves/hero.sav");
    let (_game, before) = (open(&disk), files(&disk));
    let mut tool = Slots::open_read_only(Arc::new(disk.clone()), FOLDER).unwrap();
    assert_eq!(tool.verify(&listed(&tool, "hero")).unwrap_err().kind(), ErrorKind::Damaged);
    tool.verify(&tool.backups("hero").unwrap()[0]).unwrap();
    assert_eq!(turn_in(&mut tool, "hero"), Some(1));
    let saved = tool.save("hero", &world(3), details()).map(drop);
    for refused in [saved, tool.delete("hero"), tool.copy("hero", "a"), tool.rename("hero", "a")] {
        assert_mentions(&refused.unwrap_err(), &["reading only"]);
    }
    assert_eq!(files(&disk), before);
    assert_eq!(Slots::open_read_only(Arc::new(disk), "elsewhere").unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
#[cfg(unix)]
fn a_deleted_folder_is_made_and_locked_again_unless_its_parent_has_gone() {
    let root = tempfile::tempdir().unwrap();
    let (drive, folder) = (root.path().join("drive"), root.path().join("drive/saves"));
    let mut slots = Slots::open(&folder).unwrap();
    save_turns(&mut slots, "hero", [1]);
    std::fs::remove_dir_all(&folder).unwrap();
    save_turns(&mut slots, "hero", [2]);
    assert_eq!(turn_in(&mut slots, "hero"), Some(2));
    assert_eq!(Slots::open(&folder).unwrap_err().kind(), ErrorKind::Locked);

    std::fs::remove_dir_all(&drive).unwrap();
    assert_eq!(slots.save("hero", &world(3), details()).unwrap_err().kind(), ErrorKind::NotFound);
    assert!(!drive.exists());
}

#[test]
fn metadata_refuses_a_content_id_and_asks_for_its_name() {
    struct Class;

    impl savegame::content::ContentKind for Class {
        const NAME: &str = "class";
    }

    let mut builder = savegame::content::Content::builder();
    let bard = builder.register::<Class>("bard");
    let mut saver = savegame::Saver::new().content(&builder.build().unwrap());
    for error in [details().metadata(&bard).unwrap_err(), saver.set_metadata(&bard).unwrap_err()] {
        assert_mentions(&error, &["metadata", "the id's name"]);
    }
}
