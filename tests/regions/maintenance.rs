//! Splitting, merging and compacting.

use savegame::regions::{Maintained, Maintenance};
use savegame::storage::SimulatedDisk;

use crate::common::*;

fn counts(done: Maintained) -> (usize, usize, usize) {
    (done.split, done.merged, done.compacted)
}

#[test]
fn by_default_archives_split_above_8_mib_and_merge_below_1_mib() {
    let store = open(&SimulatedDisk::new());
    let save = |key, id, len: usize| store.save_bytes(key, id, &vec![0; len]).unwrap();
    save((-1, -1), 1, 4 << 20);
    save((1, 1), 2, (4 << 20) - 100);
    assert_eq!(counts(store.maintain().unwrap()), (0, 0, 0));
    save((1, 1), 3, 100);
    assert_eq!(counts(store.maintain().unwrap()), (1, 0, 0));

    save((-1, -1), 1, 0);
    save((1, 1), 2, (1 << 20) - 100);
    assert_eq!(counts(store.maintain().unwrap()), (0, 0, 2));
    save((1, 1), 2, (1 << 20) - 300);
    assert_eq!(counts(store.maintain().unwrap()), (0, 1, 0));
}

#[test]
fn by_default_archives_compact_above_a_ratio_of_one_and_a_half() {
    let disk = SimulatedDisk::new();
    let store = open(&disk);
    let save = |id| store.save_bytes((0, 0), id, &[0; 1000]).unwrap();
    (0..10).chain(0..5).for_each(save);
    assert_eq!(counts(store.maintain().unwrap()), (0, 0, 0));
    save(5);
    let before = store.archives().remove(0);
    assert_eq!(before.live_bytes + before.wasted_bytes, read(&disk, &before.name).len() as u64);
    assert_eq!(counts(store.maintain_with(Maintenance::new().compact_above(2.0)).unwrap()), (0, 0, 0));

    assert_eq!(counts(store.maintain().unwrap()), (0, 0, 1));
    let after = store.archives().remove(0);
    assert_eq!((after.records, after.live_bytes, after.wasted_bytes), (10, before.live_bytes, 0));
    assert_eq!(read(&disk, &after.name).len() as u64, after.live_bytes);
}

#[test]
fn aggressive_mode_compacts_any_waste_and_then_rests() {
    let store = open(&split_world());
    store.save_bytes((9, 9), 9, &noise(9, 60)).unwrap();
    assert_eq!(counts(store.maintain_with(SMALL).unwrap()), (0, 0, 0));
    assert_eq!(counts(store.maintain_with(SMALL.aggressive()).unwrap()), (0, 0, 1));
    assert_eq!(counts(store.maintain_with(SMALL.compact_above(0.0)).unwrap()), (0, 0, 0));
    assert_eq!(contents(&store), quadrants());
}

#[test]
fn one_step_rewrites_one_archive() {
    let store = open(&split_world());
    fill(&store, &quadrants());
    for left in (0..4).rev() {
        let done = store.maintain_with(SMALL.one_step()).unwrap();
        assert_eq!((done.compacted, done.finished), (1, left == 0));
        assert_eq!(store.archives().iter().filter(|archive| archive.wasted_bytes > 0).count(), left);
    }
}

#[test]
fn an_oversized_key_gets_an_archive_of_its_own_and_is_then_left_alone() {
    let store = open(&split_world());
    (100..105).for_each(|id| store.save_bytes((3, 4), id, &[0; 500]).unwrap());
    assert_eq!(counts(store.maintain_with(SMALL).unwrap()), (1, 0, 0));
    assert!(archive_names(&store).contains(&"region-sz1-x3-y4.sav".to_owned()));
    store.save_bytes((3, 5), 105, b"next door").unwrap();
    assert_eq!(counts(store.maintain_with(SMALL).unwrap()), (0, 0, 0));
}

#[test]
fn contradictory_sizes_do_not_loop() {
    let store = open(&split_world());
    let rules = Maintenance::new().split_above(0).merge_below(u64::MAX).compact_above(f64::NAN);
    assert_eq!(counts(store.maintain_with(rules).unwrap()), (4, 0, 0));
    assert_eq!(contents(&store), quadrants());
}

#[test]
fn empty_regions_have_no_files() {
    let disk = SimulatedDisk::new();
    let store = open(&disk);
    store.transaction(|tx| tx.save_bytes((0, 0), 1, b"").and_then(|()| tx.delete((0, 0), 1))).unwrap();
    assert_eq!(file_names(&disk), ["store.catalog", "store.lock"]);

    fill(&store, &quadrants());
    store.maintain_with(SMALL).unwrap();
    for (id, (key, _)) in quadrants() {
        assert!(id > 8 || store.delete(key, id).unwrap());
    }
    store.maintain_with(SMALL.merge_below(0)).unwrap();
    assert_eq!(file_names(&disk), [NORTH_EAST, "store.catalog", "store.index", "store.lock"]);
}
