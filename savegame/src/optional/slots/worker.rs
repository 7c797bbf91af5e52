//! What runs a folder's background jobs, in order.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{SendError, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread::{Builder, JoinHandle};

use super::deferred::Queue;
use super::folder::Folder;
use super::recover::LoadedHead;
use super::task::Work;
use crate::error::{Error, ErrorKind, Result};
use crate::storage::lock;

/// Each waiting save holds a copy of the game's state, so one more than this waits for room.
const MOST_WAITING: usize = 2;

/// That of a main thread, so that what loads there loads here.
const STACK_SIZE: usize = 8 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Its result stands whether or not the marks that it writes are kept.
    Load,
    /// It succeeds only if what it writes is kept.
    Change,
}

pub(super) struct Job {
    pub(super) kind: Kind,
    /// It knows of the loads that the game had received when it started, and of no later ones.
    pub(super) received: Vec<LoadedHead>,
    pub(super) work: Box<dyn Work>,
}

impl Job {
    pub(super) fn run_and_end(mut self, folder: &Mutex<Folder>) {
        if !self.received.is_empty() {
            lock(folder).note_received(self.received);
        }
        self.work.run(folder);
        self.work.end(None);
    }
}

pub(super) enum Worker {
    /// The thread starts with the first job.
    Thread(Option<(SyncSender<Job>, JoinHandle<()>)>),
    /// Jobs run between the game's frames, on its own thread.
    Deferred(Arc<Queue>),
}

impl Default for Worker {
    fn default() -> Self {
        Self::Thread(None)
    }
}

impl Worker {
    /// If no thread can start, the job runs at once.
    pub(super) fn run(&mut self, folder: &Arc<Mutex<Folder>>, job: Job) {
        let started = match self {
            Self::Thread(started) => started,
            Self::Deferred(queue) => return queue.push(job),
        };
        if started.is_none() {
            let ((sender, jobs), folder) = (sync_channel::<Job>(MOST_WAITING), Arc::clone(folder));
            let thread = Builder::new().name("savegame slots".into()).stack_size(STACK_SIZE);
            // A job gives its task any panic of its work. It can still panic afterwards, in dropping
            // a loaded value that nobody wants, and the jobs behind it must run all the same.
            let run = move |job: Job| _ = catch_unwind(AssertUnwindSafe(|| job.run_and_end(&folder)));
            *started = thread.spawn(move || jobs.into_iter().for_each(run)).ok().map(|thread| (sender, thread));
        }
        let refused = match started {
            Some((sender, _)) => sender.send(job),
            None => Err(SendError(job)),
        };
        if let Err(SendError(job)) = refused {
            job.run_and_end(folder);
        }
    }

    /// Whether another thread may be using the folder.
    pub(super) fn is_started(&self) -> bool {
        matches!(self, Self::Thread(Some(_)))
    }

    pub(super) fn can_wait(&self) -> bool {
        matches!(self, Self::Thread(_))
    }

    /// `call` has a twin that begins with `start_`.
    pub(super) fn check_can_wait(&self, call: &str) -> Result<()> {
        if self.can_wait() {
            return Ok(());
        }
        let message = format_args!("a browser cannot wait for `{call}`; call `start_{call}`, and poll the task");
        Err(Error::new(ErrorKind::WouldBlock, message))
    }

    /// Waits for every job, and ends the thread. Of deferred jobs, it runs those that need no waiting.
    pub(super) fn finish(&mut self) {
        match self {
            Self::Thread(started) => {
                if let Some((sender, thread)) = started.take() {
                    drop(sender);
                    let _ = thread.join();
                }
            }
            Self::Deferred(queue) => queue.run_leading_loads(),
        }
    }

    /// Leaves no job that needs the loader.
    pub(super) fn finish_or_fail_loads(&mut self) {
        self.finish();
        if let Self::Deferred(queue) = self {
            queue.fail_loads();
        }
    }

    /// Fails if `finish` has left any job.
    pub(super) fn check_finished(&self) -> Result<()> {
        match self {
            Self::Deferred(queue) if queue.is_busy() => {
                let message = "a task is still running, and a browser cannot wait for it; try again in a later frame";
                Err(Error::new(ErrorKind::WouldBlock, message))
            }
            _ => Ok(()),
        }
    }

    /// Runs a blocking load, after `finish`.
    pub(super) fn load_now<T>(&self, load: impl FnOnce() -> Result<T>) -> Result<T> {
        self.check_finished()?;
        match self {
            Self::Thread(_) => load(),
            Self::Deferred(queue) => queue.load(load),
        }
    }

    /// Says that no more jobs will come.
    pub(super) fn close(&self) {
        if let Self::Deferred(queue) = self {
            queue.close();
        }
    }
}
