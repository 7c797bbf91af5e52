//! Threads never change the bytes, and small saves start none.

use std::sync::Mutex;

use savegame::{Capture, Compression, Loader, Saver};
use savegame_test_support::raw::File;

/// Only these tests start workers, and they take turns, so that one can count them.
static TURN: Mutex<()> = Mutex::new(());

type World = (Vec<(u64, Option<f32>)>, Vec<String>);

fn world(rows: u64) -> World {
    let mut random = fastrand::Rng::with_seed(rows);
    let numbers = (0..rows).map(|row| (row * 7, random.bool().then(|| random.f32()))).collect();
    (numbers, (0..rows / 8).map(|_| format!("a fairly long name, number {}", random.u8(..))).collect())
}

#[test]
fn threads_never_change_the_bytes() {
    let (_turn, world) = (TURN.lock(), world(300_000));
    let bytes = Saver::new().threads(1).to_bytes(&world).unwrap();
    assert!(File::parse(&bytes).blocks().count() >= 5);
    for threads in [0, 2, 7] {
        let mut saver = Saver::new().threads(threads);
        assert!(saver.to_bytes(&world).unwrap() == bytes && saver.to_bytes(&world).unwrap() == bytes);
        assert!(Loader::new().threads(threads).from_bytes::<World>(&bytes).unwrap().0 == world);
    }
    let (mut saver, mut capture) = (Saver::new(), Capture::new());
    saver.capture(&world, &mut capture).unwrap();
    assert!(saver.capture_to_bytes(&capture).unwrap() == bytes);
    let mut plain = Saver::new().packing(false).compression(Compression::None);
    assert_eq!(plain.digest(&world).unwrap(), savegame::digest(&world).unwrap());
}

#[cfg(target_os = "linux")]
fn workers() -> usize {
    let names = std::fs::read_dir("/proc/self/task").unwrap().flatten().map(|task| task.path().join("comm"));
    names.filter(|name| std::fs::read(name).is_ok_and(|name| name == b"savegame\n")).count()
}

#[cfg(target_os = "linux")]
#[test]
fn only_a_large_save_or_load_starts_threads() {
    use std::ops::ControlFlow;
    use std::sync::Arc;
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::Relaxed;

    type Callback = Box<dyn FnMut(savegame::Progress) -> ControlFlow<()> + Send>;
    let _turn = TURN.lock();
    let most_workers = |work: &dyn Fn(Callback)| {
        // Those of an earlier save may still be ending.
        while workers() > 0 {
            std::thread::yield_now();
        }
        let most = Arc::new(AtomicUsize::new(0));
        let seen = Arc::clone(&most);
        work(Box::new(move |_| ControlFlow::Continue(_ = seen.fetch_max(workers(), Relaxed))));
        most.load(Relaxed)
    };
    let cases = [(10, 4, false), (60_000, 4, false), (90_000, 4, true), (300_000, 1, false), (300_000, 4, true)];
    for (rows, threads, starts_any) in cases {
        let world = world(rows);
        let bytes = savegame::to_bytes(&world).unwrap();
        let saving =
            most_workers(&|count| drop(Saver::new().threads(threads).progress(count).to_bytes(&world).unwrap()));
        let loading = most_workers(&|count| {
            Loader::new().threads(threads).progress(count).from_bytes::<World>(&bytes).unwrap();
        });
        assert_eq!([saving > 0, loading > 0], [starts_any; 2], "{rows} rows, {threads} threads");
    }
}
