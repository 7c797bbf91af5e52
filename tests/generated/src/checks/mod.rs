//! The checks, as the program that a batch of compiled families becomes.
//!
//! One process checks one family, so that a panic or a stack overflow is blamed on the right one.

mod batching;
mod cases;
mod inspecting;
mod loading;
mod locking;
mod shown;
mod subject;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::bridge::Compiled;
use crate::generate::Dialect;
use subject::Subject;

/// Runs its argument with batching switched off.
pub type Switch = fn(&mut dyn FnMut());

/// Starts each line of output that names a failed check.
pub const FAILED: &str = "failed: ";

#[derive(Parser)]
struct Arguments {
    seed: u64,
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Runs every check.
    Check,
    /// Stores the family's saves, their digests and its lock file, for another library to read.
    Write { folder: PathBuf },
    /// Checks what `write` stored.
    Read { folder: PathBuf },
    /// Runs the lock test of a release, or of the undeclared change.
    Lock { file: PathBuf, release: Option<usize> },
}

/// A library from before the switch has no `without_batching`.
pub fn main(families: &'static [Compiled], dialect: Dialect, without_batching: Option<Switch>) -> ExitCode {
    let Arguments { seed, task } = Arguments::parse();
    let compiled = families.iter().find(|compiled| compiled.seed == seed).expect("the seed is in this batch");
    let run = move || {
        match task {
            Task::Lock { file, release } => locking::assert_locked(compiled, release, &file),
            Task::Check => return check(Subject::new(compiled, dialect), without_batching),
            Task::Write { folder } => return write(Subject::new(compiled, dialect), &folder),
            Task::Read { folder } => return read(Subject::new(compiled, dialect), &folder),
        }
        ExitCode::SUCCESS
    };
    // `Mirror` recurses along chains of pointers.
    let thread = std::thread::Builder::new().stack_size(1 << 28).spawn(run).expect("a thread starts");
    thread.join().unwrap_or(ExitCode::FAILURE)
}

fn check(mut subject: Subject, without_batching: Option<Switch>) -> ExitCode {
    for case in cases::for_loading(&subject.family) {
        let Some(saved) = loading::save(&mut subject, &case) else { continue };
        inspecting::check(&mut subject, &case, &saved);
        loading::check(&mut subject, &case, &saved);
        if !case.plan.is_padded {
            batching::check(&mut subject, &case, &saved, without_batching);
        }
    }
    if let Some(case) = cases::with_lookalike_keys(&subject.family) {
        loading::is_refused_or_loads(&mut subject, &case);
    }
    locking::check(&mut subject);
    subject.verdict()
}

fn write(mut subject: Subject, folder: &std::path::Path) -> ExitCode {
    let seed = subject.family.seed;
    for (index, case) in cases::for_loading(&subject.family).iter().enumerate() {
        if let Some(saved) = loading::save(&mut subject, case) {
            let contents = [&saved.digest.to_le_bytes()[..], &saved.bytes].concat();
            std::fs::write(folder.join(format!("{seed}-{index}")), contents).expect("the folder is writable");
        }
    }
    // The lock file of the first release alone, since the old library's verdict on later ones is not at issue.
    locking::record(&mut subject, 0..1, &folder.join(format!("{seed}.schema")));
    subject.verdict()
}

fn read(mut subject: Subject, folder: &std::path::Path) -> ExitCode {
    let seed = subject.family.seed;
    for (index, case) in cases::for_loading(&subject.family).iter().enumerate() {
        let contents = std::fs::read(folder.join(format!("{seed}-{index}"))).expect("the save was written");
        let (digest, bytes) = contents.split_first_chunk().expect("it starts with a digest");
        let Some(today) = loading::save(&mut subject, case) else { continue };
        let stored = loading::Saved { bytes: bytes.to_vec(), digest: u128::from_le_bytes(*digest), ..today.clone() };
        subject.ensure("a value has the digest that it had", stored.digest == today.digest, String::new);
        inspecting::check(&mut subject, case, &stored);
        // Another release may cut blocks and choose codecs differently.
        loading::check(&mut subject, case, &loading::Saved { resaved: today.bytes, ..stored });
    }
    let releases = 0..subject.family.releases.len();
    locking::record(&mut subject, releases, &folder.join(format!("{seed}.schema")));
    subject.verdict()
}
