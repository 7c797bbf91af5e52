//! A storage of the game's own, in which another program writes in the middle of a save.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use savegame::Saver;
use savegame::slots::{SlotStatus, Slots};
use savegame::storage::{Memory, Open, Storage, StorageFile};
use savegame_test_support::assert_mentions;

use crate::common::*;

/// Its files cannot be locked, as on Android, and another program runs before each call.
struct Shared<F>(Memory, F);

struct WithoutLocks(Box<dyn StorageFile>);

impl<F: Fn() + Send + Sync> Storage for Shared<F> {
    fn open(&self, path: &Path, how: Open) -> io::Result<Box<dyn StorageFile>> {
        self.1();
        Ok(Box::new(WithoutLocks(self.0.open(path, how)?)))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        // The instant between the last check and the rename that publishes a save is not covered.
        if from.extension().is_none_or(|extension| extension != "tmp") {
            self.1();
        }
        self.0.rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.1();
        self.0.remove(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        self.1();
        self.0.list(folder)
    }

    fn create_folder(&self, folder: &Path) -> io::Result<()> {
        self.1();
        self.0.create_folder(folder)
    }

    fn sync_folder(&self, folder: &Path) -> io::Result<()> {
        self.1();
        self.0.sync_folder(folder)
    }
}

impl StorageFile for WithoutLocks {
    fn size(&self) -> io::Result<u64> {
        self.0.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.0.read_at(offset, buffer)
    }

    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.0.write_at(offset, bytes)
    }

    fn truncate(&self, size: u64) -> io::Result<()> {
        self.0.truncate(size)
    }

    fn sync(&self) -> io::Result<()> {
        self.0.sync()
    }

    fn try_lock(&self) -> io::Result<bool> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[test]
fn slots_work_where_files_cannot_be_locked() {
    let mut slots = Slots::open_in(Arc::new(Shared(Memory::new(), || {})), FOLDER).unwrap();
    save_turns(&mut slots, "hero", 1..4);
    slots.copy("hero", "Twin").unwrap();
    assert_eq!((turn_in(&mut slots, "hero"), turn_in(&mut slots, "Twin")), (Some(3), Some(3)));
}

#[test]
fn a_slots_file_is_there_at_every_moment_of_a_save() {
    let (memory, absences) = (Memory::new(), Arc::new(AtomicI64::new(0)));
    memory.write("saves/hero.sav", from_another_device("hero", 1)).unwrap();
    let (watched, count) = (memory.clone(), Arc::clone(&absences));
    let watch = move || _ = count.fetch_add(watched.read("saves/hero.sav").is_err().into(), Ordering::Relaxed);
    let mut slots = Slots::open_in(Arc::new(Shared(memory.clone(), watch)), FOLDER).unwrap();
    save_turns(&mut slots, "hero", 2..5);
    for replacement in [from_another_device("hero", 50), b"damaged".to_vec()] {
        memory.write("saves/hero.sav", replacement).unwrap();
        save_turns(&mut slots, "hero", [5]);
    }
    assert_eq!(absences.load(Ordering::Relaxed), 0);
}

#[test]
fn a_read_only_handle_lists_and_loads_whenever_the_game_saves() {
    for (moment, moves) in (0..12).flat_map(|moment| [(moment, false), (moment, true)]) {
        let (memory, countdown) = (Memory::new(), AtomicI64::new(moment));
        save_turns(&mut Slots::open_in(Arc::new(memory.clone()), FOLDER).unwrap(), "hero", [1, 2]);
        let games = memory.clone();
        let game = move || match (countdown.fetch_sub(1, Ordering::Relaxed), moves) {
            // As a game does whose file is open, and as one built on 0.1.0 always does.
            (0, true) => games.rename("saves/hero.sav".as_ref(), "saves/hero.2.bak".as_ref()).unwrap(),
            (0, false) => {
                let mut slots = Slots::open_in(Arc::new(games.clone()), FOLDER).unwrap();
                slots.save("hero", &world_of_size(3, 900), details()).unwrap();
            }
            _ => {}
        };
        let mut tool = Slots::open_read_only(Arc::new(Shared(memory, game)), FOLDER).unwrap();
        assert!(moves || listed(&tool, "hero").status() == SlotStatus::Ready, "moment {moment}");
        assert!(matches!(turn_in(&mut tool, "hero"), Some(2 | 3)), "moment {moment}");
    }
}

/// A slot that holds turn 1, and that a cloud client replaces whenever the countdown is in `moments`.
fn with_a_cloud_client(moments: std::ops::RangeInclusive<i64>) -> (Slots, Arc<AtomicI64>) {
    let (memory, theirs) = (Memory::new(), from_another_device("hero", 50));
    let countdown = Arc::new(AtomicI64::new(i64::MAX));
    let (cloud, left) = (memory.clone(), Arc::clone(&countdown));
    let storage = Shared(memory, move || {
        if moments.contains(&left.fetch_sub(1, Ordering::Relaxed)) {
            cloud.write("saves/hero.sav", theirs.clone()).unwrap();
        }
    });
    let mut slots = Slots::open_in(Arc::new(storage), FOLDER).unwrap().saver(Saver::new().game("hollow", 1));
    save_turns(&mut slots, "hero", [1]);
    (slots, countdown)
}

#[test]
fn a_replacement_at_any_moment_of_a_save_is_reported_and_kept() {
    for moment in 0.. {
        let (mut slots, countdown) = with_a_cloud_client(0..=0);
        countdown.store(moment, Ordering::Relaxed);
        let first = slots.save("hero", &world(2), details()).unwrap();
        if countdown.swap(-1, Ordering::Relaxed) >= 0 {
            return assert!(moment > 10);
        }
        let conflict = first.conflict.or(slots.save("hero", &world(3), details()).unwrap().conflict);
        save_turns(&mut slots, "hero", 4..7);
        assert_eq!(conflict.and_then(|name| turn_in(&mut slots, &name)), Some(50), "moment {moment}");
    }
}

#[test]
fn a_program_that_never_stops_replacing_a_slot_fails_the_save() {
    let (mut slots, countdown) = with_a_cloud_client(i64::MIN..=0);
    countdown.store(0, Ordering::Relaxed);
    assert_mentions(&slots.save("hero", &world(2), details()).unwrap_err(), &["hero.sav", "keeps replacing"]);
    assert_eq!(turn_in(&mut slots, "hero"), Some(50));
}
