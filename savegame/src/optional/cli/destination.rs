//! Where `-o` writes, and what it refuses to write over.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use crate::error::{Error, Result};
use crate::storage::{Disk, Open, Replacement, Storage};

/// Writes a file atomically, or to `out` for `-`.
pub(super) fn write(path: &Path, bytes: &[u8], out: &mut dyn Write) -> Result<()> {
    if path == "-" {
        return Ok(out.write_all(bytes)?);
    }
    let written = Replacement::begin(&Disk, path).and_then(|mut file| file.write(bytes).and_then(|()| file.commit()));
    written.map_err(|error| error.in_file(path))
}

/// A save may replace only a save or an empty file.
pub(super) fn check_for_save(path: &Path) -> Result<()> {
    if path == "-" {
        let problem = "a save is not text; redirect standard output, or give `-o` a file";
        return if io::stdout().is_terminal() { Err(Error::invalid(problem)) } else { Ok(()) };
    }
    let start = start_of(path)?;
    if start == b"\x89SAV" {
        return Ok(());
    }
    check_outside_stores(path, true)?;
    refuse_if(!start.is_empty(), "this file is not a save", path)
}

/// A page may replace only a page or an empty file.
pub(super) fn check_for_page(path: &Path) -> Result<()> {
    if path == "-" {
        return Ok(());
    }
    check_outside_stores(path, path.extension().is_none_or(|extension| extension != "html"))?;
    let start = start_of(path)?.to_ascii_lowercase();
    refuse_if(!matches!(&start[..], b"" | b"<!do" | b"<htm"), "this file is not a page", path)
}

/// Goes by the folder, since a store's file may be empty, damaged or missing.
fn check_outside_stores(path: &Path, could_be_theirs: bool) -> Result<()> {
    let real = Disk.resolve(path);
    let is_in_store =
        ["store.catalog", "store.index", "store.lock"].iter().any(|name| real.with_file_name(name).exists());
    refuse_if(is_in_store && (could_be_theirs || real != path), "this folder belongs to a region store", path)?;
    refuse_if(real.ends_with(".slots.lock"), "this file is the lock of a folder of slots", path)
}

/// Up to four bytes, and none if there is no such file.
fn start_of(path: &Path) -> Result<Vec<u8>> {
    let read = Disk.open(path, Open::Read).and_then(|file| {
        let mut start = vec![0; file.size()?.min(4) as usize];
        file.read_at(0, &mut start).map(|()| start)
    });
    match read {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        read => read.map_err(|error| Error::io("check the file that would be replaced", error).in_file(path)),
    }
}

fn refuse_if(is_wrong: bool, problem: &str, path: &Path) -> Result<()> {
    match is_wrong {
        true => Err(Error::invalid(format_args!("{problem}; give `-o` another name")).in_file(path)),
        false => Ok(()),
    }
}
