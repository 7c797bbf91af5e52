//! The fuzz targets' checks, over the inputs that fuzzing found and over seeded mutations.

use std::panic::catch_unwind;

use fastrand::Rng;

use crate::harness::{TARGETS, Target};

const MUTATIONS: usize = 1500;

fn check(target: &Target, input: &[u8]) -> bool {
    catch_unwind(|| (target.check)(input)).unwrap_or_else(|_| panic!("`{}` failed on {input:?}", target.name))
}

fn mutate(input: &mut Vec<u8>, rng: &mut Rng) {
    // Counts and codecs are near the front.
    let end = if rng.bool() { input.len() } else { input.len().min(48) };
    let at = rng.usize(..end);
    match rng.u8(..7) {
        0 => input[at] ^= 1 << rng.u8(..8),
        1 => input[at] = input[at].wrapping_add_signed(rng.i8(-2..=2)),
        2 => input[at] = rng.choice([0, 1, 32, 127, 128, 255]).unwrap(),
        3 => input.insert(at, rng.u8(..)),
        4 => drop(input.splice(at..=at, [0xff, 0xff, 0xff, 0xff, 0x0f])),
        5 => drop(input.splice(at..at, input[at..].iter().take(rng.usize(..12)).copied().collect::<Vec<_>>())),
        _ if input.len() > 1 => drop(input.remove(at)),
        _ => {}
    }
}

#[test]
fn every_seed_is_accepted() {
    for target in TARGETS {
        (target.seeds)().iter().for_each(|seed| assert!(check(target, seed), "`{}` refused {seed:?}", target.name));
    }
}

#[test]
fn mutated_seeds_are_refused_or_read_faithfully() {
    for target in TARGETS {
        let (seeds, mut rng, mut accepted) = ((target.seeds)(), Rng::with_seed(1), 0);
        for _ in 0..MUTATIONS {
            let mut input = rng.choice(&seeds).unwrap().clone();
            (0..rng.u8(1..4)).for_each(|_| mutate(&mut input, &mut rng));
            accepted += usize::from(check(target, &input));
        }
        // Otherwise the oracle, or the refusals, would have gone untried.
        assert!((10..MUTATIONS - 10).contains(&accepted), "`{}` accepted {accepted}", target.name);
    }
}
