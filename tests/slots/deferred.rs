//! Slots as a browser has them, with a stand-in for its database. `tests/browser` has the real one.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::future::poll_fn;
use std::io;
use std::path::Path;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake};

use fastrand::Rng;
use savegame::slots::{Saved, SlotStatus, Slots, Task};
use savegame::storage::SimulatedDisk;
use savegame::{ErrorKind, Loader, Result, Saver};

use crate::common::*;

type Files = BTreeMap<String, Vec<u8>>;

#[derive(Default)]
struct Database {
    files: Files,
    is_asked: bool,
    /// Whether the transaction that is waiting is to be committed.
    answer: Option<bool>,
}

struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// What the browser does for one page.
struct Browser {
    database: Rc<RefCell<Database>>,
    tasks: Option<Pin<Box<dyn Future<Output = ()>>>>,
    woken: Arc<Woken>,
}

impl Browser {
    /// Runs the tasks until they wait, if anything has woken them.
    fn run(&mut self) {
        while let Some(tasks) = &mut self.tasks
            && self.woken.0.swap(false, Ordering::Relaxed)
        {
            if tasks.as_mut().poll(&mut Context::from_waker(&Arc::clone(&self.woken).into())).is_ready() {
                self.tasks = None;
            }
        }
    }

    /// Commits or refuses the next transaction, and says whether there was one.
    fn answer(&mut self, commits: bool) -> bool {
        self.run();
        let is_asked = self.database.borrow().is_asked;
        if is_asked {
            self.database.borrow_mut().answer = Some(commits);
            self.woken.0.store(true, Ordering::Relaxed);
            self.run();
        }
        is_asked
    }

    fn commit_all(&mut self) {
        while self.answer(true) {}
    }

    #[track_caller]
    fn finish<T>(&mut self, mut task: Task<T>) -> Result<T> {
        self.commit_all();
        task.poll().expect("the task should have ended")
    }

    fn files(&self) -> Files {
        self.database.borrow().files.clone()
    }
}

fn open_page(files: Files) -> (Slots, Browser) {
    let database = Rc::new(RefCell::new(Database { files: files.clone(), ..Database::default() }));
    let shared = Rc::clone(&database);
    let opened = Slots::__open_deferred(Path::new(FOLDER), files.into_iter().collect(), async move |files, changed| {
        shared.borrow_mut().is_asked = true;
        let commits = poll_fn(|_| shared.borrow_mut().answer.take().map_or(Poll::Pending, Poll::Ready)).await;
        let mut database = shared.borrow_mut();
        database.is_asked = false;
        if !commits {
            return Err(io::ErrorKind::StorageFull.into());
        }
        for name in changed {
            match files.get(&name) {
                Some(bytes) => database.files.insert(name, bytes.to_vec()),
                None => database.files.remove(&name),
            };
        }
        Ok(())
    });
    let (slots, tasks) = opened.unwrap();
    let slots = slots.saver(Saver::new().game("hollow", 1)).loader(Loader::new().game("hollow", 1..=1));
    (slots, Browser { database, tasks: Some(Box::pin(tasks)), woken: Arc::new(Woken(AtomicBool::new(true))) })
}

fn page_with(name: &str, turns: impl IntoIterator<Item = u32>) -> (Slots, Browser) {
    open_page(files(&disk_with(name, turns)).into_iter().collect())
}

fn start(slots: &mut Slots, name: &str, turn: u32) -> Task<Saved> {
    slots.start_save(name, &world(turn), details()).unwrap()
}

/// Each slot's name and status, and the turns of its file and its backups.
fn shown(slots: &Slots) -> Vec<(String, SlotStatus, Vec<u32>)> {
    let describe = |slot: savegame::slots::Slot| {
        let files = [slot.clone()].into_iter().chain(slots.backups(slot.name()).unwrap());
        let worlds = files.filter_map(|file| savegame::from_bytes::<World>(&slots.export(&file).ok()?).ok());
        (slot.name().to_owned(), slot.status(), worlds.map(|world| world.checked_turn()).collect())
    };
    slots.list().unwrap().into_iter().map(describe).collect()
}

#[track_caller]
fn would_block(result: Result<impl Debug>) -> String {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::WouldBlock, "{error}");
    error.to_string()
}

#[test]
fn a_save_ends_and_shows_only_once_it_is_committed() {
    let (mut slots, mut browser) = page_with("hero", [1]);
    let mut task = start(&mut slots, "hero", 2);
    browser.run();
    assert!(task.poll().is_none());
    assert_eq!(shown(&slots)[0].2, [1]);
    would_block(slots.flush());

    assert!(browser.answer(true));
    assert_eq!(task.poll().unwrap().unwrap().name, "hero");
    assert_eq!(shown(&slots)[0].2, [2, 1]);
    slots.flush().unwrap();
    assert!(!browser.answer(true), "a save is one transaction");
}

#[test]
fn a_refused_save_loses_nothing_and_leaves_no_conflict() {
    let (mut slots, mut browser) = page_with("hero", [1, 2]);
    let (mut refused, before) = (start(&mut slots, "hero", 3), shown(&slots));
    let mut loading = slots.start_load::<World>("hero");
    browser.answer(false);
    assert_eq!(refused.poll().unwrap().unwrap_err().kind(), ErrorKind::Io);
    let loaded = loading.poll().unwrap().unwrap();
    assert_eq!((loaded.value.turn, loaded.conflict.is_none(), loaded.recovered.is_none()), (2, true, true));
    assert_eq!(shown(&slots), before);

    assert_eq!(browser.finish(start(&mut slots, "hero", 4)).unwrap().conflict, None);
    assert_eq!(shown(&slots)[0].2, [4, 2]);
}

#[test]
fn a_call_that_would_wait_changes_nothing_and_names_its_twin() {
    let (mut slots, mut browser) = page_with("hero", [1, 2]);
    let (backup, before) = (slots.backups("hero").unwrap().remove(0), shown(&slots));
    assert!(would_block(slots.save("hero", &world(3), details())).contains("`start_save`"));
    assert!(would_block(slots.quicksave(&world(3), details())).contains("`start_save`"));
    assert!(would_block(slots.autosave(&world(3), details())).contains("`start_autosave`"));
    assert!(would_block(slots.restore(&backup, "hero")).contains("`start_restore`"));
    assert!(would_block(slots.copy("hero", "twin")).contains("`start_copy`"));
    assert!(would_block(slots.rename("hero", "twin")).contains("`start_rename`"));
    assert!(would_block(slots.delete("hero")).contains("`start_delete`"));
    assert!(!browser.answer(true));
    assert_eq!(shown(&slots), before);
}

#[test]
fn a_blocking_load_works_unless_it_would_overtake_a_save() {
    let (mut slots, mut browser) = page_with("hero", [1]);
    assert_eq!(turn_in(&mut slots, "hero"), Some(1));
    would_block(start(&mut slots, "hero", 2).wait());
    would_block(slots.load::<World>("hero"));
    browser.run();
    would_block(slots.load::<World>("hero"));
    browser.commit_all();
    assert_eq!(turn_in(&mut slots, "hero"), Some(2));
}

#[test]
fn a_task_can_be_cancelled_until_its_transaction_begins() {
    let (mut slots, mut browser) = page_with("hero", [1]);
    let (first, second) = (start(&mut slots, "hero", 2), start(&mut slots, "hero", 3));
    let load = slots.start_load::<World>("hero");
    browser.run();
    first.cancel();
    second.cancel();
    load.cancel();
    browser.finish(first).unwrap();
    assert_eq!(browser.finish(second).unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(browser.finish(load).unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(shown(&slots)[0].2, [2, 1]);
}

#[test]
fn autosaves_do_not_pile_up_and_an_unseen_failure_is_reported() {
    let (mut slots, mut browser) = page_with("hero", [1]);
    assert!(slots.start_autosave(&world(2), details()).unwrap().is_some());
    browser.run();
    assert!(slots.start_autosave(&world(3), details()).unwrap().is_none());
    browser.answer(false);
    assert!(slots.flush().unwrap_err().to_string().contains("a background save failed"));

    drop(slots.start_delete("hero"));
    let autosave = slots.start_autosave(&world(4), details()).unwrap().expect("only a save skips an autosave");
    browser.answer(false);
    assert_eq!(browser.finish(autosave).unwrap().name, "autosave-1");
    assert!(slots.flush().unwrap_err().to_string().contains("a background deletion failed"));
}

#[test]
fn a_load_never_gets_the_settings_of_a_later_one() {
    let (mut slots, mut browser) = page_with("hero", [1]);
    let accepting = || Loader::new().game("hollow", 1..=1);
    let first = slots.start_load::<World>("hero");
    *slots.loader_mut() = Loader::new().game("another", 1..=1);
    assert_eq!(listed(&slots, "hero").status(), SlotStatus::WrongGame);
    assert_eq!(browser.finish(first).unwrap().value.turn, 1);

    *slots.loader_mut() = accepting();
    let (save, queued) = (start(&mut slots, "hero", 2), slots.start_load::<World>("hero"));
    browser.run();
    *slots.loader_mut() = accepting();
    let again = slots.start_load::<World>("hero");
    would_block(browser.finish(queued));
    browser.finish(save).unwrap();
    assert_eq!(browser.finish(again).unwrap().value.turn, 2);
}

#[test]
fn a_file_that_failed_to_load_is_kept_whether_or_not_its_mark_is_committed() {
    for commits in [true, false] {
        let (mut slots, mut browser) = page_with("hero", [1]);
        for _ in 0..2 {
            assert_eq!(slots.load::<String>("hero").unwrap_err().kind(), ErrorKind::Mismatch);
            browser.run();
        }
        assert!(browser.answer(commits));
        if commits {
            (slots, browser) = open_page(browser.files());
        }
        assert_eq!(listed(&slots, "hero").status(), SlotStatus::Failed);
        for turn in 2..5 {
            browser.finish(start(&mut slots, "hero", turn)).unwrap();
        }
        assert_eq!(shown(&slots)[0].2, [4, 3, 1]);
    }
}

#[test]
fn tasks_outlive_the_slots_and_then_release_the_database() {
    let (mut slots, mut browser) = page_with("hero", [1]);
    browser.run();
    let task = start(&mut slots, "hero", 2);
    drop(slots);
    browser.run();
    assert!(browser.tasks.is_some());
    browser.finish(task).unwrap();
    assert!(browser.tasks.is_none());

    let (slots, mut browser) = open_page(browser.files());
    assert_eq!(shown(&slots)[0].2, [2, 1]);
    browser.run();
    drop(slots);
    browser.run();
    assert!(browser.tasks.is_none());
}

/// The disk gets only the changes that the database commits.
#[test]
fn any_history_of_commits_refusals_and_closed_tabs_matches_a_disk() {
    for seed in 0..8 {
        let mut rng = Rng::with_seed(seed);
        let (mut on_disk, (mut slots, mut browser)) = (open(&SimulatedDisk::new()), open_page(Files::new()));
        for turn in 0..25 {
            let [name, other] = [(); 2].map(|()| rng.choice(["a", "b", "My Hero"]).unwrap());
            let (action, commits, closes) = (rng.u8(..8), rng.u8(..4) > 0, rng.u8(..8) == 0);
            let change = |slots: &mut Slots| -> Box<dyn FnMut() -> Option<Result<()>>> {
                fn polling<T: 'static>(mut task: Task<T>) -> Box<dyn FnMut() -> Option<Result<()>>> {
                    Box::new(move || task.poll().map(|result| result.map(drop)))
                }
                match (action, slots.backups(name).unwrap_or_default().first()) {
                    (0, _) => polling(slots.start_delete(name)),
                    (1, _) => polling(slots.start_rename(name, other)),
                    (2, _) => polling(slots.start_copy(name, other)),
                    (3, _) => polling(slots.start_import(name, from_another_device("x", turn))),
                    (4, Some(backup)) => polling(slots.start_restore(backup, other)),
                    (5, _) => polling(slots.start_autosave(&world(turn), details()).unwrap().unwrap()),
                    _ => polling(start(slots, name, turn)),
                }
            };
            let mut poll = change(&mut slots);
            browser.run();
            assert_eq!(shown(&slots), shown(&on_disk), "seed {seed}, turn {turn}, before the commit");
            if closes {
                // Dropping the slots would print a failure that nobody had seen.
                poll();
                (slots, browser) = open_page(browser.files());
            } else if browser.answer(commits) && !commits {
                assert_eq!(poll().unwrap().unwrap_err().kind(), ErrorKind::Io);
            } else {
                let mut expected = change(&mut on_disk);
                let _ = on_disk.flush();
                let kind = |result: Option<Result<()>>| result.unwrap().err().map(|error| error.kind());
                assert_eq!(kind(poll()), kind(expected()), "seed {seed}, turn {turn}");
            }
            assert_eq!(shown(&slots), shown(&on_disk), "seed {seed}, turn {turn}");
            for name in names(&slots) {
                assert!(slots.load::<World>(&name).unwrap().conflict.is_none(), "seed {seed}, turn {turn}");
            }
        }
        assert_eq!(shown(&open_page(browser.files()).0), shown(&on_disk));
    }
}
