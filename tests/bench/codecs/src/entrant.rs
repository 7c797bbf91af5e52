//! The four jobs on which each codec is timed.

use std::hint::black_box;
use std::rc::Rc;

use racing::{Codec, Work, timed};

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
