//! Files that do not load, and files that another program has replaced.

use savegame::slots::{SlotStatus, Slots};
use savegame::storage::{Fault, SimulatedDisk};
use savegame::{Error, ErrorKind, Load, LoadContext, Loader, Result, Save, Saver};
use savegame_test_support::assert_mentions;

use crate::common::*;

/// `World`, as a later release has it.
mod later {
    #[derive(savegame::Save)]
    pub struct World {
        #[since(2)]
        pub weather: u8,
    }
}

fn autosave_many_times(slots: &mut Slots) {
    (100..112).for_each(|turn| _ = slots.autosave(&world(turn), details()).unwrap());
    let newest = names(slots).remove(0);
    assert_eq!(turn_in(slots, &newest), Some(111));
}

#[test]
fn every_truncation_and_bit_flip_falls_back_to_the_backup_and_says_so() {
    let start = disk_with("hero", [1, 2]);
    let good = start.read("saves/hero.sav").unwrap();
    let cuts = (0..good.len()).map(|len| good[..len].to_vec());
    let flips = (0..good.len() * 8).map(|bit| {
        let mut bytes = good.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    });
    let others = [[&good[..], &[0]].concat(), vec![0; good.len()], b"overwritten by something else".to_vec()];
    let mut slots = open(&start);
    for bad in cuts.chain(flips).chain(others) {
        start.write("saves/hero.sav", bad).unwrap();
        let loaded = slots.load::<World>("hero").unwrap();
        assert_eq!((loaded.value.turn, loaded.slot.path()), (1, "saves/hero.1.bak".as_ref()));
        assert_mentions(&loaded.recovered.unwrap(), &["hero.sav"]);
    }
}

#[test]
fn with_every_file_damaged_the_load_fails_and_all_of_them_stay() {
    let disk = disk_with("hero", [1, 2]);
    let damaged = [damage(&disk, "saves/hero.sav"), damage(&disk, "saves/hero.1.bak")];
    let mut slots = open(&disk);
    let error = slots.load::<World>("hero").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Damaged);
    assert_mentions(&error, &["hero.sav", "no backup that loads"]);
    save_turns(&mut slots, "hero", 3..9);
    assert!(damaged.iter().all(|bytes| holds(&disk, bytes)));
}

#[test]
fn a_too_new_save_is_an_error_and_not_a_step_back_to_its_backup() {
    let disk = disk_with("hero", [1]);
    save_turns(&mut try_open(&disk, 2).unwrap(), "hero", [2]);
    assert_eq!(open(&disk).load::<World>("hero").unwrap_err().kind(), ErrorKind::TooNew);
    assert_eq!(turn_in(&mut try_open(&disk, 2).unwrap(), "hero"), Some(2));
    assert_eq!(file_names(&disk), ["hero.1.bak", "hero.sav"]);
}

#[test]
fn a_bad_autosave_and_the_last_good_backup_outlive_many_autosaves() {
    let spoilers: [fn(&SimulatedDisk); 5] = [
        |disk| _ = damage(disk, "saves/autosave-1.sav"),
        |disk| disk.write("saves/autosave-1.sav", []).unwrap(),
        |disk| _ = try_open(disk, 2).unwrap().keep_autosaves(1).autosave(&world(3), details()).unwrap(),
        |disk| _ = open(disk).keep_autosaves(1).autosave(&later::World { weather: 1 }, details()).unwrap(),
        |disk| disk.write("saves/autosave-1.sav", Saver::new().game("chess", 1).to_bytes(&1u8).unwrap()).unwrap(),
    ];
    for (number, spoil) in spoilers.into_iter().enumerate() {
        for tries_to_load in [false, true] {
            let disk = SimulatedDisk::new();
            (1..3).for_each(|turn| _ = open(&disk).keep_autosaves(1).autosave(&world(turn), details()).unwrap());
            spoil(&disk);
            let before = files(&disk);
            assert_eq!(before.len(), 2);
            if tries_to_load {
                assert!(open(&disk).load::<World>("autosave-1").map_or(true, |loaded| loaded.recovered.is_some()));
            }
            autosave_many_times(&mut open(&disk));
            assert!(before.iter().all(|(_, bytes)| holds(&disk, bytes)), "spoiler {number}: {:?}", file_names(&disk));
            assert!(files(&disk).len() <= 2 + 3 * 2 + 1, "{:?}", file_names(&disk));
        }
    }
}

#[test]
fn saving_by_name_over_a_too_new_save_sets_it_aside_and_says_where() {
    let disk = SimulatedDisk::new();
    save_turns(&mut try_open(&disk, 2).unwrap(), "hero", [1, 2]);
    let mut slots = open(&disk);
    let saved = slots.save("hero", &world(3), details()).unwrap();
    assert_eq!(turn_at(&disk, saved.set_aside.unwrap()), Some(2));
    save_turns(&mut slots, "hero", 4..9);
    assert_eq!(file_names(&disk), ["hero.1.kept", "hero.2.kept", "hero.7.bak", "hero.sav"]);
    assert_eq!(slots.backups("hero").unwrap()[1].status(), SlotStatus::TooNew);
}

/// Loads as the `Mood` in the context tells it to.
#[derive(Save, Load, Debug)]
#[save(on_load = Self::rebuild)]
struct Moody {
    turn: u32,
}

#[derive(Clone, Copy)]
enum Mood {
    Works,
    Fails,
    Panics,
}

impl Moody {
    fn rebuild(&mut self, cx: &mut LoadContext) -> Result<()> {
        match cx.get::<Mood>()? {
            Mood::Works => Ok(()),
            Mood::Fails => Err(Error::custom("the mod is missing")),
            Mood::Panics => panic!("the mod is missing"),
        }
    }
}

#[test]
fn a_save_whose_hook_failed_or_panicked_is_reported_and_kept_in_later_runs() {
    for (mood, in_background) in
        [(Mood::Fails, false), (Mood::Panics, false), (Mood::Fails, true), (Mood::Panics, true)]
    {
        let disk = SimulatedDisk::new();
        let mut slots = open(&disk).loader(Loader::new().context(mood));
        slots.autosave(&Moody { turn: 1 }, details()).unwrap();
        let refused = disk.read("saves/autosave-1.sav").unwrap();
        let loaded =
            if in_background { slots.start_load::<Moody>("autosave-1").wait() } else { slots.load("autosave-1") };
        let error = loaded.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Custom);
        assert_mentions(&error, &["autosave-1.sav", "the mod is missing"]);
        slots.autosave(&Moody { turn: 2 }, details()).unwrap();
        drop(slots);

        let mut slots = open(&disk);
        autosave_many_times(&mut slots);
        assert_eq!(disk.read("saves/autosave-1.sav").unwrap(), refused);
        assert_eq!(listed(&slots, "autosave-1").status(), SlotStatus::Failed);

        *slots.loader_mut() = Loader::new().context(Mood::Works);
        assert_eq!(slots.load::<Moody>("autosave-1").unwrap().value.turn, 1);
        assert_eq!(listed(&slots, "autosave-1").status(), SlotStatus::Ready);
    }
}

#[test]
fn a_file_in_the_games_earlier_format_loads_and_is_kept() {
    let disk = SimulatedDisk::new();
    disk.write("saves/hero.sav", *b"1200").unwrap();
    let mut slots = open(&disk).loader(Loader::new().legacy(|bytes| String::from_utf8_lossy(bytes).parse::<u32>()));
    let loaded = slots.load::<u32>("hero").unwrap();
    assert_eq!((loaded.value, loaded.report.legacy), (1200, true));
    save_turns(&mut slots, "hero", 1..5);
    assert!(holds(&disk, b"1200"));
}

#[test]
fn a_slot_whose_file_is_missing_loads_from_its_backup_and_says_so() {
    let disk = SimulatedDisk::new();
    disk.write("saves/hero.3.bak", from_another_device("hero", 3)).unwrap();
    let loaded = open(&disk).load::<World>("hero").unwrap();
    assert_eq!((loaded.value.turn, loaded.recovered.unwrap().kind()), (3, ErrorKind::NotFound));
}

#[test]
fn a_slot_that_a_cloud_client_replaced_during_play_is_a_conflict_and_both_are_kept() {
    let disk = disk_with("My hero", [1]);
    let mut slots = open(&disk);
    let path = listed(&slots, "My hero").path().to_owned();
    for (number, turn) in [(1, 50), (2, 60)] {
        disk.write(&path, from_another_device("My hero", turn)).unwrap();
        // Merely showing the menu is not having seen it.
        assert_eq!(listed(&slots, "My hero").status(), SlotStatus::Ready);
        let conflict = slots.save("My hero", &world(2), details()).unwrap().conflict;
        assert_eq!(conflict, Some(format!("My hero (conflict {number})")));
    }
    assert_eq!(slots.save("My hero", &world(3), details()).unwrap().conflict, None);
    let turns = ["My hero", "My hero (conflict 1)", "My hero (conflict 2)"].map(|name| turn_in(&mut slots, name));
    assert_eq!(turns, [Some(3), Some(50), Some(60)]);
}

#[test]
fn a_slot_that_appears_during_play_is_a_conflict_even_with_the_longest_name() {
    let (disk, name) = (SimulatedDisk::new(), "🐉".repeat(255));
    let mut slots = open(&disk);
    let (file, bytes) = files(&disk_with(&name, [50])).remove(0);
    disk.write(format!("saves/{file}"), bytes).unwrap();
    let conflict = slots.save(&name, &world(1), details()).unwrap().conflict.unwrap();
    assert_eq!(turn_in(&mut slots, &conflict), Some(50));
}

#[test]
fn a_replacement_that_was_loaded_or_that_came_between_runs_is_no_conflict() {
    let disk = disk_with("hero", [1]);
    disk.write("saves/hero.sav", from_another_device("hero", 50)).unwrap();
    let mut slots = open(&disk);
    assert_eq!(slots.save("hero", &world(51), details()).unwrap().conflict, None);
    disk.write("saves/hero.sav", from_another_device("hero", 60)).unwrap();
    assert_eq!(turn_in(&mut slots, "hero"), Some(60));
    assert_eq!(slots.save("hero", &world(61), details()).unwrap().conflict, None);
}

#[test]
fn a_conflict_is_copied_once_and_reported_however_the_first_attempt_fails() {
    let (start, theirs) = (disk_with("hero", [1]), from_another_device("hero", 50));
    for step in 0..70 {
        let disk = start.after_kill();
        let mut slots = open(&disk);
        disk.write("saves/hero.sav", theirs.clone()).unwrap();
        disk.fail_at(disk.steps() + step, Fault::Full);
        let first = slots.save("hero", &world(2), details());
        disk.clear_faults();
        let saved = first.or_else(|_| slots.save("hero", &world(2), details())).unwrap();
        assert_eq!(saved.conflict.as_deref(), Some("hero (conflict 1)"), "step {step}");
        assert_eq!(names(&slots), ["hero", "hero (conflict 1)"]);
    }
}

#[test]
fn a_slot_whose_file_is_missing_is_not_ready_until_it_is_saved_again() {
    let disk = SimulatedDisk::new();
    disk.write("saves/hero.3.bak", from_another_device("hero", 3)).unwrap();
    let mut slots = open(&disk);
    let slot = listed(&slots, "hero");
    assert_eq!((slot.status(), slots.verify(&slot).unwrap_err().kind()), (SlotStatus::Missing, ErrorKind::NotFound));
    save_turns(&mut slots, "hero", [4]);
    assert_eq!(listed(&slots, "hero").status(), SlotStatus::Ready);
}

#[test]
fn backups_are_not_advised_once_they_have_been_tried() {
    for turns in [1..=1, 1..=2] {
        let disk = disk_with("hero", turns);
        damage(&disk, "saves/hero.sav");
        let problem = open(&disk).load::<World>("hero").map_or_else(|error| error, |loaded| loaded.recovered.unwrap());
        assert_eq!(problem.kind(), ErrorKind::Damaged);
        assert!(!problem.to_string().contains("restore it"), "{problem}");
    }
}
