//! The windows of one save or load, which are kept for the next.

use std::cell::Cell;

use super::Staging;
use super::selection::Marks;
use crate::schema::Handle;

/// A place's first few values go one by one, since they may be all that there are.
const FEWEST_STAGED: usize = 16;

thread_local! {
    static IS_BATCHING: Cell<bool> = const { Cell::new(true) };
}

/// Makes every save and load that `work` starts on this thread go row by row, for tests that compare the two ways.
pub fn without_batching<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_BATCHING.set(self.0);
        }
    }
    let _restore = Restore(IS_BATCHING.replace(false));
    work()
}

#[derive(Default)]
// A size that is a power of two makes finding a window a shift.
#[repr(align(128))]
pub(super) struct Window {
    pub(super) bytes: Vec<u8>,
    /// The rows that are yet to be built from, or to be put into.
    pub(super) next: usize,
    pub(super) end: usize,
    /// While saving, the rows before `next` that are in the columns already.
    pub(super) flushed: usize,
    /// While saving, the rows before `next` whose values still wait for their turn to be finished.
    pub(super) held: usize,
    /// While loading, the rows whose values have a rest.
    pub(super) rests: Marks,
    state: State,
}

enum State {
    /// How many values have been asked for.
    Closed(usize),
    Open(&'static Staging),
    Refused,
}

impl Default for State {
    fn default() -> Self {
        Self::Closed(0)
    }
}

#[derive(Default)]
pub(crate) struct Windows {
    /// One for each handle.
    pub(super) all: Vec<Window>,
    /// The handles of those that are open.
    pub(super) open: Vec<Handle>,
    /// While one is being filled, each column that it reads, and how many rows.
    pub(super) taken: Vec<(u32, usize)>,
    /// The bytes that further windows may take.
    allowance: usize,
}

impl Windows {
    pub(crate) fn reset(&mut self, handles: usize, allowance: usize) {
        self.all.resize_with(handles.max(self.all.len()), Window::default);
        for window in &mut self.all[..handles] {
            (window.next, window.end, window.flushed, window.held, window.state) = Default::default();
        }
        self.open.clear();
        self.allowance = if IS_BATCHING.get() { allowance } else { 0 };
    }

    /// Whether a load has copied rows that no value was built from.
    pub(crate) fn has_rows_left(&self) -> bool {
        self.open.iter().any(|&at| self.all[at as usize].next < self.all[at as usize].end)
    }

    pub(super) fn staging(&self, at: Handle) -> Option<&'static Staging> {
        if let State::Open(staging) = self.all[at as usize].state { Some(staging) } else { None }
    }

    /// Counts `wanted` more values, and returns whether they have a window.
    pub(super) fn ask(
        &mut self,
        at: Handle,
        staging: &'static Staging,
        wanted: usize,
        is_allowed: impl FnOnce() -> bool,
    ) -> bool {
        let window = &mut self.all[at as usize];
        if let State::Closed(asked) = window.state {
            window.state = match asked.saturating_add(wanted) {
                asked @ ..FEWEST_STAGED => State::Closed(asked),
                _ if staging.size > self.allowance || !is_allowed() => State::Refused,
                _ => {
                    self.allowance -= staging.size;
                    self.open.push(at);
                    self.taken.clear();
                    self.taken.reserve(staging.lanes);
                    window.bytes.clear();
                    window.bytes.reserve_exact(staging.size);
                    window.bytes.resize(staging.size, 0);
                    State::Open(staging)
                }
            };
        }
        matches!(window.state, State::Open(_))
    }

    pub(super) fn refuse(&mut self, at: Handle) {
        self.all[at as usize].state = State::Refused;
    }
}
