//! Loading old saves through a type's history.

mod adapters;
mod elements;
mod expressions;
mod fields;
mod helpers;
mod legacy;
mod lenient;
mod mismatches;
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
