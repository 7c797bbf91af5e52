//! The game's handle on its save folder.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, fs, mem};

use super::background::{StartedChange, StartedLoad};
use super::commit::{Target, naming_both_limits};
use super::folder::Folder;
use super::sealed::Sealed;
use super::task::catching_panics;
use super::worker::Worker;
use super::{Details, Loaded, Saved, Slot, SlotStatus};
use crate::engine::{Load, Save};
#[cfg(doc)]
use crate::error::ErrorKind;
use crate::error::Result;
use crate::file::{Capture, Lending, Loader, Saver};
use crate::limits::Limits;
use crate::storage::{Disk, Storage, lock};

/// A folder of named saves, which keeps backups and never writes over a file that failed to load.
///
/// A panic in one of the game's hooks comes back as an error of kind [`ErrorKind::Custom`]. Calls
/// that take `&mut self` and do not begin with `start_` first wait for any background work.
/// [In a browser](Self::open_for_game), those that would wait fail instead.
///
/// ```
/// use savegame::slots::{Details, Slots};
/// use savegame::{Loader, Saver};
///
/// # let folder = tempfile::tempdir()?;
/// let mut slots = Slots::open(folder.path())?
///     .saver(Saver::new().game("hollow", (1, 4, 0)))
///     .loader(Loader::new().game("hollow", (1, 0, 0)..=(1, 4, 0)));
///
/// slots.save("Before the boss", &vec![3u32, 1, 4], Details::new().area("Sunken Keep"))?;
///
/// let newest = &slots.list()?[0];
/// assert_eq!((newest.name(), newest.area()), ("Before the boss", "Sunken Keep"));
/// assert_eq!(slots.load::<Vec<u32>>(newest.name())?.value, [3, 1, 4]);
/// # Ok::<(), savegame::Error>(())
/// ```
pub struct Slots {
    pub(super) folder: Arc<Mutex<Folder>>,
    pub(super) worker: Worker,
    /// The background saves and other changes that are running, or have failed unseen.
    pub(super) changes: Vec<StartedChange>,
    /// The background loads that the folder has not yet been told of.
    pub(super) loads: Vec<StartedLoad>,
    pub(super) spare_capture: Arc<Mutex<Capture>>,
    /// The mutex is never locked. It makes `Slots` `Sync`, as engines ask of their resources.
    saver: Mutex<Saver>,
    /// The folder's loader, from `loader_mut` until the next call that needs it.
    lent_loader: Mutex<Option<Loader>>,
    /// A copy, to read while a task has the loader.
    loaders_limits: Limits,
    path: PathBuf,
}

impl Slots {
    /// The name of the slot that [`quicksave`](Self::quicksave) uses.
    pub const QUICKSAVE: &'static str = "quicksave";

    /// Opens a folder on the disk, and creates it if need be. The folder is locked until this is dropped or its
    /// process ends.
    ///
    /// # Errors
    ///
    /// - [`ErrorKind::Locked`] if the folder is already open. Ask the player to close the other copy of the
    ///   game.
    /// - `Io` if the folder cannot be created or read.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let mut slots = Self::open_in(Arc::new(Disk), folder)?;
        // As `Disk` does for a file that it replaces, where the file system allows.
        slots.idle().copy_permissions = |from, to| {
            let _ = fs::metadata(from).and_then(|original| fs::set_permissions(to, original.permissions()));
        };
        Ok(slots)
    }

    /// Does [`open`](Self::open) in another storage.
    pub fn open_in(storage: Arc<dyn Storage>, folder: impl AsRef<Path>) -> Result<Self> {
        Folder::open(storage, folder.as_ref()).map(Self::new)
    }

    /// Opens a folder to list, verify and load, even while a game has it open. Nothing is written.
    ///
    /// ```
    /// use std::sync::Arc;
    /// use savegame::{slots::Slots, storage::Disk};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let slots = Slots::open_read_only(Arc::new(Disk), folder.path())?;
    /// for slot in slots.list()? {
    ///     println!("{}: {:?}", slot.name(), slots.verify(&slot));
    /// }
    /// # Ok::<(), savegame::Error>(())
    /// ```
    pub fn open_read_only(storage: Arc<dyn Storage>, folder: impl AsRef<Path>) -> Result<Self> {
        let folder = Folder::read_only(storage, folder.as_ref());
        folder.index()?;
        Ok(Self::new(folder))
    }

    pub(super) fn new(folder: Folder) -> Self {
        Self {
            path: folder.path.clone(),
            folder: Arc::new(Mutex::new(folder)),
            worker: Worker::default(),
            changes: Vec::new(),
            loads: Vec::new(),
            spare_capture: Arc::default(),
            saver: Mutex::default(),
            lent_loader: Mutex::default(),
            loaders_limits: Limits::default(),
        }
    }

    /// Saves with these settings. The saver's own storage is not used.
    #[must_use]
    pub fn saver(mut self, saver: Saver) -> Self {
        *self.saver_mut() = saver;
        self
    }

    /// Loads with these settings, and lists slots by its game and versions. The loader's own storage
    /// is not used.
    #[must_use]
    pub fn loader(mut self, loader: Loader) -> Self {
        *self.loader_mut() = loader;
        self
    }

    /// Sets how many autosaves rotate: at least 1, and 3 by default.
    ///
    /// Lowering it deletes nothing: the surplus autosaves stay, as slots that no longer rotate.
    #[must_use]
    pub fn keep_autosaves(mut self, count: usize) -> Self {
        self.idle().autosaves = count.max(1);
        self
    }

    /// Sets how many earlier saves each slot keeps: at least 1, which is the default.
    #[must_use]
    pub fn keep_backups(mut self, count: usize) -> Self {
        self.idle().backups = count.max(1);
        self
    }

    /// The saver, to change its context or its settings. This does not wait.
    pub fn saver_mut(&mut self) -> &mut Saver {
        self.saver.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// The loader, to change its context or its settings.
    ///
    /// A browser cannot wait for tasks. There a load that is still queued behind a save fails with
    /// [`ErrorKind::WouldBlock`], so that it never runs with settings that were meant for a later one.
    pub fn loader_mut(&mut self) -> &mut Loader {
        self.worker.finish_or_fail_loads();
        let loader = {
            let mut folder = self.idle();
            let stand_in = folder.loader.for_headers();
            mem::replace(&mut folder.loader, stand_in)
        };
        self.lent_loader.get_mut().unwrap_or_else(PoisonError::into_inner).insert(loader)
    }

    /// The folder that holds the slots.
    pub fn folder(&self) -> &Path {
        &self.path
    }

    /// Saves to a slot, durably, and keeps what was there as a backup.
    ///
    /// A name is any text of 1 to 255 characters. Names that differ only in case are different slots.
    ///
    /// # Errors
    ///
    /// A save that this folder's loader would refuse is not written. It fails with
    /// [`ErrorKind::LimitExceeded`] if it is over the saver's limits or the loader's, and with
    /// [`ErrorKind::Unsavable`] if its game or version is wrong.
    ///
    /// It fails with `InvalidValue` if the name is empty or too long, and with `Io` if the disk is full or
    /// fails. The previous save is kept, so tell the player and let them try again.
    pub fn save<T: Save + ?Sized>(&mut self, name: &str, value: &T, details: Details) -> Result<Saved> {
        self.save_to(Target::Named(name.to_owned()), value, details)
    }

    /// Saves to the slot named [`QUICKSAVE`](Self::QUICKSAVE).
    ///
    /// # Errors
    ///
    /// As `save`.
    pub fn quicksave<T: Save + ?Sized>(&mut self, value: &T, details: Details) -> Result<Saved> {
        self.save(Self::QUICKSAVE, value, details)
    }

    /// Saves to `autosave-1`, `autosave-2` and so on, and then over the oldest of them. It passes
    /// over any whose file is not [`Ready`](SlotStatus::Ready), or that the player saved by name.
    ///
    /// # Errors
    ///
    /// As `save`.
    pub fn autosave<T: Save + ?Sized>(&mut self, value: &T, details: Details) -> Result<Saved> {
        self.save_to(Target::NextAutosave, value, details)
    }

    /// Loads a slot. If its file is damaged or unreadable, this loads the newest backup that works,
    /// and says so in [`Loaded::recovered`].
    ///
    /// A file that fails to load, for any reason, is never overwritten or rotated out.
    ///
    /// # Errors
    ///
    /// - [`ErrorKind::NotFound`] if there is no such slot.
    /// - `Damaged`, `NotASave` or `Io` if the file is bad and no backup loads.
    /// - `TooNew`, `TooOld` or `WrongGame` if this build does not accept the save. Tell the player.
    /// - Any other error of the loader. No backup is tried, since the file is sound and a backup would lose
    ///   progress.
    pub fn load<T: Load>(&mut self, name: &str) -> Result<Loaded<T>> {
        Lending::to(self).load(name)
    }

    /// Lends hooks and adapters a value for one load. To lend to a save, pass it `&Lending::to(&world).lend(&value)`.
    pub fn lend<'a, C: Any>(&mut self, value: &'a C) -> Lending<'a, &mut Self> {
        Lending::to(self).lend(value)
    }

    /// Loads the slot named [`QUICKSAVE`](Self::QUICKSAVE).
    ///
    /// # Errors
    ///
    /// As `load`. [`ErrorKind::NotFound`] means that there is no quicksave yet.
    pub fn quickload<T: Load>(&mut self) -> Result<Loaded<T>> {
        self.load(Self::QUICKSAVE)
    }

    /// Every slot, newest first, and then those that another program has deleted but for their backups.
    ///
    /// It reads only headers, except of a file in which a load has found damage. It waits for a task
    /// that is using the disk.
    ///
    /// # Errors
    ///
    /// Only if the folder cannot be listed. A bad file is no error: see its slot's `status`.
    pub fn list(&self) -> Result<Vec<Slot>> {
        let folder = self.locked();
        Ok(folder.list(&folder.index()?))
    }

    /// The game that was played last, on any device, for "Continue" to load.
    ///
    /// It is the first of the [`list`](Self::list) that has not been deleted, and is not another game's.
    pub fn latest(&self) -> Result<Option<Slot>> {
        Ok(self.list()?.into_iter().find(|slot| !slot.is_deleted && slot.status != SlotStatus::WrongGame))
    }

    /// A slot's earlier saves, newest first: its backups, and the files that were set aside.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NotFound`] if there is no such slot.
    pub fn backups(&self, name: &str) -> Result<Vec<Slot>> {
        let folder = self.locked();
        Ok(folder.describe_backups(folder.find(&folder.index()?, name)?, name))
    }

    /// Reads the whole file of a slot or a backup, and checks every checksum. It needs no types.
    ///
    /// # Errors
    ///
    /// `Damaged` if a checksum is wrong, and [`ErrorKind::NotFound`] for a [`Missing`](SlotStatus::Missing)
    /// slot. Offer the slot's [`backups`](Self::backups).
    pub fn verify(&self, slot: &Slot) -> Result<()> {
        self.locked().read_sealed(slot.path())?;
        slot.check_present().map_err(|error| error.in_file(slot.path()))
    }

    /// Saves one of the [`backups`](Self::backups) to a slot, its own or another, as the newest save.
    ///
    /// # Errors
    ///
    /// `Damaged` if the backup is, and [`ErrorKind::NotFound`] if it has been removed since it was listed.
    /// Offer another.
    pub fn restore(&mut self, backup: &Slot, name: &str) -> Result<Saved> {
        self.for_change("restore")?.restore(backup.path(), name)
    }

    /// Copies a slot, without its backups.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::AlreadyExists`] if `to` is taken, so delete it or choose another name.
    /// [`ErrorKind::NotFound`] if there is no slot `from`.
    pub fn copy(&mut self, from: &str, to: &str) -> Result<()> {
        self.for_change("copy")?.copy(from, to)
    }

    /// Renames a slot, with its backups.
    ///
    /// A crash or a failure can leave the save under both names, but never under neither.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::AlreadyExists`] if `to` is taken, so delete it or choose another name.
    /// [`ErrorKind::NotFound`] if there is no slot `from`.
    pub fn rename(&mut self, from: &str, to: &str) -> Result<()> {
        self.for_change("rename")?.rename(from, to)
    }

    /// Deletes a slot for good, with its backups and the files that were set aside.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NotFound`] if there is no such slot.
    pub fn delete(&mut self, name: &str) -> Result<()> {
        self.for_change("delete")?.delete(name)
    }

    fn save_to<T: Save + ?Sized>(&mut self, target: Target, value: &T, details: Details) -> Result<Saved> {
        self.worker.check_can_wait(if matches!(target, Target::NextAutosave) { "autosave" } else { "save" })?;
        let saver = self.limited_saver();
        let save = Sealed::check(
            catching_panics(|| saver.to_bytes(value)).map_err(naming_both_limits)?,
            saver.current_limits(),
        )?;
        self.idle().save(target, save, details.stamped(), &|| Ok(()))
    }

    /// The saver, which refuses what the loader's limits would.
    pub(super) fn limited_saver(&mut self) -> &mut Saver {
        let limits = self.loaders_limits();
        let saver = self.saver_mut();
        saver.stay_within(limits);
        saver
    }

    /// Never waits for a task. The loader cannot change while there is a worker, so call this before starting one.
    pub(super) fn loaders_limits(&mut self) -> Limits {
        if !self.worker.is_started() {
            let limits = self.locked().loader.current_limits();
            self.loaders_limits = limits;
        }
        self.loaders_limits
    }

    pub(super) fn return_loader(&self) {
        if let Some(loader) = lock(&self.lent_loader).take() {
            lock(&self.folder).loader = loader;
        }
    }

    pub(super) fn locked(&self) -> MutexGuard<'_, Folder> {
        self.return_loader();
        lock(&self.folder)
    }

    /// The folder, once every task has ended that can be waited for.
    fn idle(&mut self) -> MutexGuard<'_, Folder> {
        self.worker.finish();
        let received = self.take_received_loads();
        let mut folder = self.locked();
        folder.note_received(received);
        folder
    }

    /// The folder, for a `call` whose change has to be durable when it returns.
    fn for_change(&mut self, call: &str) -> Result<MutexGuard<'_, Folder>> {
        self.worker.check_can_wait(call)?;
        Ok(self.idle())
    }
}

impl Lending<'_, &mut Slots> {
    /// Does [`Slots::load`].
    pub fn load<T: Load>(&mut self, name: &str) -> Result<Loaded<T>> {
        drop(self.to.idle());
        self.to.worker.load_now(|| {
            let mut folder = self.to.locked();
            let (loaded, _, head) = folder.load(name, &self.loans)?;
            folder.note_received(head);
            Ok(loaded)
        })
    }
}

impl fmt::Debug for Slots {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Slots").field("folder", &self.path).finish_non_exhaustive()
    }
}
