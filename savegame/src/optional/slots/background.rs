//! The calls of [`Slots`] that return before their work is done.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::commit::{Target, naming_both_limits};
use super::folder::Folder;
use super::recover::LoadedHead;
use super::sealed::Sealed;
use super::task::{Signals, Status, catching_panics};
use super::worker::{Job, Kind};
use super::{Details, Loaded, Saved, Slot, Slots, Task};
use crate::engine::{Load, Save};
use crate::error::{Error, ErrorKind, Result};
use crate::file::{Capture, Saver};
use crate::storage::lock;

/// A background load, whose value the game may never take.
pub(super) struct StartedLoad {
    signals: Arc<Signals>,
    head: Arc<OnceLock<Option<LoadedHead>>>,
}

/// A value's state, and all else that saving it later needs.
pub(crate) struct Copied {
    capture: Capture,
    /// The mutex is never locked. It lets an engine's resource hold this.
    writer: Mutex<Saver>,
    details: Details,
}

/// A background change, whose failure the game may never ask for.
pub(super) struct StartedChange {
    action: &'static str,
    status: Arc<dyn Status>,
}

const SAVE: &str = "save";

impl Slots {
    /// Copies the value's state, and does the rest of [`save`](Self::save) in the background.
    ///
    /// Tasks run one at a time, in the order started. If two are already waiting their turn, this
    /// blocks until one begins, except in a browser. Progress goes to the task, and not to the saver's callback.
    ///
    /// # Errors
    ///
    /// If the value cannot be copied, as when a hook fails or it is over the limits. Any later failure is the
    /// task's result.
    pub fn start_save<T: Save + ?Sized>(&mut self, name: &str, value: &T, details: Details) -> Result<Task<Saved>> {
        self.copy_state(value, details).map(|copied| self.start_copied(Some(name), copied))
    }

    /// Starts an [`autosave`](Self::autosave) in the background. If a save is still in flight, it
    /// does nothing and returns `None`, so autosaves never pile up.
    ///
    /// If an earlier save failed after its task was dropped, this starts the autosave all the same,
    /// and returns that error.
    ///
    /// To quit, call [`autosave`](Self::autosave), which waits its turn and is never skipped.
    ///
    /// ```
    /// # use savegame::slots::{Details, Slots};
    /// # let folder = tempfile::tempdir()?;
    /// let mut slots = Slots::open(folder.path())?;
    /// let mut turn = 0u32;
    /// while turn < 100 {
    ///     turn += 1;
    ///     slots.start_autosave(&turn, Details::new())?; // most of these are skipped
    /// }
    ///
    /// // The player quits.
    /// let saved = slots.autosave(&turn, Details::new())?;
    /// slots.flush()?;
    /// assert_eq!(slots.load::<u32>(&saved.name)?.value, 100);
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As `start_save`, or the error of an earlier save whose task was dropped. Tell the player.
    pub fn start_autosave<T: Save + ?Sized>(&mut self, value: &T, details: Details) -> Result<Option<Task<Saved>>> {
        if self.changes.iter().any(|change| change.action == SAVE && change.status.is_running()) {
            return Ok(None);
        }
        let earlier_failure = self.take_failures(true);
        let started = self.copy_state(value, details).map(|copied| self.start_copied(None, copied));
        match (earlier_failure, started) {
            (None, started) => started.map(Some),
            (Some(earlier), Ok(_)) => Err(earlier),
            (Some(earlier), Err(error)) => Err(error.followed_by(&format!("before that, {earlier}"))),
        }
    }

    /// Does [`load`](Self::load) in the background, after any save in flight. The game's hooks run
    /// on that thread, and so does the loader's progress callback.
    ///
    /// Until you take the task's result, another device's save in the slot is still a
    /// [conflict](Saved::conflict) for the next save.
    ///
    /// ```
    /// # use savegame::slots::{Details, Slots};
    /// # let folder = tempfile::tempdir()?;
    /// # let mut slots = Slots::open(folder.path())?;
    /// slots.save("hero", &42u32, Details::new())?;
    /// let task = slots.start_load::<u32>("hero");
    /// assert_eq!(task.wait()?.value, 42);
    /// # Ok::<(), savegame::Error>(())
    /// ```
    pub fn start_load<T: Load + Send>(&mut self, name: &str) -> Task<Loaded<T>> {
        self.start_load_as(name, |loaded, _| loaded)
    }

    /// `result` is also given the file that loaded.
    pub(crate) fn start_load_as<T: Load, R: Send + 'static>(
        &mut self,
        name: &str,
        result: fn(Loaded<T>, Vec<u8>) -> R,
    ) -> Task<R> {
        let name = name.to_owned();
        let head = Arc::new(OnceLock::new());
        let found = Arc::clone(&head);
        let task = self.run(Kind::Load, move |folder, signals| {
            let mut folder = lock(folder);
            let games_own = Arc::new(Mutex::new(folder.loader.progress_mut().take()));
            let (theirs, mut ours) = (Arc::clone(&games_own), signals.callback());
            *folder.loader.progress_mut() = Some(Box::new(move |progress| {
                ours(progress)?;
                lock(&theirs).as_mut().map_or(ControlFlow::Continue(()), |callback| callback(progress))
            }));
            let loaded = catching_panics(|| folder.load(&name, &[]));
            *folder.loader.progress_mut() = lock(&games_own).take();
            let (loaded, file, head) = loaded?;
            found.get_or_init(|| head);
            Ok(result(loaded, file))
        });
        self.loads.push(StartedLoad { signals: Arc::clone(&task.signals), head });
        task
    }

    /// Does [`restore`](Self::restore) in the background.
    pub fn start_restore(&mut self, backup: &Slot, name: &str) -> Task<Saved> {
        let (path, name) = (backup.path().to_owned(), name.to_owned());
        self.start_change("restore", move |folder, _| lock(folder).restore(&path, &name))
    }

    /// Does [`copy`](Self::copy) in the background.
    pub fn start_copy(&mut self, from: &str, to: &str) -> Task<()> {
        let (from, to) = (from.to_owned(), to.to_owned());
        self.start_change("copy", move |folder, _| lock(folder).copy(&from, &to))
    }

    /// Does [`rename`](Self::rename) in the background.
    pub fn start_rename(&mut self, from: &str, to: &str) -> Task<()> {
        let (from, to) = (from.to_owned(), to.to_owned());
        self.start_change("renaming", move |folder, _| lock(folder).rename(&from, &to))
    }

    /// Does [`delete`](Self::delete) in the background.
    pub fn start_delete(&mut self, name: &str) -> Task<()> {
        let name = name.to_owned();
        self.start_change("deletion", move |folder, _| lock(folder).delete(&name))
    }

    /// Waits for every task. Call it before quitting, after a last [`autosave`](Self::autosave): it saves
    /// nothing itself.
    ///
    /// # Errors
    ///
    /// The first failure of a background save or other change that the game has not yet seen. Save again, or warn
    /// the player before quitting.
    ///
    /// In a browser, [`ErrorKind::WouldBlock`] while a change has yet to be committed. Call it again in a later frame.
    pub fn flush(&mut self) -> Result<()> {
        self.worker.finish();
        self.take_failures(false).map_or_else(|| self.worker.check_finished(), Err)
    }

    /// For a game that ends where it cannot wait, and so will never poll its tasks.
    pub(crate) fn warn_if_unfinished_fail(&self) {
        self.changes.iter().for_each(|change| change.status.warn_if_it_fails());
    }

    pub(crate) fn copy_state<T: Save + ?Sized>(&mut self, value: &T, details: Details) -> Result<Copied> {
        let mut capture = std::mem::take(&mut *lock(&self.spare_capture));
        let saver = self.limited_saver();
        catching_panics(|| saver.capture(value, &mut capture)).map_err(naming_both_limits)?;
        Ok(Copied { capture, writer: Mutex::new(saver.for_captures()), details: details.stamped() })
    }

    /// Saves to the slot of this name, or else as the next autosave.
    pub(crate) fn start_copied(&mut self, name: Option<&str>, copied: Copied) -> Task<Saved> {
        let target = name.map_or(Target::NextAutosave, |name| Target::Named(name.to_owned()));
        let Copied { capture, writer, details } = copied;
        let spare_capture = Arc::clone(&self.spare_capture);
        self.start_change(SAVE, move |folder, signals| {
            let mut writer = writer.into_inner().unwrap_or_else(PoisonError::into_inner).progress(signals.callback());
            let bytes = writer.capture_to_bytes(&capture);
            *lock(&spare_capture) = capture;
            let save = Sealed::check(bytes?, writer.current_limits())?;
            lock(folder).save(target, save, details, &|| signals.check())
        })
    }

    /// `action` completes "a background ... failed".
    pub(super) fn start_change<T: Send + 'static>(
        &mut self,
        action: &'static str,
        work: impl FnOnce(&Mutex<Folder>, &Arc<Signals>) -> Result<T> + Send + 'static,
    ) -> Task<T> {
        let task = self.run(Kind::Change, work);
        self.changes
            .retain(|change| change.status.is_running() || change.status.unseen_failure(change.action).is_some());
        self.changes.push(StartedChange { action, status: task.outcome.clone() });
        task
    }

    fn run<T: Send + 'static>(
        &mut self,
        kind: Kind,
        work: impl FnOnce(&Mutex<Folder>, &Arc<Signals>) -> Result<T> + Send + 'static,
    ) -> Task<T> {
        self.return_loader();
        self.loaders_limits();
        let (task, sender) = Task::new(self.worker.can_wait());
        let job = Job { kind, received: self.take_received_loads(), work: sender.after(work) };
        self.worker.run(&self.folder, job);
        task
    }

    /// Also forgets the loads that have ended and whose tasks were dropped.
    pub(super) fn take_received_loads(&mut self) -> Vec<LoadedHead> {
        let settled =
            self.loads.extract_if(.., |load| load.signals.is_received() || Arc::strong_count(&load.signals) == 1);
        settled.filter(|load| load.signals.is_received()).filter_map(|load| load.head.get()?.clone()).collect()
    }

    /// The first failure that the game has not seen, with a count of any others.
    fn take_failures(&mut self, abandoned_only: bool) -> Option<Error> {
        let ended = self
            .changes
            .extract_if(.., |change| !change.status.is_running() && (change.status.is_abandoned() || !abandoned_only));
        let mut failures = ended.filter_map(|change| change.status.unseen_failure(change.action));
        let first = failures.next()?;
        Some(match failures.count() {
            0 => first,
            more => first.followed_by(&format!("{more} more failed after it")),
        })
    }
}

/// Waits for every task. A failure that nobody has seen goes to standard error, as a last resort.
///
/// In a browser the tasks go on without it, and the slots stay locked until they have ended.
impl Drop for Slots {
    fn drop(&mut self) {
        if let Err(error) = self.flush()
            && error.kind() != ErrorKind::WouldBlock
        {
            super::warn(error);
        }
        self.warn_if_unfinished_fail();
        self.worker.close();
    }
}
