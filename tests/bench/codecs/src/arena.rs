//! `Arena` beside slotmap's `SlotMap`.

use std::hint::black_box;
use std::time::Instant;

use racing::{Work, race, timed};

use crate::Options;

const ELEMENTS: u64 = 100_000;

/// The two have the same method names, and no trait in common.
macro_rules! operations {
    ($new:expr) => {{
        let filled = || {
            let mut collection = $new;
            let mut keys: Vec<_> = (0..ELEMENTS).map(|number| collection.insert([number; 4])).collect();
            fastrand::Rng::with_seed(5).shuffle(&mut keys);
            (collection, keys)
        };
        let ((full, keys), (mut holed, holes), (mut churned, mut churned_keys)) = (filled(), filled(), filled());
        holes.iter().step_by(4).for_each(|&key| assert!(holed.remove(key).is_some()));
        let operations: [Work<'_>; 5] = [
            timed(|| {
                let mut collection = $new;
                (0..ELEMENTS).for_each(|number| _ = black_box(collection.insert([number; 4])));
                collection
            }),
            timed(move || keys.iter().filter_map(|&key| black_box(&full).get(key)).map(|value| value[0]).sum::<u64>()),
            timed(move || black_box(&holed).values().map(|value| value[0]).sum::<u64>()),
            Box::new(move || {
                let ((mut collection, keys), start) = (filled(), Instant::now());
                keys.iter().for_each(|&key| _ = black_box(collection.remove(key)));
                start.elapsed()
            }),
            timed(move || {
                for keys in churned_keys.chunks_mut(100) {
                    keys.iter().for_each(|&key| _ = black_box(churned.remove(key)));
                    keys.iter_mut().for_each(|key| *key = churned.insert([0; 4]));
                }
            }),
        ];
        operations
    }};
}

pub fn compare(options: &Options) {
    println!("\n| {ELEMENTS} elements of 32 bytes | SlotMap | Arena |\n|---|---|---|");
    let names = ["insert", "get at random", "iterate, a quarter vacant", "remove at random", "remove and refill"];
    let pairs = operations!(slotmap::SlotMap::new()).into_iter().zip(operations!(savegame::Arena::new()));
    for (name, (theirs, ours)) in names.into_iter().zip(pairs) {
        let timings = race(&mut [theirs, ours], options.budget);
        println!("| {name} | {:.0?} | {:.2} |", timings[0].time, timings[1].ratio);
    }
}
