//! Timing several pieces of work in turns, so that the machine's moods hit all of them alike.

use std::hint::black_box;
use std::rc::Rc;
use std::time::{Duration, Instant};

use crate::codecs::Codec;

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

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

pub const JOBS: [&str; 4] = ["save fresh", "save reused", "load fresh", "load reused"];

/// A codec that is ready to do each of the `JOBS` on one value.
pub struct Entrant<'a> {
    pub size: usize,
    pub jobs: [Work<'a>; 4],
}

impl<'a> Entrant<'a> {
    /// Checks the round trip, with fresh buffers and with reused ones. It saves a copy of its own,
    /// since codecs that shared one would keep it in the cache for each other.
    pub fn new<C: Codec<T> + 'a, T: PartialEq + Clone + 'a>(value: &T) -> Self {
        let value = Rc::new(value.clone());
        let (mut saver, mut loader, mut bytes) = (C::default(), C::default(), Vec::new());
        for _ in 0..2 {
            saver.save(&value, &mut bytes);
            assert!(loader.load(&bytes) == *value, "{} loaded another value", std::any::type_name::<C>());
        }
        let (size, mut out, copy) = (bytes.len(), bytes.clone(), bytes.clone());
        let shared = Rc::clone(&value);
        let save_fresh = move || {
            let mut out = Vec::new();
            C::default().save(&shared, &mut out);
            out
        };
        let jobs = [
            timed(save_fresh),
            timed(move || saver.save(&value, black_box(&mut out))),
            timed(move || C::default().load(black_box(&copy))),
            timed(move || loader.load(black_box(&bytes))),
        ];
        Self { size, jobs }
    }
}
