//! What several test suites share.

pub mod counting;
pub mod raw;
pub mod raw_store;

use std::fmt::Debug;
use std::path::{Path, PathBuf};

use savegame::{Error, Load, Save};

/// Saves a value, and loads the save as `New`.
#[track_caller]
pub fn reload<New: Load>(old: &(impl Save + ?Sized)) -> New {
    savegame::from_bytes(&savegame::to_bytes(old).unwrap()).unwrap()
}

/// Saves a value, and returns why the save does not load as `New`.
#[track_caller]
pub fn refusal<New: Load>(old: &(impl Save + ?Sized)) -> Error {
    savegame::from_bytes::<New>(&savegame::to_bytes(old).unwrap()).err().expect("the load should fail")
}

/// Checks that a value loads equal, and then saves to the same bytes.
#[track_caller]
pub fn assert_round_trip<T: Save + Load + PartialEq + Debug>(value: &T) {
    let bytes = savegame::to_bytes(value).unwrap();
    let loaded: T = savegame::from_bytes(&bytes).unwrap();
    assert_eq!(&loaded, value);
    assert_eq!(savegame::to_bytes(&loaded).unwrap(), bytes);
}

/// Checks that an error's message has each of these parts.
#[track_caller]
pub fn assert_mentions(error: &Error, parts: &[&str]) {
    let message = error.to_string();
    parts.iter().for_each(|part| assert!(message.contains(part), "`{part}` is not in: {message}"));
}

/// A path in `../shared/data`, or `None` if that folder is absent.
///
/// Either way it prints a line past the test harness's capture, which `.ci/run` looks for.
pub fn real_data(path: &str) -> Option<PathBuf> {
    use std::io::Write;
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    let verdict = if folder.is_dir() { "used" } else { "SKIPPED, as ../shared/data is absent" };
    std::io::stderr().write_all(format!("real data {verdict}: {path}\n").as_bytes()).unwrap();
    folder.is_dir().then(|| folder.join(path))
}

/// The simplest id of an ECS.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entity(pub u64);

impl savegame::foreign::ForeignId for Entity {
    const NONE: Self = Self(0);

    fn to_bits(id: Self) -> u64 {
        id.0
    }

    fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

savegame::foreign_id!(Entity);
