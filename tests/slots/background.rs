//! Saving and loading while the game runs on.

use std::ops::ControlFlow;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};

use savegame::slots::{Loaded, Saved, Slots, Task};
use savegame::storage::{Fault, SimulatedDisk};
use savegame::{Adapter, Compression, Error, ErrorKind, LoadContext, Loader, Result, Save, SaveContext, Saver};
use savegame_test_support::assert_mentions;

use crate::common::*;

const LARGE: usize = 2_500_000;

/// Holds the worker inside a load until the sender is dropped, so that later tasks stay in flight.
fn hold_the_worker(slots: &mut Slots) -> (Sender<()>, Task<Loaded<World>>) {
    slots.save("held", &world_of_size(0, LARGE), details()).unwrap();
    let ((release, released), (enter, entered)) = (channel::<()>(), channel());
    *slots.loader_mut() = Loader::new().progress(move |_| {
        let _ = (enter.send(()), released.recv());
        ControlFlow::Continue(())
    });
    let task = slots.start_load("held");
    entered.recv().unwrap();
    (release, task)
}

#[test]
fn a_background_save_is_of_the_state_at_its_start_and_touches_no_disk_until_its_turn() {
    let disk = SimulatedDisk::new();
    let mut slots = open(&disk);
    let (release, _load) = hold_the_worker(&mut slots);
    let (mut state, steps) = (world(1), disk.steps());
    let mut task = slots.start_save("hero", &state, details()).unwrap();
    state.turn = 2;
    assert!(task.poll().is_none() && disk.steps() == steps);
    drop(release);
    assert_eq!(task.wait().unwrap().name, "hero");
    assert_eq!((state.turn, turn_in(&mut slots, "hero")), (2, Some(1)));
}

#[test]
fn a_background_save_writes_the_same_file_as_a_blocking_one() {
    let write = |in_background| {
        let (disk, state) = (SimulatedDisk::new(), vec![7u32; 600_000]);
        let mut saver = Saver::new().game("hollow", 1).compression(Compression::None);
        saver.set_metadata("from the saver").unwrap();
        let mut slots = open(&disk).saver(saver);
        match in_background {
            true => slots.start_save("hero", &state, details()).unwrap().wait().unwrap(),
            false => slots.save("hero", &state, details()).unwrap(),
        };
        files(&disk)
    };
    assert_eq!(write(true), write(false));
}

#[test]
fn polling_shows_progress_and_gives_the_result_once() {
    let mut slots = open(&SimulatedDisk::new());
    let (release, mut load) = hold_the_worker(&mut slots);
    let progress = load.progress();
    assert!(progress.done > 0 && Some(progress.done) < progress.total, "{progress:?}");
    let mut save = slots.start_save("hero", &world_of_size(1, LARGE), details()).unwrap();
    assert_eq!(save.progress().done, 0);
    drop(release);
    slots.flush().unwrap();

    for progress in [load.progress(), save.progress()] {
        assert!(progress.done >= LARGE as u64 && Some(progress.done) == progress.total);
    }
    assert_eq!(load.poll().unwrap().unwrap().value.checked_turn(), 0);
    assert!(save.poll().unwrap().is_ok() && save.poll().is_none());
    assert_mentions(&save.wait().unwrap_err(), &["already returned"]);
}

#[test]
fn cancelled_tasks_change_nothing_and_are_no_failures() {
    let disk = disk_with("hero", [1]);
    let mut slots = open(&disk);
    let (release, load) = hold_the_worker(&mut slots);
    let (before, save) = (files(&disk), slots.start_save("hero", &world(2), details()).unwrap());
    load.cancel();
    save.cancel();
    drop(release);
    slots.flush().unwrap();
    assert_eq!(load.wait().unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(save.wait().unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(files(&disk), before);
    assert_eq!(turn_in(&mut slots, "held"), Some(0));
}

#[test]
fn whenever_a_save_is_cancelled_its_result_says_what_the_slot_holds() {
    let disk = disk_with("hero", [0]);
    let (mut slots, mut held) = (open(&disk), 0);
    for turn in 1..60 {
        let start = disk.steps();
        let task = slots.start_save("hero", &world(turn), details()).unwrap();
        while disk.steps() < start + u64::from(turn % 30) {
            std::thread::yield_now();
        }
        task.cancel();
        match task.wait() {
            Ok(_) => held = turn,
            Err(error) => assert_eq!(error.kind(), ErrorKind::Cancelled),
        }
        assert_eq!((turn_in(&mut slots, "hero"), temporary_files(&disk)), (Some(held), 0));
    }
}

#[test]
fn overlapping_autosaves_do_not_pile_up() {
    let mut slots = open(&SimulatedDisk::new());
    let (release, _load) = hold_the_worker(&mut slots);
    let first = slots.start_autosave(&world(1), details()).unwrap().unwrap();
    assert!((2..100).all(|turn| slots.start_autosave(&world(turn), details()).unwrap().is_none()));
    drop(release);
    first.wait().unwrap();
    slots.start_autosave(&world(100), details()).unwrap().unwrap().wait().unwrap();
    assert_eq!(names(&slots), ["autosave-2", "autosave-1", "held"]);
}

#[test]
fn tasks_and_blocking_calls_take_effect_in_the_order_made() {
    let mut slots = open(&SimulatedDisk::new());
    (1..8).for_each(|turn| _ = slots.start_save("hero", &world(turn), details()).unwrap());
    let load = slots.start_load::<World>("hero");
    drop(slots.start_save("hero", &world(8), details()).unwrap());
    slots.rename("hero", "renamed").unwrap();
    assert_eq!((load.wait().unwrap().value.turn, turn_in(&mut slots, "renamed")), (7, Some(8)));
}

#[test]
fn quitting_waits_for_a_save_in_flight() {
    let disk = SimulatedDisk::new();
    let mut slots = open(&disk);
    drop(slots.start_save("hero", &world_of_size(1, LARGE), details()).unwrap());
    drop(slots);
    assert_eq!(turn_in(&mut open(&disk.after_power_loss(0)), "hero"), Some(1));
}

#[test]
fn an_autosave_to_quit_is_never_skipped() {
    let mut slots = open(&SimulatedDisk::new());
    let (release, _load) = hold_the_worker(&mut slots);
    (0..100).for_each(|turn| drop(slots.start_autosave(&world(turn), details()).unwrap()));
    drop(release);
    slots.autosave(&world(100), details()).unwrap();
    let latest = slots.latest().unwrap().unwrap();
    assert_eq!(turn_in(&mut slots, latest.name()), Some(100));
}

#[test]
fn a_value_that_panics_when_the_worker_drops_it_stops_no_later_task() {
    #[derive(savegame::Load)]
    #[save(transparent)]
    struct Texture(u32);

    impl Drop for Texture {
        fn drop(&mut self) {
            panic!("texture {} belongs to the main thread", self.0);
        }
    }

    let mut slots = open(&SimulatedDisk::new());
    slots.save("texture", &1u32, details()).unwrap();
    let (release, _load) = hold_the_worker(&mut slots);
    drop(slots.start_load::<Texture>("texture"));
    let mut save = slots.start_save("hero", &world(1), details()).unwrap();
    drop(release);
    slots.flush().unwrap();
    assert!(save.poll().unwrap().is_ok());
    assert_eq!(turn_in(&mut slots, "hero"), Some(1));
    assert!(slots.start_autosave(&world(2), details()).unwrap().is_some());
}

fn start_a_failing_save(disk: &SimulatedDisk, slots: &mut Slots) -> Task<Saved> {
    disk.fail_at(0, Fault::Full);
    let task = slots.start_save("hero", &world(1), details()).unwrap();
    slots.loader_mut();
    disk.clear_faults();
    task
}

#[test]
fn flushing_reports_a_failure_unless_its_task_has() {
    let disk = SimulatedDisk::new();
    let mut slots = open(&disk);
    assert_mentions(&start_a_failing_save(&disk, &mut slots).wait().unwrap_err(), &["full"]);
    slots.flush().unwrap();

    drop(start_a_failing_save(&disk, &mut slots));
    let never_polled = start_a_failing_save(&disk, &mut slots);
    let error = slots.flush().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io);
    assert_mentions(&error, &["a background save failed", "hero.sav", "full", "1 more failed"]);
    slots.flush().unwrap();
    assert!(never_polled.wait().is_err());
}

#[test]
fn a_game_that_drops_its_tasks_hears_of_a_failure_at_the_next_autosave_which_still_runs() {
    let disk = SimulatedDisk::new();
    let mut slots = open(&disk);
    drop(start_a_failing_save(&disk, &mut slots));
    assert_mentions(&slots.start_autosave(&world(2), details()).unwrap_err(), &["a background save failed"]);
    slots.flush().unwrap();
    assert_eq!(turn_in(&mut slots, "autosave-1"), Some(2));
}

#[test]
fn a_failure_that_nobody_saw_goes_to_standard_error() {
    const IN_CHILD: &str = "SAVEGAME_TEST_UNSEEN_FAILURE";
    if std::env::var_os(IN_CHILD).is_some() {
        let disk = SimulatedDisk::new();
        return drop(start_a_failing_save(&disk, &mut open(&disk)));
    }
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    child.args(["background::a_failure_that_nobody_saw_goes_to_standard_error", "--exact"]).env(IN_CHILD, "");
    let printed = String::from_utf8(child.output().unwrap().stderr).unwrap();
    assert!(printed.contains("savegame: a background save failed"), "{printed}");
}

#[test]
fn an_error_or_a_panic_while_saving_leaves_the_files_and_the_next_autosave_works() {
    struct Fussy;

    impl Adapter<u32> for Fussy {
        type Saved<'a> = u32;
        type Loaded = u32;

        fn save(turn: &u32, _: &mut SaveContext) -> Result<u32> {
            assert!(*turn != 1, "no such texture");
            if *turn == 2 { Err(Error::custom("no such texture")) } else { Ok(*turn) }
        }

        fn load(turn: u32, _: &mut LoadContext) -> Result<u32> {
            Ok(turn)
        }
    }

    #[derive(Save)]
    #[save(transparent)]
    struct Turn(#[save(with = Fussy)] u32);

    let disk = SimulatedDisk::new();
    let mut slots = open(&disk).keep_autosaves(1);
    slots.autosave(&Turn(0), details()).unwrap();
    let before = files(&disk);
    for turn in [Turn(1), Turn(2)] {
        for error in
            [slots.autosave(&turn, details()).unwrap_err(), slots.start_autosave(&turn, details()).unwrap_err()]
        {
            assert_eq!(error.kind(), ErrorKind::Custom);
            assert_mentions(&error, &["no such texture"]);
        }
    }
    assert_eq!(files(&disk), before);
    slots.start_autosave(&Turn(3), details()).unwrap().unwrap().wait().unwrap();
    assert_eq!(slots.load::<u32>("autosave-1").unwrap().value, 3);
}

#[test]
fn the_loaders_own_callback_is_back_in_place_after_a_background_load() {
    let calls = Arc::new(Mutex::new(0));
    let counted = Arc::clone(&calls);
    let mut slots = open(&disk_with("hero", [1])).loader(Loader::new().progress(move |_| {
        *counted.lock().unwrap() += 1;
        ControlFlow::Continue(())
    }));
    slots.start_load::<World>("hero").wait().unwrap();
    slots.load::<World>("hero").unwrap();
    assert_eq!(*calls.lock().unwrap(), 2);
}

#[test]
fn slots_and_tasks_can_be_shared_between_threads() {
    let mut slots = open(&SimulatedDisk::new());
    let task = slots.start_save("hero", &world(1), details()).unwrap();
    slots.flush().unwrap();
    let seen = std::thread::scope(|scope| scope.spawn(|| (names(&slots), task.progress().done > 0)).join().unwrap());
    assert_eq!(seen, (vec!["hero".to_owned()], true));
}
