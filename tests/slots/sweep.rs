//! Running a scenario with a fault at each step in turn.

use std::collections::HashSet;

use savegame::storage::{Fault, SimulatedDisk};

use crate::common::files;

const SEEDS: u64 = 24;

/// Why a disk is not as promised.
pub type Verdict = Result<(), String>;

/// Fails the enclosing check unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}
pub(crate) use require;

pub struct Scenario<'a> {
    pub start: SimulatedDisk,
    /// Stops at the first error, and returns how many operations were acknowledged.
    pub run: &'a dyn Fn(&SimulatedDisk) -> u32,
    /// Judges a disk, given that count. It may change the disk.
    pub check: &'a dyn Fn(&SimulatedDisk, u32) -> Verdict,
}

#[derive(Debug, Default)]
pub struct Tally {
    pub steps: u64,
    pub power_losses: u64,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.steps += other.steps;
        self.power_losses += other.power_losses;
    }
}

/// What a disk holds, but for the random part of temporary names.
pub fn contents(disk: &SimulatedDisk) -> Vec<(String, Vec<u8>)> {
    let blur = |(name, bytes): (String, _)| (if name.ends_with(".tmp") { String::new() } else { name }, bytes);
    let mut contents: Vec<_> = files(disk).into_iter().map(blur).collect();
    contents.sort();
    contents
}

impl Scenario<'_> {
    /// The disk after a run with no fault, and the count of operations.
    pub fn undisturbed(&self) -> (SimulatedDisk, u32) {
        let disk = self.start.after_kill();
        let done = (self.run)(&disk);
        (disk, done)
    }

    /// The disk after each run, its step and its count. The last run's fault comes too late to strike.
    pub fn each_step(
        &self,
        fault: Fault,
        ignored_sync: Option<u64>,
    ) -> impl Iterator<Item = (SimulatedDisk, u64, u32)> {
        (0..=self.undisturbed().0.steps()).map(move |step| {
            let disk = self.start.after_kill();
            ignored_sync.inspect(|&sync| disk.ignore_sync(sync));
            disk.fail_at(step, fault);
            let done = (self.run)(&disk);
            (disk, step, done)
        })
    }

    /// Checks what every run leaves, as it is and after losing power. Equal disks are checked once.
    pub fn try_sweep(&self, fault: Fault, ignored_sync: Option<u64>) -> Result<Tally, String> {
        let (mut tally, mut checked) = (Tally::default(), HashSet::new());
        for (disk, step, done) in self.each_step(fault, ignored_sync) {
            tally += Tally { steps: 1, power_losses: SEEDS };
            for seed in (0..SEEDS).map(Some).chain([None]) {
                // Past the four extremes, each step rolls its own dice.
                let seed = seed.map(|seed| if seed < 4 { seed } else { step * SEEDS + seed });
                let left = seed.map_or_else(|| disk.after_kill(), |seed| disk.after_power_loss(seed));
                if checked.insert((contents(&left), done)) {
                    (self.check)(&left, done).map_err(|why| {
                        format!("{fault:?} at step {step}, seed {seed:?}, {done} acknowledged: {why}")
                    })?;
                }
            }
        }
        Ok(tally)
    }

    /// Tries every fault at every step, and prints how many that was.
    #[track_caller]
    pub fn survives_every_fault(&self, title: &str) {
        assert!(self.undisturbed().1 > 0, "the scenario fails with no fault");
        let mut tally = Tally::default();
        for fault in [Fault::Crash, Fault::Io, Fault::Full] {
            tally += self.try_sweep(fault, None).unwrap();
        }
        println!("tried {title}: {} fault points, {} power losses", tally.steps, tally.power_losses);
    }

    #[track_caller]
    pub fn needs_every_sync(&self, title: &str) {
        let syncs = self.undisturbed().0.syncs();
        assert!(syncs > 0);
        for sync in 0..syncs {
            assert!(self.try_sweep(Fault::Crash, Some(sync)).is_err(), "nothing misses sync {sync} of {syncs}");
        }
        println!("tried {title}: {syncs} syncs, each needed");
    }
}
