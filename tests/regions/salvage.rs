//! Copying a damaged store into a new one.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::Arc;

use savegame::ErrorKind;
use savegame::regions::{Options, Salvaged, Xy};
use savegame::storage::{Open, SimulatedDisk, Storage, StorageFile};

use crate::common::*;
use crate::damage::changed_world;

#[track_caller]
fn salvage(disk: &SimulatedDisk) -> (Salvaged<Key>, Model) {
    let (before, store) = (files(disk), options(disk).open("new", XY).unwrap());
    let report = store.salvage(FOLDER).unwrap();
    assert_eq!(files(disk), before);
    (report, contents(&store))
}

fn counts(report: &Salvaged<Key>) -> (u64, usize, usize, usize) {
    (report.intact, report.outdated.len(), report.unconfirmed.len(), report.lost.len())
}

#[test]
fn a_damaged_record_falls_back_to_its_last_version_or_is_named_as_lost() {
    let (disk, mut model, _) = changed_world();
    spoil(&disk, NORTH_EAST, b"newer");
    spoil(&disk, NORTH_EAST, &noise(11, 60));
    let (report, found) = salvage(&disk);
    assert_eq!((report.intact, report.outdated, report.lost), (9, vec![((9, 9), 9)], vec![((10, 9), 11)]));
    model.insert(9, ((9, 9), noise(9, 60)));
    model.remove(&11);
    assert_eq!(found, model);
}

#[test]
fn an_older_archive_put_back_gives_its_versions_and_revives_nothing() {
    for is_compacted in [false, true] {
        let (disk, mut model, older) = changed_world();
        if is_compacted {
            open(&disk).maintain_with(SMALL).unwrap();
        }
        write(&disk, NORTH_EAST, older);
        let (report, found) = salvage(&disk);
        model.insert(9, ((9, 9), noise(9, 60)));
        assert_eq!((counts(&report), report.outdated, found), ((10, 1, 0, 0), vec![((9, 9), 9)], model));
    }
}

#[test]
fn without_a_catalog_the_newest_frames_win() {
    let (disk, mut model, _) = changed_world();
    let store = open(&disk);
    store.move_to((-1, 1), 0).unwrap();
    store.save((0, 0), 50, "typed").unwrap();
    drop(store);
    model.get_mut(&0).unwrap().0 = (-1, 1);
    model.insert(50, ((0, 0), savegame::to_bytes("typed").unwrap()));
    ["store.catalog", "store.index"].iter().for_each(|name| remove(&disk, name));
    spoil(&disk, NORTH_EAST, b"\x89SVA");
    let (report, found) = salvage(&disk);
    assert_eq!((counts(&report), found), ((0, 0, 12, 0), model));
}

#[test]
fn an_older_catalog_is_not_believed() {
    let disk = split_world();
    let older = read(&disk, "store.catalog");
    (0..2).for_each(|round| open(&disk).save_bytes((9, 9), 9, &[round]).unwrap());
    write(&disk, "store.catalog", older);
    assert_eq!(salvage(&disk).1[&9].1, [1]);
}

#[test]
fn the_journal_is_searched_even_past_damage() {
    let disk = split_world();
    let store = open(&disk);
    ["first", "second"].iter().for_each(|text| store.save_bytes((9, 9), 9, text.as_bytes()).unwrap());
    let (report, found) = salvage(&disk.after_power_loss(0));
    assert_eq!((counts(&report), &found[&9].1[..]), ((12, 0, 0, 0), &b"second"[..]));

    let disk = disk.after_power_loss(0);
    spoil(&disk, "store.catalog", b"first");
    let (report, found) = salvage(&disk);
    assert_eq!((counts(&report), &found[&9].1[..]), ((0, 0, 12, 0), &b"second"[..]));
}

#[test]
fn a_record_that_holds_an_archive_is_not_mistaken_for_its_records() {
    let (disk, inner) = (SimulatedDisk::new(), read(&split_world(), NORTH_EAST));
    open(&disk).save_bytes((0, 0), 500, &inner).unwrap();
    let name = "region-sz64-x-32-y-32.sav";
    let mut bytes = read(&disk, name);
    let payload = bytes.len() - inner.len();
    bytes[payload - 1] ^= 1;
    write(&disk, name, bytes);
    remove(&disk, "store.catalog");
    assert_eq!(salvage(&disk).1, Model::new());
}

#[test]
fn salvage_refuses_the_wrong_source_or_target() {
    let disk = split_world();
    let kind = |store: &savegame::regions::Store<Xy>, from| store.salvage(from).unwrap_err().kind();
    assert_eq!(kind(&options(&disk).open("wide", Xy::new()).unwrap(), FOLDER), ErrorKind::Mismatch);
    let store = options(&disk).open("new", XY).unwrap();
    assert_eq!((kind(&store, "nowhere"), kind(&store, "new")), (ErrorKind::NotFound, ErrorKind::Locked));
    store.save_bytes((0, 0), 1, b"").unwrap();
    assert_eq!(kind(&store, FOLDER), ErrorKind::InvalidValue);
}

/// Cannot read byte 10,000 of any file that it opens for reading alone.
struct BadSector<T>(T);

impl Storage for BadSector<SimulatedDisk> {
    fn open(&self, path: &Path, how: Open) -> io::Result<Box<dyn StorageFile>> {
        self.0.open(path, how).map(|file| if how == Open::Read { Box::new(BadSector(file)) } else { file })
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.0.rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.0.remove(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        self.0.list(folder)
    }

    fn create_folder(&self, folder: &Path) -> io::Result<()> {
        self.0.create_folder(folder)
    }

    fn sync_folder(&self, folder: &Path) -> io::Result<()> {
        self.0.sync_folder(folder)
    }
}

impl StorageFile for BadSector<Box<dyn StorageFile>> {
    fn size(&self) -> io::Result<u64> {
        self.0.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        match (offset..offset + buffer.len() as u64).contains(&10_000) {
            true => Err(io::Error::other("bad sector")),
            false => self.0.read_at(offset, buffer),
        }
    }

    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.0.write_at(offset, bytes)
    }

    fn truncate(&self, size: u64) -> io::Result<()> {
        self.0.truncate(size)
    }

    fn sync(&self) -> io::Result<()> {
        self.0.sync()
    }

    fn try_lock(&self) -> io::Result<bool> {
        self.0.try_lock()
    }
}

#[test]
fn a_bad_sector_costs_only_the_records_on_it() {
    let disk = SimulatedDisk::new();
    let mut model: Model = (0..4).map(|id| (id, ((0, 0), noise(id, 7000)))).collect();
    fill(&open(&disk), &model);
    let store = Options::new().storage(Arc::new(BadSector(disk))).open("new", XY).unwrap();
    assert_eq!(store.salvage(FOLDER).unwrap().lost, [((0, 0), 1)]);
    model.remove(&1);
    assert_eq!(contents(&store), model);
}
