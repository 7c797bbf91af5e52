//! Exporting and importing saves, and opening a game's slots by its name.

use std::sync::mpsc::channel;
use std::time::{Duration, UNIX_EPOCH};

use savegame::slots::{Details, Slots};
use savegame::storage::SimulatedDisk;
use savegame::{ErrorKind, Result, Saver};

use crate::common::*;

#[test]
fn an_imported_save_keeps_its_details_and_is_the_one_to_continue() {
    let (mut there, time) = (open(&SimulatedDisk::new()), UNIX_EPOCH + Duration::from_secs(1000));
    let details = Details::new().time(time).area("The inn").metadata(&7u8).unwrap();
    let name = there.autosave(&world(1), details).unwrap().name;
    let file = there.export(&listed(&there, &name)).unwrap();

    let mut here = open(&SimulatedDisk::new());
    here.save("hero", &world(2), Details::new()).unwrap();
    here.start_import("From the laptop", file).wait().unwrap();
    let slot = here.latest().unwrap().unwrap();
    assert_eq!((slot.name(), slot.area(), slot.time()), ("From the laptop", "The inn", Some(time)));
    assert_eq!((slot.is_autosave(), slot.metadata::<u8>().unwrap()), (false, Some(7)));
    let loaded = here.load::<World>("From the laptop").unwrap();
    assert_eq!((loaded.value.checked_turn(), loaded.conflict.is_none()), (1, true));
}

#[test]
fn a_bad_import_is_refused_and_changes_nothing() {
    let disk = disk_with("hero", [1]);
    let (mut slots, before, sound) = (open(&disk), files(&disk), from_another_device("hero", 2));
    let mut refusal = |name: &str, file: &[u8]| slots.start_import(name, file.to_vec()).wait().unwrap_err().kind();
    let of_game = |game: &str, version: u32| Saver::new().game(game, version).to_bytes(&world(2)).unwrap();

    assert_eq!(refusal("hero", &sound), ErrorKind::AlreadyExists);
    assert_eq!(refusal("", &sound), ErrorKind::InvalidValue);
    assert_eq!(refusal("new", b"<!doctype html><p>A page that was saved by mistake"), ErrorKind::NotASave);
    assert_eq!(refusal("new", &of_game("another", 1)), ErrorKind::WrongGame);
    assert_eq!(refusal("new", &of_game("hollow", 2)), ErrorKind::TooNew);
    assert_eq!(refusal("new", &of_game("hollow", 0)), ErrorKind::TooOld);
    for at in 0..sound.len() {
        let mut flipped = sound.clone();
        flipped[at] ^= 1;
        assert_eq!(refusal("new", &sound[..at]), ErrorKind::Damaged, "cut at {at}");
        refusal("new", &flipped);
    }
    assert_eq!(files(&disk), before);
}

#[test]
fn a_damaged_slot_is_not_exported_but_its_backup_is() {
    let disk = disk_with("hero", [1, 2]);
    let slots = open(&disk);
    damage(&disk, listed(&slots, "hero").path());
    assert_eq!(slots.export(&listed(&slots, "hero")).unwrap_err().kind(), ErrorKind::Damaged);
    let backup = slots.export(&slots.backups("hero").unwrap()[0]).unwrap();
    assert_eq!(savegame::from_bytes::<World>(&backup).unwrap(), world(1));
}

fn open_for_game(game: &str) -> Result<Slots> {
    let (sender, opened) = channel();
    Slots::open_for_game(game, move |slots| sender.send(slots).unwrap());
    opened.try_recv().expect("on the desktop, the slots should be open when the call returns")
}

#[test]
fn a_games_name_cannot_lead_elsewhere() {
    for game in ["", "../hollow", "/hollow"] {
        assert_eq!(open_for_game(game).unwrap_err().kind(), ErrorKind::InvalidValue);
    }
}

/// It runs itself again, with a folder of its own for the user's data.
#[test]
#[cfg(target_os = "linux")]
fn a_games_slots_are_in_the_platforms_folder() {
    const CHILD: &str = "SAVEGAME_TEST_CHILD";
    if std::env::var_os(CHILD).is_some() {
        let mut slots = open_for_game("studio/hollow").unwrap();
        assert_eq!(open_for_game("studio/hollow").unwrap_err().kind(), ErrorKind::Locked);
        return save_turns(&mut slots, "hero", [1]);
    }
    let data = tempfile::tempdir().unwrap();
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    child.args(["transfer::a_games_slots_are_in_the_platforms_folder", "--exact"]);
    assert!(child.env(CHILD, "1").env("XDG_DATA_HOME", data.path()).output().unwrap().status.success());
    assert_eq!(savegame::load::<World>(data.path().join("studio/hollow/saves/hero.sav")).unwrap(), world(1));
}
