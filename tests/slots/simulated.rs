//! The simulated disk is as harsh as it says, and the storages agree with the real one.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::Path;

use savegame::storage::{Disk, Fault, Memory, Open, SimulatedDisk, Storage};

fn outcomes(disk: &SimulatedDisk, path: &str) -> BTreeSet<Option<Vec<u8>>> {
    (0..2000).map(|seed| disk.after_power_loss(seed).read(path).ok()).collect()
}

#[test]
fn unsynced_writes_are_dropped_reordered_and_torn() {
    let disk = SimulatedDisk::new();
    disk.write("file", *b"........").unwrap();
    let file = disk.open(Path::new("file"), Open::Write).unwrap();
    file.write_at(0, b"aaaa").unwrap();
    file.write_at(4, b"bbbb").unwrap();
    let unsynced = outcomes(&disk, "file");
    for expected in [b"........", b"aaaabbbb", b"....bbbb", b"aa......", b"..aa...."] {
        assert!(unsynced.contains(&Some(expected.to_vec())), "{}", expected.escape_ascii());
    }
    file.sync().unwrap();
    assert_eq!(outcomes(&disk, "file"), [Some(b"aaaabbbb".to_vec())].into());
}

#[test]
fn creations_renames_and_removals_can_be_lost_until_their_own_folder_is_synced() {
    let disk = SimulatedDisk::new();
    for path in ["a/old", "a/doomed", "b/other"] {
        disk.write(path, [1]).unwrap();
    }
    disk.open(Path::new("a/made"), Open::Create).unwrap().sync().unwrap();
    disk.rename(Path::new("a/old"), Path::new("a/new")).unwrap();
    disk.remove(Path::new("a/doomed")).unwrap();
    let listings = |disk: &SimulatedDisk| -> BTreeSet<_> {
        (0..100).map(|seed| disk.after_power_loss(seed).list(Path::new("a")).unwrap()).collect()
    };
    disk.sync_folder(Path::new("b")).unwrap();
    assert_eq!((listings(&disk).len(), listings(&disk.after_kill()).len()), (8, 8));
    disk.sync_folder(Path::new("a")).unwrap();
    assert_eq!(listings(&disk), [vec!["made".into(), "new".into()]].into());
}

#[test]
fn a_sync_that_is_retried_succeeds_falsely() {
    let disk = SimulatedDisk::new();
    disk.write("file", []).unwrap();
    let file = disk.open(Path::new("file"), Open::Write).unwrap();
    file.write_at(0, b"data").unwrap();
    disk.fail_at(disk.steps(), Fault::Io);
    assert!(file.sync().is_err() && file.sync().is_ok());
    assert_eq!(disk.read("file").unwrap(), b"data");
    assert_eq!(disk.after_power_loss(0).read("file").unwrap(), b"");
}

#[test]
fn a_full_disk_takes_half_a_write_and_stays_full() {
    let disk = SimulatedDisk::new();
    let file = disk.open(Path::new("file"), Open::Create).unwrap();
    disk.fail_at(disk.steps(), Fault::Full);
    assert_eq!(file.write_at(0, b"data").unwrap_err().kind(), ErrorKind::StorageFull);
    assert_eq!((file.size().unwrap(), file.sync().unwrap_err().kind()), (2, ErrorKind::StorageFull));
    disk.remove(Path::new("file")).unwrap();
}

/// What a run of calls gives, successes and errors alike.
fn transcript(storage: &dyn Storage, root: &Path) -> String {
    let (folder, mut lines) = (root.join("x/y"), Vec::new());
    let (a, b) = (folder.join("a"), folder.join("b"));
    macro_rules! note {
        ($($call:expr),+) => {$(lines.push(format!("{}: {:?}", stringify!($call), $call.map_err(|error| error.kind())));)+};
    }
    note!(storage.open(&a, Open::Create).map(drop), storage.list(&folder), storage.create_folder(&folder));
    let (file, mut buffer) = (storage.open(&a, Open::Create).unwrap(), [9; 5]);
    note!(storage.open(&a, Open::Create).map(drop), storage.open(&b, Open::Write).map(drop));
    note!(file.write_at(2, b"abc"), file.read_at(0, &mut buffer).map(|()| buffer), file.read_at(1, &mut buffer));
    note!(file.truncate(3), file.sync(), storage.rename(&a, &b), storage.rename(&a, &b), storage.list(&folder));
    let other = storage.open(&b, Open::Read).unwrap();
    note!(other.write_at(0, b"x").map_err(std::io::Error::other), file.try_lock(), other.try_lock());
    drop(file);
    note!(other.try_lock(), storage.remove(&b), other.size());
    // Windows may keep a removed file's name until the file is closed.
    drop(other);
    note!(storage.remove(&b), storage.sync_folder(&folder));
    lines.join("\n")
}

#[test]
fn the_storages_in_memory_behave_as_the_real_disk_does() {
    let folder = tempfile::tempdir().unwrap();
    let real = transcript(&Disk, folder.path());
    assert_eq!(transcript(&Memory::new(), Path::new(".")), real);
    assert_eq!(transcript(&SimulatedDisk::new(), Path::new("/")), real);
}
