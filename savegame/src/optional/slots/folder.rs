//! A folder of slots: its lock, and reading and writing its files.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::mark_names::Mark;
use super::names::{self, Files, Index, SlotFile};
use super::sealed::Sealed;
use crate::error::{Error, ErrorKind, Result};
use crate::file::Loader;
use crate::storage::{Open, Replacement, Storage, StorageFile, folder_of};

/// It is never removed: two processes could otherwise each lock a different file of this name.
pub(super) const LOCK: &str = ".slots.lock";

/// Tells one save from another without reading it: its last checksum depends on every byte before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fingerprint(pub(super) u64);

impl Fingerprint {
    pub(super) fn of(bytes: &[u8]) -> Self {
        Self(bytes.last_chunk().map_or(0, |&end| u64::from_le_bytes(end)))
    }
}

/// What this run knows of a slot.
#[derive(Clone, Default)]
pub(super) struct Seen {
    /// What its head may be, if no other program has touched it.
    pub(super) heads: Vec<Fingerprint>,
    /// The highest counter that was saved to it or loaded from it.
    pub(super) counter: u64,
}

pub(super) struct Folder {
    pub(super) storage: Arc<dyn Storage>,
    pub(super) path: PathBuf,
    pub(super) loader: Loader,
    pub(super) autosaves: usize,
    pub(super) backups: usize,
    /// The highest counter so far.
    pub(super) counter: u64,
    /// By stem, as the next two are.
    pub(super) seen: BTreeMap<String, Seen>,
    /// This run's marks, which hold even if the disk refuses them.
    pub(super) marks: BTreeMap<String, Mark>,
    /// The slots made for conflicts that no successful save has reported yet.
    pub(super) conflicts: BTreeMap<String, String>,
    /// Gives a copy, at the second path, the permissions of its original. A `Storage` has no such call.
    pub(super) copy_permissions: fn(&Path, &Path),
    is_writable: bool,
    pub(super) lock: Option<Box<dyn StorageFile>>,
}

impl Folder {
    pub(super) fn read_only(storage: Arc<dyn Storage>, path: &Path) -> Self {
        let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
        Self {
            storage,
            path: path.to_owned(),
            loader: Loader::new(),
            autosaves: 3,
            backups: 1,
            counter: 0,
            seen: BTreeMap::new(),
            marks: BTreeMap::new(),
            conflicts: BTreeMap::new(),
            copy_permissions: |_, _| {},
            is_writable: false,
            lock: None,
        }
    }

    pub(super) fn open(storage: Arc<dyn Storage>, path: &Path) -> Result<Self> {
        let mut folder = Self::read_only(storage, path);
        folder.storage.create_folder(&folder.path).map_err(folder.failure("create the save folder"))?;
        (folder.lock, folder.is_writable) = (Some(folder.take_lock()?), true);
        let index = folder.index()?;
        folder.catch_up(&index);
        for files in index.values() {
            let head = files.head().and_then(|head| folder.fingerprint(&folder.path_of(files, head)).ok());
            folder.seen_mut(files).heads.extend(head);
        }
        Ok(folder)
    }

    /// The index, for a save. This makes and locks the folder again if it was deleted. If its parent has
    /// gone too, a drive may have been unplugged, and a save in its place would be hidden when it returns.
    pub(super) fn prepare(&mut self) -> Result<Index> {
        self.check_writable()?;
        match self.index() {
            Err(error) if error.kind() == ErrorKind::NotFound && self.storage.list(folder_of(&self.path)).is_ok() => {
                self.storage.create_folder(&self.path).map_err(self.failure("create the save folder"))?;
                self.lock_again().and_then(|()| self.index())
            }
            Ok(index) if self.has_lost_lock() => self.lock_again().map(|()| index),
            index => index,
        }
    }

    fn has_lost_lock(&self) -> bool {
        self.lock.as_ref().is_none_or(|lock| matches!(lock.is_at(&self.path.join(LOCK)), Ok(false)))
    }

    fn lock_again(&mut self) -> Result<()> {
        // On Windows, a deleted file keeps its name until it is closed.
        self.lock = None;
        self.take_lock().map(|lock| self.lock = Some(lock))
    }

    fn take_lock(&self) -> Result<Box<dyn StorageFile>> {
        let (path, failed) = (self.path.join(LOCK), self.failure("lock the save folder"));
        // A folder that was restored from an archive can have every file read-only.
        let opened = self.open_or_create(&path).or_else(|error| match error.kind() {
            io::ErrorKind::PermissionDenied => self.storage.open(&path, Open::Read).map_err(|_| error),
            _ => Err(error),
        });
        let file = opened.map_err(&failed)?;
        match file.try_lock() {
            Ok(true) => Ok(file),
            Ok(false) => {
                let message = "the save folder is locked; close the other copy of the game that is using it";
                Err(Error::new(ErrorKind::Locked, message).in_file(&self.path))
            }
            // Android and some network drives have no locks. A second game then shows as conflicts.
            Err(error) if error.kind() == io::ErrorKind::Unsupported => Ok(file),
            Err(error) => Err(failed(error)),
        }
    }

    /// Opening comes first, since it works on a full disk.
    pub(super) fn open_or_create(&self, path: &Path) -> io::Result<Box<dyn StorageFile>> {
        match self.storage.open(path, Open::Write) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => match self.storage.open(path, Open::Create) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => self.storage.open(path, Open::Write),
                created => created,
            },
            opened => opened,
        }
    }

    pub(super) fn check_writable(&self) -> Result<()> {
        let message = "the save folder is open for reading only; open it with `Slots::open` to change it";
        if self.is_writable { Ok(()) } else { Err(Error::new(ErrorKind::Io, message).in_file(&self.path)) }
    }

    /// `action` completes "could not ...".
    pub(super) fn failure(&self, action: &str) -> impl Fn(io::Error) -> Error {
        move |error| Error::io(action, error).in_file(&self.path)
    }

    pub(super) fn sync(&self) -> Result<()> {
        self.storage.sync_folder(&self.path).map_err(self.failure("sync the save folder"))
    }

    pub(super) fn path_of(&self, files: &Files, slot_file: SlotFile) -> PathBuf {
        self.path.join(files.file_name(slot_file))
    }

    pub(super) fn index(&self) -> Result<Index> {
        let mut index = names::index(&self.storage.list(&self.path).map_err(self.failure("list the save folder"))?);
        for (stem, &mark) in &self.marks {
            names::files_of(&mut index, stem).marks.push(mark);
        }
        // Where case is ignored, `HERO.SAV` and `hero.1.bak` are one slot's files.
        for stems in names::split_by_case(&index) {
            if matches!(self.is_vacant(&index[&stems[1]], SlotFile::Current), Ok(false)) {
                names::merge(&mut index, stems);
            }
        }
        Ok(index)
    }

    pub(super) fn seen_mut(&mut self, files: &Files) -> &mut Seen {
        self.seen.entry(files.stem.clone()).or_default()
    }

    /// Asks the disk and not the index, since where case is ignored a file answers to many names.
    pub(super) fn is_vacant(&self, files: &Files, slot_file: SlotFile) -> Result<bool> {
        match self.storage.open(&self.path_of(files, slot_file), Open::Read) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(true),
            opened => opened.map(|_| false).map_err(self.failure("check the slot")),
        }
    }

    /// Writes a whole file, durably.
    pub(super) fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let written = Replacement::begin_at(&*self.storage, path.to_owned()).and_then(|mut file| {
            file.write(bytes)?;
            file.commit()
        });
        written.map_err(|error| error.in_file(path))
    }

    pub(super) fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let reader = self.loader.for_headers().storage(Arc::clone(&self.storage));
        reader.read_file(path).map_err(|error| error.in_file(path))
    }

    /// Reads a whole save, and checks every checksum.
    pub(super) fn read_sealed(&self, path: &Path) -> Result<Sealed> {
        Sealed::check(self.read(path)?, self.loader.current_limits()).map_err(|error| error.in_file(path))
    }

    pub(super) fn fingerprint(&self, path: &Path) -> io::Result<Fingerprint> {
        let (file, mut end) = (self.storage.open(path, Open::Read)?, [0; 8]);
        if let Some(offset) = file.size()?.checked_sub(end.len() as u64) {
            file.read_at(offset, &mut end)?;
        }
        Ok(Fingerprint::of(&end))
    }

    /// Whether two of a slot's files are known to hold the same bytes.
    pub(super) fn are_equal(&self, files: &Files, pair: [SlotFile; 2]) -> bool {
        let [a, b] = pair.map(|slot_file| self.path_of(files, slot_file));
        matches!((self.fingerprint(&a), self.fingerprint(&b)), (Ok(a), Ok(b)) if a == b)
            && matches!((self.read(&a), self.read(&b)), (Ok(a), Ok(b)) if a == b)
    }
}
