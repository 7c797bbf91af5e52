//! What the tests of stores share.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use savegame::Result;
use savegame::regions::{Dictionary, Maintenance, Options, Problem, ProblemKind, Store, Survey, Xy};
use savegame::storage::{SimulatedDisk, Storage};

pub type Key = (i32, i32);

/// What a store should hold, by id.
pub type Model = BTreeMap<u64, (Key, Vec<u8>)>;

pub const FOLDER: &str = "world";
pub const XY: Xy = Xy::with_side(64);

/// Small enough for a few records to reach.
pub const SMALL: Maintenance = Maintenance::new().split_above(600).merge_below(300);

pub fn options(disk: &SimulatedDisk) -> Options {
    Options::new().storage(Arc::new(disk.clone()))
}

pub fn try_open(disk: &SimulatedDisk) -> Result<Store<Xy>> {
    options(disk).open(FOLDER, XY)
}

#[track_caller]
pub fn open(disk: &SimulatedDisk) -> Store<Xy> {
    try_open(disk).unwrap()
}

#[track_caller]
pub fn survey(disk: &SimulatedDisk) -> Survey {
    options(disk).survey(FOLDER).unwrap()
}

/// Fails if two keys have one id, so it also checks that each record exists once.
#[track_caller]
pub fn contents(store: &Store<Xy>) -> Model {
    let mut model = Model::new();
    for (key, id) in store.list_all().unwrap() {
        let bytes = store.load_bytes(key, id).unwrap().expect("a listed record loads");
        assert_eq!(model.insert(id, (key, bytes)), None, "record {id} exists twice");
    }
    model
}

#[track_caller]
pub fn fill(store: &Store<Xy>, model: &Model) {
    store.transaction(|tx| model.iter().try_for_each(|(&id, (key, bytes))| tx.save_bytes(*key, id, bytes))).unwrap();
}

pub fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// Three records in each quadrant, with ids from 0, which [`SMALL`] splits into four archives.
pub fn quadrants() -> Model {
    let keys = [(-9, -9), (9, -9), (-9, 9), (9, 9)].into_iter().flat_map(|(x, y)| [(x, y), (x, y + 1), (x + 1, y)]);
    (0..).zip(keys).map(|(id, key)| (id, (key, noise(id, 60)))).collect()
}

/// The archive of records 9, 10 and 11 of [`quadrants`].
pub const NORTH_EAST: &str = "region-sz32-x0-y0.sav";

/// A closed store of [`quadrants`].
pub fn split_world() -> SimulatedDisk {
    let disk = SimulatedDisk::new();
    let store = open(&disk);
    fill(&store, &quadrants());
    assert_eq!(store.maintain_with(SMALL).unwrap().split, 1);
    disk
}

pub fn file_names(disk: &SimulatedDisk) -> Vec<String> {
    let names = disk.list(Path::new(FOLDER)).unwrap();
    let mut names: Vec<String> = names.into_iter().map(|name| name.into_string().unwrap()).collect();
    names.sort();
    names
}

pub fn files(disk: &SimulatedDisk) -> BTreeMap<String, Vec<u8>> {
    file_names(disk).into_iter().map(|name| (name.clone(), read(disk, &name))).collect()
}

#[track_caller]
pub fn read(disk: &SimulatedDisk, name: &str) -> Vec<u8> {
    disk.read(Path::new(FOLDER).join(name)).unwrap()
}

pub fn write(disk: &SimulatedDisk, name: &str, bytes: impl Into<Vec<u8>>) {
    disk.write(Path::new(FOLDER).join(name), bytes).unwrap();
}

#[track_caller]
pub fn remove(disk: &SimulatedDisk, name: &str) {
    disk.remove(&Path::new(FOLDER).join(name)).unwrap();
}

/// Flips a bit in the first place where a file has these bytes.
#[track_caller]
pub fn spoil(disk: &SimulatedDisk, name: &str, part: &[u8]) {
    let mut bytes = read(disk, name);
    let at = bytes.windows(part.len()).position(|window| window == part).expect("the file has those bytes");
    bytes[at] ^= 1;
    write(disk, name, bytes);
}

pub fn archive_names<D: Dictionary>(store: &Store<D>) -> Vec<String> {
    store.archives().into_iter().map(|archive| archive.name).collect()
}

pub fn summarise(problems: &[Problem]) -> Vec<(&str, ProblemKind, Option<u64>)> {
    problems.iter().map(|problem| (&*problem.file, problem.kind, problem.record)).collect()
}
