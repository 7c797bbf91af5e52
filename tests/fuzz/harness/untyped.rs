//! Reading without types. An input is every frame of a file.

use savegame::inspect::SaveFile;
use savegame::{ErrorKind, Result};

use super::specimens::SPECIMENS;
use super::{frames, limits, within_limits};
use crate::reader;

/// Returns how many values there are.
fn walk(save: &SaveFile) -> Result<usize> {
    let (mut walk, mut count) = (save.walk(), 0);
    while walk.next()?.is_some() {
        count += 1;
    }
    Ok(count)
}

/// What fits in a walk may not fit in a tree, but nothing else can go wrong with it.
fn unless_too_large<T>(read: impl FnOnce() -> Result<T>) -> Option<T> {
    within_limits(|| read().inspect_err(|error| assert_eq!(error.kind(), ErrorKind::LimitExceeded, "{error}")))
}

pub fn check(input: &[u8]) -> bool {
    let bytes = frames::to_file(frames::from_input(input)).to_bytes();
    let Some(save) = within_limits(|| SaveFile::from_bytes(&*bytes, limits())) else { return false };
    if within_limits(|| walk(&save)).is_none() {
        assert!(within_limits(|| save.digest()).is_none(), "a file that cannot be walked has a digest");
        return false;
    }
    // The library writes the values out again to hash them, so it has to arrive at the stored columns.
    if let Some(digest) = unless_too_large(|| save.digest()) {
        assert_eq!(digest, reader::Save::read(&bytes).digest());
    }
    if let Some(root) = unless_too_large(|| save.get("")) {
        assert!(!root.unwrap().to_string().contains(|c: char| c.is_control() && c != '\n'));
    }
    assert_eq!(unless_too_large(|| save.diff(&save, 1)).map_or(0, |differences| differences.len()), 0);
    true
}

pub fn seeds() -> Vec<Vec<u8>> {
    let files = SPECIMENS.iter().flat_map(|specimen| specimen.files());
    files.map(|file| frames::to_input(&frames::of_file(file))).collect()
}
