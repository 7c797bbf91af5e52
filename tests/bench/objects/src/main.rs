//! Times leaving a region among 10,000 and a million tracked objects, and unloading nested objects.
//!
//! The store is in memory, since a disk's sync would hide the difference.
//!
//! `cargo run --release --manifest-path tests/bench/objects/Cargo.toml`

use std::sync::Arc;
use std::time::Instant;

use savegame::objects::{Objects, Place, Region};
use savegame::regions::{Options, Store, Xy};
use savegame::storage::Memory;
use savegame::{Load, Result, Save};

const OBJECTS_PER_REGION: i32 = 100;
const LEDGER: u64 = 1 << 31;

#[derive(Save, Load, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Room(i32);

impl Place for Room {
    type Region = i32;

    fn region(&self) -> Option<i32> {
        Some(self.0)
    }
}

#[derive(Clone, Copy, Debug)]
enum Ledger {
    Pages,
    Whole,
}

struct World {
    store: Store<Xy>,
    items: Objects<u32, Room>,
    rooms: i32,
    ledger: Ledger,
}

impl World {
    /// Ids are dealt round the rooms, so that a room's are scattered through the ledger.
    fn new(objects: i32, ledger: Ledger) -> Result<Self> {
        let store = Options::new().storage(Arc::new(Memory::new())).open("world", Xy::new())?;
        let (mut items, rooms) = (Objects::new(), objects / OBJECTS_PER_REGION);
        (0..rooms).try_for_each(|room| items.load(Region::new(room)))?;
        for number in 0..objects {
            let item = items.spawn(number as u32);
            items.safe_ref(&item)?;
            items.place(item, Room(number % rooms))?;
        }
        let mut world = Self { store, items, rooms, ledger };
        world.leave(&Vec::from_iter(0..rooms))?;
        world.store.maintain()?;
        Ok(world)
    }

    /// Returns the ids of the records that it wrote.
    fn leave(&mut self, rooms: &[i32]) -> Result<Vec<u64>> {
        let mut written: Vec<u64> = rooms.iter().map(|&room| room as u64).collect();
        self.items.unload_together(rooms, |regions, remaining| {
            self.store.transaction(|tx| {
                regions.iter().try_for_each(|region| tx.save((*region.key(), 0), *region.key() as u64, region))?;
                match self.ledger {
                    Ledger::Whole => tx.save((0, 0), LEDGER, remaining).map(|()| written.push(LEDGER)),
                    Ledger::Pages => remaining.save_pages(|number, page| {
                        written.push(LEDGER + number);
                        tx.save((0, 0), LEDGER + number, page)
                    }),
                }
            })
        })?;
        self.items.end_turn();
        Ok(written)
    }

    /// Enters a room and changes it. Returns the microseconds that leaving takes, and its records' bytes.
    fn visit(&mut self, rng: &mut fastrand::Rng) -> Result<[f64; 2]> {
        let room = rng.i32(0..self.rooms);
        self.items.load(self.store.load((room, 0), room as u64)?.expect("every room is stored"))?;
        let (item, _) = self.items.at(&Room(room)).next().expect("every room has objects");
        self.items[item] += 1;

        let start = Instant::now();
        let written = self.leave(&[room])?;
        let (time, mut bytes) = (start.elapsed(), 0);
        for id in written {
            let key = if id < LEDGER { (room, 0) } else { (0, 0) };
            bytes += self.store.load_bytes(key, id)?.map_or(0, |record| record.len());
        }
        Ok([time.as_secs_f64() * 1e6, bytes as f64])
    }
}

/// Microseconds.
fn unload_nested(depth: u32) -> Result<f64> {
    let mut items = Objects::new();
    items.load(Region::new(0))?;
    let outermost = items.spawn(0);
    let mut container = items.place(outermost, Room(0))?;
    for number in 1..depth {
        let item = items.spawn(number);
        container = items.place_inside(item, container)?;
        items.safe_ref(container)?;
    }
    let start = Instant::now();
    items.unload(&0, |region| savegame::to_bytes(region))?;
    Ok(start.elapsed().as_secs_f64() * 1e6)
}

/// Prints the medians of pairs that were measured in turn, and their ratio.
fn report(name: &str, pairs: impl Iterator<Item = [f64; 2]> + Clone) {
    let [small, large] = [0, 1].map(|side| {
        let mut samples: Vec<f64> = pairs.clone().map(|pair| pair[side]).collect();
        samples.sort_by(f64::total_cmp);
        samples[samples.len() / 2]
    });
    println!("| {name} | {small:.0} | {large:.0} | {:.2} |", large / small);
}

fn main() -> Result<()> {
    println!("| Leaving a region | 10,000 tracked | A million | Ratio |\n|---|---:|---:|---:|");
    for (ledger, visits) in [(Ledger::Pages, 2001), (Ledger::Whole, 7)] {
        let (mut small, mut large) = (World::new(10_000, ledger)?, World::new(1_000_000, ledger)?);
        let mut rng = fastrand::Rng::with_seed(1);
        let visits = (0..visits).map(|_| Ok([small.visit(&mut rng)?, large.visit(&mut rng)?]));
        let visits = visits.collect::<Result<Vec<_>>>()?;
        for (index, unit) in ["µs", "bytes"].into_iter().enumerate() {
            report(&format!("{ledger:?}, {unit}"), visits.iter().map(|pair| pair.map(|visit| visit[index])));
        }
    }
    println!("\n| Unloading nested objects | 10,000 deep | 80,000 deep | Ratio |\n|---|---:|---:|---:|");
    let times = (0..11).map(|_| Ok([unload_nested(10_000)?, unload_nested(80_000)?])).collect::<Result<Vec<_>>>()?;
    report("µs", times.into_iter());
    Ok(())
}
