//! The thread that runs a folder's background jobs, in order.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{SendError, SyncSender, sync_channel};
use std::thread::{Builder, JoinHandle};

type Job = Box<dyn FnOnce() + Send>;

/// Each waiting save holds a copy of the game's state, so one more than this waits for room.
const MOST_WAITING: usize = 2;

/// That of a main thread, so that what loads there loads here.
const STACK_SIZE: usize = 8 << 20;

#[derive(Default)]
pub(super) struct Worker(Option<(SyncSender<Job>, JoinHandle<()>)>);

impl Worker {
    /// Where there are no threads, the job runs at once.
    pub(super) fn run(&mut self, job: Job) {
        if self.0.is_none() {
            let (sender, jobs) = sync_channel::<Job>(MOST_WAITING);
            let thread = Builder::new().name("savegame slots".into()).stack_size(STACK_SIZE);
            // A job gives its task any panic of its work. It can still panic afterwards, in dropping
            // a loaded value that nobody wants, and the jobs behind it must run all the same.
            let run_all = move || jobs.into_iter().for_each(|job| _ = catch_unwind(AssertUnwindSafe(job)));
            self.0 = thread.spawn(run_all).ok().map(|thread| (sender, thread));
        }
        let refused = match &self.0 {
            Some((sender, _)) => sender.send(job),
            None => Err(SendError(job)),
        };
        if let Err(SendError(job)) = refused {
            job();
        }
    }

    pub(super) fn is_started(&self) -> bool {
        self.0.is_some()
    }

    /// Waits for every job, and ends the thread.
    pub(super) fn finish(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}
