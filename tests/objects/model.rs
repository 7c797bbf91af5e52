//! Seeded random play, against an oracle that never unloads or forgets anything.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use savegame::objects::{CacheRef, Detached, Place, Reason, Refused, SafeRef, Status};
use savegame_test_support::reload;

use crate::game::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    At(Spot),
    Inside(usize),
    MergedInto(usize),
    Destroyed,
}

struct Thing {
    item: Item,
    fate: Fate,
    arrival: usize,
}

#[derive(Default)]
struct Oracle {
    things: Vec<Thing>,
    unloaded: BTreeSet<i32>,
    clock: usize,
}

impl Oracle {
    fn set(&mut self, thing: usize, fate: Fate) {
        self.clock += 1;
        (self.things[thing].fate, self.things[thing].arrival) = (fate, self.clock);
    }

    fn add(&mut self, item: Item) -> usize {
        self.things.push(Thing { item, fate: Fate::Destroyed, arrival: 0 });
        self.things.len() - 1
    }

    fn with_fate(&self, fate: Fate) -> Vec<usize> {
        let mut found: Vec<_> = (0..self.things.len()).filter(|&thing| self.things[thing].fate == fate).collect();
        found.sort_by_key(|&thing| self.things[thing].arrival);
        found
    }

    fn survivor(&self, thing: usize) -> usize {
        if let Fate::MergedInto(other) = self.things[thing].fate { self.survivor(other) } else { thing }
    }

    fn spot(&self, thing: usize) -> Option<Spot> {
        match self.things[thing].fate {
            Fate::At(spot) => Some(spot),
            Fate::Inside(other) | Fate::MergedInto(other) => self.spot(other),
            Fate::Destroyed => None,
        }
    }

    fn is_loaded(&self, spot: Spot) -> bool {
        spot.region().is_none_or(|region| !self.unloaded.contains(&region))
    }

    fn encloses(&self, outer: usize, inner: usize) -> bool {
        outer == inner || matches!(self.things[inner].fate, Fate::Inside(next) if self.encloses(outer, next))
    }

    /// What is loaded, in the order in which the real thing iterates.
    fn live(&self) -> Vec<usize> {
        let mut pending: Vec<_> =
            spots().filter(|&spot| self.is_loaded(spot)).flat_map(|spot| self.with_fate(Fate::At(spot))).collect();
        pending.reverse();
        let mut live = Vec::new();
        while let Some(thing) = pending.pop() {
            live.push(thing);
            pending.extend(self.with_fate(Fate::Inside(thing)).into_iter().rev());
        }
        live
    }
}

fn spots() -> impl Iterator<Item = Spot> {
    [Spot::Hand].into_iter().chain([0, 5, 10, 15, 20, 25].map(Spot::Tile))
}

struct Game {
    items: Items,
    files: Files,
    pages: Pages,
    oracle: Oracle,
    tracked: Vec<(SafeRef<Item>, usize)>,
    /// The live things, and their real counterparts.
    live: BTreeMap<usize, CacheRef<Item>>,
    rng: Rng,
}

impl Game {
    fn pick(&mut self) -> Option<(usize, CacheRef<Item>)> {
        self.rng.choice(&self.live).map(|(&thing, &object)| (thing, object))
    }

    /// Chooses a fate for a detached thing, and the refusal that it should meet.
    fn destination(&mut self, thing: usize) -> (Fate, Option<Reason>) {
        let spot = spots().nth(self.rng.usize(..7)).unwrap();
        let (fate, other) = match (self.rng.u8(..12), self.pick()) {
            (0, _) => return (Fate::Destroyed, None),
            (1..4, Some((other, _))) => (Fate::Inside(other), other),
            (4..8, Some((other, _))) => (Fate::MergedInto(other), other),
            _ => return (Fate::At(spot), (!self.oracle.is_loaded(spot)).then_some(Reason::RegionUnloaded)),
        };
        let unlike = self.oracle.things[thing].item.name != self.oracle.things[other].item.name;
        let unstackable = (unlike && fate == Fate::MergedInto(other)).then_some(Reason::DoesNotStack);
        (fate, self.oracle.encloses(thing, other).then_some(Reason::InsideItself).or(unstackable))
    }

    fn expect(&mut self, thing: usize, fate: Fate) {
        if let Fate::MergedInto(other) = fate {
            self.oracle.things[other].item.count += self.oracle.things[thing].item.count;
            for inner in self.oracle.with_fate(Fate::Inside(thing)) {
                self.oracle.set(inner, Fate::Inside(other));
            }
        }
        self.oracle.set(thing, fate);
    }

    fn spawn(&mut self) {
        let item = stack(["coin", "sack"][self.rng.usize(..2)], self.rng.u32(1..9));
        let (thing, object) = (self.oracle.add(item.clone()), self.items.spawn(item));
        let (fate, refusal) = self.destination(thing);
        drop(send(&mut self.items, &self.live, object, fate, refusal));
        self.expect(thing, if refusal.is_none() { fate } else { Fate::Destroyed });
    }

    fn shift(&mut self, thing: usize, object: CacheRef<Item>) {
        let (fate, refusal) = self.destination(thing);
        self.items.attempt_detach(object, |items, object| send(items, &self.live, object, fate, refusal)).unwrap();
        if refusal.is_none() {
            self.expect(thing, fate);
        }
    }

    fn split(&mut self, thing: usize, object: CacheRef<Item>) {
        let whole = self.oracle.things[thing].item.clone();
        let Some(count) = self.rng.choice(1..whole.count) else { return };
        let part = self.oracle.add(Item { count, ..whole });
        let (fate, refusal) = self.destination(part);
        self.items.attempt_split(object, count, |items, part| send(items, &self.live, part, fate, refusal)).unwrap();
        self.oracle.things[thing].item.count -= count;
        self.expect(part, if refusal.is_none() { fate } else { Fate::MergedInto(thing) });
    }

    fn stream(&mut self) {
        let region = self.rng.i32(0..3);
        if self.oracle.unloaded.remove(&region) {
            self.files.load(&mut self.items, region);
        } else {
            self.oracle.unloaded.insert(region);
            match self.rng.bool() {
                true => self.files.unload(&mut self.items, region),
                false => _ = self.pages.leave(&mut self.files, &mut self.items, &[region]),
            }
        }
    }

    fn step(&mut self, restarts: bool) {
        match (self.rng.u8(..32), self.pick()) {
            (0..4, _) => self.stream(),
            (4..7, _) => self.items.end_turn(),
            (7, _) => match (restarts, self.rng.bool()) {
                (true, true) => self.items = reload(&self.items),
                (true, false) => {
                    self.pages.leave(&mut self.files, &mut self.items, &[]);
                    self.items = self.pages.load();
                }
                (false, _) => {}
            },
            (8..15, Some((thing, object))) => self.shift(thing, object),
            (15..18, Some((thing, object))) => self.split(thing, object),
            (18..23, Some((thing, object))) => self.tracked.push((self.items.safe_ref(object).unwrap(), thing)),
            (23, Some((thing, object))) => {
                self.items.destroy(object).unwrap();
                self.oracle.set(thing, Fate::Destroyed);
            }
            (24, Some((thing, object))) => {
                let opens = self.rng.choice(&self.tracked).map_or(SafeRef::NULL, |tracked| tracked.0);
                (self.items[object].opens, self.oracle.things[thing].item.opens) = (opens, opens);
            }
            _ => self.spawn(),
        }
    }

    fn check(&mut self) {
        let (items, oracle) = (&self.items, &self.oracle);
        let (expected, found): (_, Vec<_>) = (oracle.live(), items.iter().collect());
        assert_eq!(found.len(), expected.len());
        self.live = expected.iter().zip(&found).map(|(&thing, &(object, _))| (thing, object)).collect();
        for (&thing, &object) in &self.live {
            assert_eq!(
                (&items[object], items.place_of(object)),
                (&oracle.things[thing].item, oracle.spot(thing).as_ref())
            );
            let contents = oracle.with_fate(Fate::Inside(thing)).into_iter().map(|inner| self.live[&inner]);
            assert!(items.contents(object).map(|(inner, _)| inner).eq(contents));
        }
        for &(safe, thing) in &self.tracked {
            let status = match oracle.spot(thing) {
                Some(spot) if oracle.is_loaded(spot) => Status::Live,
                Some(_) => Status::Unloaded,
                None => Status::Destroyed,
            };
            assert_eq!(items.status(safe), status);
            assert_eq!(items.cache_ref(safe), self.live.get(&oracle.survivor(thing)).copied());
            assert_eq!(items.region_of(safe), oracle.spot(thing).and_then(|spot| spot.region()));
        }
    }
}

/// Sends a real object to its fate, and returns it if that is refused.
fn send(
    items: &mut Items,
    live: &BTreeMap<usize, CacheRef<Item>>,
    object: Detached<Item>,
    fate: Fate,
    refusal: Option<Reason>,
) -> Option<Detached<Item>> {
    let refused = match fate {
        Fate::At(spot) => items.place(object, spot).err(),
        Fate::Inside(other) => items.place_inside(object, live[&other]).err(),
        Fate::MergedInto(other) => items.merge(object, live[&other]).err(),
        Fate::Destroyed => None,
    };
    assert_eq!(refused.as_ref().map(Refused::reason), refusal);
    refused?.into_object()
}

fn play(seed: u64, restarts: bool) -> Game {
    let (files, pages, oracle, tracked, live) = Default::default();
    let mut game = Game { items: world(), files, pages, oracle, tracked, live, rng: Rng::with_seed(seed) };
    for _ in 0..400 {
        game.step(restarts);
        game.check();
    }
    game.items.end_turn();
    game
}

#[test]
fn random_play_matches_the_oracle_and_tracks_only_what_exists() {
    for seed in 0..30 {
        let Game { items, oracle, tracked, .. } = play(seed, true);
        let survivors = tracked.iter().map(|&(_, thing)| oracle.survivor(thing));
        let existing: BTreeSet<_> = survivors.filter(|&thing| oracle.spot(thing).is_some()).collect();
        assert_eq!(items.tracked(), existing.len(), "seed {seed}");
    }
}

#[test]
fn restarts_change_no_later_id_or_byte() {
    for seed in 100..110 {
        let (restarted, unbroken) = (play(seed, true), play(seed, false));
        assert_eq!(restarted.tracked, unbroken.tracked, "seed {seed}");
        assert!(restarted.files == unbroken.files, "seed {seed}");
        assert_eq!(savegame::to_bytes(&restarted.items).unwrap(), savegame::to_bytes(&unbroken.items).unwrap());
    }
}
