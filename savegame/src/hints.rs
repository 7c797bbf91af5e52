//! Telling the kernel and the processor which memory is needed next. Neither hint can change a byte.

use std::mem::MaybeUninit;

/// An allocator mostly serves smaller buffers from pages that it has used before.
const SMALLEST: usize = 4 << 20;

/// Starts fetching a game's heap value into the cache, so that the misses of many overlap.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn prefetch(_address: *const u8) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse", not(miri)))]
    // SAFETY: the call asks only that the processor has SSE, which the line above checks. A prefetch
    // takes any address, mapped or not, and never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}

/// An empty vector that is about to be filled to this capacity. Fresh memory would otherwise cost a
/// page fault for every few kilobytes, which is a third of a large load.
#[inline]
pub(crate) fn vec_to_fill<T>(capacity: usize) -> Vec<T> {
    let mut values = Vec::with_capacity(capacity);
    if size_of_val(values.spare_capacity_mut()) >= SMALLEST {
        map_pages(values.spare_capacity_mut());
    }
    values
}

#[cfg(all(target_os = "linux", not(miri)))]
#[cold]
#[allow(unsafe_code)]
fn map_pages<T>(buffer: &mut [MaybeUninit<T>]) {
    // A multiple of the page sizes in common use. With a larger page the call fails, and does nothing.
    const PAGE: usize = 1 << 16;
    let start = buffer.as_mut_ptr().cast::<u8>();
    let skipped = start.addr().wrapping_neg() % PAGE;
    let len = size_of_val(buffer).saturating_sub(skipped) / PAGE * PAGE;
    // SAFETY: `len` is 0 or `skipped + len` is at most the buffer's size, so the range lies within memory that
    // this function has borrowed exclusively. `MADV_POPULATE_WRITE` maps its pages as a write would, and neither
    // reads nor changes a byte of them. If the call fails, as it does before Linux 5.14, the pages are
    // mapped on first use as always, so its result does not matter.
    unsafe { libc::madvise(start.wrapping_add(skipped).cast(), len, libc::MADV_POPULATE_WRITE) };
}

#[cfg(not(all(target_os = "linux", not(miri))))]
fn map_pages<T>(_: &mut [MaybeUninit<T>]) {}

#[cfg(all(test, target_os = "linux"))]
#[test]
fn a_large_vector_is_resident_before_it_is_filled() {
    // The second number is the process's resident pages.
    let statm = || std::fs::read_to_string("/proc/self/statm").unwrap();
    let resident = || statm().split(' ').nth(1).unwrap().parse::<usize>().unwrap();
    let before = resident();
    let values = vec_to_fill::<u64>(1 << 24);
    assert!(values.is_empty() && values.capacity() == 1 << 24);
    let release = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap();
    let version: Vec<u32> = release.split(['.', '-']).take(2).map(|part| part.trim().parse().unwrap()).collect();
    assert!(resident() > before + 1000 || version[..] < [5, 14][..]);
}
