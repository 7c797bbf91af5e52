//! Every operation on slots, with a crash, an I/O error and a full disk at each step.

use std::collections::HashSet;

use savegame::Result;
use savegame::slots::{SlotStatus, Slots};
use savegame::storage::{Fault, Open, SimulatedDisk, Storage};

use crate::common::*;
use crate::sweep::{Scenario, Tally, Verdict, contents, require};

/// Opens the folder, and counts how many of `count` operations succeed before one fails.
fn acknowledged(disk: &SimulatedDisk, count: u32, operation: impl Fn(&mut Slots, u32) -> Result<()>) -> u32 {
    let Ok(mut slots) = try_open(disk, 1) else { return 0 };
    (1..=count).take_while(|&number| operation(&mut slots, number).is_ok()).count() as u32
}

fn save(slots: &mut Slots, name: &str, turn: u32) -> Result<()> {
    slots.save(name, &world(turn), details()).map(drop)
}

fn works_again(slots: &mut Slots, disk: &SimulatedDisk, name: &str) -> Verdict {
    save(slots, name, 99).map_err(|error| error.to_string())?;
    require!(turn_in(slots, name) == Some(99), "the next save does not load");
    require!(listed(slots, name).status() == SlotStatus::Ready, "the next save is not listed as ready");
    require!(temporary_files(disk) == 0, "the next save leaves {:?}", file_names(disk));
    Ok(())
}

pub fn three_saves() -> Scenario<'static> {
    fn check(disk: &SimulatedDisk, done: u32) -> Verdict {
        let mut slots = open(disk);
        let statuses: Vec<_> = slots.list().unwrap().iter().map(|slot| slot.status()).collect();
        let turn = turn_in(&mut slots, "My hero").unwrap_or(0);
        // Only a file that the disk would not give has to be moved, and that is set aside.
        let was_moved = file_names(disk).iter().any(|name| name.ends_with(".kept"));
        require!(was_moved || !statuses.contains(&SlotStatus::Missing), "the slot's file is gone");
        require!(turn == done || turn == done + 1, "the slot holds turn {turn}");
        require!(names(&slots) == ["My hero"][..usize::from(turn > 0)], "the list is {:?}", names(&slots));
        let backups = backup_turns(&slots, disk, "My hero");
        require!(turn < 2 || backups.first() == Some(&(turn - 1)), "turn {turn} has the backups {backups:?}");
        works_again(&mut slots, disk, "My hero")
    }
    let run = &|disk: &SimulatedDisk| acknowledged(disk, 3, |slots, turn| save(slots, "My hero", turn));
    Scenario { start: SimulatedDisk::new(), run, check: &check }
}

#[test]
fn a_slot_is_wholly_old_or_wholly_new_and_has_its_backup() {
    three_saves().survives_every_fault("saves");
}

#[test]
fn the_same_holds_under_windowss_rules_and_without_locks() {
    let start = SimulatedDisk::new().like_windows().without_locks();
    Scenario { start, ..three_saves() }.survives_every_fault("saves on Windows");
}

#[test]
fn a_slot_whose_file_another_program_has_open_is_wholly_old_or_wholly_new() {
    let run = &|disk: &SimulatedDisk| {
        let _scanner = disk.open("saves/hero.sav".as_ref(), Open::Read);
        acknowledged(disk, 1, |slots, _| save(slots, "hero", 3))
    };
    let check = &|disk: &SimulatedDisk, done| {
        let mut slots = open(disk);
        let turn = turn_in(&mut slots, "hero");
        require!(turn == Some(3) || turn == Some(2) && done == 0, "the slot holds {turn:?}");
        require!(turn == Some(2) || backup_turns(&slots, disk, "hero").first() == Some(&2), "the backup is gone");
        works_again(&mut slots, disk, "hero")
    };
    Scenario { start: disk_with("hero", [1, 2]).like_windows(), run, check }.survives_every_fault("open files");
}

#[test]
fn a_backup_that_is_newer_than_its_slot_outlives_any_fault() {
    let start = disk_with("hero", [1]);
    let stale = start.read("saves/hero.sav").unwrap();
    save_turns(&mut open(&start), "hero", [2, 3]);
    start.write("saves/hero.sav", stale).unwrap();
    let run = &|disk: &SimulatedDisk| acknowledged(disk, 1, |slots, _| save(slots, "hero", 4));
    let check = &|disk: &SimulatedDisk, _| {
        save_turns(&mut open(disk), "hero", 5..8);
        require!(turns_on(disk).contains(&2), "the newer backup is gone");
        Ok(())
    };
    Scenario { start, run, check }.survives_every_fault("older copies");
}

#[test]
fn saving_needs_every_sync() {
    three_saves().needs_every_sync("saves");
}

#[test]
fn a_second_crash_while_recovering_from_the_first_loses_nothing() {
    let (mut tally, mut tried) = (Tally::default(), HashSet::new());
    for (disk, _, done) in three_saves().each_step(Fault::Crash, None).filter(|&(.., done)| done == 1) {
        // A killed process hands its unsynced changes on to the next.
        let restarts = (0..4).map(|seed| (disk.after_power_loss(seed), None));
        for (start, syncs) in restarts.chain([(disk.after_kill(), Some(disk.syncs()))]) {
            if !tried.insert((contents(&start), syncs)) {
                continue;
            }
            let run = &|disk: &SimulatedDisk| {
                acknowledged(disk, 1, |slots, _| slots.load::<World>("My hero").and_then(|_| save(slots, "My hero", 7)))
            };
            let check = &|disk: &SimulatedDisk, recovered| {
                let turn = turn_in(&mut open(disk), "My hero");
                let is_old = turn == Some(done) || turn == Some(done + 1);
                require!(turn == Some(7) || is_old && recovered == 0, "the slot holds {turn:?}");
                Ok(())
            };
            tally += Scenario { start, run, check }.try_sweep(Fault::Crash, None).unwrap();
        }
    }
    assert!(tried.len() > 8);
    println!("tried second crashes: {} fault points, {} power losses", tally.steps, tally.power_losses);
}

#[test]
fn rotating_autosaves_in_the_background_keep_the_newest_and_the_one_before() {
    let run = &|disk: &SimulatedDisk| {
        let Ok(mut slots) = try_open(disk, 1).map(|slots| slots.keep_autosaves(2)) else { return 0 };
        let mut autosave = |turn| slots.start_autosave(&world(turn), details()).unwrap().unwrap().wait();
        (1..=3).take_while(|&turn| autosave(turn).is_ok()).count() as u32
    };
    let check = &|disk: &SimulatedDisk, done| {
        let mut slots = open(disk);
        let turns: Vec<_> = names(&slots).iter().map(|name| turn_in(&mut slots, name)).collect();
        let newest = turns.first().map_or(Some(0), |&turn| turn).ok_or("the newest autosave does not load")?;
        require!(newest == done || newest == done + 1, "the autosaves hold {turns:?}");
        let has_previous =
            files(disk).iter().any(|(name, _)| turn_at(disk, format!("saves/{name}")) == Some(newest.max(1) - 1));
        require!(newest < 2 || has_previous, "the autosaves hold {turns:?}");
        require!(!turns.contains(&None), "the autosaves hold {turns:?}");
        Ok(())
    };
    Scenario { start: SimulatedDisk::new(), run, check }.survives_every_fault("autosaves");
}

#[test]
fn a_damaged_save_and_its_backup_outlive_a_fault_in_the_saves_after_them() {
    let start = disk_with("hero", [1, 2]);
    let damaged = damage(&start, "saves/hero.sav");
    let run = &|disk: &SimulatedDisk| acknowledged(disk, 1, |slots, _| save(slots, "hero", 3));
    let check = &|disk: &SimulatedDisk, done| {
        let turn = turn_in(&mut open(&disk.after_kill()), "hero");
        require!(turn == Some(3) || turn == Some(1) && done == 0, "the slot holds {turn:?}");
        let mut slots = open(disk);
        save_turns(&mut slots, "hero", 4..7);
        require!(holds(disk, &damaged), "the damaged file is gone");
        require!(backup_turns(&slots, disk, "hero").contains(&1), "the last good backup is gone");
        works_again(&mut slots, disk, "hero")
    };
    let scenario = Scenario { start, run, check };
    scenario.survives_every_fault("setting aside");
    scenario.needs_every_sync("setting aside");
}

#[test]
fn a_failed_load_is_remembered_across_a_power_loss() {
    let start = disk_with("hero", [1, 2]);
    let refused = start.read("saves/hero.sav").unwrap();
    // The disk can refuse the mark too, so it counts only once it is synced.
    let run = &|disk: &SimulatedDisk| {
        let _ = try_open(disk, 1).map(|mut slots| slots.load::<String>("hero"));
        disk.syncs() as u32
    };
    let check = &|disk: &SimulatedDisk, marked| {
        require!(turn_in(&mut open(&disk.after_kill()), "hero") == Some(2), "a failed load changed the slot");
        save_turns(&mut open(disk), "hero", 3..6);
        require!(marked == 0 || holds(disk, &refused), "the file that failed to load is gone");
        Ok(())
    };
    let scenario = Scenario { start, run, check };
    scenario.survives_every_fault("failed loads");
    scenario.needs_every_sync("failed loads");
}

#[test]
fn a_conflict_keeps_both_saves_through_any_fault() {
    let theirs = from_another_device("hero", 50);
    let run = &|disk: &SimulatedDisk| {
        acknowledged(disk, 1, |slots, _| {
            disk.write("saves/hero.sav", theirs.clone()).unwrap();
            save(slots, "hero", 2)
        })
    };
    let check = &|disk: &SimulatedDisk, done| {
        let mut slots = open(disk);
        let found = (turn_in(&mut slots, "hero"), turn_in(&mut slots, "hero (conflict 1)"));
        let is_before = matches!(found, (Some(1), None) | (Some(50), None | Some(50)));
        // A file that the disk would not give is set aside unread.
        let is_set_aside = found.0 == Some(2) && turn_at(disk, "saves/hero.1.kept") == Some(50);
        require!(found == (Some(2), Some(50)) || is_set_aside || is_before && done == 0, "the slots hold {found:?}");
        Ok(())
    };
    Scenario { start: disk_with("hero", [1]), run, check }.survives_every_fault("conflicts");
}

#[test]
fn a_renamed_slot_is_under_one_name_or_both_with_its_backup() {
    let run = &|disk: &SimulatedDisk| acknowledged(disk, 1, |slots, _| slots.rename("Old", "New"));
    let check = &|disk: &SimulatedDisk, done| {
        let mut slots = open(disk);
        let found = (turn_in(&mut slots, "Old"), turn_in(&mut slots, "New"));
        let is_before = matches!(found, (Some(2), None | Some(2)));
        require!(found == (None, Some(2)) || is_before && done == 0, "the slots hold {found:?}");
        require!(names(&slots).len() == found.0.iter().chain(&found.1).count(), "the list is {:?}", names(&slots));
        require!(["Old", "New"].iter().any(|name| backup_turns(&slots, disk, name) == [1]), "the backup is gone");
        Ok(())
    };
    let scenario = Scenario { start: disk_with("Old", [1, 2]), run, check };
    scenario.survives_every_fault("renaming");
    scenario.needs_every_sync("renaming");
}

#[test]
fn a_copy_is_whole_or_absent() {
    let run = &|disk: &SimulatedDisk| acknowledged(disk, 1, |slots, _| slots.copy("Old", "New"));
    let check = &|disk: &SimulatedDisk, done| {
        let mut slots = open(disk);
        require!(turn_in(&mut slots, "Old") == Some(2), "the original changed");
        require!(turn_in(&mut slots, "New") == Some(2) || names(&slots) == ["Old"] && done == 0, "the copy is bad");
        Ok(())
    };
    let scenario = Scenario { start: disk_with("Old", [1, 2]), run, check };
    scenario.survives_every_fault("copying");
    scenario.needs_every_sync("copying");
}

#[test]
fn a_deleted_slot_never_comes_back_as_an_older_save() {
    let run = &|disk: &SimulatedDisk| acknowledged(disk, 1, |slots, _| slots.delete("hero"));
    let check = &|disk: &SimulatedDisk, done| {
        let turn = turn_in(&mut open(disk), "hero");
        require!(file_names(disk).is_empty() || turn == Some(2) && done == 0, "the slot holds {turn:?}");
        Ok(())
    };
    let scenario = Scenario { start: disk_with("hero", [1, 2]), run, check };
    scenario.survives_every_fault("deleting");
    scenario.needs_every_sync("deleting");
}
