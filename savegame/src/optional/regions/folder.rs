//! A store's folder, with errors that name the file.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive::Start;
use super::catalog::{CATALOG, Catalog};
use super::frame::LARGEST_PAYLOAD;
use super::problem::damaged;
use crate::error::{Error, Result};
use crate::storage::{Open, Storage, StorageFile};

pub(super) const INDEX: &str = "store.index";
pub(super) const NEW_CATALOG: &str = "store.catalog.tmp";

pub(super) type File = Box<dyn StorageFile>;

#[derive(Clone)]
pub(super) struct Folder {
    pub(super) storage: Arc<dyn Storage>,
    pub(super) path: PathBuf,
}

/// The name for a file that the store has no more use for, but that may hold what nothing else does.
pub(super) fn kept_name(name: &str, stamp: u64) -> String {
    format!("{name}.{stamp:016x}.kept")
}

impl Folder {
    pub(super) fn new(storage: Arc<dyn Storage>, path: &Path) -> Self {
        Self { storage, path: if path.as_os_str().is_empty() { Path::new(".") } else { path }.to_owned() }
    }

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

    /// The size of the file that has this name now, which a handle from earlier may not be.
    pub(super) fn size_of(&self, name: &str) -> Result<Option<u64>> {
        self.open(name, Open::Read)?.map(|file| self.size(&*file, name)).transpose()
    }

    /// Writes and syncs a copy of `file` under the name `to`.
    pub(super) fn copy(&self, file: &dyn StorageFile, to: &str) -> Result<()> {
        const PIECE: u64 = 1 << 20;
        let copy = self.create(to)?;
        let copied = file.size().and_then(|size| {
            for offset in (0..size).step_by(PIECE as usize) {
                let mut piece = vec![0; PIECE.min(size - offset) as usize];
                file.read_at(offset, &mut piece).and_then(|()| copy.write_at(offset, &piece))?;
            }
            copy.sync()
        });
        copied.map_err(self.failed("keep a copy", to)).inspect_err(|_| _ = self.remove(to))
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

    /// `None` if there is no such file.
    pub(super) fn catalog(&self) -> Result<Option<Catalog>> {
        let Some(file) = self.open(CATALOG, Open::Read)? else { return Ok(None) };
        let catalog = Catalog::parse(&self.read_catalog(&*file)?);
        catalog.map(Some).map_err(|error| error.in_file(&self.path.join(CATALOG)))
    }

    /// Without its catalog, a store must not be taken for an empty one.
    pub(super) fn check_has_no_store(&self) -> Result<()> {
        match self.names()?.iter().any(|name| name == INDEX) {
            true => Err(self.lacks_catalog()),
            false => self.check_has_no_archives(),
        }
    }

    fn check_has_no_archives(&self) -> Result<()> {
        for name in self.names()? {
            if name.ends_with(".sav") && self.start_of(&name)?.is_some() {
                return Err(self.lacks_catalog());
            }
        }
        Ok(())
    }

    fn lacks_catalog(&self) -> Error {
        damaged("the store's catalog is missing").in_file(&self.path.join(CATALOG))
    }
}
