//! Slots, and saving on disks that fail.

mod background;
mod common;
mod continuing;
mod costs;
mod crashes;
mod deferred;
mod failures;
mod format;
mod hooks;
mod killed;
mod limits;
mod listing;
mod managing;
mod meddling;
mod model;
mod names;
mod plain;
mod records;
mod recovery;
mod released;
mod replaced;
mod simulated;
mod sweep;
mod transfer;
mod windows;

#[global_allocator]
static ALLOCATOR: savegame_test_support::counting::Counting = savegame_test_support::counting::Counting;
