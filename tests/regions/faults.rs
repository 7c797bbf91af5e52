//! Power losses, kills, full disks and I/O errors, at every step.

use savegame::regions::{Maintenance, Store, Xy};
use savegame::storage::{Fault, SimulatedDisk};
use savegame::{ErrorKind, Result};
use savegame_test_support::assert_mentions;

use crate::common::*;

/// The four extremes of [`SimulatedDisk::after_power_loss`], and this many more for each step.
const RANDOM_LOSSES: u64 = 4;

enum Action {
    /// Saves these records, moving them if need be, and deletes those with no key.
    Commit(Vec<(u64, Option<Key>, usize)>),
    Maintain(Maintenance),
    Reopen,
}

/// Creates a store and archives, and has a split, moves between regions, a compaction and a merge.
fn script() -> Vec<Action> {
    vec![
        Action::Commit(vec![(1, Some((-9, -9)), 250), (2, Some((9, -9)), 250)]),
        Action::Commit(vec![(3, Some((9, 9)), 200), (4, Some((9, 9)), 0)]),
        Action::Maintain(SMALL),
        Action::Commit(vec![(1, Some((8, 8)), 100), (5, Some((-3, -3)), 300), (2, Some((9, -9)), 251)]),
        Action::Commit(vec![(4, Some((-9, 9)), 10), (5, Some((-3, -3)), 30)]),
        Action::Commit(vec![(3, None, 0), (5, Some((3, -3)), 31)]),
        Action::Reopen,
        Action::Commit(vec![(4, Some((-9, 9)), 11)]),
        Action::Maintain(SMALL.one_step()),
        Action::Commit(vec![(2, None, 0)]),
        Action::Maintain(SMALL),
        Action::Commit(vec![(6, Some((0, 0)), 5)]),
        Action::Reopen,
        Action::Commit(vec![(6, None, 0)]),
    ]
}

fn commit(store: &Store<Xy>, changes: &[(u64, Option<Key>, usize)], model: &mut Model) -> Result<()> {
    let before = model.clone();
    for &(id, key, len) in changes {
        model.remove(&id);
        model.extend(key.map(|key| (id, (key, noise(id, len)))));
    }
    store.transaction(|tx| {
        changes.iter().try_for_each(|&(id, key, len)| match key {
            Some(key) => tx.move_to(key, id).and_then(|_| tx.save_bytes(key, id, &noise(id, len))),
            None => tx.delete(before[&id].0, id).map(drop),
        })
    })
}

/// A script, run up to its first error.
#[derive(Default)]
struct Run {
    store: Option<Store<Xy>>,
    acknowledged: Model,
    attempted: Model,
    error: Option<savegame::Error>,
}

impl Run {
    fn of(disk: &SimulatedDisk, script: &[Action]) -> Self {
        let mut run = Self::default();
        run.error = [Action::Reopen].iter().chain(script).try_for_each(|action| run.act(disk, action)).err();
        run
    }

    fn act(&mut self, disk: &SimulatedDisk, action: &Action) -> Result<()> {
        match action {
            Action::Commit(changes) => commit(self.store.as_ref().unwrap(), changes, &mut self.attempted)?,
            Action::Maintain(rules) => assert_eq!(self.store.as_ref().unwrap().maintain_with(*rules)?.damaged, [""; 0]),
            Action::Reopen => {
                self.store.take().map_or(Ok(()), Store::close)?;
                self.store = Some(options(disk).max_open_files(2).open(FOLDER, XY)?);
            }
        }
        self.acknowledged = self.attempted.clone();
        Ok(())
    }

    /// Says what is wrong with a restarted disk, if anything is.
    fn check(&self, disk: &SimulatedDisk) -> Result<(), Box<dyn std::error::Error>> {
        let store = try_open(disk)?;
        let records = store.list_all()?;
        let mut found = Model::new();
        for &(key, id) in &records {
            found.insert(id, (key, store.load_bytes(key, id)?.unwrap()));
        }
        if found.len() != records.len() || found != self.acknowledged && found != self.attempted {
            return Err(format!("neither old nor new: {records:?}").into());
        }
        store.save_bytes((1, 1), 99, b"life goes on")?;
        let (mut problems, mut expected) = (store.take_problems(), archive_names(&store));
        store.close()?;
        problems.extend(options(disk).survey(FOLDER)?.verify()?);
        problems.retain(|problem| problem.kind != savegame::regions::ProblemKind::TornTail);
        expected.extend(["store.catalog", "store.index", "store.lock"].map(String::from));
        expected.sort();
        match problems.is_empty() && file_names(disk) == expected {
            true => Ok(()),
            false => Err(format!("{problems:?} in {:?}", file_names(disk)).into()),
        }
    }

    #[track_caller]
    fn assert_survives(&self, disk: &SimulatedDisk, losses: impl Iterator<Item = u64>, step: u64) {
        for seed in losses {
            self.check(&disk.after_power_loss(seed)).unwrap_or_else(|why| panic!("step {step}, seed {seed}: {why}"));
        }
    }
}

fn losses(step: u64) -> impl Iterator<Item = u64> {
    (0..4).chain((0..RANDOM_LOSSES).map(move |n| 4 + step * RANDOM_LOSSES + n))
}

fn steps_of(script: &[Action]) -> u64 {
    let disk = SimulatedDisk::new();
    let run = Run::of(&disk, script);
    assert!(run.error.is_none(), "{:?}", run.error);
    disk.steps()
}

fn with_fault(script: &[Action], step: u64, fault: Fault) -> (SimulatedDisk, Run) {
    // Taking a write back removes and replaces files, which Windows is strict about.
    let disk = if fault == Fault::Io { SimulatedDisk::new().like_windows() } else { SimulatedDisk::new() };
    disk.fail_at(step, fault);
    let run = Run::of(&disk, script);
    (disk, run)
}

#[test]
fn a_power_loss_at_any_step_leaves_the_store_wholly_old_or_wholly_new() {
    let steps = steps_of(&script());
    for step in 0..=steps {
        let (disk, run) = with_fault(&script(), step, Fault::Crash);
        run.assert_survives(&disk, losses(step), step);
    }
    println!("{steps} steps");
}

#[test]
fn a_power_loss_at_any_step_of_a_large_transaction_does_too() {
    let mut script = script();
    script.truncate(4);
    let before = steps_of(&script);
    script.push(Action::Commit(vec![(6, Some((7, 7)), 1_400_000), (7, Some((7, 7)), 1_400_000), (5, None, 0)]));
    let steps = steps_of(&script);
    for step in before..=steps {
        let (disk, run) = with_fault(&script, step, Fault::Crash);
        run.assert_survives(&disk, [1, 2, 4 + step].into_iter(), step);
    }
    println!("{} steps", steps - before);
}

#[test]
fn a_second_power_loss_at_any_step_of_recovery_does_too() {
    let (mut points, mut last_state) = (0, None);
    for first in 2..steps_of(&script()) {
        let (disk, run) = with_fault(&script(), first, Fault::Crash);
        // A step that only reads leaves the same to recover from. Stamps are random, so sizes stand for contents.
        let left = disk.after_kill();
        let mut sizes: Vec<usize> = files(&left).values().map(Vec::len).collect();
        sizes.sort_unstable();
        let temporaries = file_names(&left).iter().filter(|name| name.ends_with(".tmp")).count();
        let state = Some((sizes, temporaries, disk.syncs()));
        if std::mem::replace(&mut last_state, state) == last_state {
            continue;
        }
        // A kill leaves the first process's unsynced changes for the power loss to take as well.
        let restarted = if first % 2 == 0 { disk.after_kill() } else { disk.after_power_loss(first) };
        let mut last_left = None;
        for second in 0.. {
            let disk = restarted.after_kill();
            disk.fail_at(second, Fault::Crash);
            let _store = try_open(&disk);
            let recovered = disk.steps() <= second;
            let left = Some((files(&disk.after_kill()), disk.syncs()));
            if std::mem::replace(&mut last_left, left) != last_left {
                run.assert_survives(&disk, [4 + points].into_iter(), first);
                points += 1;
            }
            if recovered {
                break;
            }
        }
    }
    println!("{points} points");
}

#[test]
fn what_is_acknowledged_after_a_kill_at_any_step_survives_a_power_loss() {
    for step in 0..steps_of(&script()) {
        let disk = with_fault(&script(), step, Fault::Crash).0.after_kill();
        let store = open(&disk);
        store.save_bytes((9, 9), 50, b"after the kill").unwrap();
        let run = Run { acknowledged: contents(&store), attempted: contents(&store), ..Run::default() };
        run.assert_survives(&disk, [0, 4 + step].into_iter(), step);
    }
}

#[test]
fn an_error_or_a_full_disk_at_any_step_is_reported_and_loses_nothing() {
    let (mut reported, mut refusing) = (0, 0);
    for (step, fault) in (0..steps_of(&script())).flat_map(|step| [(step, Fault::Io), (step, Fault::Full)]) {
        let (disk, mut run) = with_fault(&script(), step, fault);
        if let Some(error) = &run.error {
            assert_eq!(error.kind(), ErrorKind::Io, "step {step}: {error}");
            reported += 1;
        }
        disk.clear_faults();
        if let Some(store) = &run.store {
            assert_eq!(contents(store), run.acknowledged, "step {step}");
        }
        run.assert_survives(&disk, [0, 4 + step].into_iter(), step);

        // Once the fault has passed, the same store works or says to open it again. Then that works.
        let next = |store: &Store<Xy>| store.save_bytes((9, 9), 50, b"next").map(|()| contents(store));
        run.acknowledged = match run.store.as_ref().map(next) {
            Some(Ok(model)) => model,
            refused => {
                if let Some(Err(error)) = refused {
                    assert_mentions(&error, &["until it is opened again"]);
                    refusing += 1;
                }
                run.store = None;
                next(run.store.insert(open(&disk))).unwrap()
            }
        };
        run.attempted = run.acknowledged.clone();
        run.assert_survives(&disk, [0, 4 + step].into_iter(), step);
        assert!(!file_names(&disk).iter().any(|name| name.ends_with(".tmp")), "step {step}");
    }
    println!("{reported} reported, {refusing} refusing");
    assert!(reported > refusing && refusing > 0);
}

#[test]
fn a_failed_sync_is_never_retried() {
    let disk = split_world();
    let store = open(&disk);
    store.save_bytes((9, 9), 9, b"first").unwrap();
    // The archive's write, the journal's two, and its sync.
    disk.fail_at(disk.steps() + 3, Fault::Io);
    assert_mentions(&store.save_bytes((9, 9), 9, b"second").unwrap_err(), &["could not sync the journal"]);

    let syncs = disk.syncs();
    assert_mentions(&store.save_bytes((9, 9), 9, b"third").unwrap_err(), &["refuses writes", "sync the journal"]);
    assert_eq!(store.load_bytes((9, 9), 9).unwrap().unwrap(), b"first");
    assert!(store.close().is_err());
    assert_eq!(disk.syncs(), syncs);
    open(&disk).save_bytes((9, 9), 9, b"fourth").unwrap();
}

#[test]
fn a_store_that_crashed_opens_for_reading_on_a_full_disk() {
    let disk = split_world();
    let store = open(&disk);
    store.save_bytes((9, 9), 9, b"journalled").unwrap();
    let disk = disk.after_power_loss(0);
    disk.fail_at(0, Fault::Full);
    let store = open(&disk);
    assert_eq!(store.load_bytes((9, 9), 9).unwrap().unwrap(), b"journalled");
    assert_mentions(&store.delete((9, 9), 9).unwrap_err(), &["disk is full"]);
}

#[test]
fn taking_out_any_one_sync_is_noticed() {
    let (script, whole) = (script(), SimulatedDisk::new());
    let _still_open = Run::of(&whole, &script);
    let syncs_before: Vec<u64> =
        (0..=whole.steps()).map(|step| with_fault(&script, step, Fault::Crash).0.syncs()).collect();
    let is_needed = |sync: u64| {
        // The gap is widest just before one of the next syncs.
        let ends_a_stretch = |step: usize| syncs_before.get(step + 1) != Some(&syncs_before[step]);
        let steps = (0..syncs_before.len()).filter(|&step| syncs_before[step] > sync && ends_a_stretch(step));
        steps.take(8).any(|step| {
            let disk = SimulatedDisk::new();
            disk.ignore_sync(sync);
            disk.fail_at(step as u64, Fault::Crash);
            let run = Run::of(&disk, &script);
            (0..24).any(|seed| run.check(&disk.after_power_loss(seed)).is_err())
        })
    };
    let needless: Vec<u64> = (0..whole.syncs()).filter(|&sync| !is_needed(sync)).collect();
    println!("{} syncs", whole.syncs());
    assert_eq!(needless, [0; 0]);
}
