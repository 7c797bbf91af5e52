//! Reading saves without their types, comparing them, and the determinism kit.

mod determinism;
mod diff;
mod hostile;
mod reading;

use savegame::inspect::SaveFile;
use savegame::{Limits, Save};
use savegame_test_support::counting::Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[track_caller]
fn open(value: &(impl Save + ?Sized)) -> SaveFile {
    SaveFile::from_bytes(savegame::to_bytes(value).unwrap(), Limits::default()).unwrap()
}
