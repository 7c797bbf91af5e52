//! Threads that do jobs and hand them back in the order given.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Builder};

/// More threads than this mostly wait for the one that walks the game's values.
const MOST_BY_DEFAULT: usize = 4;

/// `wanted` is the game's setting, where 0 leaves the choice to us.
pub(super) fn thread_count(wanted: usize) -> usize {
    match wanted {
        0 => thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_BY_DEFAULT)),
        _ => wanted.min(64),
    }
}

/// Each worker takes every n-th job, which keeps them in order without any sorting.
/// A worker ends when this is dropped.
pub(super) struct Workers<J> {
    channels: Vec<End<J>>,
    given: usize,
    returned: usize,
}

impl<J: Send> Workers<J> {
    /// `spawn` starts a thread on the given body. Returns `None` if the platform starts none.
    pub(super) fn start<'a>(
        count: usize,
        work: impl Fn(&mut J) + Clone + Send + 'a,
        mut spawn: impl FnMut(Builder, Box<dyn FnOnce() + Send + 'a>) -> bool,
    ) -> Option<Self>
    where
        J: 'a,
    {
        let channels = (0..count).map_while(|_| {
            let (ours, theirs) = End::pair();
            let work = work.clone();
            let body = move || {
                while let Some(mut job) = theirs.receive() {
                    work(&mut job);
                    theirs.send(job);
                }
            };
            spawn(Builder::new().name("savegame".to_owned()), Box::new(body)).then_some(ours)
        });
        let channels: Vec<_> = channels.collect();
        (!channels.is_empty()).then_some(Self { channels, given: 0, returned: 0 })
    }

    pub(super) fn count(&self) -> usize {
        self.channels.len()
    }

    pub(super) fn in_flight(&self) -> usize {
        self.given - self.returned
    }

    pub(super) fn give(&mut self, job: J) {
        self.channels[self.given % self.count()].send(job);
        self.given += 1;
    }

    /// Waits for the oldest job, if there is one.
    pub(super) fn take(&mut self) -> Option<J> {
        (self.in_flight() > 0).then(|| {
            self.returned += 1;
            self.channels[(self.returned - 1) % self.count()].receive().expect("a worker outlives its channel")
        })
    }
}

/// One end of a two-way channel. std's channels would add 25 KB of machine code for each kind of job.
struct End<J> {
    shared: Arc<(Mutex<Queues<J>>, Condvar)>,
    side: usize,
}

struct Queues<J> {
    /// What has been sent to each side.
    jobs: [VecDeque<J>; 2],
    is_closed: bool,
}

impl<J> End<J> {
    fn pair() -> (Self, Self) {
        let shared = Arc::new((Mutex::new(Queues { jobs: Default::default(), is_closed: false }), Condvar::new()));
        (Self { shared: Arc::clone(&shared), side: 0 }, Self { shared, side: 1 })
    }

    fn lock(&self) -> MutexGuard<'_, Queues<J>> {
        self.shared.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn send(&self, job: J) {
        self.lock().jobs[1 - self.side].push_back(job);
        self.shared.1.notify_all();
    }

    /// Waits for a job. Returns `None` once the other end has been dropped.
    fn receive(&self) -> Option<J> {
        let queues =
            self.shared.1.wait_while(self.lock(), |queues| queues.jobs[self.side].is_empty() && !queues.is_closed);
        let mut queues = queues.unwrap_or_else(PoisonError::into_inner);
        if queues.is_closed { None } else { queues.jobs[self.side].pop_front() }
    }
}

impl<J> Drop for End<J> {
    fn drop(&mut self) {
        self.lock().is_closed = true;
        self.shared.1.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jobs_come_back_in_order_and_workers_end_with_jobs_left() {
        thread::scope(|scope| {
            let spawn = |thread: Builder, body| thread.spawn_scoped(scope, body).is_ok();
            let mut workers = Workers::start(3, |job: &mut u32| *job *= 2, spawn).unwrap();
            (0..100).for_each(|job| workers.give(job));
            assert!((0..90).all(|job| workers.take() == Some(2 * job)));
        });
    }

    #[test]
    #[should_panic = "a worker outlives its channel"]
    fn a_worker_that_panics_is_not_waited_for() {
        let mut workers = Workers::start(1, |_: &mut u32| panic!(), |thread, body| thread.spawn(body).is_ok()).unwrap();
        workers.give(1);
        workers.take();
    }
}
