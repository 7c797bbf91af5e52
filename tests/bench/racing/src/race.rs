//! Timing several pieces of work in turns, so that the machine's moods hit all of them alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// Does some work once, and returns how long its timed part took.
pub type Work<'a> = Box<dyn FnMut() -> Duration + 'a>;

/// Short work is repeated until a sample takes this long.
const SHORTEST_SAMPLE: Duration = Duration::from_millis(1);

/// The result is dropped after the clock stops.
pub fn timed<'a, T>(mut work: impl FnMut() -> T + 'a) -> Work<'a> {
    Box::new(move || {
        let start = Instant::now();
        let _result = black_box(work());
        start.elapsed()
    })
}

/// Medians over the rounds.
#[derive(Clone, Copy)]
pub struct Timing {
    pub time: Duration,
    /// To the first piece of work, in the same round.
    pub ratio: f64,
}

/// Runs at least five rounds, and as many more as fit in `budget`. Each has another order.
pub fn race(works: &mut [Work<'_>], budget: Duration) -> Vec<Timing> {
    let (start, mut random) = (Instant::now(), fastrand::Rng::with_seed(0));
    let mut order: Vec<usize> = (0..works.len()).collect();
    let mut samples = vec![Vec::new(); works.len()];
    while samples[0].len() < 5 || start.elapsed() < budget {
        random.shuffle(&mut order);
        for &index in &order {
            let (mut total, mut runs) = (Duration::ZERO, 0);
            while total < SHORTEST_SAMPLE {
                total += works[index]();
                runs += 1;
            }
            samples[index].push(total.as_secs_f64() / f64::from(runs));
        }
    }
    let timing = |own: &Vec<f64>| Timing {
        time: Duration::from_secs_f64(median(own.clone())),
        ratio: median(own.iter().zip(&samples[0]).map(|(own, first)| own / first).collect()),
    };
    samples.iter().map(timing).collect()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
