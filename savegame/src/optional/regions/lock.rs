//! The lock file, which keeps a second writer out, and notes how far the store has got on this machine.

use std::io;

use super::archive::Identity;
use super::folder::{File, Folder};
use super::frame::hash;
use crate::error::{Error, ErrorKind, Result};
use crate::storage::Open;

pub(super) const LOCK: &str = "store.lock";

/// Where the mark of the last copy is, after the note of the last commit.
const COPY_OFFSET: u64 = 24;

/// Without a file, nothing is held.
pub(super) struct Lock(Option<File>);

impl Lock {
    /// Makes the folder and its lock file if need be.
    ///
    /// A disk with no room for that file must not keep a player out. Nothing is written until
    /// [`ensure_held`](Self::ensure_held) succeeds.
    pub(super) fn for_writing(folder: &Folder) -> Result<Self> {
        if let Some(file) = folder.open(LOCK, Open::Write)? {
            return Self::hold(folder, file);
        }
        let created = folder.storage.create_folder(&folder.path);
        created.map_err(|error| Error::io("create the folder", error).in_file(&folder.path))?;
        match Self::create(folder) {
            Err(error) if error.kind() == ErrorKind::Io => Ok(Self(None)),
            other => other,
        }
    }

    /// Writes nothing. No one holds the lock if there is no lock file.
    pub(super) fn for_reading(folder: &Folder) -> Result<Self> {
        folder.open(LOCK, Open::Read)?.map_or(Ok(Self(None)), |file| Self::hold(folder, file))
    }

    /// Takes the lock again if its file was deleted or replaced, unless another writer came first.
    pub(super) fn ensure_held(&mut self, folder: &Folder) -> Result<()> {
        if let Some(file) = &self.0
            && file.is_at(&folder.path.join(LOCK)).map_err(folder.failed("check the lock", LOCK))?
        {
            return Ok(());
        }
        self.0 = None;
        *self =
            folder.open(LOCK, Open::Write)?.map_or_else(|| Self::create(folder), |file| Self::hold(folder, file))?;
        Ok(())
    }

    /// The last transaction of this store that was made under this lock file.
    pub(super) fn last_commit(&self, store: &Identity) -> Option<u64> {
        let mut note = [[0; 8]; 3];
        self.0.as_ref()?.read_at(0, note.as_flattened_mut()).ok()?;
        let commit = u64::from_le_bytes(note[1]);
        (note == encode(store, commit)).then_some(commit)
    }

    /// The note is only a hint, so it is not synced, and may fail.
    pub(super) fn note_commit(&self, store: &Identity, commit: u64) {
        self.0.iter().for_each(|file| _ = file.write_at(0, encode(store, commit).as_flattened()));
    }

    /// The mark of the last snapshot that was copied to this folder on this machine.
    pub(super) fn last_copy(&self) -> Option<u64> {
        let mut mark = [0; 8];
        self.0.as_ref()?.read_at(COPY_OFFSET, &mut mark).ok().map(|()| u64::from_le_bytes(mark))
    }

    /// It may fail, since the next copy then only keeps more than it has to.
    pub(super) fn note_copy(&self, mark: u64) {
        self.0.iter().for_each(|file| _ = file.write_at(COPY_OFFSET, &mark.to_le_bytes()).and_then(|()| file.sync()));
    }

    fn create(folder: &Folder) -> Result<Self> {
        match folder.storage.open(&folder.path.join(LOCK), Open::Create) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Err(locked(folder)),
            other => Self::hold(folder, other.map_err(folder.failed("create the file", LOCK))?),
        }
    }

    fn hold(folder: &Folder, file: File) -> Result<Self> {
        match file.try_lock() {
            Ok(true) => Ok(Self(Some(file))),
            Ok(false) => Err(locked(folder)),
            // On a drive without locks, a writer still stops when it finds that another has changed the catalog.
            Err(error) if error.kind() == io::ErrorKind::Unsupported => Ok(Self(Some(file))),
            Err(error) => Err(folder.failed("lock the store", LOCK)(error)),
        }
    }
}

fn encode(store: &Identity, commit: u64) -> [[u8; 8]; 3] {
    let [stamp, commit] = [store.stamp, commit].map(u64::to_le_bytes);
    [stamp, commit, hash([stamp, commit].as_flattened()).to_le_bytes()]
}

fn locked(folder: &Folder) -> Error {
    let message = "the store is locked, as it is open in this or another process; close it there first";
    Error::new(ErrorKind::Locked, message).in_file(&folder.path)
}
