//! Files that another program has put back, swapped, linked or protected.

use savegame::ErrorKind;
use savegame::slots::{SlotStatus, Slots};
use savegame::storage::{SimulatedDisk, Storage};
use savegame_test_support::assert_mentions;

use crate::common::*;

/// Turns 1 to 5 were saved with three backups. Returns the file of turn 1 too.
fn with_an_old_copy() -> (SimulatedDisk, Vec<u8>) {
    let disk = disk_with("hero", [1]);
    let old = disk.read("saves/hero.sav").unwrap();
    save_turns(&mut open(&disk).keep_backups(3), "hero", 2..=5);
    (disk, old)
}

#[test]
fn an_older_copy_loads_with_a_warning_and_the_newer_backups_outlive_it() {
    let (disk, old) = with_an_old_copy();
    disk.write("saves/hero.sav", old).unwrap();
    let mut slots = open(&disk);
    let loaded = slots.load::<World>("hero").unwrap();
    let warning = loaded.conflict.unwrap();
    assert_eq!((loaded.value.turn, warning.kind(), loaded.recovered.is_none()), (1, ErrorKind::Stale, true));
    assert_mentions(&warning, &["hero.sav", "older than", "hero.4.bak"]);

    let conflict = slots.save("hero", &world(6), details()).unwrap().conflict.unwrap();
    for turn in 7..12 {
        assert_eq!(slots.save("hero", &world(turn), details()).unwrap().conflict, None);
    }
    assert_eq!((turn_in(&mut slots, &conflict), backup_turns(&slots, &disk, "hero")), (Some(4), vec![10, 3, 2]));
    assert!(slots.load::<World>("hero").unwrap().conflict.is_none());
}

#[test]
fn an_older_copy_that_arrives_during_play_is_kept_and_so_are_the_newer_backups() {
    let (disk, old) = with_an_old_copy();
    let mut slots = open(&disk);
    disk.write("saves/hero.sav", old).unwrap();
    let conflict = slots.save("hero", &world(6), details()).unwrap().conflict.unwrap();
    save_turns(&mut slots, "hero", 7..12);
    assert_eq!((turn_in(&mut slots, &conflict), backup_turns(&slots, &disk, "hero")), (Some(1), vec![10, 4, 3, 2]));
}

/// Saves to the slot after turn 99 has arrived in `hero` and `meanwhile` has run. Returns the conflict's turn.
fn conflict_after(name: &str, meanwhile: impl FnOnce(&mut Slots)) -> Option<u32> {
    let disk = disk_with("hero", [1]);
    let mut slots = open(&disk);
    disk.write("saves/hero.sav", from_another_device("hero", 99)).unwrap();
    meanwhile(&mut slots);
    let conflict = slots.start_save(name, &world(2), details()).unwrap().wait().unwrap().conflict?;
    save_turns(&mut slots, name, 3..6);
    turn_in(&mut slots, &conflict)
}

#[test]
fn a_save_that_arrived_is_a_conflict_until_the_game_has_received_it() {
    assert_eq!(conflict_after("mage", |slots| slots.rename("hero", "mage").unwrap()), Some(99));
    assert_eq!(conflict_after("hero", |slots| slots.copy("hero", "mage").unwrap()), Some(99));
    assert_eq!(conflict_after("hero", |slots| drop(slots.start_load::<World>("hero"))), Some(99));
    let mut untaken = None;
    assert_eq!(conflict_after("hero", |slots| untaken = Some(slots.start_load::<World>("hero"))), Some(99));

    let receive = |slots: &mut Slots| _ = slots.start_load::<World>("hero").wait().unwrap();
    assert_eq!(conflict_after("hero", receive), None);
    let then_rename = |slots: &mut Slots| {
        receive(slots);
        slots.rename("hero", "mage").unwrap();
    };
    assert_eq!(conflict_after("mage", then_rename), None);
}

#[test]
fn the_previous_save_put_back_during_play_loads_with_a_warning() {
    let disk = SimulatedDisk::new();
    let mut slots = open(&disk);
    save_turns(&mut slots, "hero", [1, 2]);
    disk.write("saves/hero.sav", disk.read("saves/hero.1.bak").unwrap()).unwrap();
    assert_mentions(&slots.load::<World>("hero").unwrap().conflict.unwrap(), &["during play"]);
}

#[test]
fn two_slots_whose_files_were_swapped_say_so_and_lose_neither_game() {
    let disk = disk_with("hero", [1, 2]);
    save_turns(&mut open(&disk), "mage", [3]);
    let [hero, mage] = ["saves/hero.sav", "saves/mage.sav"].map(|path| disk.read(path).unwrap());
    disk.write("saves/hero.sav", mage).and_then(|()| disk.write("saves/mage.sav", hero)).unwrap();
    let mut slots = open(&disk);
    assert_mentions(&slots.load::<World>("hero").unwrap().conflict.unwrap(), &["saved to the slot `mage`"]);
    slots.rename("hero", "knight").unwrap();
    ["knight", "mage"].into_iter().for_each(|name| save_turns(&mut slots, name, 10..15));
    assert!([1, 2, 3].iter().all(|turn| turns_on(&disk).contains(turn)), "{:?}", turns_on(&disk));
}

#[test]
fn a_failed_loads_mark_is_about_one_file_and_no_other() {
    let spoilers: [fn(&SimulatedDisk); 3] = [
        |disk| _ = damage(disk, "saves/hero.sav"),
        |disk| _ = open(disk).save("hero", "another type", details()).unwrap(),
        |disk| {
            let mut bytes = disk.read("saves/hero.sav").unwrap();
            bytes[..8].fill(b'x');
            disk.write("saves/hero.sav", bytes).unwrap();
        },
    ];
    for (spoil, restarts) in spoilers.into_iter().flat_map(|spoil| [(spoil, false), (spoil, true)]) {
        let disk = disk_with("hero", [1]);
        let good = disk.read("saves/hero.sav").unwrap();
        spoil(&disk);
        let (mut slots, bad) = (open(&disk), disk.read("saves/hero.sav").unwrap());
        slots.load::<World>("hero").unwrap_err();
        if restarts {
            drop(slots);
            slots = open(&disk);
        }
        for (bytes, is_ready) in [(&good, true), (&bad, false), (&good, true)] {
            disk.write("saves/hero.sav", bytes.clone()).unwrap();
            assert_eq!(listed(&slots, "hero").status() == SlotStatus::Ready, is_ready);
        }
        assert_eq!(slots.save("hero", &world(2), details()).unwrap().set_aside, None);
        assert!(file_names(&disk).iter().all(|name| !name.contains(".sav.")), "{:?}", file_names(&disk));
    }
}

#[test]
fn a_mark_is_named_after_its_files_last_checksum_or_the_hash_of_a_damaged_one() {
    let disk = disk_with("hero", [1]);
    let checksum = u64::from_le_bytes(*disk.read("saves/hero.sav").unwrap().last_chunk().unwrap());
    open(&disk).load::<String>("hero").unwrap_err();
    assert_eq!(file_names(&disk), ["hero.sav".to_owned(), format!("hero.sav.{checksum:016x}.failed")]);
    let hash = twox_hash::XxHash3_64::oneshot(&damage(&disk, "saves/hero.sav"));
    open(&disk).load::<World>("hero").unwrap_err();
    assert_eq!(file_names(&disk), ["hero.sav".to_owned(), format!("hero.sav.{hash:016x}.damaged")]);
}

#[test]
fn a_mark_follows_its_file_through_a_renaming() {
    let disk = disk_with("hero", [1]);
    let mut slots = open(&disk);
    slots.load::<String>("hero").unwrap_err();
    slots.rename("hero", "My hero").unwrap();
    drop(slots);
    assert_eq!(listed(&open(&disk), "My hero").status(), SlotStatus::Failed);
}

#[test]
fn a_backup_that_failed_to_load_in_place_of_its_slot_is_kept_when_the_slot_returns() {
    let disk = disk_with("hero", [1, 2]);
    let (mut slots, head) = (open(&disk), disk.read("saves/hero.sav").unwrap());
    disk.remove("saves/hero.sav".as_ref()).unwrap();
    slots.load::<String>("hero").unwrap_err();
    disk.write("saves/hero.sav", head).unwrap();
    assert_eq!(turn_in(&mut slots, "hero"), Some(2));
    save_turns(&mut slots, "hero", 3..6);
    assert_eq!(backup_turns(&slots, &disk, "hero"), [4, 1]);
}

#[test]
fn a_lock_file_that_was_deleted_is_taken_again_by_the_next_save() {
    for disk in [SimulatedDisk::new(), SimulatedDisk::new().like_windows()] {
        let mut slots = open(&disk);
        disk.remove("saves/.slots.lock".as_ref()).unwrap();
        save_turns(&mut slots, "hero", [1]);
        assert_eq!(try_open(&disk, 1).unwrap_err().kind(), ErrorKind::Locked);
    }
}

#[test]
fn a_game_that_lost_its_lock_to_another_saves_once_that_has_gone() {
    let disk = SimulatedDisk::new();
    let mut first = open(&disk);
    disk.remove("saves/.slots.lock".as_ref()).unwrap();
    let second = open(&disk);
    assert_eq!(first.save("hero", &world(1), details()).unwrap_err().kind(), ErrorKind::Locked);
    drop(second);
    save_turns(&mut first, "hero", [1]);
}

#[test]
#[cfg(unix)]
fn a_linked_slot_stays_linked_and_its_files_keep_their_mode() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let root = tempfile::tempdir().unwrap();
    let (real, link) = (root.path().join("synced.sav"), root.path().join("saves/hero.sav"));
    fs::create_dir(root.path().join("saves")).unwrap();
    savegame::save(&real, &world(1)).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&real, &link).unwrap();

    let mut slots = savegame::slots::Slots::open(root.path().join("saves")).unwrap();
    save_turns(&mut slots, "hero", 2..5);
    let backup = slots.backups("hero").unwrap().remove(0);
    assert!(link.is_symlink());
    for (path, turn) in [(&*real, 4), (backup.path(), 3)] {
        let mode = path.metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!((savegame::load::<World>(path).unwrap().turn, mode), (turn, 0o600));
    }
}
