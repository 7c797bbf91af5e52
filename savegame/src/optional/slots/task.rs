//! The game's handle on a save or a load in the background.

use std::fmt;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::folder::Folder;
use crate::error::{Error, ErrorKind, Result};
use crate::file::Progress;
use crate::storage::lock;

/// A panic in a game's hook becomes an error, which can cross threads and leaves the game running.
pub(super) fn catching_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::new(ErrorKind::Custom, format_args!("a hook panicked: {}", message.unwrap_or("no message"))))
    })
}

/// What the game and the worker tell each other while a task runs.
pub(super) struct Signals {
    progress: Mutex<Progress>,
    cancelled: AtomicBool,
    /// Whether the game has taken the result.
    received: AtomicBool,
}

impl Signals {
    /// A progress callback for the saver or the loader.
    pub(super) fn callback(self: &Arc<Self>) -> impl FnMut(Progress) -> ControlFlow<()> + Send + 'static {
        let signals = Arc::clone(self);
        move |progress| {
            *lock(&signals.progress) = progress;
            if signals.check().is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        }
    }

    pub(super) fn is_received(&self) -> bool {
        self.received.load(Ordering::Acquire)
    }

    pub(super) fn check(&self) -> Result<()> {
        match self.cancelled.load(Ordering::Relaxed) {
            true => Err(Error::new(ErrorKind::Cancelled, "cancelled")),
            false => Ok(()),
        }
    }
}

enum State<T> {
    Running,
    Done(Result<T>),
    Taken,
}

/// Where a task's result waits to be taken.
pub(super) struct Outcome<T> {
    state: Mutex<State<T>>,
    done: Condvar,
    /// Whether the game has dropped its handle.
    abandoned: AtomicBool,
    warns: AtomicBool,
}

/// What can be asked of a task without knowing the type of its result.
pub(super) trait Status: Send + Sync {
    fn is_running(&self) -> bool;

    fn is_abandoned(&self) -> bool;

    fn warn_if_it_fails(&self);

    /// A copy of the error, if there is one that the game has neither taken nor asked for.
    fn unseen_failure(&self, action: &str) -> Option<Error>;
}

impl<T: Send> Status for Outcome<T> {
    fn is_running(&self) -> bool {
        matches!(*lock(&self.state), State::Running)
    }

    fn warn_if_it_fails(&self) {
        self.warns.store(true, Ordering::Relaxed);
    }

    fn is_abandoned(&self) -> bool {
        self.abandoned.load(Ordering::Relaxed)
    }

    fn unseen_failure(&self, action: &str) -> Option<Error> {
        match &*lock(&self.state) {
            State::Done(Err(error)) if error.kind() != ErrorKind::Cancelled => {
                Some(Error::new(error.kind(), format_args!("a background {action} failed: {error}")))
            }
            _ => None,
        }
    }
}

/// The worker's end of a task.
pub(crate) struct Sender<T> {
    signals: Arc<Signals>,
    outcome: Arc<Outcome<T>>,
}

impl<T> Sender<T> {
    pub(crate) fn check_cancelled(&self) -> Result<()> {
        self.signals.check()
    }

    pub(crate) fn send(self, result: Result<T>) {
        if let Err(error) = &result
            && error.kind() != ErrorKind::Cancelled
            && self.outcome.warns.load(Ordering::Relaxed)
        {
            super::warn(format_args!("a task failed after the game had ended: {error}"));
        }
        *lock(&self.outcome.state) = State::Done(result);
        self.outcome.done.notify_all();
    }
}

impl<T: Send + 'static> Sender<T> {
    pub(super) fn after(
        self,
        work: impl FnOnce(&Mutex<Folder>, &Arc<Signals>) -> Result<T> + Send + 'static,
    ) -> Box<dyn Work> {
        Box::new(TypedWork { sender: self, work: Some(work), result: None })
    }
}

/// What a task does. Its result is held back until the change is durable.
pub(super) trait Work: Send {
    /// Returns whether it succeeded.
    fn run(&mut self, folder: &Mutex<Folder>) -> bool;

    /// Ends the task with the result of `run`, or with a failure in its place.
    fn end(self: Box<Self>, failure: Option<Error>);
}

struct TypedWork<T, F> {
    sender: Sender<T>,
    work: Option<F>,
    result: Option<Result<T>>,
}

impl<T: Send, F: FnOnce(&Mutex<Folder>, &Arc<Signals>) -> Result<T> + Send> Work for TypedWork<T, F> {
    fn run(&mut self, folder: &Mutex<Folder>) -> bool {
        let work = self.work.take().expect("work runs once");
        let result =
            self.sender.check_cancelled().and_then(|()| catching_panics(|| work(folder, &self.sender.signals)));
        self.result.insert(result).is_ok()
    }

    fn end(self: Box<Self>, failure: Option<Error>) {
        self.sender.send(failure.map(Err).or(self.result).expect("work that has not run ends with a failure"));
    }
}

/// A save, a load or other work that runs in the background.
///
/// Dropping it does not stop the work. If a save then fails, [`Slots`](super::Slots) reports that.
///
/// ```
/// # use savegame::slots::{Details, Slots};
/// # let folder = tempfile::tempdir()?;
/// # let mut slots = Slots::open(folder.path())?;
/// let mut task = slots.start_save("Before the boss", &vec![7u32; 100_000], Details::new())?;
/// let saved = loop {
///     match task.poll() {
///         Some(result) => break result?,
///         None => println!("{:?}", task.progress()), // draw a frame
///     }
/// };
/// assert_eq!(saved.name, "Before the boss");
/// # Ok::<(), savegame::Error>(())
/// ```
#[must_use = "poll the task or wait for it, to learn whether it worked"]
pub struct Task<T> {
    pub(super) signals: Arc<Signals>,
    pub(super) outcome: Arc<Outcome<T>>,
    can_wait: bool,
}

impl<T> Task<T> {
    /// `can_wait` is false if the work needs the thread that would be waiting.
    pub(crate) fn new(can_wait: bool) -> (Self, Sender<T>) {
        let progress = Mutex::new(Progress { done: 0, total: None });
        let signals =
            Arc::new(Signals { progress, cancelled: AtomicBool::new(false), received: AtomicBool::new(false) });
        let state = Mutex::new(State::Running);
        let outcome = Arc::new(Outcome {
            state,
            done: Condvar::new(),
            abandoned: AtomicBool::new(false),
            warns: AtomicBool::new(false),
        });
        let task = Self { signals: Arc::clone(&signals), outcome: Arc::clone(&outcome), can_wait };
        (task, Sender { signals, outcome })
    }

    fn is_running(&self) -> bool {
        matches!(*lock(&self.outcome.state), State::Running)
    }

    /// How far it has come. The total is unknown until the first megabyte is done, and a save that
    /// has reached it is still waiting for the disk.
    pub fn progress(&self) -> Progress {
        *lock(&self.signals.progress)
    }

    /// Asks it to stop, and end with [`ErrorKind::Cancelled`]. A save that has begun to replace its
    /// slot finishes instead, so the result always says which save the slot holds.
    pub fn cancel(&self) {
        self.signals.cancelled.store(true, Ordering::Relaxed);
    }

    /// The result, the first time that this is called after the work has ended. It never blocks.
    pub fn poll(&mut self) -> Option<Result<T>> {
        let mut state = lock(&self.outcome.state);
        match std::mem::replace(&mut *state, State::Taken) {
            State::Done(result) => {
                self.signals.received.store(true, Ordering::Release);
                Some(result)
            }
            other => {
                *state = other;
                None
            }
        }
    }

    /// Says that the game has not used the result that it took, so a loaded file does not count as seen.
    pub(crate) fn disown(self) {
        self.signals.received.store(false, Ordering::Release);
    }

    /// Blocks until the work has ended, and returns its result.
    ///
    /// # Errors
    ///
    /// That of the save or the load, or [`ErrorKind::Cancelled`]. `InvalidValue` if `poll` has already returned
    /// the result. In a browser, [`ErrorKind::WouldBlock`] if the work has not ended. It goes on all the same.
    pub fn wait(mut self) -> Result<T> {
        if !self.can_wait && self.is_running() {
            let message = "the task is still running, and a browser cannot wait for it; call `Task::poll` each frame";
            return Err(Error::new(ErrorKind::WouldBlock, message));
        }
        let waited = self.outcome.done.wait_while(lock(&self.outcome.state), |state| matches!(state, State::Running));
        drop(waited.unwrap_or_else(PoisonError::into_inner));
        self.poll().unwrap_or_else(|| Err(Error::invalid("`Task::poll` has already returned this task's result")))
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.outcome.abandoned.store(true, Ordering::Relaxed);
    }
}

impl<T> fmt::Debug for Task<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task").field("progress", &self.progress()).field("running", &self.is_running()).finish()
    }
}
