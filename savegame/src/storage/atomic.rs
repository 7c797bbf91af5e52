//! Replacing a file so that a crash leaves it wholly old or wholly new.

use std::ffi::OsStr;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};

use twox_hash::XxHash3_64;

use super::{Open, Storage, StorageFile};
use crate::error::{Error, Result};

const PREFIX: &str = ".savegame-";
const SUFFIX: &str = ".tmp";

pub(crate) fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}

/// How a target's temporary files start. A hash keeps that short enough, however long its name is.
fn prefix_for(target_name: &OsStr) -> String {
    format!("{PREFIX}{:016x}-", XxHash3_64::oneshot(target_name.as_encoded_bytes()))
}

/// A temporary file that takes the target's place on `commit`, and is removed otherwise.
///
/// Its writer holds a lock on it, which tells it from one that a crash left behind.
pub(crate) struct Replacement<'a> {
    storage: &'a dyn Storage,
    target: PathBuf,
    temporary: PathBuf,
    file: Box<dyn StorageFile>,
    written: u64,
    renamed: bool,
}

impl<'a> Replacement<'a> {
    pub(crate) fn begin(storage: &'a dyn Storage, target: &Path) -> Result<Self> {
        Self::begin_at(storage, storage.resolve(target))
    }

    /// Replaces a link itself, and not the file that it points at.
    pub(crate) fn begin_at(storage: &'a dyn Storage, target: PathBuf) -> Result<Self> {
        let Some(name) = target.file_name() else {
            return Err(Error::io("save", io::Error::other("the path names no file")));
        };
        let (prefix, folder) = (prefix_for(name), folder_of(&target));
        remove_abandoned(storage, folder, &prefix);
        let (temporary, file) = create_locked(storage, folder, &prefix)
            .map_err(|error| Error::io("create a file in the save's folder", error))?;
        Ok(Self { storage, target, temporary, file, written: 0, renamed: false })
    }

    /// Whether a folder's list of names shows a replacement of this file that has not finished.
    pub(crate) fn is_pending(target_name: &str, names: &[std::ffi::OsString]) -> bool {
        let prefix = prefix_for(target_name.as_ref());
        names.iter().any(|name| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let result = self.file.write_at(self.written, bytes);
        self.written += bytes.len() as u64;
        result.map_err(|error| Error::io("write the save", error))
    }

    pub(crate) fn commit(self) -> Result<()> {
        self.sync()?;
        self.publish()
    }

    /// The first half of `commit`.
    pub(crate) fn sync(&self) -> Result<()> {
        self.file.sync().map_err(|error| Error::io("sync the save", error))
    }

    /// The second half of `commit`.
    pub(crate) fn publish(mut self) -> Result<()> {
        let renamed = self.storage.rename(&self.temporary, &self.target);
        renamed.map_err(|error| Error::io("replace the save", error))?;
        self.renamed = true;
        let synced = self.storage.sync_folder(folder_of(&self.target));
        synced.map_err(|error| Error::io("sync the save's folder", error))
    }
}

impl Drop for Replacement<'_> {
    fn drop(&mut self) {
        if !self.renamed {
            // If this fails too, the next save removes the file.
            let _ = self.storage.remove(&self.temporary);
        }
    }
}

fn create_locked(storage: &dyn Storage, folder: &Path, prefix: &str) -> io::Result<(PathBuf, Box<dyn StorageFile>)> {
    for attempt in 0..16 {
        let unique = RandomState::new().hash_one(attempt);
        let path = folder.join(format!("{prefix}{unique:016x}{SUFFIX}"));
        let file = match storage.open(&path, Open::Create) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => continue,
            other => other?,
        };
        // Before it is locked, another writer can take the file for abandoned and remove it.
        let taken = matches!(file.try_lock(), Ok(false));
        let gone = storage.open(&path, Open::Read).is_err_and(|e| e.kind() == io::ErrorKind::NotFound);
        if !taken && !gone {
            return Ok((path, file));
        }
    }
    Err(io::Error::other("other writers keep removing the temporary file"))
}

/// Failures are ignored: leftovers waste space, but must not stop a save.
fn remove_abandoned(storage: &dyn Storage, folder: &Path, own_prefix: &str) {
    for name in storage.list(folder).unwrap_or_default() {
        let Some(name) = name.to_str().filter(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX)) else {
            continue;
        };
        let path = folder.join(name);
        // Without locks a live file looks abandoned, so only a rival for the same target is put at
        // risk. That fails its save and harms nothing.
        if let Ok(file) = storage.open(&path, Open::Write)
            && file.try_lock().unwrap_or(name.starts_with(own_prefix))
        {
            let _ = storage.remove(&path);
        }
    }
}
