//! Sorting strings of 64-bit words, a few bits at a time.

use std::ops::Range;

/// A shorter run is sorted by comparing.
const FEWEST_COUNTED: usize = 512;

/// The counts of a digit this wide stay in the fastest cache.
const WIDEST_DIGIT: u32 = 11;

/// Some items in order, as their numbers.
pub(super) struct Sorted {
    pub(super) order: Vec<usize>,
    /// Each run of two or more equal items, in order. Its items keep the order of their numbers.
    pub(super) ties: Vec<Range<usize>>,
}

/// Sorts `len` items, which are at most 2^32. `word(item, depth)` is `None` past an item's end, and no item starts a longer one.
pub(super) fn sort(len: usize, word: &dyn Fn(usize, usize) -> Option<u64>) -> Sorted {
    // Each has its number in its low half. While its run is sorted, the high half has the bits that it is sorted by.
    let mut items: Vec<u64> = (0..len as u64).collect();
    let number = |item: u64| item as u32 as usize;
    let (mut words, mut waiting, mut ties) = (Vec::with_capacity(len), Vec::new(), Vec::new());
    let mut next = (len > 1).then_some((0..len, 0));
    while let Some((range, depth)) = next.take().or_else(|| waiting.pop()) {
        let run = &mut items[range.clone()];
        if word(number(run[0]), depth).is_none() {
            ties.push(range);
            continue;
        }
        words.clear();
        words.extend(run.iter().map(|&item| word(number(item), depth).unwrap_or(0)));
        let (lowest, highest) = words.iter().fold((u64::MAX, 0), |(low, high), &word| (low.min(word), high.max(word)));
        if lowest == highest {
            next = Some((range, depth + 1));
            continue;
        }
        // With this many of the bits that differ, few of a long run's items are left equal, if they are spread evenly.
        let is_long = run.len() >= FEWEST_COUNTED;
        let wanted = if is_long { (run.len().ilog2() + 1).next_multiple_of(WIDEST_DIGIT).min(32) } else { 32 };
        let differing = (highest - lowest).ilog2() + 1;
        let dropped = differing.saturating_sub(wanted);
        for (item, word) in run.iter_mut().zip(&words) {
            *item = (word - lowest) >> dropped << 32 | number(*item) as u64;
        }
        match is_long {
            true => sort_by_counting(run, &mut words, differing - dropped),
            false => run.sort_unstable(),
        }
        let mut start = range.start;
        for equal in run.chunk_by(|a, b| a >> 32 == b >> 32) {
            if equal.len() > 1 {
                waiting.push((start..start + equal.len(), depth + usize::from(dropped == 0)));
            }
            start += equal.len();
        }
    }
    // The last run was taken first.
    ties.reverse();
    Sorted { order: items.into_iter().map(number).collect(), ties }
}

/// Sorts by the lowest `bits` of each item's high half, and keeps equal ones in order. `spare` is as long as `items`.
fn sort_by_counting(items: &mut [u64], spare: &mut [u64], bits: u32) {
    let passes = bits.div_ceil(WIDEST_DIGIT);
    let width = bits.div_ceil(passes);
    let (mut from, mut to, mut starts) = (items, spare, vec![0usize; 1 << width]);
    for pass in 0..passes {
        let digit = |item: u64| (item >> (32 + pass * width)) as usize & ((1 << width) - 1);
        starts.fill(0);
        from.iter().for_each(|&item| starts[digit(item)] += 1);
        starts.iter_mut().fold(0, |total, count| total + std::mem::replace(count, total));
        for &item in &*from {
            let start = &mut starts[digit(item)];
            to[*start] = item;
            *start += 1;
        }
        (from, to) = (to, from);
    }
    if passes % 2 == 1 {
        to.copy_from_slice(from);
    }
}

#[test]
fn it_sorts_as_a_stable_comparison_does() {
    let mut random = fastrand::Rng::with_seed(1);
    for len in [0, 1, 2, 3, 40, FEWEST_COUNTED - 1, FEWEST_COUNTED, 3000].repeat(12) {
        // The bits that vary are few or many, and anywhere in a word.
        let mask = |_| (u64::MAX >> random.u32(..64)).rotate_left(random.u32(..64)) * u64::from(random.u8(..4) > 0);
        let (masks, base) = ([0; 3].map(mask), random.u64(..));
        let items: Vec<_> = (0..len).map(|_| masks.map(|mask| base ^ (random.u64(..) & mask))).collect();
        let Sorted { order, ties } = sort(len, &|item, depth| items[item].get(depth).copied());

        let mut expected: Vec<_> = (0..len).collect();
        expected.sort_by_key(|&item| items[item]);
        assert_eq!(order, expected);
        let runs = expected.chunk_by(|&a, &b| items[a] == items[b]).filter(|run| run.len() > 1);
        assert!(ties.into_iter().map(|tie| &order[tie]).eq(runs));
    }
}
