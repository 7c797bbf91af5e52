//! The game's code runs in the same order with windows and without, also when a load ends early.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::catch_unwind;

use savegame::__private::without_batching;
use savegame::{Arena, Error, Load, LoadContext, Result, Save};

thread_local! {
    static EVENTS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

fn note(event: String) -> u16 {
    EVENTS.with_borrow_mut(|events| events.push(event));
    0
}

const FAILS: u16 = 1000;
const PANICS: u16 = 1001;

#[derive(Save)]
struct OldShip {
    number: u16,
    name: String,
    crew: Vec<Sailor>,
    guests: Vec<Sailor>,
    flag: u16,
}

#[derive(Load)]
#[migrate(2, _ = note(format!("migrate {number}")))]
struct Ship {
    number: u16,
    name: String,
    crew: Vec<Sailor>,
    guests: Vec<Sailor>,
    #[until(2, ty = u16)]
    flag: u8,
    #[save(skip = note("skip".to_owned()))]
    _wake: u16,
}

impl Drop for Ship {
    fn drop(&mut self) {
        note(format!("drop {} {} {} {} {}", self.number, self.name, self.crew.len(), self.guests.len(), self.flag));
    }
}

#[derive(Save, Load)]
#[save(on_load = Self::board)]
struct Sailor(u16);

impl Sailor {
    fn board(&mut self, _: &mut LoadContext) -> Result<()> {
        note(format!("board {}", self.0));
        assert_ne!(self.0, PANICS);
        if self.0 == FAILS { Err(Error::custom("seasick")) } else { Ok(()) }
    }
}

impl Drop for Sailor {
    fn drop(&mut self) {
        note(format!("ashore {}", self.0));
    }
}

fn events<T: Load>(old: &impl Save) -> (Vec<String>, Option<Result<(), String>>) {
    let bytes = savegame::to_bytes(old).unwrap();
    EVENTS.take();
    let outcome = catch_unwind(|| savegame::from_bytes::<T>(&bytes).map(drop).map_err(|error| error.to_string()));
    (EVENTS.take(), outcome.ok())
}

#[track_caller]
fn assert_same_events<T: Load>(old: &impl Save, ends_early: bool) {
    let (batched, outcome) = events::<T>(old);
    assert_eq!(outcome != Some(Ok(())), ends_early);
    assert_eq!((batched, outcome), without_batching(|| events::<T>(old)));
}

#[test]
fn hooks_expressions_and_drops_keep_their_order() {
    for (guest, flag) in [(0, 0), (FAILS, 0), (PANICS, 0), (0, 300)] {
        for odd_one in [3, 40, 256] {
            let ship = |number: u16| OldShip {
                number,
                name: format!("ship {number}"),
                crew: (0..number % 3).map(Sailor).collect(),
                guests: vec![Sailor(number), Sailor(if number == odd_one { guest } else { 0 })],
                // A later fault, which must not be reported in an earlier one's stead.
                flag: if number == odd_one { flag } else { u16::from(number > odd_one) * guest },
            };
            let (ships, ends_early) = (|| (0..300).map(ship), (guest, flag) != (0, 0));
            assert_same_events::<Vec<Ship>>(&ships().collect::<Vec<_>>(), ends_early);
            assert_same_events::<Arena<Ship>>(&ships().collect::<Arena<_>>(), ends_early);
            assert_same_events::<BTreeMap<usize, Ship>>(&ships().enumerate().collect::<BTreeMap<_, _>>(), ends_early);
            assert_same_events::<Vec<Option<Box<Ship>>>>(&ships().map(Some).collect::<Vec<_>>(), ends_early);
        }
    }
}
