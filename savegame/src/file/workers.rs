//! Threads that do jobs and hand them back in the order given.

use std::sync::mpsc::{Receiver, Sender, channel};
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
    channels: Vec<(Sender<J>, Receiver<J>)>,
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
            let ((give, jobs), (hand_back, done)) = (channel::<J>(), channel());
            let work = work.clone();
            let body = move || {
                for mut job in jobs {
                    work(&mut job);
                    if hand_back.send(job).is_err() {
                        break;
                    }
                }
            };
            spawn(Builder::new().name("savegame".to_owned()), Box::new(body)).then_some((give, done))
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
        self.channels[self.given % self.count()].0.send(job).expect("a worker outlives its channels");
        self.given += 1;
    }

    /// Waits for the oldest job, if there is one.
    pub(super) fn take(&mut self) -> Option<J> {
        (self.in_flight() > 0).then(|| {
            self.returned += 1;
            self.channels[(self.returned - 1) % self.count()].1.recv().expect("a worker outlives its channels")
        })
    }
}
