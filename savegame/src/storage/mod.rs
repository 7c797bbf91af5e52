//! Where files go. Implement [`Storage`] to save somewhere else, such as a console's save area.
//!
//! `Disk` is the real file system, and the default. `Memory` keeps files in memory. `SimulatedDisk` fails or
//! loses power on request, to test a game's saving.
//!
//! Give a storage to `Saver::storage`, `Loader::storage`, `Slots::open_in`, or a region store's
//! `Options::storage`.
//!
//! The library acts on the kinds of a storage's errors. Return `NotFound` for a missing file, `AlreadyExists`
//! if `Open::Create` finds one, and `Unsupported` from `try_lock` if there are no locks.

mod atomic;
mod disk;
mod durable;
mod memory;
mod platform;
mod quirks;
mod simulated;
mod windows_rules;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use atomic::{Replacement, folder_of};
pub use disk::Disk;
pub use memory::Memory;
pub use simulated::{Fault, SimulatedDisk};

/// Locks a mutex whose content is valid at every moment, so that a panic elsewhere does not matter.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How [`Storage::open`] opens a file. A storage fails with `Unsupported` for a way that it does not know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Open {
    /// An existing file, for reading.
    Read,
    /// An existing file, for reading and writing.
    Write,
    /// A new file, for reading and writing. Fails with `AlreadyExists` if there is one.
    Create,
}

/// Files in folders.
///
/// Nothing has to survive a power loss until it is synced: a file's bytes by
/// [`StorageFile::sync`], and its creation, renaming or removal by [`Storage::sync_folder`].
pub trait Storage: Send + Sync {
    /// Opens or creates a file.
    fn open(&self, path: &Path, how: Open) -> io::Result<Box<dyn StorageFile>>;

    /// Renames a file, atomically replacing any file at `to`.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;

    /// Removes a file.
    fn remove(&self, path: &Path) -> io::Result<()>;

    /// The names in a folder, in any order.
    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>>;

    /// Creates a folder and its missing parents, durably.
    fn create_folder(&self, folder: &Path) -> io::Result<()>;

    /// Makes the folder's list of names durable.
    fn sync_folder(&self, folder: &Path) -> io::Result<()>;

    /// The file that `path` stands for, so that replacing a link replaces what it points at.
    fn resolve(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }
}

/// An open file of a [`Storage`].
pub trait StorageFile: Send + Sync {
    /// The file's length in bytes.
    fn size(&self) -> io::Result<u64>;

    /// Fills `buffer` from `offset`, or fails with `UnexpectedEof`.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;

    /// Writes all of `bytes` at `offset`, growing the file if need be.
    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()>;

    /// Cuts the file to `size` bytes.
    fn truncate(&self, size: u64) -> io::Result<()>;

    /// Makes the file's bytes durable. A failure is final: the library never retries it.
    fn sync(&self) -> io::Result<()>;

    /// Takes an exclusive lock that lasts until this handle is dropped or its process dies.
    /// Returns `false` if another handle holds it, and fails with `Unsupported` on a drive without locks.
    fn try_lock(&self) -> io::Result<bool>;

    /// Whether this is still the file that `path` names. It is not once the file has been deleted, or
    /// another has taken its name, even an exact copy. What is written to it then never reaches `path`.
    ///
    /// The default says `true`, which suits a storage whose files no other program touches. A file that
    /// wraps another should pass the call on.
    fn is_at(&self, path: &Path) -> io::Result<bool> {
        let _ = path;
        Ok(true)
    }
}
