//! A disk that fails on request.

use std::ffi::OsString;
use std::fmt;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use super::durable::{Durable, Edit, FileId};
use super::memory::normal;
use super::windows_rules::{Handle, Handles, check_name, spelling_in};
use super::{Memory, Open, Storage, StorageFile, lock};

/// What [`SimulatedDisk::fail_at`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// That one step fails. A write stores half of its bytes first. After a failed sync, the writes
    /// that it covered can still be read, but no later sync makes them durable.
    Io,
    /// From that step on, creating, writing, renaming and syncing fail in the same way, with
    /// `StorageFull`. Reading and removing still work.
    Full,
    /// The program stops: that step and all later ones fail and do nothing. See what is left with
    /// [`after_power_loss`](SimulatedDisk::after_power_loss) or [`after_kill`](SimulatedDisk::after_kill).
    Crash,
}

/// A [`Storage`] in memory that fails or loses power at a chosen step. Clones are the same disk.
///
/// Each call on the disk or on one of its open files is a step. They count from 0.
///
/// ```
/// use std::sync::Arc;
/// use savegame::Saver;
/// use savegame::storage::{Fault, SimulatedDisk};
///
/// for step in 0.. {
///     let disk = SimulatedDisk::new();
///     disk.write("score.sav", savegame::to_bytes(&1u32)?)?;
///     disk.fail_at(step, Fault::Crash);
///     let saved = Saver::new().storage(Arc::new(disk.clone())).save("score.sav", &2u32).is_ok();
///     for seed in 0..8 {
///         let score: u32 = savegame::from_bytes(&disk.after_power_loss(seed).read("score.sav")?)?;
///         assert!(score == 2 || score == 1 && !saved);
///     }
///     if saved {
///         break;
///     }
/// }
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct SimulatedDisk {
    /// What a running program sees.
    cache: Memory,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    durable: Durable,
    steps: u64,
    syncs: u64,
    faults: Vec<(u64, Fault)>,
    ignored_sync: Option<u64>,
    drive: Drive,
    handles: Handles,
}

/// What kind of drive this is, which a restart does not change.
#[derive(Clone, Copy, Default)]
struct Drive {
    windows: bool,
    without_locks: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Space {
    Needed,
    NotNeeded,
}

impl State {
    /// Counts a step, and returns the fault that strikes it.
    fn step(&mut self, space: Space) -> Option<Fault> {
        let now = self.steps;
        self.steps += 1;
        let striking = self.faults.iter().filter(|&&(step, fault)| match fault {
            Fault::Io => now == step,
            Fault::Full => now >= step && space == Space::Needed,
            Fault::Crash => now >= step,
        });
        striking.map(|&(_, fault)| fault).max_by_key(|&fault| fault == Fault::Crash)
    }

    /// Counts a sync, and returns whether it takes effect.
    fn honours_sync(&mut self) -> bool {
        self.syncs += 1;
        self.ignored_sync != Some(self.syncs - 1)
    }
}

fn outcome(fault: Option<Fault>) -> io::Result<()> {
    match fault {
        None => Ok(()),
        Some(Fault::Io) => Err(io::Error::other("simulated I/O error")),
        Some(Fault::Full) => Err(io::Error::new(ErrorKind::StorageFull, "the simulated disk is full")),
        Some(Fault::Crash) => Err(io::Error::other("simulated crash")),
    }
}

impl SimulatedDisk {
    /// An empty disk that works.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes this disk, and those that it leaves after a crash, as strict as Windows is on any drive.
    ///
    /// - An open file cannot be replaced by a rename.
    /// - An open file that is removed stays listed until it is closed, and its name cannot be used.
    /// - A locked file can be read and written only through the handle that locked it.
    /// - Names ignore case. A file keeps its spelling when it is replaced.
    /// - Device names such as `NUL.txt`, a dot or a space at the end, and any of `<>:"|?*\` are refused.
    ///
    /// The first three fail with `PermissionDenied`. [`write`](Self::write) replaces even an open file.
    #[must_use]
    pub fn like_windows(self) -> Self {
        lock(&self.state).drive.windows = true;
        self
    }

    /// Makes locking fail with `Unsupported`, as it does on Android and on some network drives. That holds
    /// for the disks that this one leaves after a crash too.
    #[must_use]
    pub fn without_locks(self) -> Self {
        lock(&self.state).drive.without_locks = true;
        self
    }

    /// How many steps there have been, which is also the number of the next.
    pub fn steps(&self) -> u64 {
        lock(&self.state).steps
    }

    /// How many syncs of files and folders have succeeded, which is also the number of the next.
    pub fn syncs(&self) -> u64 {
        lock(&self.state).syncs
    }

    /// Adds a fault at the step of this number.
    pub fn fail_at(&self, step: u64, fault: Fault) {
        lock(&self.state).faults.push((step, fault));
    }

    /// Takes away every fault, as freeing some space does for a full disk.
    pub fn clear_faults(&self) {
        lock(&self.state).faults.clear();
    }

    /// Makes the sync of this number succeed and do nothing, to show that a test would miss it.
    pub fn ignore_sync(&self, sync: u64) {
        lock(&self.state).ignored_sync = Some(sync);
    }

    /// A new disk, with what one power loss at this moment leaves. This disk is unchanged.
    ///
    /// Of what is not synced, seed 0 keeps nothing, 1 the creations, renamings and removals alone,
    /// 2 the writes alone, and 3 everything. Other seeds keep, drop or tear each change by itself, so
    /// a later one can survive without an earlier one.
    #[must_use]
    pub fn after_power_loss(&self, seed: u64) -> Self {
        let state = lock(&self.state);
        let fresh = State { drive: state.drive, ..State::default() };
        let restarted = Self { cache: self.cache.folders_alone(), state: Arc::new(Mutex::new(fresh)) };
        for (path, bytes) in state.durable.survivors(seed) {
            // Only a folder that has since taken the file's name can refuse it.
            let _ = restarted.write(path, bytes);
        }
        restarted
    }

    /// A new disk, as the next process finds it if this one is killed now: every change is there, those
    /// not synced are still at risk, and no lock is held. This disk is unchanged.
    #[must_use]
    pub fn after_kill(&self) -> Self {
        let (state, cache) = (lock(&self.state), self.cache.folders_alone());
        for path in state.durable.names.keys() {
            self.cache.read(path).and_then(|bytes| cache.write(path, bytes)).expect("the cache holds every name");
        }
        let fresh = State { durable: state.durable.clone(), drive: state.drive, ..State::default() };
        Self { cache, state: Arc::new(Mutex::new(fresh)) }
    }

    /// A file's bytes. This is no step, and no fault strikes it.
    pub fn read(&self, path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
        self.cache.read(self.stored(&lock(&self.state), path.as_ref()))
    }

    /// Puts a new, durable file at `path`, in place of any other, and creates its folder. This is no
    /// step, and no fault strikes it.
    pub fn write(&self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) -> io::Result<()> {
        let (mut state, bytes) = (lock(&self.state), bytes.into());
        let path = self.stored(&state, path.as_ref());
        self.cache.write(&path, bytes.clone())?;
        state.durable.put(path, bytes);
        Ok(())
    }

    /// The path as the cache and the durable state spell it.
    fn stored(&self, state: &State, path: &Path) -> PathBuf {
        if state.drive.windows { spelling_in(&self.cache, &normal(path)) } else { normal(path) }
    }

    /// The same, for a file that a program wants to use.
    fn usable(&self, state: &State, path: &Path) -> io::Result<PathBuf> {
        let path = self.stored(state, path);
        if state.drive.windows {
            check_name(&path)?;
            state.handles.check_not_being_removed(&path)?;
        }
        Ok(path)
    }

    fn step(&self, space: Space) -> io::Result<MutexGuard<'_, State>> {
        let mut state = lock(&self.state);
        outcome(state.step(space)).map(|()| state)
    }
}

impl Storage for SimulatedDisk {
    fn open(&self, path: &Path, how: Open) -> io::Result<Box<dyn StorageFile>> {
        let mut state = self.step(if how == Open::Create { Space::Needed } else { Space::NotNeeded })?;
        let path = self.usable(&state, path)?;
        let cached = self.cache.open(&path, how)?;
        if how == Open::Create {
            state.durable.create(path.clone());
        }
        let id = state.durable.names[&path];
        Ok(Box::new(SimulatedFile { disk: self.clone(), id, handle: state.handles.open(id), cached }))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let mut state = self.step(Space::Needed)?;
        let (from, mut target) = (self.usable(&state, from)?, self.usable(&state, to)?);
        if target == from {
            target.set_file_name(to.file_name().unwrap_or_default());
        } else if state.drive.windows
            && let Some(&replaced) = state.durable.names.get(&target)
        {
            state.handles.check_closed(replaced)?;
        }
        self.cache.rename(&from, &target).map(|()| state.durable.rename(from, Some(target)))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        let mut state = self.step(Space::NotNeeded)?;
        let path = self.usable(&state, path)?;
        self.cache.remove(&path)?;
        if state.drive.windows {
            let file = state.durable.names[&path];
            state.handles.keep_name_until_closed(file, &path);
        }
        state.durable.rename(path, None);
        Ok(())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        let state = self.step(Space::NotNeeded)?;
        let folder = self.stored(&state, folder);
        let mut names = self.cache.list(&folder)?;
        names.extend(state.handles.being_removed_from(&folder));
        Ok(names)
    }

    fn create_folder(&self, folder: &Path) -> io::Result<()> {
        let folder = &self.stored(&lock(&self.state), folder);
        let space = if self.cache.list(folder).is_ok() { Space::NotNeeded } else { Space::Needed };
        self.step(space).and_then(|_state| self.cache.create_folder(folder))
    }

    fn sync_folder(&self, folder: &Path) -> io::Result<()> {
        let mut state = self.step(Space::Needed)?;
        let folder = self.stored(&state, folder);
        self.cache.sync_folder(&folder)?;
        if state.honours_sync() {
            state.durable.sync_folder(&folder);
        }
        Ok(())
    }
}

impl fmt::Debug for SimulatedDisk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SimulatedDisk").field("steps", &self.steps()).field("files", &self.cache).finish()
    }
}

struct SimulatedFile {
    disk: SimulatedDisk,
    id: FileId,
    handle: Handle,
    cached: Box<dyn StorageFile>,
}

impl SimulatedFile {
    fn check_access(&self, state: &State) -> io::Result<()> {
        if state.drive.windows { state.handles.check_not_locked_out(self.handle) } else { Ok(()) }
    }
}

impl Drop for SimulatedFile {
    fn drop(&mut self) {
        lock(&self.disk.state).handles.close(self.handle);
    }
}

impl StorageFile for SimulatedFile {
    fn size(&self) -> io::Result<u64> {
        self.disk.step(Space::NotNeeded).and_then(|_state| self.cached.size())
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let state = self.disk.step(Space::NotNeeded)?;
        self.check_access(&state)?;
        self.cached.read_at(offset, buffer)
    }

    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        let mut state = lock(&self.disk.state);
        let fault = state.step(Space::Needed);
        self.check_access(&state)?;
        let bytes = match fault {
            None => bytes,
            Some(Fault::Io | Fault::Full) => &bytes[..bytes.len() / 2],
            Some(Fault::Crash) => &[],
        };
        if !bytes.is_empty() {
            self.cached.write_at(offset, bytes)?;
            state.durable.edit(self.id, Edit::Write { offset: offset as usize, bytes: bytes.to_vec() });
        }
        outcome(fault)
    }

    fn truncate(&self, size: u64) -> io::Result<()> {
        let mut state = self.disk.step(Space::NotNeeded)?;
        self.cached.truncate(size).map(|()| state.durable.edit(self.id, Edit::Truncate { size: size as usize }))
    }

    fn sync(&self) -> io::Result<()> {
        let mut state = lock(&self.disk.state);
        let fault = state.step(Space::Needed);
        match fault {
            None if state.honours_sync() => state.durable.sync(self.id, true),
            Some(Fault::Io | Fault::Full) => state.durable.sync(self.id, false),
            None | Some(Fault::Crash) => {}
        }
        outcome(fault)
    }

    fn try_lock(&self) -> io::Result<bool> {
        let mut state = self.disk.step(Space::NotNeeded)?;
        if state.drive.without_locks {
            return Err(io::Error::new(ErrorKind::Unsupported, "the simulated disk has no locks"));
        }
        let locked = self.cached.try_lock()?;
        if locked {
            state.handles.lock(self.handle);
        }
        Ok(locked)
    }

    fn is_at(&self, path: &Path) -> io::Result<bool> {
        let state = self.disk.step(Space::NotNeeded)?;
        self.cached.is_at(&self.disk.stored(&state, path))
    }
}
