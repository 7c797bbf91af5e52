//! Bad files, limits, and the options of `Saver` and `Loader`.

mod content;
mod damage;
mod depth;
mod fuzzing;
#[path = "../fuzz/harness/mod.rs"]
mod harness;
mod malformed;
mod memory;
mod options;
#[allow(dead_code)]
#[path = "../format/reader/mod.rs"]
mod reader;
mod round_trips;
mod stack;
mod what_saves_loads;

use savegame::{Error, ErrorKind, Load};
use savegame_test_support::counting::Counting;
use savegame_test_support::raw::File;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Why a file does not load as `T`, which has to be for this kind of reason.
#[track_caller]
fn refused<T: Load>(file: &File, kind: ErrorKind) -> Error {
    let error = savegame::from_bytes::<T>(&file.to_bytes()).err().expect("the load should fail");
    assert_eq!(error.kind(), kind, "{error}");
    error
}

/// Runs `test` on a stack of 1 MiB, the size of a main thread's on Windows.
fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(1 << 20).spawn(test).unwrap().join().unwrap();
}
