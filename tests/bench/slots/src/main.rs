//! Times a quicksave among 10 slots and among 1,000, with and without thumbnails, on the real disk.
//!
//! The folders take turns, so that they meet the same noise. They are made under `TMPDIR`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use savegame::Result;
use savegame::slots::{Details, Slots};
use tempfile::TempDir;

const ROUNDS: usize = 51;
const THUMBNAIL: usize = 100_000;
const WORLD: usize = 100_000;

struct Case {
    count: usize,
    thumbnail: usize,
    slots: Slots,
    quicksaves: Vec<Duration>,
    listings: Vec<Duration>,
    _folder: TempDir,
}

fn noise(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    bytes
}

impl Case {
    fn new(count: usize, thumbnail: usize) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let mut slots = Slots::open(folder.path())?;
        for number in 0..count {
            slots.save(&format!("slot-{number}"), &number, Details::new().thumbnail(noise(thumbnail)))?;
        }
        Ok(Self { count, thumbnail, slots, quicksaves: Vec::new(), listings: Vec::new(), _folder: folder })
    }

    fn run(&mut self, world: &[u8]) -> Result<()> {
        let details = Details::new().thumbnail(noise(THUMBNAIL));
        let start = Instant::now();
        self.slots.quicksave(world, details)?;
        self.quicksaves.push(start.elapsed());

        let start = Instant::now();
        black_box(self.slots.list()?);
        self.listings.push(start.elapsed());
        Ok(())
    }
}

fn median_ms(times: &mut [Duration]) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
}

fn main() -> Result<()> {
    let mut cases = [Case::new(10, THUMBNAIL)?, Case::new(1000, THUMBNAIL)?, Case::new(1000, 0)?];
    let world = noise(WORLD);
    for _ in 0..ROUNDS {
        cases.iter_mut().try_for_each(|case| case.run(&world))?;
    }

    let base = median_ms(&mut cases[0].quicksaves);
    println!(
        "| Other slots | Bytes in each thumbnail | Quicksave | Ratio to the first row | Listing, which reads them |"
    );
    println!("|---:|---:|---:|---:|---:|");
    for case in &mut cases {
        let (quicksave, listing) = (median_ms(&mut case.quicksaves), median_ms(&mut case.listings));
        let ratio = quicksave / base;
        println!("| {} | {} | {quicksave:.2} ms | {ratio:.2} | {listing:.2} ms |", case.count, case.thumbnail);
    }
    Ok(())
}
