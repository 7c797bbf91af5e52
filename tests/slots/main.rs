//! Slots, and saving on disks that fail.

mod background;
mod common;
mod crashes;
mod failures;
mod format;
mod hooks;
mod killed;
mod limits;
mod listing;
mod managing;
mod meddling;
mod names;
mod plain;
mod records;
mod recovery;
mod simulated;
mod sweep;

#[global_allocator]
static ALLOCATOR: savegame_test_support::counting::Counting = savegame_test_support::counting::Counting;
