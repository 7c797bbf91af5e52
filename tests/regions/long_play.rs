//! Work and memory that must not grow with the size or the age of the world, counted in bytes.

use savegame::regions::{Maintenance, Store, Xy};
use savegame::storage::{Memory, SimulatedDisk};
use savegame_test_support::counting::{Counting, measure};

use crate::common::*;
use crate::wrapped::Wrapped;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn compacting_all_archives_is_linear() {
    let [small, large] = [8, 16].map(|side| {
        let (disk, rules) = (Wrapped::new(Memory::new()), SMALL.split_above(150).merge_below(0));
        let store = disk.options().open(FOLDER, XY).unwrap();
        let model = (0..side * side).map(|n| (n as u64, ((n % side, n / side), vec![1; 100]))).collect();
        fill(&store, &model);
        store.maintain_with(rules).unwrap();
        fill(&store, &model);
        disk.bytes_moved(|| assert_eq!(store.maintain_with(rules).unwrap().compacted as i32, side * side))
    });
    assert!(large < 5 * small, "{small} bytes, then {large} for four times the archives");
}

#[test]
fn importing_in_batches_is_linear() {
    const BATCH: u64 = 1000;

    // Two archives grow side by side, and closing the store makes each batch store their indexes.
    let disk = Wrapped::new(Memory::new());
    let open = || disk.options().open(FOLDER, XY).unwrap();
    let key = |id: u64| [(-9, -9), (9, 9)][id as usize % 2];
    fill(&open(), &(0..2).map(|id| (id, (key(id), vec![0; 500]))).collect());
    open().maintain_with(SMALL).unwrap();
    let import = |batch: u64| {
        let store = open();
        store.list_all().unwrap();
        let ids = batch * BATCH..(batch + 1) * BATCH;
        disk.bytes_moved(|| {
            store.transaction(|tx| ids.clone().try_for_each(|id| tx.save_bytes(key(id), id, b"x"))).unwrap();
            store.close().unwrap();
        })
    };
    let moved: Vec<u64> = (0..20).map(import).collect();
    let [early, late] = [&moved[..10], &moved[10..]].map(|batches| batches.iter().sum::<u64>());
    assert!(late < early * 5 / 4, "{moved:?}");
    assert_eq!(disk.options().survey(FOLDER).unwrap().verify().unwrap(), []);
    assert_eq!(open().list_all().unwrap().len() as u64, 20 * BATCH);
}

#[test]
fn a_large_index_takes_changes_in_place_and_stays_right_and_bounded() {
    let (mut disk, mut rng) = (SimulatedDisk::new(), fastrand::Rng::with_seed(1));
    let mut model: Model = (0..3000).map(|id| (id, ((0, 0), Vec::new()))).collect();
    fill(&open(&disk), &model);
    let first = read(&disk, "store.index").len();
    for round in 0..16u8 {
        let store = open(&disk);
        let changed = store.transaction(|tx| {
            for id in (0..1000).map(|_| rng.u64(..3300)) {
                if id % 9 == u64::from(round % 9) {
                    assert_eq!(tx.delete((0, 0), id)?, model.remove(&id).is_some());
                } else {
                    tx.save_bytes((0, 0), id, &[round])?;
                    model.insert(id, ((0, 0), vec![round]));
                }
            }
            Ok(())
        });
        changed.unwrap();
        if round % 3 == 0 {
            disk = disk.after_power_loss(round.into());
        }
    }
    assert!(read(&disk, "store.index").len() < 8 * first);
    let store = open(&disk);
    assert_eq!((contents(&store), store.take_problems()), (model, vec![]));
}

#[test]
fn one_record_saved_3000_times_with_changing_metadata_stays_small() {
    let memory = Memory::new();
    let disk = Wrapped::new(memory.clone());
    let store = disk.options().open(FOLDER, XY).unwrap();
    let save = |turn: u64| {
        store.transaction(|tx| tx.saver_mut().set_metadata(&noise(turn, 2000)).and_then(|()| tx.save((0, 0), 1, &turn)))
    };
    let mut turns = 0..3000;
    let moved = [(); 3].map(|()| {
        disk.bytes_moved(|| {
            for turn in turns.by_ref().take(1000) {
                save(turn).unwrap();
                if turn % 10 == 9 {
                    store.maintain().unwrap();
                }
            }
        })
    });
    assert!(moved[2] < moved[0] * 11 / 10, "{moved:?}");
    assert_eq!(store.load((0, 0), 1).unwrap(), Some(2999u64));
    for name in [&store.archives()[0].name, "store.index", "store.catalog"] {
        let size = memory.read(format!("{FOLDER}/{name}")).unwrap().len();
        assert!(size < 6000, "{name} has {size} bytes");
    }
}

#[test]
fn a_schema_that_fell_out_of_use_can_be_used_again() {
    let disk = SimulatedDisk::new();
    let save = |store: &Store<Xy>, id, metadata| {
        let metadata = noise(metadata, 2000);
        store.transaction(|tx| tx.saver_mut().set_metadata(&metadata).and_then(|()| tx.save((0, 0), id, &id))).unwrap();
    };
    let store = open(&disk);
    [(1, 1), (2, 1), (1, 2), (2, 2), (1, 1)].into_iter().for_each(|(id, metadata)| save(&store, id, metadata));
    assert!(store.archives()[0].wasted_bytes > 2000);
    let (expected, crashed, unindexed) = (contents(&store), disk.after_power_loss(0), disk.after_power_loss(0));
    remove(&unindexed, "store.index");
    drop(store);
    for disk in [disk, crashed, unindexed] {
        assert_eq!(contents(&open(&disk)), expected);
    }
}

#[test]
fn indexes_stay_under_their_cap_and_a_new_id_does_not_read_them_all() {
    const RECORDS: u64 = 16_384;
    const CAP: u64 = 400_000;

    let folder = tempfile::tempdir().unwrap();
    let disk = Wrapped::new(savegame::storage::Disk);
    // Every archive's ids span those of every other.
    let key = |id: u64| ((id / 2 % 8) as i32 * 8 - 32, (id / 16 % 8) as i32 * 8 - 32);
    let store = disk.options().open(&folder, XY).unwrap();
    store.transaction(|tx| (0..RECORDS).try_for_each(|n| tx.save_bytes(key(2 * n), 2 * n, b"x"))).unwrap();
    store.maintain_with(Maintenance::new().split_above(10_000).merge_below(0)).unwrap();
    assert_eq!(store.archives().len(), 64);
    drop(store);

    let visit_all = |cap: u64| {
        let store = disk.options().max_index_memory(cap as usize).open(&folder, XY).unwrap();
        let ((), usage) = measure(|| {
            for id in (0..128).step_by(2) {
                assert_eq!(store.load_bytes(key(id), id).unwrap().unwrap(), b"x");
                store.save_bytes(key(id), id, b"x").unwrap();
            }
        });
        (usage.peak, store)
    };
    let (unlimited, _) = visit_all(u32::MAX.into());
    let (capped, store) = visit_all(CAP);
    assert!(unlimited > 5 * CAP && capped < CAP * 3 / 2, "{unlimited} bytes without a cap, and {capped} with it");
    let moved = disk.bytes_moved(|| assert!((1..200).step_by(2).all(|id| store.key_of(id).unwrap().is_none())));
    assert_eq!(moved, 0);
    assert!(store.save_bytes((1, 1), 0, b"twin").is_err());
}
