//! A store's folder, with errors that name the file.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use super::archive::Start;
use super::catalog::CATALOG;
use super::frame::LARGEST_PAYLOAD;
use super::problem::damaged;
use crate::error::{Error, ErrorKind, Result};
use crate::storage::{Open, Storage, StorageFile};

pub(super) const LOCK: &str = "store.lock";
pub(super) const INDEX: &str = "store.index";
pub(super) const NEW_CATALOG: &str = "store.catalog.tmp";

pub(super) type File = Box<dyn StorageFile>;

#[derive(Clone)]
pub(super) struct Folder {
    pub(super) storage: Arc<dyn Storage>,
    pub(super) path: PathBuf,
}

impl Folder {
    /// For `map_err`. `action` completes "could not ...".
    pub(super) fn failed<'a>(&'a self, action: &'a str, name: &'a str) -> impl Fn(io::Error) -> Error + 'a {
        move |error| Error::io(action, error).in_file(&self.path.join(name))
    }

    /// `None` if there is no such file.
    pub(super) fn open(&self, name: &str, how: Open) -> Result<Option<File>> {
        match self.storage.open(&self.path.join(name), how) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            other => other.map(Some).map_err(self.failed("open the file", name)),
        }
    }

    pub(super) fn create(&self, name: &str) -> Result<File> {
        self.storage.open(&self.path.join(name), Open::Create).map_err(self.failed("create the file", name))
    }

    pub(super) fn size(&self, file: &dyn StorageFile, name: &str) -> Result<u64> {
        file.size().map_err(self.failed("read the file", name))
    }

    pub(super) fn remove(&self, name: &str) -> Result<()> {
        match self.storage.remove(&self.path.join(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            other => other.map_err(self.failed("remove the file", name)),
        }
    }

    pub(super) fn rename(&self, from: &str, to: &str) -> Result<()> {
        self.storage.rename(&self.path.join(from), &self.path.join(to)).map_err(self.failed("replace the file", to))
    }

    /// In order. The store's own files all have names in UTF-8.
    pub(super) fn names(&self) -> Result<Vec<String>> {
        let names = self.storage.list(&self.path).map_err(|e| Error::io("list the folder", e).in_file(&self.path))?;
        let mut names: Vec<String> = names.into_iter().filter_map(|name| name.into_string().ok()).collect();
        names.sort_unstable();
        Ok(names)
    }

    /// Opens one of the [`names`](Self::names) for reading, unless it is a folder of the game's own.
    pub(super) fn open_listed(&self, name: &str) -> Result<Option<File>> {
        match self.open(name, Open::Read) {
            Err(_) if self.storage.list(&self.path.join(name)).is_ok() => Ok(None),
            other => other,
        }
    }

    /// `None` unless there is an archive of this name with a sound start.
    pub(super) fn start_of(&self, name: &str) -> Result<Option<Start>> {
        let Some(file) = self.open_listed(name)? else { return Ok(None) };
        Start::read(&*file, self.size(&*file, name)?).map_err(|error| error.in_file(&self.path.join(name)))
    }

    pub(super) fn read_catalog(&self, file: &dyn StorageFile) -> Result<Vec<u8>> {
        let size = self.size(file, CATALOG)?;
        if size > LARGEST_PAYLOAD as u64 {
            return Err(damaged("the catalog is larger than any store's").in_file(&self.path.join(CATALOG)));
        }
        let mut bytes = vec![0; size as usize];
        file.read_at(0, &mut bytes).map_err(self.failed("read the file", CATALOG))?;
        Ok(bytes)
    }

    /// Without its catalog, a store must not be taken for an empty one.
    pub(super) fn check_has_no_archives(&self) -> Result<()> {
        for name in self.names()? {
            if name == INDEX || name.ends_with(".sav") && self.start_of(&name)?.is_some() {
                return Err(damaged("the store's catalog is missing").in_file(&self.path.join(CATALOG)));
            }
        }
        Ok(())
    }

    /// Takes the lock for writing, and makes the folder and its lock file if need be.
    pub(super) fn lock(&self) -> Result<File> {
        if let Some(file) = self.open(LOCK, Open::Write)? {
            return self.hold(file);
        }
        self.storage.create_folder(&self.path).map_err(|e| Error::io("create the folder", e).in_file(&self.path))?;
        match self.storage.open(&self.path.join(LOCK), Open::Create) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Err(self.locked()),
            other => self.hold(other.map_err(self.failed("create the file", LOCK))?),
        }
    }

    /// Takes the lock without writing anything. No one holds it if there is no lock file.
    pub(super) fn lock_for_reading(&self) -> Result<Option<File>> {
        self.open(LOCK, Open::Read)?.map(|file| self.hold(file)).transpose()
    }

    fn hold(&self, file: File) -> Result<File> {
        match file.try_lock() {
            Ok(true) => Ok(file),
            Ok(false) => Err(self.locked()),
            // Android has no locks, and runs one copy of an app.
            Err(error) if error.kind() == io::ErrorKind::Unsupported => Ok(file),
            Err(error) => Err(self.failed("lock the store", LOCK)(error)),
        }
    }

    fn locked(&self) -> Error {
        let message = "the store is locked, as it is open in this or another process; close it there first";
        Error::new(ErrorKind::Locked, message).in_file(&self.path)
    }
}
