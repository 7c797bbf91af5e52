//! Keeps the example out of folders that are not its own.

use std::path::Path;
use std::{fs, io};

use crate::Outcome;

/// An empty file that says that the store beside it may be overwritten.
const MARKER: &str = "voxel-example";

/// Accepts a folder that is new, is empty or was made by an earlier run.
pub fn claim(folder: &Path) -> Outcome<()> {
    let is_ours = mark_if_empty(folder).map_err(|error| format!("could not use {}: {error}", folder.display()))?;
    let fix = "pass a new or empty folder to --out";
    if is_ours {
        Ok(())
    } else {
        Err(format!("{} holds files that this example did not write; {fix}", folder.display()).into())
    }
}

fn mark_if_empty(folder: &Path) -> io::Result<bool> {
    fs::create_dir_all(folder)?;
    if fs::read_dir(folder)?.next().is_none() {
        fs::write(folder.join(MARKER), "")?;
    }
    Ok(folder.join(MARKER).is_file())
}
