//! Every fix that an error recommends works. `coverage` fails on advice that no test follows.

#![allow(dead_code, reason = "many of these types are only saved, or never load")]

mod bridge;
mod content;
mod coverage;
mod entities;
mod files;
mod follow;
mod history;
mod moves;
mod sections;
mod serde_around;
mod subsystems;
mod trait_objects;
mod values;

use follow::follow;
use savegame::{Load, Result, Save};

/// Saves a value, and loads the save as `New`.
fn load<New: Load>(old: &(impl Save + ?Sized)) -> Result<New> {
    savegame::from_bytes(&savegame::to_bytes(old)?)
}
