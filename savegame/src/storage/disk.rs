//! The real file system.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use super::quirks::{fall_back_to_fsync, outlast_scanners};
use super::{Open, Storage, StorageFile};

/// The operating system's files, and the default [`Storage`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Storage for Disk {
    fn open(&self, path: &Path, how: Open) -> io::Result<Box<dyn StorageFile>> {
        // Checked first, since opening a named pipe blocks.
        if how != Open::Create && fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let open = || File::options().read(true).write(how != Open::Read).create_new(how == Open::Create).open(path);
        Ok(Box::new(DiskFile { file: patiently(open)?, holds_lock: AtomicBool::new(false) }))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        // A file keeps its permission bits when it is replaced, where the file system allows.
        if cfg!(unix)
            && let Some(old) = fs::symlink_metadata(to).ok().filter(fs::Metadata::is_file)
        {
            let _ = fs::set_permissions(from, old.permissions());
        }
        patiently(|| fs::rename(from, to))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        patiently(|| fs::remove_file(path))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn create_folder(&self, folder: &Path) -> io::Result<()> {
        let missing = folder.ancestors().take_while(|path| !path.as_os_str().is_empty() && !path.exists());
        let missing: Vec<&Path> = missing.collect();
        fs::create_dir_all(folder)?;
        missing.iter().try_for_each(|made| self.sync_folder(super::atomic::folder_of(made)))
    }

    fn sync_folder(&self, folder: &Path) -> io::Result<()> {
        // Windows cannot open a folder as a file, and journals renames by itself.
        if !cfg!(unix) {
            return Ok(());
        }
        match sync(&File::open(folder)?) {
            Err(error) if is_unsupported(&error) => Ok(()),
            result => result,
        }
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        match path.is_symlink() {
            true => fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()),
            false => path.to_owned(),
        }
    }
}

/// Some network and virtual file systems cannot sync a folder at all.
fn is_unsupported(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput)
}

fn patiently<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    if cfg!(windows) { outlast_scanners(attempt, std::thread::sleep) } else { attempt() }
}

fn sync(file: &File) -> io::Result<()> {
    match cfg!(target_vendor = "apple") {
        true => fall_back_to_fsync(file.sync_all(), || fsync(file)),
        false => file.sync_all(),
    }
}

/// On Apple's systems, std has only `F_FULLFSYNC`.
#[cfg(target_vendor = "apple")]
fn fsync(file: &File) -> io::Result<()> {
    Ok(rustix::fs::fsync(file)?)
}

#[cfg(not(target_vendor = "apple"))]
fn fsync(file: &File) -> io::Result<()> {
    file.sync_all()
}

struct DiskFile {
    file: File,
    holds_lock: AtomicBool,
}

/// Closing is not enough: a child process that is starting shares the handle, and so its lock.
impl Drop for DiskFile {
    fn drop(&mut self) {
        if *self.holds_lock.get_mut() {
            let _ = self.file.unlock();
        }
    }
}

impl StorageFile for DiskFile {
    fn size(&self) -> io::Result<u64> {
        Ok(self.file.metadata()?.len())
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        positioned::read(&self.file, offset, buffer)
    }

    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        positioned::write(&self.file, offset, bytes)
    }

    fn truncate(&self, size: u64) -> io::Result<()> {
        self.file.set_len(size)
    }

    fn sync(&self) -> io::Result<()> {
        sync(&self.file)
    }

    fn try_lock(&self) -> io::Result<bool> {
        match self.file.try_lock() {
            Ok(()) => {
                self.holds_lock.store(true, Ordering::Relaxed);
                Ok(true)
            }
            Err(TryLockError::WouldBlock) => Ok(false),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

#[cfg(unix)]
mod positioned {
    use std::fs::File;
    use std::io;
    use std::os::unix::fs::FileExt;

    pub(super) fn read(file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        file.read_exact_at(buffer, offset)
    }

    pub(super) fn write(file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
        file.write_all_at(bytes, offset)
    }
}

#[cfg(not(unix))]
mod positioned {
    use std::fs::File;
    use std::io::{self, Read, Seek, SeekFrom, Write};
    use std::sync::Mutex;

    /// Threads share a file's cursor, so a seek and its transfer must not be separated.
    static CURSOR: Mutex<()> = Mutex::new(());

    pub(super) fn read(mut file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let _cursor = CURSOR.lock();
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(buffer)
    }

    pub(super) fn write(mut file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
        let _cursor = CURSOR.lock();
        file.seek(SeekFrom::Start(offset))?;
        file.write_all(bytes)
    }
}
