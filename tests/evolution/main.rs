//! Loading old saves through a type's history.

mod adapters;
mod dropped;
mod elements;
mod expressions;
mod fields;
mod helpers;
mod legacy;
mod lenient;
mod merging;
mod mismatches;
mod moved;
mod options;
mod recursion;
mod references;
mod remote;
mod rewrites;
mod stepping;
mod variants;

use savegame::{Load, LoadReport, Loader, Save};

/// Saves a value, and loads the save as `New` with this loader.
#[track_caller]
fn reload_with<New: Load>(mut loader: Loader, old: &impl Save) -> (New, LoadReport) {
    loader.from_bytes(&savegame::to_bytes(old).unwrap()).unwrap()
}

/// The same with batches and without, which have to agree.
#[track_caller]
fn reload_both_ways<New: Load + PartialEq + std::fmt::Debug>(old: &impl Save) -> (New, LoadReport) {
    let loaded = reload_with(Loader::new(), old);
    assert_eq!(savegame::__private::without_batching(|| reload_with(Loader::new(), old)), loaded);
    loaded
}
