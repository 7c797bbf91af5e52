//! Saving, loading, moving and listing records.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use savegame::regions::{Maintenance, Store, Xy};
use savegame::storage::SimulatedDisk;
use savegame::{Error, ErrorKind};
use savegame_test_support::assert_mentions;

use crate::common::*;

#[test]
fn an_empty_record_is_a_record_and_a_missing_one_is_none() {
    let disk = SimulatedDisk::new();
    open(&disk).save_bytes((1, 1), 5, &[]).unwrap();
    let store = open(&disk);
    assert_eq!(store.load_bytes((1, 1), 5).unwrap(), Some(Vec::new()));
    assert_eq!(store.load_bytes((1, 1), 6).unwrap(), None);
    assert_eq!(store.load_bytes((1, 2), 5).unwrap(), None);
    assert!(!store.delete((1, 2), 5).unwrap());
    assert!(store.delete((1, 1), 5).unwrap());
    assert_eq!(store.load_bytes((1, 1), 5).unwrap(), None);
}

#[test]
fn an_id_that_another_key_has_is_refused_even_in_an_archive_not_yet_read() {
    let store = open(&split_world());
    let error = store.save_bytes((9, 9), 0, b"twin").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidValue);
    assert_mentions(&error, &["record 0 at (9, 9)", "(-9, -9)", "move_to"]);
    assert_eq!(contents(&store), quadrants());
}

#[test]
fn a_record_moves_to_another_key() {
    let disk = split_world();
    let store = open(&disk);
    assert!(store.move_to((20, 20), 0).unwrap());
    assert!(store.move_to((-1, -1), 1).unwrap());
    assert!(!store.move_to((0, 0), 99).unwrap());
    store.transaction(|tx| tx.delete((-8, -9), 2).and_then(|_| tx.save_bytes((5, -5), 2, b"new"))).unwrap();
    drop(store);

    let (store, mut expected) = (open(&disk), quadrants());
    expected.extend([(0, ((20, 20), noise(0, 60))), (1, ((-1, -1), noise(1, 60))), (2, ((5, -5), b"new".to_vec()))]);
    assert_eq!(contents(&store), expected);
    assert_eq!((store.key_of(0).unwrap(), store.key_of(99).unwrap()), (Some((20, 20)), None));
}

#[test]
fn a_transaction_sees_its_own_changes_and_no_one_else_does() {
    let store = open(&split_world());
    let refused = store.transaction(|tx| {
        tx.save_bytes((-9, -9), 0, b"mine")?;
        assert!(tx.delete((9, 9), 9)?);
        assert_eq!((tx.load_bytes((-9, -9), 0)?, tx.load_bytes((9, 9), 9)?), (Some(b"mine".to_vec()), None));
        assert_eq!(contents(&store), quadrants());
        Err::<(), _>(Error::custom("changed my mind"))
    });
    assert_eq!(refused.unwrap_err().to_string(), "changed my mind");
    assert_eq!(contents(&store), quadrants());
}

#[test]
fn a_panic_in_a_transaction_changes_nothing_and_the_next_works() {
    let store = open(&split_world());
    let panicking = || store.transaction::<()>(|tx| tx.delete((9, 9), 9).map(|_| panic!("a bug in the game")));
    assert!(catch_unwind(AssertUnwindSafe(panicking)).is_err());
    assert_eq!(contents(&store), quadrants());
    assert!(store.delete((9, 9), 9).unwrap());
}

#[test]
fn writing_through_the_store_inside_a_transaction_fails_and_does_not_hang() {
    let store = open(&SimulatedDisk::new());
    let error = store.transaction(|_| store.save_bytes((0, 0), 1, b"")).unwrap_err();
    assert_mentions(&error, &["inside a transaction"]);
}

#[test]
fn records_are_listed_by_key_and_by_area() {
    let store = open(&split_world());
    store.save_bytes((9, 9), 100, b"").unwrap();
    assert_eq!(store.list((9, 9)).unwrap(), [9, 100]);
    assert_eq!(store.list((0, 0)).unwrap(), [0; 0]);
    let listed = store.list_area((-8, -8)..=(9, 9)).unwrap();
    assert_eq!(listed, [((9, -8), 4), ((-8, 9), 8), ((9, 9), 9), ((9, 9), 100)]);
    assert_eq!(store.list_area((-500, -500)..=(500, 500)).unwrap().len(), 13);
    assert_eq!(store.list_area((9, 9)..=(-9, -9)).unwrap(), []);
}

#[test]
fn a_small_transaction_takes_one_sync_however_many_archives_it_touches() {
    let disk = split_world();
    let store = open(&disk);
    fill(&store, &quadrants());
    let before = disk.syncs();
    fill(&store, &quadrants());
    assert_eq!(disk.syncs() - before, 1);
}

#[test]
fn opening_reads_no_archive_and_loading_reads_one() {
    let steps_to_open_and_load = |side: i32| {
        let disk = SimulatedDisk::new();
        let keys = (0..side).flat_map(|x| (0..side).map(move |y| (x, y)));
        let store = open(&disk);
        fill(&store, &(0..).zip(keys).map(|(id, key)| (id, (key, noise(id, 200)))).collect());
        store.maintain_with(SMALL).unwrap();
        assert_eq!(store.archives().len() as i32, side * side);
        drop(store);
        let (steps, syncs) = (disk.steps(), disk.syncs());
        assert_eq!(open(&disk).load_bytes((0, 0), 0).unwrap(), Some(noise(0, 200)));
        assert_eq!(disk.syncs(), syncs);
        disk.steps() - steps
    };
    assert_eq!(steps_to_open_and_load(2), steps_to_open_and_load(12));
}

#[cfg(target_os = "linux")]
#[test]
fn no_more_archives_stay_open_than_allowed() {
    let folder = tempfile::tempdir().unwrap();
    let open_archives = || {
        let targets = std::fs::read_dir("/proc/self/fd").unwrap().filter_map(|fd| fd.ok()?.path().read_link().ok());
        targets.filter(|path| path.starts_with(&folder) && path.to_string_lossy().contains("region-")).count()
    };
    let store = savegame::regions::Options::new().max_open_files(2).open(&folder, XY).unwrap();
    fill(&store, &quadrants());
    store.maintain_with(SMALL).unwrap();
    assert_eq!((store.archives().len(), open_archives()), (4, 0));
    fill(&store, &quadrants());
    assert_eq!((contents(&store), open_archives()), (quadrants(), 2));
}

#[test]
fn a_transaction_too_large_for_the_journal_is_written_once() {
    let disk = split_world();
    let (store, large) = (open(&disk), vec![7; 3 << 20]);
    store.save_bytes((9, 9), 9, &large).unwrap();
    assert!(read(&disk, "store.catalog").len() < 2000);
    assert_eq!(open(&disk.after_power_loss(0)).load_bytes((9, 9), 9).unwrap(), Some(large));
}

#[test]
fn the_journal_and_the_index_do_not_grow_without_bound() {
    let disk = split_world();
    let store = open(&disk);
    for _ in 0..40 {
        store.save_bytes((9, 9), 9, &vec![1; 1 << 20]).unwrap();
    }
    assert!(read(&disk, "store.catalog").len() < 32 << 20);

    let disk = split_world();
    let size_after = |rounds| {
        (0..rounds).for_each(|_| fill(&open(&disk), &quadrants()));
        read(&disk, "store.index").len()
    };
    assert!(size_after(1) * 2 > size_after(50));
}

#[test]
fn threads_read_whole_and_ever_newer_records_while_one_writes_and_maintains() {
    let folder = tempfile::tempdir().unwrap();
    let store = savegame::regions::Options::new().max_open_files(2).open(&folder, XY).unwrap();
    let write_round = |round: u8| {
        store.transaction(|tx| quadrants().iter().try_for_each(|(&id, (key, _))| tx.save(*key, id, &vec![round; 50])))
    };
    write_round(0).unwrap();
    let done = AtomicBool::new(false);
    let read_until_done = || {
        let (mut newest, records) = (0, quadrants());
        while !done.load(SeqCst) {
            for (&id, (key, _)) in &records {
                let value: Vec<u8> = store.load(*key, id).unwrap().unwrap();
                assert!(value == [value[0]; 50] && value[0] >= newest, "a transaction appears all at once");
                newest = value[0];
            }
            std::thread::yield_now();
        }
    };
    let merging = Maintenance::new().aggressive();
    let write_rounds = || {
        (1..20).try_for_each(|round| {
            write_round(round)?;
            store.maintain_with(if round % 4 < 2 { SMALL } else { merging }).map(drop)
        })
    };
    std::thread::scope(|scope| {
        scope.spawn(read_until_done);
        scope.spawn(read_until_done);
        let written = scope.spawn(write_rounds).join();
        done.store(true, SeqCst);
        written.unwrap().unwrap();
    });
}

#[test]
fn transactions_from_several_threads_take_turns() {
    let store = open(&SimulatedDisk::new());
    let add_one = || store.transaction(|tx| tx.save((0, 0), 1, &(tx.load::<u32>((0, 0), 1)?.unwrap_or(0) + 1)));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..50).for_each(|_| add_one().unwrap()));
        }
    });
    assert_eq!(store.load((0, 0), 1).unwrap(), Some(200u32));
}

#[test]
fn a_folder_may_hold_other_files() {
    let folder = tempfile::tempdir().unwrap();
    savegame::save(folder.path().join("player.sav"), &7u8).unwrap();
    std::fs::create_dir(folder.path().join("older.sav")).unwrap();
    let store = Store::open(&folder, Xy::new()).unwrap();
    store.save_bytes((0, 0), 1, b"").unwrap();
    assert_eq!(store.take_problems(), []);
    assert_eq!(savegame::load::<u8>(folder.path().join("player.sav")).unwrap(), 7);
}
