//! Real processes on the real disk, killed with `SIGKILL` in the middle of a save loop.
//!
//! Each test runs itself again as the child, which `CHILD_FOLDER` tells apart.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use savegame::ErrorKind;
use savegame::slots::Slots;

use crate::common::*;

const CHILD_FOLDER: &str = "SAVEGAME_TEST_CHILD_FOLDER";
const KILLS: u32 = 60;

fn child_folder() -> Option<PathBuf> {
    std::env::var_os(CHILD_FOLDER).map(PathBuf::from)
}

/// Saves until it is killed, or until printing fails because the parent is gone.
fn save_for_ever(first_turn: u32, mut save: impl FnMut(&World)) {
    for turn in first_turn.. {
        save(&world_of_size(turn, 20_000));
        println!("\nsaved {turn}");
    }
}

/// Kills a child at a random point of its third save or so, and returns the last turn that it acknowledged.
fn kill_a_child(test: &str, folder: &Path, rng: &mut fastrand::Rng, while_alive: impl Fn()) -> u32 {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([test, "--exact", "--nocapture"]).env(CHILD_FOLDER, folder).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut turns = lines.filter_map(|line| line.ok()?.strip_prefix("saved ")?.parse().ok());
    turns.next().expect("the child should save");
    let started = Instant::now();
    let second = turns.next().expect("the child should save again");
    let one_save = started.elapsed().clamp(Duration::from_millis(2), Duration::from_millis(20));
    while_alive();
    std::thread::sleep(one_save.mul_f64(rng.f64()));
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success());
    turns.last().unwrap_or(second)
}

fn count_temporary_files(folder: &Path) -> usize {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "tmp")).count()
}

#[test]
fn a_plain_save_survives() {
    if let Some(path) = child_folder().map(|folder| folder.join("world.sav")) {
        let first_turn = savegame::load::<World>(&path).map_or(0, |world| world.turn + 1);
        return save_for_ever(first_turn, |world| savegame::save(&path, world).unwrap());
    }
    let (folder, mut rng, mut interrupted) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1), 0);
    for _ in 0..KILLS {
        let acknowledged = kill_a_child("killed::a_plain_save_survives", folder.path(), &mut rng, || {});
        let turn = savegame::load::<World>(folder.path().join("world.sav")).unwrap().checked_turn();
        assert!(turn == acknowledged || turn == acknowledged + 1, "{acknowledged} was acknowledged, {turn} loads");
        assert!(count_temporary_files(folder.path()) <= 1);
        interrupted += count_temporary_files(folder.path());
    }
    println!("tried plain saves: {KILLS} kills, {interrupted} with a file half written");
}

#[test]
fn a_slot_survives_and_the_lock_dies_with_its_holder() {
    if let Some(folder) = child_folder() {
        let mut slots = Slots::open(folder).unwrap();
        let first_turn = turn_in(&mut slots, "My hero").map_or(0, |turn| turn + 1);
        return save_for_ever(first_turn, |world| {
            let saved = slots.start_save("My hero", world, details()).unwrap().wait().unwrap();
            assert_eq!((saved.conflict, saved.set_aside), (None, None));
        });
    }
    let (folder, mut rng, mut interrupted) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(2), 0);
    let test = "killed::a_slot_survives_and_the_lock_dies_with_its_holder";
    for _ in 0..KILLS {
        let is_locked = || assert_eq!(Slots::open(folder.path()).unwrap_err().kind(), ErrorKind::Locked);
        let acknowledged = kill_a_child(test, folder.path(), &mut rng, is_locked);
        let mut slots = Slots::open(folder.path()).unwrap();
        let turn = turn_in(&mut slots, "My hero").unwrap();
        assert!(turn == acknowledged || turn == acknowledged + 1, "{acknowledged} was acknowledged, {turn} loads");
        assert_eq!(names(&slots), ["My hero"]);

        let backups = slots.backups("My hero").unwrap();
        assert_eq!(savegame::load::<World>(backups[0].path()).unwrap().checked_turn(), turn - 1);
        assert!(backups.len() <= 2 && count_temporary_files(folder.path()) <= 1);
        interrupted += count_temporary_files(folder.path());
    }
    println!("tried slots: {KILLS} kills, {interrupted} with a file half written");
}
