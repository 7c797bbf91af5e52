//! The lock file: a record of every shipped shape, which today's types are held to.

mod check;
mod labels;
mod legacy;
mod model;
mod moved;
mod names;
mod parse;
mod print;
mod sections;
mod spelling;
mod today;

use std::io;
use std::path::Path;

use check::Verdict;
pub(crate) use model::Root;
use model::{Lock, Roots};

use crate::engine::{Load, Save};
use crate::error::Error;
use crate::schema::OldSections;
use crate::storage::{Disk, Replacement, Storage};

const VARIABLE: &str = "SAVEGAME_LOCK";

/// Checks, in a game's tests, that today's types load every shape that has shipped.
///
/// The file is a readable record of those shapes, to be committed. The first run outside CI writes
/// it. After that it changes only when the environment variable `SAVEGAME_LOCK` says so:
///
/// | `SAVEGAME_LOCK` | Besides checking |
/// |---|---|
/// | `record` | Adds today's shapes, and takes today's names. Do this for each release |
/// | `rename` | Only takes today's names for types and adapters |
/// | `accept` | The same, and takes your word for a change that the file cannot judge |
/// | `release` | Also fails if today's shapes are not recorded yet |
///
/// ```no_run
/// #[derive(savegame::Save, savegame::Load)]
/// struct World { tick: u64 }
///
/// savegame::assert_locked::<World>("saves/world.schema");
/// ```
///
/// # Panics
///
/// If a shipped shape would not load, or a type or an adapter has another name. The message names
/// each type and field, and the attribute to write.
#[track_caller]
pub fn assert_locked<T: Save + Load>(path: impl AsRef<Path>) {
    let root = Root { section: None, saved: T::__saved, expected: T::__expected };
    assert_roots(path.as_ref(), &[root], &OldSections::default());
}

/// Checks, in a game's tests, that the type which a [`legacy`](crate::Loader::legacy) parser returns
/// stays as it is, and loads as a `T`.
///
/// Old files never change. If `Old` holds a type that the game still uses, and that gets a new version,
/// they would skip the new steps. Give each parser a file of its own, which the first run outside CI writes.
///
/// ```no_run
/// #[derive(savegame::Save)]
/// struct JsonWorld { tick: u64 }
///
/// #[derive(savegame::Load)]
/// struct World { tick: u64 }
///
/// savegame::assert_legacy_locked::<JsonWorld, World>("saves/json.schema");
/// ```
///
/// # Panics
///
/// If `Old` would not load, or anything in it has changed shape or version. `SAVEGAME_LOCK=accept` takes a change.
#[track_caller]
pub fn assert_legacy_locked<Old: Save, T: Load>(path: impl AsRef<Path>) {
    let (path, root) = (path.as_ref(), Root { section: None, saved: Old::__saved, expected: T::__expected });
    if let Err(problem) = mode().and_then(|mode| run_legacy(path, &[root], mode)) {
        panic!("{}: {problem}", path.display());
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Check,
    Release,
    Rename,
    Accept,
    Record,
}

#[track_caller]
pub(crate) fn assert_roots(path: &Path, roots: &Roots<'_>, old: &OldSections) {
    if let Err(problem) = mode().and_then(|mode| run(path, roots, old, mode)) {
        panic!("{}: {problem}", path.display());
    }
}

fn variable(name: &str) -> String {
    std::env::var_os(name).unwrap_or_default().to_string_lossy().trim().to_lowercase()
}

fn mode() -> Result<Mode, String> {
    match &*variable(VARIABLE) {
        "" => Ok(Mode::Check),
        "release" => Ok(Mode::Release),
        "rename" => Ok(Mode::Rename),
        "accept" => Ok(Mode::Accept),
        "record" => Ok(Mode::Record),
        other => Err(format!(
            "{VARIABLE} is `{other}`; set it to `record`, `rename`, `accept` or `release`, or leave it unset"
        )),
    }
}

fn is_in_ci() -> bool {
    ["CI", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION"]
        .iter()
        .any(|name| !matches!(&*variable(name), "" | "0" | "false"))
}

fn how_to_record() -> String {
    format!("to record a release, run this test with {VARIABLE}=record, and commit the file")
}

fn how_to_pass(condition: &str, mode: &str) -> String {
    format!("if {condition}, run this test with {VARIABLE}={mode}, and commit the file")
}

/// `None` if this run is to write the first file.
fn read(path: &Path, mode: Mode) -> Result<Option<Lock>, String> {
    match std::fs::read(path) {
        Ok(bytes) => parse::lock(&bytes).map(Some),
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(format!("could not read it: {error}")),
        Err(_) if mode == Mode::Record || mode == Mode::Check && !is_in_ci() => Ok(None),
        Err(_) => Err(format!("there is no lock file; {}", how_to_record())),
    }
}

fn run_legacy(path: &Path, roots: &Roots<'_>, mode: Mode) -> Result<(), String> {
    let (today, recorded) = (today::describe(roots)?, read(path, mode)?);
    let Verdict { breaks: mut problems, doubts, retired, .. } = check::against(&today, roots);
    problems.extend(doubts);
    problems.extend(retired.iter().map(|(name, version)| format!("`oldest` refuses version {version} of `{name}`")));
    let changes = recorded.as_ref().map(|recorded| legacy::changes(recorded, &today)).unwrap_or_default();
    if mode != Mode::Accept && !changes.is_empty() {
        problems.extend(changes);
        problems.push("keep a copy of each type as it was, and have the parser return those".to_owned());
        problems.push(how_to_pass("the parser makes up for the change", "accept"));
    }
    if !problems.is_empty() {
        return Err(format!("the game's legacy files would not load right:\n- {}", problems.join("\n- ")));
    }
    if recorded.is_none() || matches!(mode, Mode::Record | Mode::Rename | Mode::Accept) {
        write(path, &today)
    } else {
        Ok(())
    }
}

fn run(path: &Path, roots: &Roots<'_>, old: &OldSections, mode: Mode) -> Result<(), String> {
    let how_to_record = how_to_record();
    // Today's saves have to load too, and that gives them the names and the limits of the types that load them.
    let Verdict { breaks: own_breaks, renamed: today, .. } = check::against(&today::describe(roots)?, roots);
    let (mut shipped, mode) = read(path, mode)?.map_or((Lock::default(), Mode::Record), |shipped| (shipped, mode));
    let recorded_names = shipped.old_sections.clone();
    let lost = sections::follow(&mut shipped, roots, old);

    let verdict = check::against(&shipped, roots);
    let mut problems = if verdict.breaks.is_empty() { own_breaks } else { verdict.breaks };
    problems.extend(lost);
    if mode != Mode::Accept && !verdict.doubts.is_empty() {
        problems.extend(verdict.doubts);
        problems.push(how_to_pass("you have retired those saves, or serde's own attributes load them right", "accept"));
    }
    if matches!(mode, Mode::Check | Mode::Release) && !verdict.renames.is_empty() {
        problems.extend(verdict.renames);
        problems.push(how_to_pass("only the names have changed", "rename"));
    }
    if !problems.is_empty() {
        let problems = problems.join("\n- ");
        return Err(format!(
            "today's types would not load every save that has shipped:\n- {problems}\nOnce that is fixed, {how_to_record}."
        ));
    }

    let mut lock = Lock { old_sections: shipped.old_sections, ..verdict.renamed };
    if matches!(mode, Mode::Rename | Mode::Accept) {
        return write(path, &lock);
    }
    match (lock.absorb(today) || lock.old_sections != recorded_names, mode) {
        (_, Mode::Record) => write(path, &lock),
        (false, _) => Ok(()),
        (true, Mode::Release) => Err(format!("today's shapes are not recorded; {how_to_record}")),
        (true, _) => {
            eprintln!(
                "{}: today's shapes load every shipped one, and are not recorded; {how_to_record}",
                path.display()
            );
            Ok(())
        }
    }
}

fn write(path: &Path, lock: &Lock) -> Result<(), String> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let created = folder.map_or(Ok(()), |folder| Disk.create_folder(folder)).map_err(Error::from);
    let written = created.and_then(|()| Replacement::begin(&Disk, path)).and_then(|mut file| {
        file.write(print::lock(lock).as_bytes())?;
        file.commit()
    });
    written.map_err(|error| error.to_string())
}
