//! Mending or giving up one archive.

use savegame::ErrorKind;
use savegame::storage::{Fault, SimulatedDisk};

use crate::common::*;
use crate::damage::changed_world;

fn kept_files(disk: &SimulatedDisk) -> Vec<Vec<u8>> {
    files(disk).into_iter().filter(|(name, _)| name.ends_with(".kept")).map(|(_, bytes)| bytes).collect()
}

#[test]
fn an_older_copy_is_mended_with_its_versions_named_and_nothing_revived() {
    let (disk, mut model, older) = changed_world();
    write(&disk, NORTH_EAST, &*older);
    let (others, store) = (read(&disk, "region-sz32-x-32-y0.sav"), open(&disk));
    let report = store.mend_archive(NORTH_EAST).unwrap();
    assert_eq!((report.intact, report.outdated, report.lost), (1, vec![((9, 9), 9)], vec![]));
    store.save_bytes((9, 9), 50, b"new").unwrap();
    model.extend([(9, ((9, 9), noise(9, 60))), (50, ((9, 9), b"new".to_vec()))]);
    assert_eq!(contents(&store), model);
    drop(store);
    assert_eq!(survey(&disk).verify().unwrap(), []);
    assert_eq!((kept_files(&disk), read(&disk, "region-sz32-x-32-y0.sav")), (vec![older], others));
}

#[test]
fn an_archive_deleted_during_play_keeps_what_the_journal_has_and_stops_nothing_else() {
    let disk = split_world();
    let store = open(&disk);
    store.save_bytes((9, 9), 9, b"journalled").unwrap();
    remove(&disk, NORTH_EAST);
    store.save_bytes((-9, -9), 0, &vec![0; 3 << 20]).unwrap();
    assert_eq!(store.save_bytes((9, 9), 50, b"").unwrap_err().kind(), ErrorKind::Damaged);

    let report = store.mend_archive(NORTH_EAST).unwrap();
    assert_eq!((report.intact, report.lost), (1, vec![((10, 9), 11), ((9, 10), 10)]));
    assert_eq!(store.load_bytes((9, 9), 9).unwrap().unwrap(), b"journalled");
    store.save_bytes((9, 10), 10, b"regenerated").unwrap();
}

#[test]
fn without_its_index_an_archive_is_mended_from_its_newest_frames() {
    let (disk, model, _) = changed_world();
    remove(&disk, "store.index");
    spoil(&disk, NORTH_EAST, b"xy-64");
    let mut bytes = read(&disk, NORTH_EAST);
    bytes[60] ^= 1;
    write(&disk, NORTH_EAST, bytes);
    let store = open(&disk);
    assert!(store.list((9, 9)).is_err());
    assert_eq!(store.mend_archive(NORTH_EAST).unwrap().unconfirmed, [((9, 9), 9), ((10, 9), 11)]);
    assert_eq!(contents(&store), model);
}

#[test]
fn an_archive_that_is_given_up_frees_its_region_and_its_ids() {
    let (disk, _, older) = changed_world();
    write(&disk, NORTH_EAST, &*older);
    let store = open(&disk);
    assert_eq!(store.give_up_archive("region.sav").unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(store.give_up_archive(NORTH_EAST).unwrap(), [((9, 9), 9), ((10, 9), 11)]);
    assert_eq!(contents(&store).len(), 9);
    store.save_bytes((20, 20), 9, b"regenerated").unwrap();
    drop(store);
    assert_eq!((survey(&disk).verify().unwrap(), kept_files(&disk)), (vec![], vec![older]));
}

#[test]
fn a_power_loss_at_any_step_of_mending_keeps_the_old_file_and_can_be_mended_again() {
    let (damaged, mut model, older) = changed_world();
    let damaged = damaged.after_power_loss(3);
    write(&damaged, NORTH_EAST, &*older);
    model.insert(9, ((9, 9), noise(9, 60)));
    for step in 0.. {
        let disk = damaged.after_kill();
        let store = open(&disk);
        disk.fail_at(disk.steps() + step, Fault::Crash);
        let _ = store.mend_archive(NORTH_EAST);
        let is_done = !kept_files(&disk.after_kill()).is_empty();
        let disk = disk.after_power_loss(step);
        let store = open(&disk);
        store.mend_archive(NORTH_EAST).unwrap();
        assert_eq!(contents(&store), model, "step {step}");
        assert!(files(&disk).values().any(|bytes| *bytes == older), "step {step}");
        if is_done {
            break;
        }
    }
}

#[test]
fn records_that_are_lost_with_the_index_are_counted() {
    let disk = split_world();
    remove(&disk, NORTH_EAST);
    remove(&disk, "store.index");
    let salvaged = options(&disk).open("rescued", XY).unwrap().salvage(FOLDER).unwrap();
    assert_eq!((salvaged.intact, salvaged.lost_unnamed), (9, 3));
    let mended = open(&disk).mend_archive(NORTH_EAST).unwrap();
    assert_eq!((mended.lost, mended.lost_unnamed), (vec![], 3));
}

#[test]
fn a_mended_archive_is_not_reported_again() {
    let disk = split_world();
    remove(&disk, NORTH_EAST);
    remove(&disk, "region-sz32-x-32-y0.sav");
    let store = open(&disk);
    for (key, id) in [((-9, 9), 6), ((9, 9), 9)] {
        assert!(store.load_bytes(key, id).is_err());
        assert_eq!(store.mend_archive(&store.take_problems()[0].file).unwrap().lost.len(), 3);
    }
    assert_eq!((contents(&store).len(), store.take_problems()), (6, vec![]));
}

#[test]
fn one_archive_from_a_device_that_saved_more_often_can_be_mended_or_given_up() {
    for gives_up in [false, true] {
        let disk = split_world();
        let elsewhere = disk.after_kill();
        (0..5).for_each(|_| open(&elsewhere).save_bytes((9, 9), 9, b"theirs").unwrap());
        open(&disk).save_bytes((-9, -9), 0, b"ours").unwrap();
        let (theirs, mut model) = (read(&elsewhere, NORTH_EAST), contents(&open(&disk)));
        write(&disk, NORTH_EAST, &*theirs);

        let store = open(&disk);
        assert_eq!(store.mend_archive("region-sz32-x-32-y0.sav").unwrap_err().kind(), ErrorKind::Damaged);
        if gives_up {
            assert_eq!(store.give_up_archive(NORTH_EAST).unwrap().len(), 3);
            model.retain(|&id, _| id < 9);
        } else {
            assert_eq!(store.mend_archive(NORTH_EAST).unwrap().intact, 3);
        }
        assert_eq!(contents(&store), model);
        drop(store);
        assert_eq!((survey(&disk).verify().unwrap(), kept_files(&disk)), (vec![], vec![theirs]));
    }
}

#[test]
fn a_catalog_that_is_known_to_be_old_is_not_mended() {
    let disk = split_world();
    let old = read(&disk, "store.catalog");
    open(&disk).save_bytes((9, 9), 9, b"newer").unwrap();
    write(&disk, "store.catalog", old);
    assert_eq!(open(&disk).mend_archive(NORTH_EAST).unwrap_err().kind(), ErrorKind::Damaged);
}

#[test]
fn another_devices_archive_of_the_same_length_is_not_written() {
    let disk = split_world();
    let elsewhere = disk.after_kill();
    open(&elsewhere).save_bytes((9, 9), 9, b"them").unwrap();
    open(&disk).save_bytes((9, 9), 9, b"ours").unwrap();
    let theirs = read(&elsewhere, NORTH_EAST);
    assert_eq!(theirs.len(), read(&disk, NORTH_EAST).len());
    write(&disk, NORTH_EAST, &*theirs);
    assert_eq!(open(&disk).save_bytes((9, 9), 9, b"more").unwrap_err().kind(), ErrorKind::Damaged);
    assert_eq!(read(&disk, NORTH_EAST), theirs);
}
