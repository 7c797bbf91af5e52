//! The settings that a store is opened with.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::folder::Folder;
use super::{Dictionary, Store, Survey};
use crate::error::Result;
use crate::file::{Loader, Saver};
use crate::storage::{Disk, Storage};

pub(super) type MakeLoader = Box<dyn Fn() -> Loader + Send + Sync>;

/// Opens a [`Store`] with the settings given.
///
/// ```
/// use savegame::regions::{Options, Xy};
/// use savegame::{Limits, Loader, Saver};
///
/// # let temporary = tempfile::tempdir()?;
/// # let folder = temporary.path();
/// let store = Options::new()
///     .max_open_files(16)
///     .saver(Saver::new().game("hollow", 2))
///     .loader(|| Loader::new().game("hollow", 1..=2).limits(Limits::untrusted()))
///     .open(folder, Xy::new())?;
/// store.save((0, 0), 1, &[7u8; 16])?;
/// # Ok::<(), savegame::Error>(())
/// ```
pub struct Options {
    storage: Arc<dyn Storage>,
    pub(super) most_handles: usize,
    pub(super) saver: Saver,
    pub(super) make_loader: MakeLoader,
}

impl Options {
    /// The settings of [`Store::open`].
    pub fn new() -> Self {
        Self { storage: Arc::new(Disk), most_handles: 64, saver: Saver::new(), make_loader: Box::new(Loader::new) }
    }

    /// Sets where the files are. The default is the [`Disk`].
    #[must_use]
    pub fn storage(self, storage: Arc<dyn Storage>) -> Self {
        Self { storage, ..self }
    }

    /// Sets how many archives stay open: at least 1, and 64 by default.
    ///
    /// The lock and the catalog are open too, and a call in progress may hold two files more.
    #[must_use]
    pub fn max_open_files(self, count: usize) -> Self {
        Self { most_handles: count.max(1), ..self }
    }

    /// Sets what saves typed records.
    #[must_use]
    pub fn saver(self, saver: Saver) -> Self {
        Self { saver, ..self }
    }

    /// Sets what loads typed records. Loaders are reused, and one is made for each thread that
    /// loads at the same time.
    #[must_use]
    pub fn loader(self, make: impl Fn() -> Loader + Send + Sync + 'static) -> Self {
        Self { make_loader: Box::new(make), ..self }
    }

    /// Opens or creates a store, as [`Store::open`] does.
    pub fn open<D: Dictionary>(self, folder: impl AsRef<Path>, dictionary: D) -> Result<Store<D>> {
        Store::open_with(self.folder(folder.as_ref()), dictionary, self)
    }

    /// Opens a store for reading alone, as [`Survey::open`] does.
    pub fn survey(self, folder: impl AsRef<Path>) -> Result<Survey> {
        Survey::open_with(self.folder(folder.as_ref()), self.most_handles)
    }

    fn folder(&self, path: &Path) -> Folder {
        let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
        Folder { storage: Arc::clone(&self.storage), path: path.to_owned() }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options").field("max_open_files", &self.most_handles).finish_non_exhaustive()
    }
}
