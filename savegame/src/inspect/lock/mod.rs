//! The lock file: a record of every shipped shape, which today's types are held to.

mod check;
mod model;
mod names;
mod parse;
mod print;
mod today;

use std::io;
use std::path::Path;

use check::Roots;
use model::Lock;

use crate::codec::{Load, Save};
use crate::error::Error;
use crate::schema::{Expected, Saved};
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
    assert_roots(path.as_ref(), &[Root { section: None, saved: T::__saved, expected: T::__expected }]);
}

/// The type of a whole save, or of one section.
pub(crate) struct Root<'a> {
    pub(crate) section: Option<&'a str>,
    pub(crate) saved: fn() -> Saved,
    pub(crate) expected: fn() -> Expected,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Check,
    Release,
    Rename,
    Record,
}

#[track_caller]
pub(crate) fn assert_roots(path: &Path, roots: &Roots<'_>) {
    if let Err(problem) = mode().and_then(|mode| run(path, roots, mode)) {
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
        "record" => Ok(Mode::Record),
        other => Err(format!("{VARIABLE} is `{other}`; set it to `record`, `rename` or `release`, or leave it unset")),
    }
}

fn is_in_ci() -> bool {
    ["CI", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION"]
        .iter()
        .any(|name| !matches!(&*variable(name), "" | "0" | "false"))
}

fn run(path: &Path, roots: &Roots<'_>, mode: Mode) -> Result<(), String> {
    let how_to_record = format!("to record a release, run this test with {VARIABLE}=record, and commit the file");
    let today = today::describe(roots)?;
    let (shipped, mode) = match std::fs::read(path) {
        Ok(bytes) => (parse::lock(&bytes)?, mode),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(format!("could not read it: {error}")),
        Err(_) if mode == Mode::Record || mode == Mode::Check && !is_in_ci() => (Lock::default(), Mode::Record),
        Err(_) => return Err(format!("there is no lock file; {how_to_record}")),
    };

    let verdict = check::against(&shipped, roots);
    let mut problems = verdict.breaks;
    if matches!(mode, Mode::Check | Mode::Release) && !verdict.renames.is_empty() {
        problems.extend(verdict.renames);
        problems
            .push(format!("if only the names have changed, run this test with {VARIABLE}=rename, and commit the file"));
    }
    if !problems.is_empty() {
        let problems = problems.join("\n- ");
        return Err(format!(
            "today's types would not load every save that has shipped:\n- {problems}\nOnce that is fixed, {how_to_record}."
        ));
    }

    let mut lock = verdict.renamed;
    if mode == Mode::Rename {
        return write(path, &lock);
    }
    match (lock.absorb(today), mode) {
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
