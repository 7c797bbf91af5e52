//! Keeping deep and large values from overflowing the caller's stack.
//!
//! A debug build copies a value many times on its way up, and Windows gives the main thread 1 MiB.
//! So a save or a load uses only a share of the stack that it is called on, and goes on in segments of its own.

use crate::error::Result;

/// How much of the caller's stack may be used.
const CALLERS_SHARE: usize = 256 << 10;

/// The most copies of a value that are on the stack at once while it is built.
const COPIES: usize = if cfg!(debug_assertions) { 48 } else { 16 };

/// Code that holds a larger value must not be inlined above the check.
const LARGEST_INLINED: usize = 1024;

/// The stack that a save or a load runs on.
#[derive(Clone, Copy)]
pub(crate) struct Stack {
    /// The lowest address that it may reach.
    floor: usize,
}

impl Stack {
    pub(super) fn from_here() -> Self {
        Self::with_room(CALLERS_SHARE)
    }

    fn with_room(bytes: usize) -> Self {
        Self { floor: here().saturating_sub(bytes) }
    }

    #[inline(always)]
    fn has_room(&self, bytes: usize) -> bool {
        here() >= self.floor.saturating_add(bytes)
    }
}

#[inline(always)]
fn here() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr().addr()
}

/// What carries the stack along, such as a `Reader` or a `Writer`.
pub(crate) trait OnStack: Sized {
    fn stack(&mut self) -> &mut Stack;

    /// Runs `work`, which builds values of `T`. Whatever keeps values on the heap calls this, since a type
    /// can hold itself, or something much larger, only that way.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn with_stack_for<T, R>(&mut self, work: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let bytes = size_of::<T>().saturating_mul(COPIES);
        if const { size_of::<T>() <= LARGEST_INLINED } && self.stack().has_room(bytes) {
            work(self)
        } else {
            out_of_line(self, bytes, work)
        }
    }
}

/// Runs `work`, which holds a `T` for a while. What it returns may be far smaller, so no caller has allowed for that.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn holding<T, S: OnStack, R>(state: &mut S, work: impl FnOnce(&mut S) -> Result<R>) -> Result<R> {
    if const { size_of::<T>() <= LARGEST_INLINED } { work(state) } else { state.with_stack_for::<T, R>(work) }
}

#[cold]
#[inline(never)]
fn out_of_line<S: OnStack, R>(state: &mut S, bytes: usize, work: impl FnOnce(&mut S) -> Result<R>) -> Result<R> {
    let (mut work, mut result) = (Some(work), None);
    with_room(state, bytes, &mut |state| result = work.take().map(|work| work(state)))?;
    result.expect("the work has run")
}

#[inline(never)]
fn with_room<S: OnStack>(state: &mut S, bytes: usize, work: &mut dyn FnMut(&mut S)) -> Result<()> {
    if state.stack().has_room(bytes) {
        work(state);
        return Ok(());
    }
    segments::run(bytes, &mut |room| {
        let before = std::mem::replace(state.stack(), Stack::with_room(room));
        work(state);
        *state.stack() = before;
    })
}

std::cfg_select! {
    all(not(miri), any(all(unix, target_arch = "aarch64"), all(any(unix, windows), target_arch = "x86_64"))) => {
        mod segments {
            use std::cell::Cell;

            use corosensei::stack::DefaultStack;

            use crate::error::{Error, ErrorKind, Result};

            /// Pages that are never touched take no memory.
            const SMALLEST: usize = 4 << 20;

            /// What is left at a segment's end for the game's hooks.
            const RESERVE: usize = 1 << 20;

            thread_local! {
                /// The last segment and its room. Without it, each value of a list could map one.
                static SPARE: Cell<Option<(DefaultStack, usize)>> = const { Cell::new(None) };
            }

            /// Runs `work` on a segment with room for at least `bytes`, and tells it how much there is.
            pub(super) fn run(bytes: usize, work: &mut dyn FnMut(usize)) -> Result<()> {
                let spare = SPARE.try_with(Cell::take).ok().flatten().filter(|&(_, room)| room >= bytes);
                let (mut segment, room) = spare.map_or_else(|| map(bytes.saturating_add(SMALLEST)), Ok)?;
                corosensei::on_stack(&mut segment, || work(room));
                // A thread that is ending keeps nothing.
                _ = SPARE.try_with(|spare| spare.set(Some((segment, room))));
                Ok(())
            }

            fn map(room: usize) -> Result<(DefaultStack, usize)> {
                DefaultStack::new(room.saturating_add(RESERVE)).map(|segment| (segment, room)).map_err(|error| {
                    Error::new(ErrorKind::LimitExceeded, format_args!("there is no memory for more stack: {error}"))
                })
            }
        }
    }
    _ => {
        /// This platform cannot switch stacks.
        mod segments {
            pub(super) fn run(_: usize, work: &mut dyn FnMut(usize)) -> crate::error::Result<()> {
                work(usize::MAX);
                Ok(())
            }
        }
    }
}
