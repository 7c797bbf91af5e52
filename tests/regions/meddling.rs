//! A store against a plain map, while another program puts back, deletes, duplicates and swaps its files.
//!
//! `SAVEGAME_SEEDS=5000` runs it long.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use savegame::regions::{Options, Store, Xy};
use savegame::storage::{Open, SimulatedDisk, Storage};

use crate::common::*;
use crate::wrapped::Wrapped;

const CATALOG: &str = "store.catalog";
const LOCK: &str = "store.lock";

/// Few enough that most are written several times.
const IDS: u64 = 8;

type Files = BTreeMap<String, Vec<u8>>;

#[derive(Clone, Copy, PartialEq)]
enum Drive {
    Plain,
    Windows,
    /// Behind a storage that cannot tell an open file from its replacement.
    Wrapped,
}

/// How often each outcome was met, to show that none is missed.
#[derive(Debug, Default)]
struct Tally {
    right_reads: u64,
    failed_reads: u64,
    saves: u64,
    refused_saves: u64,
    backups: u64,
}

struct Game<'a> {
    rng: Rng,
    drive: Drive,
    disk: SimulatedDisk,
    store: Option<Store<Xy>>,
    model: Model,
    /// The folder and its records after each action.
    history: Vec<(Files, Model)>,
    tally: &'a mut Tally,
}

impl Game<'_> {
    fn open(&mut self) -> savegame::Result<()> {
        self.store = None;
        let storage: Arc<dyn Storage> = match self.drive {
            Drive::Wrapped => Arc::new(Wrapped::new(self.disk.clone())),
            _ => Arc::new(self.disk.clone()),
        };
        let options = Options::new().storage(storage).max_open_files([1, 64][self.rng.usize(..2)]);
        self.store = Some(options.max_index_memory([0, usize::MAX][self.rng.usize(..2)]).open(FOLDER, XY)?);
        Ok(())
    }

    fn kill(&mut self) {
        self.disk = self.disk.after_kill();
        self.store = None;
    }

    /// Records have one size, so that files from different moments often have one size too.
    fn save(&mut self) -> savegame::Result<()> {
        let (rng, mut model) = (&mut self.rng, self.model.clone());
        self.store.as_ref().unwrap().transaction(|tx| {
            for _ in 0..rng.usize(1..4) {
                let (id, elsewhere) = (rng.u64(..IDS), (rng.i32(-2..2) * 16, rng.i32(-2..2) * 16));
                let home = model.remove(&id).map(|(key, _)| key);
                let (key, bytes) = (home.filter(|_| rng.u8(..4) > 0).unwrap_or(elsewhere), noise(rng.u64(..), 40));
                if let Some(home) = home {
                    assert!(tx.delete(home, id)?, "record {id} was saved, and reads as unsaved");
                }
                if home.is_none() || rng.u8(..6) > 0 {
                    tx.save_bytes(key, id, &bytes)?;
                    model.insert(id, (key, bytes));
                }
            }
            Ok(())
        })?;
        self.model = model;
        Ok(())
    }

    fn act(&mut self, may_write: bool) -> savegame::Result<()> {
        match self.rng.u8(..10) {
            _ if self.store.is_none() => self.open(),
            0 => self.open(),
            1 => {
                self.kill();
                self.open()
            }
            _ if !may_write => Ok(()),
            2 | 3 => {
                let rules = SMALL.split_above(self.rng.u64(..400)).merge_below(self.rng.u64(..300)).aggressive();
                self.store.as_ref().unwrap().maintain_with(rules).map(drop)
            }
            _ => self.save(),
        }
    }

    fn play(&mut self) {
        for _ in 0..self.rng.usize(2..8) {
            self.act(true).unwrap();
            self.history.push((files(&self.disk), self.model.clone()));
        }
    }

    /// Each read has to agree with one of `truths`, or fail.
    fn read(&mut self, truths: &[&Model], must_work: bool) {
        let Some(store) = &self.store else { return };
        let mut judge = |what: String, is_right: savegame::Result<bool>| match is_right {
            Ok(is_right) => {
                assert!(is_right, "wrong data from {what}, with {:?}", store.take_problems());
                self.tally.right_reads += 1;
            }
            Err(error) => {
                assert!(!must_work, "{what}: {error}");
                self.tally.failed_reads += 1;
            }
        };
        // A partial read does not get the help of problems that other reads would find.
        for _ in 0..self.rng.usize(..5) {
            let (id, moment) = (self.rng.u64(..IDS), &self.history[self.rng.usize(..self.history.len())].1);
            let Some(&(key, _)) = [&self.model, moment][self.rng.usize(..2)].get(&id) else { continue };
            let at_key = |truth: &Model| truth.get(&id).filter(|(home, _)| *home == key).map(|(_, it)| it.clone());
            let loaded = store.load_bytes(key, id);
            judge(format!("record {id}"), loaded.map(|found| truths.iter().any(|truth| at_key(truth) == found)));
        }
        if self.rng.u8(..3) == 0 {
            let places = |truth: &Model| truth.iter().map(|(&id, (key, _))| (*key, id)).collect::<Vec<_>>();
            let listed = store.list_all().map(|mut listed| {
                listed.sort_by_key(|&(_, id)| id);
                truths.iter().any(|truth| places(truth) == listed)
            });
            judge("the list".into(), listed);
        }
    }

    /// By renaming a new file over it, or by writing into it as `cp` does.
    fn plant(&mut self, name: &str, bytes: Option<&Vec<u8>>) {
        let (path, exists) = (Path::new(FOLDER).join(name), file_names(&self.disk).iter().any(|it| it == name));
        match bytes {
            Some(bytes) if exists && name != LOCK && self.rng.bool() => {
                let file = self.disk.open(&path, Open::Write).unwrap();
                file.truncate(0).and_then(|()| file.write_at(0, bytes)).unwrap();
            }
            Some(bytes) => write(&self.disk, name, &**bytes),
            // Windows does not let an open file go.
            None if exists && (self.drive != Drive::Windows || self.store.is_none()) => remove(&self.disk, name),
            None => {}
        }
    }

    /// Returns whether the store has to go on as if nothing had happened.
    fn meddle(&mut self) -> bool {
        let now = files(&self.disk);
        let earlier = self.history[self.rng.usize(..self.history.len())].0.clone();
        let any = |rng: &mut Rng, files: &Files| rng.choice(files.keys()).cloned().unwrap_or(LOCK.into());
        let name = any(&mut self.rng, &now);
        let mut archives: Vec<&String> = now.keys().filter(|name| name.ends_with(".sav")).collect();
        self.rng.shuffle(&mut archives);
        match (self.rng.u8(..9), &archives[..]) {
            (0 | 1, _) => self.plant(CATALOG, earlier.get(CATALOG)),
            (2..5, _) => {
                let name = any(&mut self.rng, &earlier);
                self.plant(&name, earlier.get(&name));
                return name == LOCK || name == "store.index";
            }
            (5, _) => {
                self.plant(&name, None);
                return name == LOCK || name == "store.index";
            }
            (6, [a, b, ..]) => {
                self.plant(a, now.get(*b));
                self.plant(b, now.get(*a));
            }
            (7, _) => {
                self.plant(&name.replacen('.', " (1).", 1), now.get(&name));
                return true;
            }
            _ => {
                self.plant(&name, now.get(&name));
                return true;
            }
        }
        false
    }

    /// The moment that the catalog was put back from, and whether any archive is from after it.
    fn rollback(&self, right: &Files, planted: &Files) -> Option<(Model, bool)> {
        if planted.keys().all(|name| name != CATALOG && name != "store.index" && !name.ends_with(".sav")) {
            // With all of its files deleted, the folder is as it was before the store was made.
            return Some((Model::new(), false));
        }
        let catalog = planted.get(CATALOG).filter(|&catalog| Some(catalog) != right.get(CATALOG))?;
        let moment = self.history.iter().rposition(|(files, _)| files.get(CATALOG) == Some(catalog))?;
        let was_there = |bytes| self.history[..=moment].iter().any(|(files, _)| files.values().any(|it| it == bytes));
        let shows = planted.iter().any(|(name, bytes)| name.ends_with(".sav") && !was_there(bytes));
        Some((self.history[moment].1.clone(), shows))
    }

    fn suffer(&mut self) {
        match self.rng.u8(..4) {
            0 => self.store = None,
            1 => self.kill(),
            _ => {}
        }
        let right = files(&self.disk);
        let is_harmless = (0..self.rng.usize(1..4)).fold(true, |is_harmless, _| self.meddle() & is_harmless);
        let planted = files(&self.disk);

        // With nothing newer left, the folder is a backup of that moment, and saving would start another history.
        // With the lock file put back too, an archive that is as it was then reads so, until a newer one is met.
        let rollback = self.rollback(&right, &planted);
        let is_backup = rollback.as_ref().is_some_and(|(_, shows)| !shows);
        let has_old_lock = planted.get(LOCK).is_some_and(|lock| Some(lock) != right.get(LOCK));
        let then = rollback.filter(|_| is_backup || has_old_lock).map(|(then, _)| then);
        self.tally.backups += u64::from(is_backup);
        for _ in 0..self.rng.usize(1..6) {
            let now = self.model.clone();
            self.read(&[&now, then.as_ref().unwrap_or(&now)], is_harmless);
            match self.act(!is_backup) {
                Ok(()) => self.tally.saves += u64::from(self.model != now),
                Err(error) if is_harmless => panic!("{error}"),
                Err(_) => self.tally.refused_saves += 1,
            }
        }

        if self.rng.bool() {
            self.kill();
        }
        self.store = None;
        // Only what was meddled with is put back, so whatever the store has destroyed stays lost.
        let left = files(&self.disk);
        for name in right.keys().chain(left.keys()) {
            if is_backup || planted.get(name) != right.get(name) && left.get(name) == planted.get(name) {
                self.plant(name, right.get(name));
            }
        }
        self.open().unwrap();
        assert_eq!(contents(self.store.as_ref().unwrap()), self.model, "the right files are back");
        self.history.push((files(&self.disk), self.model.clone()));
    }
}

#[test]
fn every_read_is_right_or_fails_and_putting_the_right_files_back_mends_everything() {
    let seeds = std::env::var("SAVEGAME_SEEDS").map_or(150, |seeds| seeds.parse().expect("a number of seeds"));
    let (mut tally, mut failed) = (Tally::default(), Vec::new());
    for seed in 0..seeds {
        let drive = [Drive::Plain, Drive::Windows, Drive::Wrapped][seed as usize % 3];
        let disk = if drive == Drive::Windows { SimulatedDisk::new().like_windows() } else { SimulatedDisk::new() };
        let (rng, model, history) = (Rng::with_seed(seed), Model::new(), Vec::new());
        let mut game = Game { rng, drive, disk, store: None, model, history, tally: &mut tally };
        let run = std::panic::AssertUnwindSafe(|| {
            game.play();
            for _ in 0..3 {
                game.play();
                game.suffer();
            }
            game.save().unwrap();
            game.store = None;
            let problems = survey(&game.disk).verify().unwrap();
            assert!(!problems.iter().any(|problem| problem.is_damage()), "{problems:?}");
        });
        if std::panic::catch_unwind(run).is_err() {
            println!("that was seed {seed}");
            failed.push(seed);
        }
    }
    println!("{tally:?}");
    assert!(failed.is_empty(), "{} of {seeds} seeds failed: {failed:?}", failed.len());
    let Tally { right_reads, failed_reads, saves, refused_saves, backups } = tally;
    assert!([right_reads, failed_reads, saves, refused_saves, backups].iter().all(|&count| count > seeds / 50));
}
