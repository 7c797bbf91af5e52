//! A folder of slots: its lock, and what is in it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::names::{self, Files, Index, Mark, Place};
use super::{Slot, SlotStatus};
use crate::error::{Error, ErrorKind, Result};
use crate::file::{Loader, Sealed};
use crate::storage::{Open, Storage, StorageFile, folder_of};

/// It is never removed: two processes could otherwise each lock a different file of this name.
const LOCK: &str = ".slots.lock";

/// Tells one save from another without reading it: its last checksum depends on every byte before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fingerprint(Option<[u8; 8]>);

impl Fingerprint {
    pub(super) fn of(bytes: &[u8]) -> Self {
        Self(bytes.last_chunk().copied())
    }
}

pub(super) struct Folder {
    pub(super) storage: Arc<dyn Storage>,
    pub(super) path: PathBuf,
    pub(super) loader: Loader,
    pub(super) autosaves: usize,
    pub(super) backups: usize,
    /// The highest counter so far.
    pub(super) counter: u64,
    /// What each slot's head may be, if no other program has touched it.
    pub(super) seen: BTreeMap<String, Vec<Fingerprint>>,
    /// This run's marks, which hold even if the disk refuses them.
    pub(super) marks: BTreeMap<String, Mark>,
    /// The slots made for conflicts that no successful save has reported yet.
    pub(super) conflicts: BTreeMap<String, String>,
    /// `None` if the folder is open for reading only.
    lock: Option<Box<dyn StorageFile>>,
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
            lock: None,
        }
    }

    pub(super) fn open(storage: Arc<dyn Storage>, path: &Path) -> Result<Self> {
        let mut folder = Self::read_only(storage, path);
        folder.storage.create_folder(&folder.path).map_err(folder.failure("create the save folder"))?;
        folder.lock = Some(folder.take_lock()?);
        let index = folder.index()?;
        folder.counter = folder.list(&index).first().map_or(0, Slot::counter);
        for (stem, files) in index {
            let head = files.head().and_then(|head| folder.fingerprint(&folder.path_of(&stem, head)).ok());
            folder.seen.insert(stem, Vec::from_iter(head));
        }
        Ok(folder)
    }

    /// Makes and locks the folder again if `error` says that it was deleted. If its parent has gone
    /// too, a drive may have been unplugged, and a save in its place would be hidden when it returns.
    pub(super) fn make_again(&mut self, error: Error) -> Result<Index> {
        if error.kind() != ErrorKind::NotFound || self.storage.list(folder_of(&self.path)).is_err() {
            return Err(error);
        }
        self.storage.create_folder(&self.path).map_err(self.failure("create the save folder"))?;
        self.lock = Some(self.take_lock()?);
        self.index()
    }

    fn take_lock(&self) -> Result<Box<dyn StorageFile>> {
        let failed = self.failure("lock the save folder");
        let file = self.open_or_create(&self.path.join(LOCK)).map_err(&failed)?;
        match file.try_lock() {
            Ok(true) => Ok(file),
            Ok(false) => {
                let message = "the save folder is locked; close the other copy of the game that is using it";
                Err(Error::new(ErrorKind::Locked, message).in_file(&self.path))
            }
            // Android has no such locks, and runs one process of an app.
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
        self.lock.as_ref().map(drop).ok_or_else(|| Error::new(ErrorKind::Io, message).in_file(&self.path))
    }

    /// `action` completes "could not ...".
    pub(super) fn failure(&self, action: &str) -> impl Fn(io::Error) -> Error {
        move |error| Error::io(action, error).in_file(&self.path)
    }

    pub(super) fn sync(&self) -> Result<()> {
        self.storage.sync_folder(&self.path).map_err(self.failure("sync the save folder"))
    }

    pub(super) fn path_of(&self, stem: &str, place: Place) -> PathBuf {
        self.path.join(place.file_name(stem))
    }

    pub(super) fn index(&self) -> Result<Index> {
        let mut index = names::index(&self.storage.list(&self.path).map_err(self.failure("list the save folder"))?);
        for (stem, &mark) in &self.marks {
            index.entry(stem.clone()).or_default().marks.push(mark);
        }
        Ok(index)
    }

    /// The stem and the files of the slot of this name, if there is one.
    ///
    /// A name is used as a stem only if the folder lists it, so none can lead outside.
    pub(super) fn look_up(&self, index: &Index, name: &str) -> Option<(String, Files)> {
        let existing = |stem: &str| index.get(stem).filter(|files| files.head().is_some()).cloned();
        let hashed = names::hashed_stem(name);
        if let Some(files) = existing(&hashed) {
            return Some((hashed, files));
        }
        let files = existing(name).filter(|files| names::is_plain(name) || self.describe(name, files)[0].name == name);
        files.map(|files| (name.to_owned(), files))
    }

    pub(super) fn find(&self, index: &Index, name: &str) -> Result<(String, Files)> {
        self.look_up(index, name).ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format_args!("there is no slot named `{name}`")).in_file(&self.path)
        })
    }

    /// The stem of the slot of this name, whether or not it exists yet.
    pub(super) fn stem_for(&self, index: &Index, name: &str) -> Result<String> {
        if let Some((stem, _)) = self.look_up(index, name) {
            return Ok(stem);
        }
        names::check_name(name)?;
        // Where case is ignored, `save.sav` would replace a `Save.sav` that the player put there.
        let has_twin = index.keys().any(|stem| stem != name && stem.eq_ignore_ascii_case(name));
        Ok(if names::is_plain(name) && !has_twin { name.to_owned() } else { names::hashed_stem(name) })
    }

    /// Every slot, newest first.
    pub(super) fn list(&self, index: &Index) -> Vec<Slot> {
        let mut slots: Vec<_> = index.iter().filter_map(|(stem, files)| self.describe_head(stem, files)).collect();
        slots.sort_by_key(|slot| Reverse((slot.counter(), slot.time())));
        slots
    }

    /// Reads the backups' headers only if the head's is missing or does not name the slot.
    pub(super) fn describe_head(&self, stem: &str, files: &Files) -> Option<Slot> {
        let mut saves = files.saves.iter().map(|&place| self.read_header(stem, place));
        let mut slot = saves.next()?;
        if (slot.header.is_none() || slot.name == stem && !names::is_plain(stem))
            && let Some(backup) = saves.find(|backup| backup.header.is_some())
        {
            slot.name = backup.name;
            if slot.header.is_none() {
                (slot.label, slot.header) = (backup.label, backup.header);
            }
        }
        if slot.status == SlotStatus::Ready && !files.marks.is_empty() {
            slot.status = if files.marks.contains(&Mark::Damaged) { SlotStatus::Damaged } else { SlotStatus::Failed };
        }
        if slot.status == SlotStatus::Ready && files.head() != Some(Place::Current) {
            slot.status = SlotStatus::Missing;
        }
        Some(slot)
    }

    /// Every save of one slot, newest first.
    pub(super) fn describe(&self, stem: &str, files: &Files) -> Vec<Slot> {
        let Some(head) = self.describe_head(stem, files) else { return Vec::new() };
        let name = head.name.clone();
        let backups = files.saves[1..].iter().map(|&place| {
            let mut backup = self.read_header(stem, place);
            backup.name.clone_from(&name);
            backup
        });
        [head].into_iter().chain(backups).collect()
    }

    pub(super) fn read_header(&self, stem: &str, place: Place) -> Slot {
        let (path, reader) = (self.path_of(stem, place), self.reader());
        let size = self.storage.open(&path, Open::Read).and_then(|file| file.size());
        let mut slot = match size {
            Ok(size) => Slot::new(path.clone(), size, reader.header(&path), &reader),
            Err(error) => Slot::new(path, 0, Err(error.into()), &reader),
        };
        let is_own_name = names::hashed_stem(&slot.label.name) == stem;
        slot.name = if is_own_name { slot.label.name.clone() } else { stem.to_owned() };
        slot
    }

    pub(super) fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.reader().read_file(path).map_err(|error| error.in_file(path))
    }

    /// Reads a whole save, and checks every checksum.
    pub(super) fn read_sealed(&self, path: &Path) -> Result<(Sealed, Fingerprint)> {
        let bytes = self.read(path)?;
        let fingerprint = Fingerprint::of(&bytes);
        let sealed = Sealed::check(bytes, self.loader.current_limits()).map_err(|error| error.in_file(path))?;
        Ok((sealed, fingerprint))
    }

    pub(super) fn fingerprint(&self, path: &Path) -> io::Result<Fingerprint> {
        let (file, mut end) = (self.storage.open(path, Open::Read)?, [0; 8]);
        file.read_at(file.size()?.saturating_sub(end.len() as u64), &mut end)?;
        Ok(Fingerprint::of(&end))
    }

    fn reader(&self) -> Loader {
        self.loader.for_headers().storage(Arc::clone(&self.storage))
    }
}
