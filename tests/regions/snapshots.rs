//! Copies of a store that is being written.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use savegame::ErrorKind;
use savegame::regions::{Maintenance, Store, Xy};
use savegame::storage::{Fault, SimulatedDisk, Storage};

use crate::common::*;

const COPY: &str = "quicksave";

#[track_caller]
fn copied(disk: &SimulatedDisk) -> Model {
    assert_eq!(options(disk).survey(COPY).unwrap().verify().unwrap(), []);
    contents(&options(disk).open(COPY, XY).unwrap())
}

#[test]
fn a_copy_holds_the_moment_of_its_snapshot_whatever_came_after() {
    for disk in [SimulatedDisk::new(), SimulatedDisk::new().like_windows()] {
        let (store, mut model) = (open(&disk), quadrants());
        fill(&store, &model);
        store.maintain_with(SMALL).unwrap();
        store.save((9, 9), 50, "typed").unwrap();
        model.insert(50, ((9, 9), savegame::to_bytes("typed").unwrap()));
        let snapshot = store.snapshot().unwrap();

        for rules in [SMALL.aggressive(), Maintenance::new(), SMALL] {
            store.transaction(|tx| model.iter().try_for_each(|(&id, (key, _))| tx.save(*key, id, &[id; 9]))).unwrap();
            store.maintain_with(rules).unwrap();
        }
        snapshot.copy_to(COPY).unwrap();
        assert_eq!(copied(&disk.after_power_loss(0)), model);

        drop(snapshot);
        store.delete((9, 9), 50).unwrap();
        assert!(!file_names(&disk).iter().any(|name| name.ends_with(".tmp")));
        assert_eq!(store.take_problems(), []);
    }
}

#[test]
fn a_quickload_copies_it_back_over_the_world() {
    let disk = split_world();
    let store = open(&disk);
    let snapshot = store.snapshot().unwrap();
    assert_eq!(snapshot.copy_to(FOLDER).unwrap_err().kind(), ErrorKind::Locked);
    drop(options(&disk).open("wide", Xy::new()));
    assert_eq!(snapshot.copy_to("wide").unwrap_err().kind(), ErrorKind::Mismatch);
    store.save_bytes((0, 0), 50, b"a mistake").unwrap();
    store.maintain().unwrap();
    drop(store);
    snapshot.copy_to(COPY).unwrap();
    drop(snapshot);

    options(&disk).open(COPY, XY).unwrap().snapshot().unwrap().copy_to(FOLDER).unwrap();
    assert_eq!(survey(&disk).verify().unwrap(), []);
    assert_eq!(contents(&open(&disk)), quadrants());
}

#[test]
fn a_power_loss_at_any_step_leaves_the_last_copy_or_the_new_one() {
    for is_first in [true, false] {
        let before = split_world();
        if !is_first {
            options(&before).open(COPY, XY).unwrap().save_bytes((0, 0), 50, b"last").unwrap();
        }
        for step in 0.. {
            let disk = before.after_kill();
            let store = open(&disk);
            let snapshot = store.snapshot().unwrap();
            disk.fail_at(disk.steps() + step, Fault::Crash);
            let is_done = snapshot.copy_to(COPY).is_ok();
            let disk = disk.after_power_loss(step);
            match options(&disk).survey(COPY).map(drop) {
                Err(error) => assert!(is_first && !is_done, "step {step}: {error}"),
                Ok(()) => {
                    let found = contents(&options(&disk).open(COPY, XY).unwrap());
                    assert!(found == quadrants() || !is_first && !is_done && found.keys().eq(&[50]), "step {step}");
                }
            }
            open(&disk).snapshot().unwrap().copy_to(COPY).unwrap();
            assert_eq!(copied(&disk), quadrants(), "step {step}");
            if is_done {
                break;
            }
        }
    }
}

#[test]
fn a_damaged_record_fails_the_copy_and_leaves_the_last_one() {
    let disk = split_world();
    open(&disk).snapshot().unwrap().copy_to(COPY).unwrap();
    spoil(&disk, NORTH_EAST, &noise(11, 60));
    assert_eq!(open(&disk).snapshot().unwrap().copy_to(COPY).unwrap_err().kind(), ErrorKind::Damaged);
    assert_eq!(copied(&disk), quadrants());
}

#[test]
fn copies_are_whole_while_another_thread_writes_and_maintains() {
    let (folder, copy) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let store = Store::open(&folder, XY).unwrap();
    let write_round = |round: u8| {
        store.transaction(|tx| quadrants().iter().try_for_each(|(&id, (key, _))| tx.save_bytes(*key, id, &[round; 60])))
    };
    write_round(0).unwrap();
    let done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for round in (1..=u8::MAX).cycle().take_while(|_| !done.load(SeqCst)) {
                write_round(round).unwrap();
                store.maintain_with(if round % 4 < 2 { SMALL } else { Maintenance::new() }).unwrap();
            }
        });
        let (store, copy) = (&store, &copy);
        let copy_once = move |_| store.snapshot()?.copy_to(copy).map(|()| contents(&Store::open(copy, XY).unwrap()));
        let copies = scope.spawn(move || (0..20).map(copy_once).collect::<savegame::Result<Vec<Model>>>()).join();
        done.store(true, SeqCst);
        writer.join().unwrap();
        for found in copies.unwrap().unwrap() {
            assert!(found.len() == 12 && found.values().all(|(_, bytes)| *bytes == found[&0].1));
        }
    });
    assert_eq!(store.take_problems(), []);
}

const REPLACED: &str = "world/replaced.kept";

fn copy(disk: &SimulatedDisk, from: &str, to: &str) -> savegame::Result<()> {
    options(disk).open(from, XY)?.snapshot()?.copy_to(to)
}

#[test]
fn a_quickload_before_any_quicksave_fails_and_changes_nothing() {
    let disk = split_world();
    let before = files(&disk);
    for _ in 0..2 {
        assert_eq!(copy(&disk, COPY, FOLDER).unwrap_err().kind(), ErrorKind::NotFound);
    }
    assert_eq!(files(&disk), before);
}

#[test]
fn another_devices_world_is_kept_through_later_copies_and_can_be_restored() {
    let disk = split_world();
    copy(&disk, FOLDER, "here").unwrap();
    copy(&disk, "here", FOLDER).unwrap();
    let elsewhere = disk.after_kill();
    open(&elsewhere).save_bytes((9, 9), 9, b"theirs").unwrap();
    for name in file_names(&elsewhere).iter().filter(|name| !name.ends_with(".lock") && !name.ends_with(".kept")) {
        write(&disk, name, read(&elsewhere, name));
    }
    let theirs = contents(&open(&elsewhere));

    for step in 0.. {
        let disk = disk.after_kill();
        disk.fail_at(disk.steps() + step, Fault::Crash);
        let is_done = copy(&disk, "here", FOLDER).is_ok();
        let disk = disk.after_power_loss(step);
        (0..2).for_each(|_| copy(&disk, "here", FOLDER).unwrap());
        assert_eq!(contents(&open(&disk)), quadrants(), "step {step}");
        copy(&disk, REPLACED, FOLDER).unwrap();
        assert_eq!(contents(&open(&disk)), theirs, "step {step}");
        if is_done {
            break;
        }
    }
}

#[test]
fn a_quickload_works_over_a_lost_or_old_catalog_and_keeps_that_world() {
    for case in 0..3 {
        let before = split_world();
        copy(&before, FOLDER, COPY).unwrap();
        let old = read(&before, "store.catalog");
        open(&before).save_bytes((9, 9), 9, b"later").unwrap();
        write(&before, "player.sav", savegame::to_bytes("not an archive").unwrap());
        // Closing leaves its last rename unsynced.
        before.sync_folder(FOLDER.as_ref()).unwrap();
        match case {
            0 => remove(&before, "store.catalog"),
            1 => write(&before, "store.catalog", []),
            _ => write(&before, "store.catalog", old),
        }
        for step in 0.. {
            let disk = before.after_kill();
            disk.fail_at(disk.steps() + step, Fault::Crash);
            let is_done = copy(&disk, COPY, FOLDER).is_ok();
            let disk = disk.after_power_loss(step);
            if !is_done {
                copy(&disk, COPY, FOLDER).unwrap();
            }
            assert_eq!(contents(&open(&disk)), quadrants(), "case {case}, step {step}");
            let names = file_names(&disk);
            let mut kept = names.iter().filter_map(|name| disk.read(format!("{FOLDER}/{name}/{NORTH_EAST}")).ok());
            assert!(kept.any(|bytes| bytes == read(&before, NORTH_EAST)), "case {case}, step {step}");
            assert!(names.iter().any(|name| name == "player.sav"));
            if is_done {
                break;
            }
        }
    }
}
