use std::cell::{Cell, OnceCell, RefCell};
use std::sync::{Mutex, OnceLock, RwLock};

use savegame::{ErrorKind, Load, Save, Saver};
use savegame_test_support::{assert_mentions, assert_round_trip, reload};

#[derive(Save, Load, Default)]
struct Guarded {
    cells: Vec<RefCell<u8>>,
    mutex: Mutex<String>,
    lock: RwLock<i64>,
}

#[test]
fn cells_are_stored_as_what_they_hold() {
    assert_round_trip(&(Cell::new(3u8), RefCell::new(vec![1u16]), OnceCell::from(4u8), OnceLock::<u8>::new()));
    let plain: (u8, String, i64, Option<u8>) =
        reload(&(Cell::new(3u8), Mutex::new("a"), RwLock::new(-1i64), OnceLock::from(9u8)));
    assert_eq!(plain, (3, "a".into(), -1, Some(9)));
    let (mutex, lock): (Mutex<u8>, RwLock<u8>) = reload(&(1u8, 2u8));
    assert_eq!((mutex.into_inner().unwrap(), lock.into_inner().unwrap()), (1, 2));
}

#[test]
fn a_borrowed_cell_or_a_held_lock_is_an_error_with_its_path() {
    let guarded = Guarded { cells: vec![RefCell::new(0), RefCell::new(1)], ..Guarded::default() };
    let mut saver = Saver::new();
    let mut fails_at = |path: &str| {
        let error = saver.to_bytes(&guarded).unwrap_err();
        assert_eq!((error.kind(), error.path()), (ErrorKind::Unsavable, path));
    };
    let borrow = guarded.cells[1].borrow_mut();
    fails_at("cells[1]");
    drop(borrow);
    let guard = guarded.mutex.lock();
    fails_at("mutex");
    drop(guard);
    let guard = guarded.lock.write();
    fails_at("lock");
    drop(guard);

    let _readers = (guarded.cells[0].borrow(), guarded.lock.read());
    assert_eq!(*savegame::from_bytes::<Guarded>(&saver.to_bytes(&guarded).unwrap()).unwrap().cells[1].borrow(), 1);
}

#[test]
fn a_poisoned_lock_is_not_saved_unasked() {
    let lock = Mutex::new(1u8);
    let poison = || {
        let _guard = lock.lock();
        std::panic::resume_unwind(Box::new(()));
    };
    std::panic::catch_unwind(poison).unwrap_err();
    assert_mentions(&savegame::to_bytes(&lock).unwrap_err(), &["clear_poison"]);
    lock.clear_poison();
    assert_eq!(reload::<u8>(&lock), 1);
}
