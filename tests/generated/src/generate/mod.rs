//! Makes a family from a seed, and prints it as Rust.
//!
//! Types and changes are proposed freely, and thrown away unless `rules` says that they would compile.

mod changes;
mod definitions;
mod moves;
mod rules;
mod source;
mod types;
mod undeclared;

use clap::ValueEnum;
use fastrand::Rng;

pub use source::source;

use crate::model::{Call, Family, Release, Shape, Ty};

/// Which library a family is for.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Dialect {
    Today,
    /// Only what compiles against 0.1.0.
    Released,
    /// Only what 0.1.0 also writes rightly.
    Stored,
}

struct Generator {
    rng: Rng,
    dialect: Dialect,
    /// Fields, variants and helpers all draw on one count. It starts above the ids of std's variants.
    last_id: usize,
    results: Vec<Shape>,
    narrows: bool,
    /// For each of the first release's types, whether it can be a key.
    keys: Vec<bool>,
    /// The types of shared objects.
    pointees: Vec<Ty>,
    /// The spelling of the one kind of entity, if there is a roster.
    entity: Option<&'static str>,
}

pub fn family(seed: u64, dialect: Dialect) -> Family {
    // Nearby seeds would otherwise start alike.
    let mut rng = Rng::with_seed(Rng::with_seed(seed).u64(..));
    let mut generator = Generator {
        narrows: rng.u8(..4) == 0,
        rng,
        dialect,
        last_id: 9,
        results: Vec::new(),
        keys: Vec::new(),
        pointees: Vec::new(),
        entity: None,
    };
    let count = generator.pick([2, 2, 2, 3, 3, 3, 3, 3, 3, 4]).expect("there is a choice");
    let mut releases = vec![generator.until_valid(|generator| Some(generator.first_release()))];
    while releases.len() < count {
        releases.push(generator.next_release(&releases[releases.len() - 1], releases.len() + 1 == count));
    }
    let undeclared = generator.until_valid(|generator| generator.undeclared_change(&releases[count - 1]));
    Family { seed, releases, undeclared, results: generator.results, narrows: generator.narrows }
}

impl Generator {
    fn until_valid(&mut self, mut propose: impl FnMut(&mut Self) -> Option<Release>) -> Release {
        loop {
            if let Some(release) = propose(self).filter(|release| rules::allow(release, self.dialect)) {
                return release;
            }
        }
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn pick<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        self.rng.choice(choices.into_iter().collect::<Vec<_>>())
    }

    fn pick_weighted<T: Copy>(&mut self, choices: impl IntoIterator<Item = (u32, T)>) -> Option<T> {
        self.pick(choices.into_iter().flat_map(|(weight, choice)| std::iter::repeat_n(choice, weight as usize)))
    }

    fn id(&mut self) -> usize {
        self.last_id += 1;
        self.last_id
    }

    /// A new expression that gives a `ty`.
    fn call(&mut self, ty: &Ty, inputs: Vec<usize>) -> Call {
        self.results.push(ty.shape.clone());
        Call { id: self.results.len() - 1, inputs, can_fail: self.chance(60), takes_context: self.chance(25) }
    }
}
