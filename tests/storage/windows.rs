//! The simulated disk is as strict as it says when it stands for Windows, or for a drive without locks.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use savegame::Saver;
use savegame::storage::{Open, SimulatedDisk, Storage};

fn windows_with(files: &[&str]) -> SimulatedDisk {
    let disk = SimulatedDisk::new().like_windows();
    files.iter().for_each(|name| disk.write(name, name.as_bytes()).unwrap());
    disk
}

fn failure<T>(result: io::Result<T>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

const DENIED: Option<ErrorKind> = Some(ErrorKind::PermissionDenied);

#[test]
fn an_open_file_can_be_renamed_but_not_replaced() {
    let (disk, [a, b, c]) = (windows_with(&["a", "b"]), ["a", "b", "c"].map(Path::new));
    let [first, second] = [(); 2].map(|()| disk.open(a, Open::Read).unwrap());
    disk.rename(a, c).unwrap();
    drop(first);
    assert_eq!(failure(disk.rename(b, c)), DENIED);
    drop(second);
    disk.rename(b, c).unwrap();
    assert_eq!(disk.read(c).unwrap(), b"b");
}

#[test]
fn a_removed_file_keeps_its_name_until_it_is_closed() {
    let (disk, [a, b, root]) = (windows_with(&["a", "b"]), ["a", "b", "."].map(Path::new));
    let file = disk.open(a, Open::Read).unwrap();
    disk.remove(a).unwrap();
    assert_eq!([failure(disk.open(a, Open::Create)), failure(disk.rename(b, a)), failure(disk.remove(a))], [DENIED; 3]);
    assert_eq!((disk.list(root).unwrap().len(), disk.after_kill().list(root).unwrap().len()), (2, 1));
    drop(file);
    assert_eq!(disk.list(root).unwrap(), ["b"]);
    disk.rename(b, a).unwrap();
}

#[test]
fn a_lock_keeps_other_handles_out() {
    let disk = windows_with(&["a"]);
    let [holder, other] = [(); 2].map(|()| disk.open(Path::new("a"), Open::Write).unwrap());
    assert!(holder.try_lock().unwrap() && !other.try_lock().unwrap());
    assert_eq!([failure(other.read_at(0, &mut [0])), failure(other.write_at(0, b"x"))], [DENIED; 2]);
    holder.write_at(0, b"y").unwrap();
    drop(holder);
    other.read_at(0, &mut [0]).unwrap();
}

#[test]
fn names_ignore_case_and_keep_their_spelling() {
    let (disk, folder) = (windows_with(&["Saves/hero.SAV", "saves/new"]), Path::new("SAVES"));
    assert_eq!(failure(disk.open(&folder.join("HERO.sav"), Open::Create)), Some(ErrorKind::AlreadyExists));
    disk.rename(&folder.join("NEW"), &folder.join("hero.sav")).unwrap();
    disk.sync_folder(folder).unwrap();
    assert_eq!(disk.list(folder).unwrap(), ["hero.SAV"]);
    assert_eq!(disk.after_power_loss(0).read("saves/Hero.sav").unwrap(), b"saves/new");

    disk.rename(&folder.join("hero.SAV"), &folder.join("hero.sav")).unwrap();
    assert_eq!(disk.list(folder).unwrap(), ["hero.sav"]);
}

#[test]
fn names_that_windows_cannot_have_are_refused() {
    let create = |name| failure(windows_with(&[]).open(Path::new(name), Open::Create));
    for name in ["con", "NUL.txt", "com1.sav", "a.", "a ", "ab:c", "a?"] {
        assert_eq!(create(name), Some(ErrorKind::InvalidFilename), "{name}");
    }
    assert_eq!(["console", "com10", ".lock"].map(create), [None; 3]);
}

#[test]
fn a_restart_keeps_the_kind_of_drive() {
    let disk = windows_with(&["a"]).without_locks();
    for disk in [disk.after_kill(), disk.after_power_loss(0), disk] {
        let file = disk.open(Path::new("A"), Open::Read).unwrap();
        assert_eq!(failure(file.try_lock()), Some(ErrorKind::Unsupported));
    }
}

#[test]
fn a_plain_save_works_on_every_kind_of_drive() {
    for disk in [windows_with(&["Score.sav"]), windows_with(&["Score.sav"]).without_locks()] {
        Saver::new().storage(Arc::new(disk.clone())).save("score.sav", &7u32).unwrap();
        assert_eq!(savegame::from_bytes::<u32>(&disk.read("score.sav").unwrap()).unwrap(), 7);
        assert_eq!(disk.list(Path::new(".")).unwrap(), ["Score.sav"]);
    }
}
