//! The lock file passes every declared change, and fails an undeclared one exactly when a load does.

use std::ops::Range;
use std::path::Path;
use std::process::Command;

use savegame::ErrorKind;

use super::cases;
use super::subject::Subject;
use crate::bridge::Compiled;

/// How many saves of each release have to load before the lock file is right to pass.
const FEW_SAVES: u64 = 2;

/// How many have to load before it is wrong to fail. Together they use every variant in every place.
const MANY_SAVES: u64 = 200;

pub fn assert_locked(compiled: &Compiled, release: Option<usize>, file: &Path) {
    release.map_or(compiled.undeclared.assert_locked, |release| compiled.releases[release].assert_locked)(file);
}

/// Runs the lock test in a process of its own, since it reads its mode from the environment and panics.
fn lock_test(subject: &Subject, mode: &str, release: Option<usize>, file: &Path) -> Result<(), String> {
    let mut command = Command::new(std::env::current_exe().expect("this program has a path"));
    command.arg(subject.family.seed.to_string()).arg("lock").arg(file).args(release.map(|it| it.to_string()));
    let output = command.env("SAVEGAME_LOCK", mode).env("RUST_BACKTRACE", "0").output().expect("this program runs");
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).trim().to_owned()) }
}

pub fn record(subject: &mut Subject, mut releases: Range<usize>, file: &Path) -> bool {
    releases.all(|release| {
        subject.situation = format!("recording release {release}");
        let problem = lock_test(subject, "record", Some(release), file).err();
        subject.ensure("the lock file passes a declared change", problem.is_none(), || problem.unwrap_or_default())
    })
}

pub fn check(subject: &mut Subject) {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let (file, family) = (folder.path().join("family.schema"), subject.family.clone());
    let last = family.releases.len() - 1;
    if !record(subject, 0..last + 1, &file) {
        return;
    }
    subject.situation = format!("the undeclared change: {}", family.undeclared.changes.join(", "));
    // This mode passes a type that only has another name, as a load does.
    match lock_test(subject, "rename", None, &file) {
        Ok(()) => {
            let error = first_failed_load(subject, FEW_SAVES);
            subject.ensure("the lock file fails when a load does", error.is_none(), || error.unwrap_or_default());
        }
        Err(message) => {
            let is_verdict = message.contains(&*file.to_string_lossy());
            subject.ensure("the lock test fails only with a verdict", is_verdict, || message.clone());
            // A retired release cannot show that a change would have broken its other types.
            let is_right = first_failed_load(subject, MANY_SAVES).is_some()
                || (0..last).any(|release| !family.retired(release, last).is_empty());
            subject.ensure("the lock file fails only when a load does", is_right, || message);
        }
    }
}

/// The error of the first save that the last release loads, and the undeclared change does not.
fn first_failed_load(subject: &mut Subject, saves: u64) -> Option<String> {
    let (family, load) = (subject.family.clone(), subject.compiled.undeclared.load);
    let last = family.releases.len() - 1;
    let mut cases = (0..saves).flat_map(|seed| (0..=last).map(move |release| cases::for_locking(release, seed)));
    cases.find_map(|case| {
        let bytes = subject.build(case.release, &case.state(&family), false).world.save(subject.saver(case.release));
        let bytes = subject.ensure_ok("a value saves", bytes)?;
        let error = load(subject.loader(last), &bytes).err()?;
        match subject.load(last, &bytes) {
            Err(error) if error.kind() == ErrorKind::TooOld => None,
            declared => {
                subject.ensure_ok("a save loads", declared).map(|_| format!("release {}: {error}", case.release))
            }
        }
    })
}
