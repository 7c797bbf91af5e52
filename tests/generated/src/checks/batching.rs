//! Nothing that a game can observe depends on batching: not the digest, the values or the error, nor
//! the order of its hooks, expressions and drops.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use savegame::{Limits, Loader};

use super::Switch;
use super::cases::Case;
use super::loading::Saved;
use super::subject::Subject;
use crate::bridge::{Event, Game, Happening, Showing};
use crate::model::{Release, Shape, State, Value};

/// What a save or a load gave, or its error, and what the game saw meanwhile.
struct Outcome<T> {
    result: Result<T, String>,
    events: Vec<Event>,
}

pub fn check(subject: &mut Subject, case: &Case, saved: &Saved, without_batching: Option<Switch>) {
    let mut comparison = Comparison { subject, case, saved, without_batching, rng: Rng::with_seed(case.seed) };
    comparison.saves(None);
    let last = comparison.subject.family.releases.len() - 1;
    for release in BTreeSet::from([case.release, last]) {
        comparison.loads(release);
    }
    if case.plan.outer < 100 {
        comparison.under_a_depth_limit();
        comparison.without_some_content(last);
    }
}

struct Comparison<'a> {
    subject: &'a mut Subject,
    case: &'a Case,
    saved: &'a Saved,
    without_batching: Option<Switch>,
    rng: Rng,
}

impl Comparison<'_> {
    /// Does the work with batching and, if the library has the switch, row by row.
    fn both<T>(&mut self, mut work: impl FnMut(&mut Subject) -> Outcome<T>) -> (Outcome<T>, Option<Outcome<T>>) {
        let (batched, mut unbatched) = (work(self.subject), None);
        if let Some(without_batching) = self.without_batching {
            without_batching(&mut || unbatched = Some(work(self.subject)));
        }
        (batched, unbatched)
    }

    fn ensure_same<T>(&mut self, batched: &Outcome<T>, unbatched: &Outcome<T>) {
        let errors = [batched, unbatched].map(|outcome| outcome.result.as_ref().err());
        let details = || format!("batched: {:?}\nrow by row: {:?}", errors[0], errors[1]);
        self.subject.ensure("batching gives the same error", errors[0] == errors[1], details);

        // The order of a hash map whose keys are addresses differs from one load to the next.
        let is_ordered = !self.subject.family.releases.iter().any(has_address_keys);
        let [batched, unbatched] = [batched, unbatched].map(|outcome| {
            let (mut drops, others): (Vec<_>, Vec<_>) =
                outcome.events.iter().partition(|event| !is_ordered && event.happening == Happening::Drop);
            drops.sort_unstable();
            [others, drops].concat()
        });
        self.subject.ensure("batching gives the same events in the same order", batched == unbatched, || {
            let first = batched.iter().zip(&unbatched).take_while(|(a, b): &(&Event, &Event)| a == b).count();
            let excerpt = |events: &[Event]| {
                format!("{} events, {:?}", events.len(), &events[first..events.len().min(first + 3)])
            };
            format!("from event {first}\nbatched: {}\nrow by row: {}", excerpt(&batched), excerpt(&unbatched))
        });
    }

    /// Whether the value saves.
    fn saves(&mut self, limits: Option<Limits>) -> bool {
        let release = self.case.release;
        let built = self.subject.build(release, &self.saved.state, false);
        let (batched, unbatched) = self.both(|subject| {
            let mut saver = subject.new_saver(release).limits(limits.unwrap_or_default());
            let (bytes, events) = Game::observe(None, || built.world.save(&mut saver));
            let digest =
                bytes.and_then(|bytes| savegame::inspect::SaveFile::from_bytes(bytes, Limits::default())?.digest());
            Outcome { result: digest.map_err(|error| error.to_string()), events }
        });
        if let Some(unbatched) = unbatched {
            self.ensure_same(&batched, &unbatched);
            let is_same = batched.result.as_ref().ok().zip(unbatched.result.ok()).is_none_or(|(&a, b)| a == b);
            self.subject.ensure("batching gives the same digest", is_same, String::new);
        }
        batched.result.is_ok()
    }

    /// A load whose game refuses a value after this many others. The events include dropping the result.
    fn load(&mut self, release: usize, successes: Option<usize>, mut loader: Option<Loader>) -> Outcome<State> {
        let bytes = &self.saved.bytes;
        let (batched, unbatched) = self.both(|subject| {
            let load = subject.compiled.releases[release].load;
            let kept = subject.loader(release);
            let (result, events) = Game::observe(successes, || {
                load(loader.as_mut().unwrap_or(kept), bytes).map(|world| Showing::state(&*world).canonical())
            });
            Outcome { result: result.map_err(|error| error.to_string()), events }
        });
        if let Some(unbatched) = unbatched {
            self.ensure_same(&batched, &unbatched);
            if let (Ok(batched), Ok(unbatched)) = (&batched.result, &unbatched.result) {
                let difference = unbatched.difference(batched);
                let is_same = difference.is_none();
                self.subject.ensure("batching gives the same value", is_same, || difference.unwrap_or_default());
            }
        }
        batched
    }

    fn loads(&mut self, release: usize) {
        self.subject.situation = self.case.describe(release);
        let whole = self.load(release, None, None);
        if release == self.case.release && whole.result.is_ok() {
            self.each_hook_runs_once(&whole.events);
        }
        let attempts = whole.events.iter().filter(|event| event.could_fail).count();
        if attempts > 0 {
            let successes = self.rng.usize(..attempts);
            self.subject.situation += &format!(", failing after {successes} of {attempts} attempts");
            let failed = self.load(release, Some(successes), None);
            self.subject.ensure("the game's error fails a load", failed.result.is_err(), String::new);
            if whole.result.is_ok() {
                self.only_whole_values_are_dropped(release, &whole.events, &failed.events);
            }
        }
    }

    fn each_hook_runs_once(&mut self, events: &[Event]) {
        let family = self.subject.family.clone();
        let hooked = family.releases[self.case.release].defs.iter().filter(|def| def.has_hook);
        let mut expected: BTreeMap<_, _> =
            hooked.flat_map(|def| &def.variants).map(|variant| (variant.id, 0)).collect();
        let mut actual = expected.clone();
        self.saved.state.visit(&mut |value| {
            if let Value::Variant(id, _) = value {
                expected.entry(*id).and_modify(|count| *count += 1);
            }
        });
        for event in events.iter().filter(|event| event.happening == Happening::Hook) {
            *actual.entry(event.id).or_default() += 1;
        }
        let details = || format!("by variant, expected {expected:?}, found {actual:?}");
        self.subject.ensure("each value's hook runs once", expected == actual, details);
    }

    /// This needs no switch: what a failed load drops, a whole one has to drop too.
    fn only_whole_values_are_dropped(&mut self, release: usize, whole: &[Event], failed: &[Event]) {
        // A value is dropped without its helper's state if the helper before that one fails.
        let release = &self.subject.family.releases[release];
        if release.defs.iter().all(|def| def.helpers.is_empty()) && !has_address_keys(release) {
            let seen = BTreeSet::from_iter(whole);
            let stray = failed.iter().find(|event| event.happening == Happening::Drop && !seen.contains(event));
            self.subject.ensure("a failed load drops only whole values", stray.is_none(), || format!("{stray:?}"));
        }
    }

    fn without_some_content(&mut self, release: usize) {
        let saved_by = &self.subject.family.releases[self.case.release];
        if saved_by.terms(&saved_by.root).iter().any(|term| term.shape == Shape::Id) {
            self.subject.situation = format!("{}, and some content removed", self.case.describe(release));
            let loader = self.subject.new_loader(release).content(&self.subject.game(release).reduced_content);
            self.load(release, None, Some(loader));
        }
    }

    /// The limit is near the value's own depth, so that some of it is over and some is not.
    fn under_a_depth_limit(&mut self) {
        fn depth(value: &Value) -> u32 {
            u32::from(matches!(value, Value::Variant(..))) + value.parts().iter().map(depth).max().unwrap_or(0)
        }
        let (release, state) = (self.case.release, &self.saved.state);
        let deepest = state.objects.iter().chain([&state.root]).map(depth).max().unwrap_or(0);
        if deepest < 2 {
            return;
        }
        let limit = self.rng.u32(deepest / 2..=deepest + 1);
        self.subject.situation = format!("{}, and a depth limit of {limit}", self.case.describe(release));
        let limits = Limits::default().max_depth(limit);
        let is_saved = self.saves(Some(limits));
        let loaded = self.load(release, None, Some(self.subject.new_loader(release).limits(limits))).result;
        let agrees = !is_saved || loaded.is_ok();
        self.subject.ensure("what saves under a limit loads under it", agrees, || loaded.err().unwrap_or_default());
    }
}

fn has_address_keys(release: &Release) -> bool {
    let is_keyed = |shape: &Shape| matches!(shape, Shape::Tuple(entry) if matches!(entry[..], [Shape::Address(_), _]));
    let mut terms = release.terms(&release.root).into_iter();
    terms.any(|term| matches!(&term.shape, Shape::Collection(collection) if is_keyed(&collection.element)))
}
