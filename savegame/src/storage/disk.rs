//! The real file system.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use super::platform::{self, Positioned};
use super::quirks::{fall_back_to_fsync, name_refusal, outlast_scanners};
use super::{Open, Storage, StorageFile};

/// The operating system's files, and the default [`Storage`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Storage for Disk {
    fn open(&self, path: &Path, how: Open) -> io::Result<Box<dyn StorageFile>> {
        // Checked first, since opening a named pipe blocks.
        let found = if how == Open::Create { None } else { fs::metadata(path).ok() };
        if found.as_ref().is_some_and(|found| !found.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let open = || File::options().read(true).write(how != Open::Read).create_new(how == Open::Create).open(path);
        // Windows refuses a read-only file with a scanner's error, but waiting would not help.
        let hopeless = how == Open::Write && found.is_some_and(|found| found.permissions().readonly());
        let file = if hopeless { open() } else { patiently(open) }?;
        Ok(Box::new(DiskFile { file, positioned: Positioned::default(), holds_lock: AtomicBool::new(false) }))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        // A file keeps its permission bits when it is replaced, where the file system allows.
        if cfg!(unix)
            && let Some(old) = fs::symlink_metadata(to).ok().filter(fs::Metadata::is_file)
        {
            let _ = fs::set_permissions(from, old.permissions());
        }
        while_writable(to, || patiently(|| fs::rename(from, to)))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        while_writable(path, || patiently(|| fs::remove_file(path)))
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
        match patiently(|| platform::open_folder(folder)).and_then(|folder| sync(&folder)).map_err(name_refusal) {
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

/// Windows neither replaces nor removes a read-only file. Whichever file has the name afterwards is
/// read-only again, as on Unix.
fn while_writable(path: &Path, change: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    let found = if cfg!(windows) { fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file) } else { None };
    let Some(read_only) = found.map(|found| found.permissions()).filter(fs::Permissions::readonly) else {
        return change();
    };
    let mut writable = read_only.clone();
    #[expect(clippy::permissions_set_readonly_false, reason = "on Windows it clears one attribute")]
    writable.set_readonly(false);
    let _ = fs::set_permissions(path, writable);
    let result = change();
    let _ = fs::set_permissions(path, read_only);
    result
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
    positioned: Positioned,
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
        // On Windows a lock keeps readers out, and a save is still locked just after it is renamed.
        patiently(|| self.positioned.read(&self.file, offset, buffer))
    }

    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.positioned.write(&self.file, offset, bytes)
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
            Err(TryLockError::Error(error)) => Err(name_refusal(error)),
        }
    }

    fn is_at(&self, path: &Path) -> io::Result<bool> {
        match platform::is_at(&self.file, path) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(false),
            result => result,
        }
    }
}
