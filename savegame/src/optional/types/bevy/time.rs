//! Timers and stopwatches, with all of their state.

use std::time::Duration;

use bevy_time::{Stopwatch, Timer, TimerMode};

use crate::error::{Error, ErrorKind, Result};
use crate::impls::proxies::stored_as;

mod stored {
    use std::time::Duration;

    crate::impls::proxies::stand_ins! {
        pub struct Stopwatch { pub elapsed: Duration, pub paused: bool }

        pub struct Timer {
            pub duration: Duration,
            pub mode: bevy_time::TimerMode,
            pub elapsed: Duration,
            pub paused: bool,
            pub finished: bool,
            pub times_finished_this_tick: u32,
        }
    }
}

super::stored_as_declared! {
    bevy_time:
    enum TimerMode { Once, Repeating }
}

stored_as!(
    Stopwatch as stored::Stopwatch,
    |watch| stored::Stopwatch { elapsed: watch.elapsed(), paused: watch.is_paused() },
    |stored| {
        let mut watch = Self::new();
        watch.set_elapsed(stored.elapsed);
        if stored.paused {
            watch.pause();
        }
        watch
    },
);

stored_as!(
    Timer as stored::Timer,
    |timer| stored::Timer {
        duration: timer.duration(),
        mode: timer.mode(),
        elapsed: timer.elapsed(),
        paused: timer.is_paused(),
        finished: timer.is_finished(),
        times_finished_this_tick: timer.times_finished_this_tick(),
    }
    .possible(ErrorKind::Unsavable)?,
    |stored| stored.possible(ErrorKind::InvalidValue)?.rebuild(),
);

impl stored::Timer {
    /// Refuses the one state that none of `Timer`'s methods lead to. Reflection can write it.
    #[inline]
    fn possible(self, kind: ErrorKind) -> Result<Self> {
        match self.finished || self.times_finished_this_tick == 0 {
            true => Ok(self),
            false => Err(Error::new(kind, "this timer finished in its last tick, and yet is not finished")),
        }
    }

    /// Only a tick sets `finished` and the count, so this ticks a timer that finishes every nanosecond.
    fn rebuild(self) -> Timer {
        let mut timer = Timer::new(Duration::from_nanos(1), TimerMode::Repeating);
        match (self.finished, self.times_finished_this_tick, self.mode) {
            (false, ..) => {}
            (true, 0, TimerMode::Once) => {
                timer.set_mode(TimerMode::Once);
                timer.finish();
                timer.tick(Duration::ZERO);
            }
            // The count wraps around, which is also how the saved timer came by this state.
            (true, 0, TimerMode::Repeating) => _ = timer.tick(Duration::from_nanos(1 << u32::BITS)),
            (true, times, _) => _ = timer.tick(Duration::from_nanos(times.into())),
        }
        timer.set_mode(self.mode);
        timer.set_duration(self.duration);
        timer.set_elapsed(self.elapsed);
        if self.paused {
            timer.pause();
        }
        timer
    }
}
