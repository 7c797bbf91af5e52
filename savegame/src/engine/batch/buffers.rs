//! The batches of one save or load, which are kept for the next.

use std::cell::Cell;
use std::ops::Range;

use super::BatchLayout;
use super::selection::Marks;
use crate::schema::Handle;

/// A place's first few values go one by one, since they may be all that there are.
const FEWEST_BATCHED: usize = 16;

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
// A size that is a power of two makes finding a batch a shift.
#[repr(align(128))]
pub(super) struct Batch {
    pub(super) bytes: Vec<u8>,
    /// The rows that are yet to be built from, or to be put into.
    pub(super) next: usize,
    pub(super) end: usize,
    /// While saving, the rows before `next` that are in the columns already.
    pub(super) flushed: usize,
    /// While saving, the rows before `next` whose values still wait for their turn to be finished.
    pub(super) held: usize,
    /// While loading, the rows whose values have something out of line.
    pub(super) out_of_line: Marks,
    state: State,
}

impl Batch {
    /// Takes up to `wanted` of the rows that are left.
    #[inline]
    pub(super) fn claim(&mut self, wanted: usize) -> Range<usize> {
        let rows = self.next..self.next + wanted.min(self.end - self.next);
        self.next = rows.end;
        rows
    }
}

enum State {
    /// How many values have been asked for.
    Closed(usize),
    Open(&'static BatchLayout),
    Refused,
}

impl Default for State {
    fn default() -> Self {
        Self::Closed(0)
    }
}

#[derive(Default)]
pub(crate) struct Batches {
    /// One for each handle.
    pub(super) all: Vec<Batch>,
    /// The handles of those that are open.
    pub(super) open: Vec<Handle>,
    /// While one is being filled, each column that it reads, and how many rows.
    pub(super) taken: Vec<(u32, usize)>,
    /// The bytes that further batches may take.
    allowance: usize,
}

impl Batches {
    pub(crate) fn reset(&mut self, handles: usize, allowance: usize) {
        self.all.resize_with(handles.max(self.all.len()), Batch::default);
        for batch in &mut self.all[..handles] {
            (batch.next, batch.end, batch.flushed, batch.held, batch.state) = Default::default();
        }
        self.open.clear();
        self.allowance = if IS_BATCHING.get() { allowance } else { 0 };
    }

    /// Gives back the last rows that were claimed.
    pub(crate) fn unclaim(&mut self, at: Handle, rows: usize) {
        self.all[at.index()].next -= rows;
    }

    /// Whether a load has copied rows that no value was built from.
    pub(crate) fn has_rows_left(&self) -> bool {
        self.open.iter().any(|at| self.all[at.index()].next < self.all[at.index()].end)
    }

    pub(super) fn layout(&self, at: Handle) -> Option<&'static BatchLayout> {
        if let State::Open(layout) = self.all[at.index()].state { Some(layout) } else { None }
    }

    /// Counts `wanted` more values, and returns whether they have a batch.
    pub(super) fn ask(
        &mut self,
        at: Handle,
        layout: &'static BatchLayout,
        wanted: usize,
        is_allowed: impl FnOnce() -> bool,
    ) -> bool {
        let batch = &mut self.all[at.index()];
        if let State::Closed(asked) = batch.state {
            batch.state = match asked.saturating_add(wanted) {
                asked @ ..FEWEST_BATCHED => State::Closed(asked),
                _ if layout.size > self.allowance || !is_allowed() => State::Refused,
                _ => {
                    self.allowance -= layout.size;
                    self.open.push(at);
                    self.taken.clear();
                    self.taken.reserve(layout.columns);
                    batch.bytes.clear();
                    batch.bytes.reserve_exact(layout.size);
                    batch.bytes.resize(layout.size, 0);
                    State::Open(layout)
                }
            };
        }
        matches!(batch.state, State::Open(_))
    }

    pub(super) fn refuse(&mut self, at: Handle) {
        self.all[at.index()].state = State::Refused;
    }
}
