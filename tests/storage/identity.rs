//! `is_at` tells an open file from whatever has its name by now.

use std::path::Path;

use savegame::storage::{Disk, Memory, Open, SimulatedDisk, Storage};

fn on_every_storage(test: impl Fn(&dyn Storage, &Path)) {
    test(&Disk, tempfile::tempdir().unwrap().path());
    test(&Memory::new(), Path::new("."));
    test(&SimulatedDisk::new(), Path::new("."));
    test(&SimulatedDisk::new().like_windows(), Path::new("."));
}

#[test]
fn a_file_follows_its_renames_and_is_not_the_copy_that_takes_its_name() {
    on_every_storage(|storage, folder| {
        let (first, second) = (folder.join("first"), folder.join("second"));
        let file = storage.open(&first, Open::Create).unwrap();
        file.write_at(0, b"same").unwrap();
        assert!(file.try_lock().unwrap());
        assert!(file.is_at(&first).unwrap() && !file.is_at(&second).unwrap());

        storage.rename(&first, &second).unwrap();
        storage.open(&first, Open::Create).unwrap().write_at(0, b"same").unwrap();
        assert!(!file.is_at(&first).unwrap() && file.is_at(&second).unwrap());
    });
}

#[test]
fn a_deleted_file_is_nowhere() {
    on_every_storage(|storage, folder| {
        let path = folder.join("file");
        let file = storage.open(&path, Open::Create).unwrap();
        assert!(!file.is_at(&path.join("inside")).unwrap() && !file.is_at(folder).unwrap());
        storage.remove(&path).unwrap();
        // Wine 8 leaves a deleted file in place until it is closed, and shows no sign of the deletion.
        let is_left_in_place = cfg!(windows) && storage.open(&path, Open::Read).is_ok();
        assert_eq!(file.is_at(&path).unwrap(), is_left_in_place);
    });
}

#[test]
fn a_file_that_a_test_puts_in_place_is_another_file() {
    let (disk, path) = (SimulatedDisk::new().like_windows(), Path::new("file"));
    let file = disk.open(path, Open::Create).unwrap();
    assert!(file.is_at(Path::new("FILE")).unwrap());
    disk.write(path, []).unwrap();
    assert!(!file.is_at(path).unwrap());
}
