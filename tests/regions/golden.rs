//! A store written by format version 1, which every later release must open.

use std::path::{Path, PathBuf};

use savegame::storage::SimulatedDisk;
use savegame::{Compression, Load, Save, Saver};

use crate::common::*;

#[derive(Save, Load, Debug, PartialEq)]
struct Sign {
    text: String,
}

fn golden_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("regions/golden-v1")
}

/// It has every kind of frame, a retired archive, and a transaction that only the journal holds.
fn write_store() -> SimulatedDisk {
    let disk = SimulatedDisk::new();
    let store = options(&disk).saver(Saver::new().compression(Compression::None)).open(FOLDER, XY).unwrap();
    store.save((-3, -4), 1, &Sign { text: "west".into() }).unwrap();
    store.save_bytes((5, 6), 2, &[0xee; 300]).unwrap();
    store.save_bytes((5, 6), 3, b"doomed").unwrap();
    store.save_bytes((31, 31), u64::MAX, b"").unwrap();
    store.delete((5, 6), 3).unwrap();
    store.maintain_with(SMALL.split_above(400)).unwrap();
    store.transaction(|tx| tx.move_to((7, 7), 1).and_then(|_| tx.save_bytes((-1, -1), 4, b"journalled"))).unwrap();
    disk.after_power_loss(1)
}

fn golden_store() -> SimulatedDisk {
    let disk = SimulatedDisk::new();
    for entry in golden_folder().read_dir().unwrap().map(Result::unwrap) {
        write(&disk, entry.file_name().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
    }
    disk
}

#[test]
fn the_golden_store_opens() {
    let disk = golden_store();
    assert_eq!(survey(&disk).verify().unwrap(), []);
    let store = open(&disk);
    assert_eq!(store.list_all().unwrap(), [((-1, -1), 4), ((5, 6), 2), ((7, 7), 1), ((31, 31), u64::MAX)]);
    assert_eq!(store.load((7, 7), 1).unwrap(), Some(Sign { text: "west".into() }));
    let bytes = |key, id| store.load_bytes(key, id).unwrap().unwrap();
    assert_eq!(
        [bytes((5, 6), 2), bytes((-1, -1), 4), bytes((31, 31), u64::MAX)],
        [&[0xee; 300][..], b"journalled", b""]
    );
}

#[test]
fn a_record_is_written_as_the_specification_shows() {
    let disk = SimulatedDisk::new();
    open(&disk).save_bytes((1, -32), 300, b"hi").unwrap();
    let archive = read(&disk, "region-sz64-x-32-y-32.sav");
    assert!(archive.starts_with(b"\x89SVA\r\n\x1a\n"));
    assert_eq!(archive[16..22], [0xa1, 0, 0, 0, 0, 24]);

    let (check, head) = archive[54..archive.len() - 2].split_at(8);
    assert_eq!(head[..8], [0xa3, 1, 0xac, 0x02, 0, 0x81, 0x08, 2]);
    assert_eq!(head[8..], twox_hash::XxHash3_64::oneshot(b"hi").to_le_bytes());
    assert_eq!(check, twox_hash::XxHash3_64::oneshot_with_seed(54, head).to_le_bytes());
}

/// Stamps are random, so the bytes cannot be compared.
#[test]
fn the_same_calls_write_files_of_the_same_names_and_sizes() {
    let sizes = |disk| files(&disk).into_iter().map(|(name, bytes)| (name, bytes.len())).collect::<Vec<_>>();
    assert_eq!(sizes(write_store()), sizes(golden_store()));
}
