//! Stores written in format version 1, which every later release must open.

use std::path::Path;

use savegame::regions::ProblemKind::TornTail;
use savegame::storage::{Fault, SimulatedDisk};
use savegame::{Compression, Load, Save, Saver};

use crate::common::*;

#[derive(Save, Load, Debug, PartialEq)]
struct Sign {
    text: String,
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
    golden("golden-v1")
}

fn golden(folder: &str) -> SimulatedDisk {
    let disk = SimulatedDisk::new();
    for entry in
        Path::new(env!("CARGO_MANIFEST_DIR")).join("regions").join(folder).read_dir().unwrap().map(Result::unwrap)
    {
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

const ROOT: &str = "region-sz64-x-32-y-32.sav";

/// 0.1.0 wrote this one. It saved record 1 four times with new metadata, and was killed between
/// appending to the archive and committing.
#[test]
fn a_store_that_0_1_0_left_in_the_middle_of_a_write_opens_and_goes_on() {
    let disk = golden("golden-v1-interrupted");
    let before = read(&disk, ROOT);
    assert_eq!(summarise(&survey(&disk).verify().unwrap()), [(ROOT, TornTail, None)]);
    let store = open(&disk);
    assert_eq!(store.load((0, 0), 1).unwrap(), Some(3u64));
    assert_eq!(store.load_bytes((1, 1), 2).unwrap().unwrap(), b"committed");
    assert!(files(&disk).iter().any(|(name, bytes)| name.ends_with(".kept") && *bytes == before));

    store.save_bytes((1, 1), 2, b"new").unwrap();
    assert!(store.archives()[0].wasted_bytes > 3 * 600, "the unused headers count");
    assert_eq!(store.maintain().unwrap().compacted, 1);
    assert_eq!(store.load((0, 0), 1).unwrap(), Some(3u64));
    drop(store);
    assert_eq!(survey(&disk).verify().unwrap(), []);
}

/// It has all that 0.1.0 did not write: a note in the lock file, an archive that says when it was made,
/// an unused schema counted as waste, changes at the end of a section, and an announced write that a
/// crash interrupted.
fn write_extended_store() -> SimulatedDisk {
    let disk = SimulatedDisk::new();
    let open = || options(&disk).saver(Saver::new().compression(Compression::None)).open(FOLDER, XY).unwrap();
    let store = open();
    fill(&store, &(0..2400).map(|id| (id, ((5, 6), Vec::new()))).collect());
    store.maintain_with(SMALL).unwrap();
    for turn in 0..2u64 {
        let metadata = noise(turn, 1200);
        store
            .transaction(|tx| tx.saver_mut().set_metadata(&metadata).and_then(|()| tx.save((5, 6), 1, &turn)))
            .unwrap();
    }
    store.delete((5, 6), 2).unwrap();
    drop(store);

    // The first moment at which the old archive has grown.
    let crash_at = |step| {
        let disk = disk.after_kill();
        let store = options(&disk).open(FOLDER, XY).unwrap();
        disk.fail_at(disk.steps() + step, Fault::Crash);
        store.move_to((-5, -6), 3).unwrap_err();
        disk.after_kill()
    };
    (0..).map(crash_at).find(|left| read(left, ONE_KEY).len() > read(&disk, ONE_KEY).len()).unwrap()
}

const ONE_KEY: &str = "region-sz1-x5-y6.sav";

#[test]
fn the_extended_golden_store_opens_as_one_written_today_does() {
    for disk in [golden("golden-v1-extended"), write_extended_store()] {
        assert_eq!(summarise(&survey(&disk).verify().unwrap()), [(ONE_KEY, TornTail, None)]);
        let (catalog, archive, lock) = (read(&disk, "store.catalog"), read(&disk, ONE_KEY), read(&disk, "store.lock"));
        // Each frame's kind, transaction and id.
        assert_eq!((&catalog[16..19], &archive[16..19]), (&[0xa6, 5, 1][..], &[0xa1, 1, 0][..]));
        assert_eq!(lock[8..], [5, twox_hash::XxHash3_64::oneshot(&lock[..16])].map(u64::to_le_bytes).concat());

        let store = open(&disk);
        assert_eq!(store.list((5, 6)).unwrap(), (0..2400).filter(|&id| id != 2).collect::<Vec<_>>());
        assert_eq!(store.load((5, 6), 1).unwrap(), Some(1u64));
        assert!(store.archives()[0].wasted_bytes > 1200);
        assert_eq!(file_names(&disk), [ONE_KEY, "store.catalog", "store.index", "store.lock"]);
    }
}
