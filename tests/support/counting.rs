//! An allocator that counts. A suite opts in with
//! `#[global_allocator] static ALLOCATOR: Counting = Counting;`.

#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;

pub struct Counting;

/// What a call took from the allocator.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// The most bytes held at once, over what was held before.
    pub peak: u64,
    /// How often it allocated or reallocated.
    pub allocations: u64,
}

thread_local! {
    static HELD: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

static PROCESS_HELD: AtomicIsize = AtomicIsize::new(0);
static PROCESS_PEAK: AtomicIsize = AtomicIsize::new(0);

#[inline]
fn count(change: isize, allocations: u64) {
    HELD.set(HELD.get() + change);
    PEAK.set(PEAK.get().max(HELD.get()));
    ALLOCATIONS.set(ALLOCATIONS.get() + allocations);
    PROCESS_PEAK.fetch_max(PROCESS_HELD.fetch_add(change, Relaxed) + change, Relaxed);
}

// SAFETY: every call goes on to `System` unchanged, and counting does not allocate.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize, 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize, 1);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize, 1);
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize), 0);
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// What `work` takes on this thread, so that other tests can run beside it.
pub fn measure<T>(work: impl FnOnce() -> T) -> (T, Usage) {
    let before = ALLOCATIONS.get();
    drop(std::hint::black_box(Box::new(0u8)));
    assert!(ALLOCATIONS.get() > before, "`Counting` is not this program's global allocator");
    let (held, allocations) = (HELD.get(), ALLOCATIONS.get());
    PEAK.set(held);
    let result = work();
    (result, Usage { peak: (PEAK.get() - held) as u64, allocations: ALLOCATIONS.get() - allocations })
}

/// The peak of all threads together during `work`. Nothing else may be running.
pub fn process_peak<T>(work: impl FnOnce() -> T) -> (T, u64) {
    let held = PROCESS_HELD.load(Relaxed);
    PROCESS_PEAK.store(held, Relaxed);
    let (result, _) = measure(work);
    (result, (PROCESS_PEAK.load(Relaxed) - held) as u64)
}
