//! Sync clients, virus scanners, quotas and second copies of the game.

use std::io;
use std::path::Path;

use savegame::ErrorKind;
use savegame::regions::ProblemKind::*;
use savegame::regions::{Maintenance, Store};
use savegame::storage::{Open, SimulatedDisk, Storage};
use savegame_test_support::assert_mentions;

use crate::common::*;
use crate::wrapped::Wrapped;

/// Puts a closed store's files on a disk.
fn moved_to(disk: SimulatedDisk, from: &SimulatedDisk) -> SimulatedDisk {
    files(from).into_iter().for_each(|(name, bytes)| write(&disk, &name, bytes));
    disk
}

#[test]
fn a_catalog_that_is_one_transaction_old_is_not_taken_for_a_crash() {
    let changes: [fn(&Store<_>); 4] = [
        |store| store.save_bytes((9, 9), 50, b"small").unwrap(),
        |store| store.save_bytes((9, 9), 50, &vec![1; 3 << 20]).unwrap(),
        |store| assert_eq!(store.maintain().unwrap().merged, 1),
        |store| assert_eq!(store.maintain_with(SMALL.split_above(200).one_step()).unwrap().split, 1),
    ];
    for change in changes {
        let disk = split_world();
        let older = ["store.catalog", "store.index", "store.lock"].map(|name| (name, read(&disk, name)));
        change(&open(&disk));
        older.into_iter().for_each(|(name, bytes)| write(&disk, name, bytes));

        let (before, store) = (files(&disk), open(&disk));
        assert_mentions(&store.load_bytes((9, 9), 50).unwrap_err(), &["newer than the catalog"]);
        assert!(store.list_all().is_err() && store.key_of(50).is_err() && store.snapshot().is_err());
        assert_eq!(store.save_bytes((-9, -9), 0, b"").unwrap_err().kind(), ErrorKind::Damaged);
        drop(store);
        assert_eq!(files(&disk), before);
        assert!(survey(&disk).verify().unwrap().iter().any(|problem| problem.kind == Replaced));
    }
}

#[test]
fn a_whole_store_put_back_from_a_backup_is_reported_and_works() {
    let disk = split_world();
    let backup = files(&disk);
    open(&disk).save_bytes((9, 9), 9, b"later").unwrap();
    backup.into_iter().filter(|(name, _)| name != "store.lock").for_each(|(name, bytes)| write(&disk, &name, bytes));
    let store = open(&disk);
    assert_eq!(summarise(&store.take_problems()), [("store.catalog", Replaced, None)]);
    assert_eq!(contents(&store), quadrants());
    store.save_bytes((9, 9), 9, b"another way").unwrap();
    drop(store);
    assert_eq!(survey(&disk).verify().unwrap(), []);
}

#[test]
fn another_devices_archive_is_neither_cut_nor_added_to() {
    for theirs in [10, 20, 200] {
        let disk = split_world();
        let other = disk.after_kill();
        open(&disk).save_bytes((9, 9), 9, &[1; 20]).unwrap();
        open(&other).save_bytes((9, 9), 9, &vec![2; theirs]).unwrap();
        write(&disk, NORTH_EAST, read(&other, NORTH_EAST));
        let store = open(&disk);
        assert_eq!(store.load_bytes((9, 9), 9).unwrap_err().kind(), ErrorKind::Damaged);
        if store.save_bytes((9, 9), 50, b"ours").is_ok() {
            assert_eq!(open(&disk.after_power_loss(0)).load_bytes((9, 9), 50).unwrap().unwrap(), b"ours");
        }
        assert_eq!(store.maintain().unwrap().damaged, [NORTH_EAST]);
        drop(store);
        drop(open(&disk));
        assert_eq!(read(&disk, NORTH_EAST), read(&other, NORTH_EAST));
    }
}

#[test]
fn saves_last_after_any_file_is_swapped_for_its_own_copy() {
    for name in file_names(&split_world()) {
        let disk = split_world();
        let store = Wrapped::new(disk.clone()).options().open(FOLDER, XY).unwrap();
        for round in 0..3 {
            store.save_bytes((9, 9), 9, &[round]).unwrap();
            assert_eq!(open(&disk.after_power_loss(0)).load_bytes((9, 9), 9).unwrap().unwrap(), [round], "{name}");
            write(&disk, &name, read(&disk, &name));
        }
        store.close().unwrap();
        assert_eq!(survey(&disk).verify().unwrap(), [], "{name}");
    }
}

#[test]
fn saves_last_after_a_file_is_swapped_for_a_copy_from_just_before_them() {
    for name in [NORTH_EAST, "store.catalog"] {
        let disk = split_world();
        let store = open(&disk);
        store.save_bytes((9, 9), 9, b"first").unwrap();
        let copy = read(&disk, name);
        store.save_bytes((9, 9), 9, b"second").unwrap();
        write(&disk, name, copy);
        for id in 50..53 {
            assert_eq!(store.save_bytes((9, 9), id, b"").is_ok(), name == NORTH_EAST);
        }
        store.close().unwrap();
        assert_eq!(open(&disk).load_bytes((9, 9), 9).unwrap().unwrap(), b"second", "{name}");
        assert_eq!(survey(&disk).verify().unwrap(), [], "{name}");
    }
}

#[cfg(unix)]
#[test]
fn saves_fail_once_the_folder_is_deleted() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join(FOLDER);
    let store = Wrapped::new(savegame::storage::Disk).options().open(&folder, XY).unwrap();
    (0..2).for_each(|round| store.save_bytes((0, 0), 1, &[round]).unwrap());
    std::fs::remove_dir_all(&folder).unwrap();
    assert_mentions(&store.save_bytes((0, 0), 1, b"").unwrap_err(), &["catalog was deleted"]);
    assert!(store.close().is_err() && !folder.exists());
}

#[test]
fn a_second_writer_that_no_lock_kept_out_loses_no_save() {
    for has_locks in [true, false] {
        let disk =
            if has_locks { split_world() } else { moved_to(SimulatedDisk::new().without_locks(), &split_world()) };
        let first = open(&disk);
        first.save_bytes((9, 9), 50, b"first").unwrap();
        if has_locks {
            remove(&disk, "store.lock");
        }
        let second = open(&disk);
        second.save_bytes((9, 9), 51, b"second").unwrap();
        let refusal = first.save_bytes((-9, 9), 52, b"").unwrap_err().kind();
        assert_eq!(refusal, if has_locks { ErrorKind::Locked } else { ErrorKind::Damaged });
        drop((first, second));
        assert_eq!(open(&disk).list((9, 9)).unwrap(), [9, 50, 51]);
    }
}

#[test]
fn a_store_goes_on_once_a_scanner_lets_go_of_its_catalog() {
    let disk = moved_to(SimulatedDisk::new().like_windows(), &split_world());
    let scan = |disk: &SimulatedDisk| disk.open(&Path::new(FOLDER).join("store.catalog"), Open::Read).unwrap();
    let (store, scanner, large) = (open(&disk), scan(&disk), vec![7; 3 << 20]);
    assert_mentions(&store.save_bytes((9, 9), 9, &large).unwrap_err(), &["replace the catalog"]);
    assert_eq!(store.maintain().unwrap_err().kind(), ErrorKind::Io);
    store.save_bytes((9, 9), 9, b"small").unwrap();

    let crashed = disk.after_power_loss(3);
    drop(scanner);
    assert_eq!(store.maintain().unwrap().merged, 1);
    let (scanner, store) = (scan(&crashed), open(&crashed));
    assert_eq!(store.load_bytes((9, 9), 9).unwrap().unwrap(), b"small");
    drop(scanner);
    store.save_bytes((9, 9), 9, &large).unwrap();
    store.close().unwrap();
    assert_eq!(survey(&crashed).verify().unwrap(), []);
}

#[test]
fn a_crashed_store_opens_over_quota_and_saves_once_there_is_room() {
    let disk = split_world();
    let store = open(&disk);
    store.save_bytes((9, 9), 9, b"journalled").unwrap();
    let disk = disk.after_power_loss(0);
    remove(&disk, "store.lock");
    let drive = Wrapped::new(disk);
    drive.refuse_new_files(Some(io::ErrorKind::QuotaExceeded));
    let store = drive.options().open(FOLDER, XY).unwrap();
    assert_eq!(store.load_bytes((9, 9), 9).unwrap().unwrap(), b"journalled");
    assert_mentions(&store.delete((9, 9), 9).unwrap_err(), &["quota"]);
    drive.refuse_new_files(None);
    assert!(store.delete((9, 9), 9).unwrap());
}

#[test]
fn a_flipped_bit_in_an_archives_start_stops_nothing_and_maintenance_mends_it() {
    let sound = split_world();
    for at in 0..55 {
        let (disk, mut model) = (sound.after_kill(), quadrants());
        let mut bytes = read(&disk, NORTH_EAST);
        bytes[at] ^= 1 << (at % 8);
        write(&disk, NORTH_EAST, bytes);
        let store = open(&disk);
        store.save_bytes((9, 9), 50, b"new").unwrap();
        model.insert(50, ((9, 9), b"new".to_vec()));
        assert_eq!(summarise(&store.take_problems()), [(NORTH_EAST, Damaged, None)], "byte {at}");
        assert_eq!(store.maintain_with(Maintenance::new().merge_below(0)).unwrap().compacted, 1);
        assert_eq!(contents(&store), model);
        drop(store);
        assert_eq!(survey(&disk).verify().unwrap(), [], "byte {at}");
    }
}
