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
