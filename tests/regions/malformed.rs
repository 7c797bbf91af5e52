//! Catalogs that are wrong, with checksums that are right.

use savegame::ErrorKind;
use savegame::storage::SimulatedDisk;
use savegame_test_support::assert_mentions;
use savegame_test_support::raw_store::{seal_catalog, seal_frames};

use crate::common::*;

/// [`split_world`], with the first place in its table that has `old` changed to `new`.
fn with_table_edited(old: &[u8], new: &[u8]) -> SimulatedDisk {
    let disk = split_world();
    let (mut catalog, mut index) = (read(&disk, "store.catalog"), read(&disk, "store.index"));
    let archives = archive_names(&open(&disk));
    let archives: Vec<_> = archives.iter().map(|name| seal_frames(&mut read(&disk, name)[8..], 8)).collect();
    catalog.truncate(catalog.len() / 2 + 4);
    let at = catalog.windows(old.len()).position(|window| window == old).unwrap();
    catalog[at..at + old.len()].copy_from_slice(new);
    write(&disk, "store.catalog", seal_catalog(catalog, &[], &mut index, &archives));
    disk
}

#[test]
fn the_specifications_checksums_are_the_librarys() {
    let disk = with_table_edited(b"xy-64", b"xy-64");
    assert_eq!(survey(&disk).verify().unwrap(), []);
}

#[test]
fn a_name_that_leaves_the_folder_is_refused() {
    for name in [b"../ion-", b"/tmp/x-", b"C:\\xyz-"] {
        assert_mentions(&try_open(&with_table_edited(b"region-", name)).unwrap_err(), &["catalog is malformed"]);
    }
}

#[test]
fn a_later_format_is_too_new_and_is_left_alone() {
    let disk = SimulatedDisk::new();
    drop(open(&disk));
    let mut catalog = read(&disk, "store.catalog");
    catalog.truncate(catalog.len() / 2 + 4);
    // The signature, and a head with five one-byte numbers.
    catalog[8 + 22] = 2;
    write(&disk, "store.catalog", seal_catalog(catalog, &[], &mut [], &[]));
    let before = files(&disk);
    assert_eq!(try_open(&disk).unwrap_err().kind(), ErrorKind::TooNew);
    assert_eq!(options(&disk).open("new", XY).unwrap().salvage(FOLDER).unwrap_err().kind(), ErrorKind::TooNew);
    assert_eq!(files(&disk), before);
}

#[test]
fn an_archive_outside_the_dictionarys_world_is_refused() {
    let disk = with_table_edited(b"xy-64", b"xy-32");
    let error = options(&disk).open(FOLDER, savegame::regions::Xy::with_side(32)).unwrap_err();
    assert_mentions(&error, &["outside the dictionary's world"]);
}

#[test]
fn a_catalog_that_lists_one_file_twice_is_not_written_to() {
    let disk = with_table_edited(b"x-32-y0.sav", b"x0-y-32.sav");
    let before = files(&disk);
    assert_mentions(&open(&disk).delete((9, 9), 9).unwrap_err(), &["one file as two archives"]);
    assert_eq!(files(&disk), before);
}

#[test]
fn a_catalog_whose_next_transaction_could_not_be_read_back_is_refused() {
    let disk = SimulatedDisk::new();
    drop(open(&disk));
    let mut catalog = read(&disk, "store.catalog");
    catalog.truncate(catalog.len() / 2 + 4);
    // The table's transaction number becomes 2^56 - 1.
    catalog.splice(17..18, [0xff; 7].into_iter().chain([0x7f]));
    write(&disk, "store.catalog", seal_catalog(catalog, &[], &mut [], &[]));
    assert_mentions(&try_open(&disk).unwrap_err(), &["catalog is malformed"]);
}
