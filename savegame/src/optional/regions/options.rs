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

/// How much a store keeps at hand.
#[derive(Clone, Copy)]
pub(super) struct Caps {
    pub(super) open_files: usize,
    pub(super) index_memory: usize,
}

impl Caps {
    /// For work that visits each archive once.
    pub(super) const ONE_ARCHIVE: Self = Self { open_files: 1, index_memory: 0 };
}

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
    pub(super) caps: Caps,
    pub(super) saver: Saver,
    pub(super) make_loader: MakeLoader,
}

impl Options {
    /// The settings of [`Store::open`].
    pub fn new() -> Self {
        let caps = Caps { open_files: 64, index_memory: usize::MAX };
        Self { storage: Arc::new(Disk), caps, saver: Saver::new(), make_loader: Box::new(Loader::new) }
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
        Self { caps: Caps { open_files: count.max(1), ..self.caps }, ..self }
    }

    /// Sets about how many bytes of memory the archives' indexes may take. By default there is no limit.
    ///
    /// An index takes about 250 bytes for each record. Above the limit, those that were used least
    /// recently are dropped, and are read again when they are needed. The one in use always stays, and
    /// a transaction holds those of the archives that it changes until it has committed.
    #[must_use]
    pub fn max_index_memory(self, bytes: usize) -> Self {
        Self { caps: Caps { index_memory: bytes, ..self.caps }, ..self }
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
        Survey::open_with(self.folder(folder.as_ref()), self.caps)
    }

    fn folder(&self, path: &Path) -> Folder {
        Folder::new(Arc::clone(&self.storage), path)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("max_open_files", &self.caps.open_files)
            .field("max_index_memory", &self.caps.index_memory)
            .finish_non_exhaustive()
    }
}
