//! A progress bar, drawn only on a terminal and only for work that takes a while.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use crate::inspect::Walk;

const FIRST_DRAW: Duration = Duration::from_millis(400);
const BETWEEN_DRAWS: Duration = Duration::from_millis(100);
const TICKS_PER_LOOK: u32 = 4096;
const WIDTH: usize = 30;

pub(super) struct Bar {
    label: &'static str,
    /// `None` if it is never to be drawn.
    next_draw: Option<Instant>,
    until_look: u32,
    is_drawn: bool,
}

impl Bar {
    pub(super) fn new(label: &'static str) -> Self {
        let is_capable = io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
        Self { label, next_draw: is_capable.then(|| Instant::now() + FIRST_DRAW), until_look: 0, is_drawn: false }
    }

    pub(super) fn hidden() -> Self {
        Self { label: "", next_draw: None, until_look: 0, is_drawn: false }
    }

    /// For work that prints as it goes, and so would garble a bar on the same terminal.
    pub(super) fn beside_output(label: &'static str) -> Self {
        if io::stdout().is_terminal() { Self::hidden() } else { Self::new(label) }
    }

    /// Starts the next step of the work.
    pub(super) fn label(&mut self, label: &'static str) {
        self.erase();
        self.label = label;
    }

    pub(super) fn follow(&mut self, walk: &Walk<'_>) {
        self.tick(|| walk.progress());
    }

    /// Cheap enough to call for every value.
    pub(super) fn tick(&mut self, progress: impl FnOnce() -> (u64, u64)) {
        self.until_look = self.until_look.checked_sub(1).unwrap_or_else(|| {
            self.show(progress());
            TICKS_PER_LOOK
        });
    }

    pub(super) fn show(&mut self, (done, total): (u64, u64)) {
        if self.next_draw.is_some_and(|due| Instant::now() >= due) {
            let share = (done as f64 / total.max(1) as f64).min(1.0);
            let filled = "#".repeat((share * WIDTH as f64) as usize);
            // A terminal that has gone away is no reason to stop the work.
            let _ = write!(io::stderr(), "\r{} [{filled:-<WIDTH$}] {:3.0}%", self.label, share * 100.0);
            (self.next_draw, self.is_drawn) = (Some(Instant::now() + BETWEEN_DRAWS), true);
        }
    }

    fn erase(&mut self) {
        if std::mem::take(&mut self.is_drawn) {
            let _ = write!(io::stderr(), "\r{:1$}\r", "", self.label.len() + WIDTH + 8);
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.erase();
    }
}
