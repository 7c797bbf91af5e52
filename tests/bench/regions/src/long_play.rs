//! Work in a world that is played for years. Each row sets a case beside one that is four times as large.

use std::path::Path;

use savegame::regions::{Maintenance, Options, Store, Xy};

use crate::{ROUNDS, median, milliseconds};

pub fn run() {
    println!("| work | size | ms | 4 times the size, ms | ratio |");
    row("compacting all archives", 256, compacting);
    row("importing batches of 30,000 records", 6, importing);
    row("saving one record with changing metadata", 750, changing_metadata);
    capped_indexes();
}

fn row(name: &str, size: u64, work: fn(&Path, u64) -> f64) {
    let time = |size| median((0..ROUNDS).map(|_| work(tempfile::tempdir().unwrap().path(), size)));
    let (small, large) = (time(size), time(4 * size));
    println!("| {name} | {size} | {small:.0} | {large:.0} | {:.2} |", large / small);
}

fn save_batch(store: &Store<Xy>, batch: u64, records: u64) {
    let ids = batch * records..(batch + 1) * records;
    store.transaction(|tx| ids.clone().try_for_each(|id| tx.save_bytes(key(id), id, &[1; 30]))).unwrap();
}

fn key(id: u64) -> (i32, i32) {
    ((id % 1024) as i32, (id / 1024) as i32)
}

/// Each record has an archive of its own.
fn compacting(folder: &Path, archives: u64) -> f64 {
    let (store, rules) = (Store::open(folder, Xy::new()).unwrap(), Maintenance::new().split_above(80).merge_below(0));
    save_batch(&store, 0, archives);
    store.maintain_with(rules).unwrap();
    save_batch(&store, 0, archives);
    milliseconds(|| assert_eq!(store.maintain_with(rules.aggressive()).unwrap().compacted as u64, archives))
}

fn importing(folder: &Path, batches: u64) -> f64 {
    milliseconds(|| {
        let store = Store::open(folder, Xy::new()).unwrap();
        (0..batches).for_each(|batch| save_batch(&store, batch, 30_000));
    })
}

fn changing_metadata(folder: &Path, turns: u64) -> f64 {
    let (store, mut thumbnail) = (Store::open(folder, Xy::new()).unwrap(), vec![0; 2000]);
    let time = milliseconds(|| {
        for turn in 0..turns {
            fastrand::Rng::with_seed(turn).fill(&mut thumbnail);
            let saved = store.transaction(|tx| {
                tx.saver_mut().set_metadata(&thumbnail)?;
                tx.save((0, 0), 1, &turn)
            });
            saved.unwrap();
            if turn % 50 == 49 {
                store.maintain().unwrap();
            }
        }
    });
    let archive = &store.archives()[0];
    assert!(archive.live_bytes + archive.wasted_bytes < 6000);
    time
}

/// What a cap costs a game that crosses the whole world once.
fn capped_indexes() {
    const RECORDS: u64 = 2_000_000;
    const BATCH: u64 = 100_000;

    let folder = tempfile::tempdir().unwrap();
    let open = |cap| Options::new().max_index_memory(cap).open(&folder, Xy::new()).unwrap();
    let store = open(32 << 20);
    for batch in 0..RECORDS / BATCH {
        save_batch(&store, batch, BATCH);
        store.maintain_with(Maintenance::new().split_above(1 << 20)).unwrap();
    }
    drop(store);
    let cross = |cap| {
        let store = open(cap);
        milliseconds(|| {
            (0..RECORDS).step_by(97).for_each(|id| assert!(store.load_bytes(key(id), id).unwrap().is_some()))
        })
    };
    let [free, capped] = [usize::MAX, 32 << 20].map(|cap| median((0..ROUNDS).map(|_| cross(cap))));
    println!("crossing {RECORDS} records: {free:.0} ms with no cap, {capped:.0} ms with 32 MiB ({:.2})", capped / free);
}
