//! The real disk does the same on every platform.

use std::fs;
use std::io::ErrorKind;

use savegame::storage::{Disk, Open, Storage};

#[test]
fn a_read_only_save_is_replaced_by_a_read_only_one_and_can_be_removed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hero.sav");
    savegame::save(&path, &1u8).unwrap();
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();

    savegame::save(&path, &2u8).unwrap();
    assert_eq!(savegame::load::<u8>(&path).unwrap(), 2);
    assert!(path.metadata().unwrap().permissions().readonly());
    Disk.remove(&path).unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn syncing_a_folder_opens_it() {
    let folder = tempfile::tempdir().unwrap();
    Disk.sync_folder(folder.path()).unwrap();
    assert_eq!(Disk.sync_folder(&folder.path().join("missing")).unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn threads_that_share_a_handle_keep_to_their_own_offsets() {
    let folder = tempfile::tempdir().unwrap();
    let file = &Disk.open(&folder.path().join("file"), Open::Create).unwrap();
    std::thread::scope(|scope| {
        for thread in 0..4u8 {
            scope.spawn(move || {
                for round in 0..=u8::MAX {
                    let (offset, mut read) = (u64::from(thread) * 2, [0; 2]);
                    file.write_at(offset, &[thread, round]).unwrap();
                    file.read_at(offset, &mut read).unwrap();
                    assert_eq!(read, [thread, round]);
                }
            });
        }
    });
}
