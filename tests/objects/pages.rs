//! A ledger that is saved in pages costs what has changed, and loads as the whole one would.

use savegame::objects::{Region, SafeRef, Status};
use savegame::{Error, ErrorKind, digest};
use savegame_test_support::assert_mentions;

use crate::game::Spot::{Hand, Tile};
use crate::game::*;

/// A saved world whose regions are all unloaded.
struct Saved {
    items: Items,
    files: Files,
    pages: Pages,
    /// One object of each region.
    samples: Vec<SafeRef<Item>>,
}

impl Saved {
    fn new(regions: i32, objects_in_each: usize) -> Self {
        let (items, files, pages, samples) = Default::default();
        let mut this = Self { items, files, pages, samples };
        for key in 0..regions {
            this.items.load(Region::new(key)).unwrap();
            let coins = (0..objects_in_each).map(|_| put_tracked(&mut this.items, item("coin"), Tile(key * 10)));
            this.samples.extend(coins.last());
        }
        this.leave(&Vec::from_iter(0..regions));
        this
    }

    fn leave(&mut self, keys: &[i32]) -> Vec<u64> {
        let written = self.pages.leave(&mut self.files, &mut self.items, keys);
        self.items.end_turn();
        written
    }

    /// Enters a region, merges a tracked coin into one there, and leaves. Returns the bytes written.
    fn visit(&mut self, key: i32) -> usize {
        self.files.load(&mut self.items, key);
        let coin = put_tracked(&mut self.items, item("coin"), Hand);
        merge(&mut self.items, coin, self.samples[key as usize]);
        self.leave(&[key]).iter().map(|number| self.pages.0[number].len()).sum::<usize>() + self.files.0[&key].len()
    }

    #[track_caller]
    fn assert_loads(&self) {
        assert_eq!(digest(&self.pages.load()).unwrap(), digest(&self.items).unwrap());
    }
}

/// `TRACKED_OBJECTS=10000` compares that many with a million.
#[test]
fn leaving_a_region_writes_at_most_twice_as_much_with_a_hundred_times_the_objects() {
    let objects = std::env::var("TRACKED_OBJECTS").map_or(1000, |objects| objects.parse().unwrap());
    let [small, large] = [objects / 100, objects].map(|regions| {
        let mut world = Saved::new(regions, 100);
        assert_eq!(world.items.tracked(), regions as usize * 100);
        (0..20).map(|visit| world.visit(visit * 7919 % regions)).max().unwrap()
    });
    println!(
        "leaving a region wrote at most {small} bytes among {objects} objects, and {large} among 100 times as many"
    );
    assert!(large <= 2 * small, "{small} bytes, then {large}");
}

#[test]
fn a_restart_writes_no_page_again_and_a_whole_ledger_writes_them_all() {
    let mut world = Saved::new(20, 50);
    world.items = world.pages.load();
    assert_eq!(world.leave(&[]), [0]);

    world.pages.0 = [(0, savegame::to_bytes(&world.items).unwrap())].into();
    world.items = world.pages.load();
    assert_eq!(world.leave(&[]).len(), 11);
    world.assert_loads();
}

#[test]
fn random_travel_always_loads_and_does_not_pile_up_pages() {
    for seed in 0..2 {
        let (mut world, mut rng) = (Saved::new(30, 30), fastrand::Rng::with_seed(seed));
        for _ in 0..100 {
            let (key, items) = (rng.i32(0..30), &mut world.items);
            match (items.is_loaded(&key), rng.u8(..8)) {
                (_, 0) => world.items = world.pages.load(),
                (false, _) => world.files.load(items, key),
                (true, 1) => items.attempt_each_at(&Tile(key * 10), |_, _| None).unwrap(),
                (true, 2) => (0..rng.usize(..200)).for_each(|_| _ = put_tracked(items, item("coin"), Tile(key * 10))),
                (true, 3) => world.files.unload(items, key),
                (true, _) => _ = world.leave(&[key]),
            }
            world.leave(&[]);
            world.assert_loads();
        }
        assert!(world.pages.0.len() <= 16, "{} pages", world.pages.0.len());
    }
}

#[test]
fn a_commit_that_failed_is_made_good_whether_or_not_it_reached_the_disk() {
    for reached_the_disk in [false, true] {
        let mut world = Saved::new(5, 50);
        world.items.load(Region::new(9)).unwrap();
        put_tracked(&mut world.items, item("crown"), Tile(90));
        let mut pages = world.pages.clone();
        let failed = world.items.unload_together(&[9], |_, remaining| {
            pages.write(remaining).and(Err::<(), _>(Error::custom("the sync failed")))
        });
        assert!(failed.is_err());
        if reached_the_disk {
            world.pages = pages;
        }
        world.leave(&[]);
        world.assert_loads();
    }
}

#[test]
fn a_page_from_another_moment_is_detected_and_can_be_done_without() {
    let mut world = Saved::new(70, 70);
    let earlier = world.pages.clone();
    world.visit(1);
    let sound = world.pages.clone();
    let faults = [
        (Some(earlier.0[&2].clone()), ErrorKind::Stale, "page 2 or one a multiple of 64 after it was not saved with"),
        (None, ErrorKind::Stale, "page 2 is missing"),
        (Some(sound.0[&3].clone()), ErrorKind::Stale, "page 2 holds page 3"),
        (Some(sound.0[&2][..100].to_vec()), ErrorKind::Damaged, ""),
        (Some(vec![b'x'; 100]), ErrorKind::NotASave, ""),
    ];
    for (bytes, kind, problem) in faults {
        let (mut pages, mut files) = (sound.clone(), world.files.clone());
        pages.0.remove(&2);
        pages.0.extend(bytes.map(|bytes| (2, bytes)));
        let error = Items::load_pages(|number| pages.read(number)).unwrap_err();
        assert_eq!(error.kind(), kind);
        assert_mentions(&error, &[problem]);

        let mut items = Items::restore_pages(|number| pages.read(number)).unwrap().unwrap();
        let lost = (0..70).filter(|&key| items.status(world.samples[key]) == Status::Destroyed);
        assert_eq!(lost.collect::<Vec<_>>(), [1, 65]);
        assert_eq!(items.load(files.read(1)).unwrap_err().kind(), ErrorKind::Stale);
        items.restore(files.read(1)).unwrap();
        assert_eq!(items.iter().count(), 70);
        pages.leave(&mut files, &mut items, &[1]);
        assert_eq!(digest(&pages.load()).unwrap(), digest(&items).unwrap());
    }
}

#[test]
fn a_failing_disk_is_not_taken_for_a_lost_page() {
    let world = Saved::new(2, 1);
    let read = |number| if number == 0 { world.pages.read(0) } else { Err(Error::custom("the drive is gone")) };
    assert_mentions(&Items::restore_pages(read).unwrap_err(), &["the drive is gone"]);
}

#[test]
fn only_a_ledger_with_no_pages_at_all_reads_as_unsaved() {
    assert!(Items::load_pages(|_| Ok(None)).unwrap().is_none());
    let mut pages = Saved::new(1, 1).pages;
    pages.0.remove(&0);
    assert_mentions(&Items::load_pages(|number| pages.read(number)).unwrap_err(), &["page 0 is missing"]);
}

#[test]
fn a_page_never_loads_as_the_whole_ledger() {
    let error = savegame::from_bytes::<Items>(&Saved::new(1, 1).pages.0[&0]).unwrap_err();
    assert_mentions(&error, &["Objects::load_pages"]);
}
