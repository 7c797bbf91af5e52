//! Reading a failing disk, for salvage.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::Arc;

use crate::storage::{Open, Storage, StorageFile};

const SECTOR: u64 = 4096;

/// A storage that changes nothing, and reads zeros from a bad sector. Checksums then tell what that cost.
pub(super) struct Forgiving(pub(super) Arc<dyn Storage>);

struct ForgivingFile(Box<dyn StorageFile>);

fn read_only<T>() -> io::Result<T> {
    Err(io::ErrorKind::ReadOnlyFilesystem.into())
}

impl Storage for Forgiving {
    fn open(&self, path: &Path, how: Open) -> io::Result<Box<dyn StorageFile>> {
        match how {
            Open::Read => Ok(Box::new(ForgivingFile(self.0.open(path, how)?))),
            Open::Write | Open::Create => read_only(),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        self.0.list(folder)
    }

    fn rename(&self, _: &Path, _: &Path) -> io::Result<()> {
        read_only()
    }

    fn remove(&self, _: &Path) -> io::Result<()> {
        read_only()
    }

    fn create_folder(&self, _: &Path) -> io::Result<()> {
        read_only()
    }

    fn sync_folder(&self, _: &Path) -> io::Result<()> {
        read_only()
    }
}

impl StorageFile for ForgivingFile {
    fn size(&self) -> io::Result<u64> {
        self.0.size()
    }

    fn read_at(&self, mut offset: u64, mut buffer: &mut [u8]) -> io::Result<()> {
        match self.0.read_at(offset, buffer) {
            Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => {}
            other => return other,
        }
        while !buffer.is_empty() {
            let (sector, rest) = buffer.split_at_mut(buffer.len().min((SECTOR - offset % SECTOR) as usize));
            if self.0.read_at(offset, sector).is_err() {
                sector.fill(0);
            }
            (offset, buffer) = (offset + sector.len() as u64, rest);
        }
        Ok(())
    }

    fn try_lock(&self) -> io::Result<bool> {
        self.0.try_lock()
    }

    fn write_at(&self, _: u64, _: &[u8]) -> io::Result<()> {
        read_only()
    }

    fn truncate(&self, _: u64) -> io::Result<()> {
        read_only()
    }

    fn sync(&self) -> io::Result<()> {
        read_only()
    }
}
