//! A storage as a game would wrap one: with the required methods alone.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use savegame::regions::Options;
use savegame::storage::{Open, Storage, StorageFile};

/// It counts the bytes that are read and written, and can refuse to create files.
#[derive(Clone)]
pub struct Wrapped<T> {
    inner: T,
    moved: Arc<AtomicU64>,
    refusal: Arc<Mutex<Option<io::ErrorKind>>>,
}

impl<T: Storage + Clone + 'static> Wrapped<T> {
    pub fn new(inner: T) -> Self {
        Self { inner, moved: Arc::default(), refusal: Arc::default() }
    }

    pub fn options(&self) -> Options {
        Options::new().storage(Arc::new(self.clone()))
    }

    pub fn refuse_new_files(&self, kind: Option<io::ErrorKind>) {
        *self.refusal.lock().unwrap() = kind;
    }

    pub fn bytes_moved<R>(&self, work: impl FnOnce() -> R) -> u64 {
        let before = self.moved.load(Relaxed);
        work();
        self.moved.load(Relaxed) - before
    }
}

impl<T: Storage> Storage for Wrapped<T> {
    fn open(&self, path: &Path, how: Open) -> io::Result<Box<dyn StorageFile>> {
        if let Some(kind) = self.refusal.lock().unwrap().filter(|_| how == Open::Create) {
            return Err(kind.into());
        }
        Ok(Box::new(Wrapped { inner: self.inner.open(path, how)?, moved: self.moved.clone(), refusal: Arc::default() }))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.inner.rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.inner.remove(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        self.inner.list(folder)
    }

    fn create_folder(&self, folder: &Path) -> io::Result<()> {
        self.inner.create_folder(folder)
    }

    fn sync_folder(&self, folder: &Path) -> io::Result<()> {
        self.inner.sync_folder(folder)
    }
}

impl StorageFile for Wrapped<Box<dyn StorageFile>> {
    fn size(&self) -> io::Result<u64> {
        self.inner.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.moved.fetch_add(buffer.len() as u64, Relaxed);
        self.inner.read_at(offset, buffer)
    }

    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.moved.fetch_add(bytes.len() as u64, Relaxed);
        self.inner.write_at(offset, bytes)
    }

    fn truncate(&self, size: u64) -> io::Result<()> {
        self.inner.truncate(size)
    }

    fn sync(&self) -> io::Result<()> {
        self.inner.sync()
    }

    fn try_lock(&self) -> io::Result<bool> {
        self.inner.try_lock()
    }
}
