//! Times region archives beside SQLite and redb, in the system's temporary folder.
//!
//! `regions peers|changes|open|long-play [FOLDER_OF_MCA_FILES]`

mod data;
mod engines;
mod long_play;

use std::path::Path;
use std::time::Instant;

use data::Record;
use engines::{ENGINES, Open};
use savegame::regions::{Store, Xy};

const RECORDS: usize = 20_000;
const ROUNDS: usize = 3;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let world = || match arguments.get(1) {
        Some(folder) => data::minecraft(Path::new(folder), RECORDS),
        None => data::generated(RECORDS),
    };
    match arguments.first().map(String::as_str) {
        Some("peers") => peers(&world()),
        Some("changes") => changes(&world()),
        Some("open") => open(),
        Some("long-play") => long_play::run(),
        _ => {
            eprintln!("usage: regions peers|changes|open|long-play [FOLDER_OF_MCA_FILES]");
            std::process::exit(2);
        }
    }
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

fn median(times: impl Iterator<Item = f64>) -> f64 {
    let mut times: Vec<f64> = times.collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn shuffled<'a>(records: &[&'a Record]) -> Vec<&'a Record> {
    let mut records = records.to_vec();
    fastrand::Rng::with_seed(2).shuffle(&mut records);
    records
}

/// Every byte is read, as a game would.
fn check(record: &Record, stored: &[u8]) {
    assert!(record.bytes == stored);
}

/// From opening an empty store to closing it, so that no work is left for later.
fn fill(open: Open, folder: &Path, records: &[&Record], batch: usize) -> f64 {
    milliseconds(|| {
        let mut engine = open(folder);
        records.chunks(batch).for_each(|batch| engine.write(batch));
    })
}

fn peers(world: &[Record]) {
    const ROWS: [&str; 6] = [
        "200 writes, one a transaction",
        "all, in batches of 100",
        "all, in batches of 1,000",
        "the same, then maintenance",
        "random reads, each once",
        "the same reads again",
    ];
    let records: Vec<&Record> = world.iter().collect();
    let random = shuffled(&records);
    let round = |open: Open| {
        let folders = [(); 3].map(|()| tempfile::tempdir().unwrap());
        let single = fill(open, folders[0].path(), &records[..200], 1);
        let hundreds = fill(open, folders[1].path(), &records, 100);
        let thousands = fill(open, folders[2].path(), &records, 1000);
        let maintained = thousands + milliseconds(|| open(folders[2].path()).maintain());
        let mut engine = open(folders[2].path());
        let [first, again] = [(); 2].map(|()| milliseconds(|| engine.read(&random, check)));
        [single, hundreds, thousands, maintained, first, again]
    };
    let rounds = [(); ROUNDS].map(|()| ENGINES.map(round));
    println!("{} records, {} MB", world.len(), world.iter().map(|it| it.bytes.len()).sum::<usize>() / 1_000_000);
    println!("| ms | savegame | SQLite | redb | savegame / faster peer |");
    for (row, name) in ROWS.iter().enumerate() {
        let [ours, sqlite, redb] = [0, 1, 2].map(|engine| median(rounds.iter().map(|round| round[engine][row])));
        println!("| {name} | {ours:.0} | {sqlite:.0} | {redb:.0} | {:.2} |", ours / sqlite.min(redb));
    }
}

/// Each figure is a mean over a whole session that starts from a maintained store, and includes
/// opening and closing it, so that what a save leaves for a later checkpoint is counted.
fn changes(world: &[Record]) {
    let records: Vec<&Record> = world.iter().collect();
    let mut by_tile = records.clone();
    by_tile.sort_by_key(|record| (record.key.1.div_euclid(14), record.key.0));
    let (scattered, folder) = (shuffled(&records), tempfile::tempdir().unwrap());
    fill(engines::savegame, folder.path(), &records, RECORDS);
    let session = |records: &[&Record], parts: usize| {
        engines::savegame(folder.path()).maintain();
        fill(engines::savegame, folder.path(), records, RECORDS / parts) / parts as f64
    };
    let rounds = [(); ROUNDS].map(|()| [session(&records, 1), session(&by_tile, 100), session(&scattered, 100)]);
    let times = [0, 1, 2].map(|row| median(rounds.iter().map(|round| round[row])));
    for (name, time) in ["everything", "an adjacent 1%", "a scattered 1%"].iter().zip(times) {
        println!("| {name} | {time:.1} ms | {:.1}% |", 100.0 * time / times[0]);
    }
    engines::savegame(folder.path()).read(&records, check);
}

fn open() {
    println!("| records | archives | open | open and load one record |");
    for count in [RECORDS / 10, RECORDS, RECORDS * 10] {
        let (world, folder) = (data::generated(count), tempfile::tempdir().unwrap());
        fill(engines::savegame, folder.path(), &world.iter().collect::<Vec<_>>(), RECORDS);
        engines::savegame(folder.path()).maintain();
        let open = || Store::open(&folder, Xy::new()).unwrap();
        let load = |record: &Record| check(record, &open().load_bytes(record.key, record.id).unwrap().unwrap());
        let opening = median((0..1001).map(|_| milliseconds(|| drop(open()))));
        let loading = median(world.iter().step_by(count / 1000).map(|record| milliseconds(|| load(record))));
        println!("| {count} | {} | {:.1} µs | {:.0} µs |", open().archives().len(), opening * 1e3, loading * 1e3);
    }
}
