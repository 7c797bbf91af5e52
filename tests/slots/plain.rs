//! `savegame::save`, with no slots.

use std::path::Path;
use std::sync::Arc;

use savegame::storage::{Fault, Open, SimulatedDisk, Storage};
use savegame::{ErrorKind, Result, Saver};
use savegame_test_support::assert_mentions;

use crate::common::*;
use crate::sweep::{Scenario, Verdict, require};

const PATH: &str = "saves/world.sav";

fn save(disk: &SimulatedDisk, path: &str, turn: u32) -> Result<()> {
    Saver::new().storage(Arc::new(disk.clone())).save(path, &world(turn))
}

fn three_saves() -> Scenario<'static> {
    fn check(disk: &SimulatedDisk, done: u32) -> Verdict {
        let turn = turn_at(disk, PATH);
        require!(turn == Some(done) || turn == Some(done + 1), "the file holds {turn:?}");
        save(disk, PATH, 9).unwrap();
        require!(file_names(disk) == ["world.sav"], "the next save leaves {:?}", file_names(disk));
        Ok(())
    }
    let start = SimulatedDisk::new();
    start.write(PATH, savegame::to_bytes(&world(0)).unwrap()).unwrap();
    let run = &|disk: &SimulatedDisk| (1..=3).take_while(|&turn| save(disk, PATH, turn).is_ok()).count() as u32;
    Scenario { start, run, check: &check }
}

#[test]
fn a_file_is_wholly_old_or_wholly_new_after_any_fault() {
    three_saves().survives_every_fault("plain saves");
}

#[test]
fn every_sync_is_needed() {
    three_saves().needs_every_sync("plain saves");
}

#[test]
fn a_reported_failure_leaves_no_temporary_file() {
    for fault in [Fault::Io, Fault::Full] {
        for (disk, step, _) in three_saves().each_step(fault, None) {
            assert_eq!(file_names(&disk), ["world.sav"], "{fault:?} at step {step}");
        }
    }
}

#[test]
fn a_full_disk_is_named_with_the_file() {
    let disk = three_saves().start;
    disk.fail_at(0, Fault::Full);
    let error = save(&disk, PATH, 1).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io);
    assert_mentions(&error, &["world.sav", "full"]);
}

#[test]
fn crashes_while_saving_under_ever_new_names_leave_one_temporary_file_at_most() {
    let (mut disk, mut leftovers) = (three_saves().start, 0);
    for turn in 0..60 {
        disk.fail_at(u64::from(turn % 12), Fault::Crash);
        let _ = save(&disk, &format!("saves/{turn}.sav"), turn);
        disk = disk.after_kill();
        assert!(temporary_files(&disk) <= 1, "{:?}", file_names(&disk));
        leftovers += temporary_files(&disk);
    }
    assert!(leftovers > 10);
}

#[test]
fn the_temporary_file_of_a_live_writer_is_left_alone() {
    let disk = three_saves().start;
    let theirs = disk.open(Path::new("saves/.savegame-0-0.tmp"), Open::Create).unwrap();
    assert!(theirs.try_lock().unwrap());
    save(&disk, PATH, 1).unwrap();
    assert_eq!(temporary_files(&disk), 1);
    drop(theirs);
    save(&disk, PATH, 2).unwrap();
    assert_eq!(temporary_files(&disk), 0);
}

#[test]
fn threads_that_save_to_one_real_folder_all_succeed() {
    let folder = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for thread in 0..4 {
            let path = folder.path().join(format!("{}.sav", thread % 2));
            scope.spawn(move || {
                for turn in 0..15 {
                    savegame::save(&path, &world(thread * 100 + turn)).unwrap();
                    savegame::load::<World>(&path).unwrap().checked_turn();
                }
            });
        }
    });
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn saving_through_a_link_replaces_what_it_points_at() {
    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("real.sav"), folder.path().join("link.sav"));
    savegame::save(&real, &1u8).unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    savegame::save(&link, &2u8).unwrap();
    assert!(link.is_symlink());
    assert_eq!(savegame::load::<u8>(&real).unwrap(), 2);
}

#[test]
#[cfg(unix)]
fn a_replaced_file_keeps_its_permission_bits() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("private.sav");
    savegame::save(&path, &1u8).unwrap();
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o600)).unwrap();
    savegame::save(&path, &2u8).unwrap();
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
