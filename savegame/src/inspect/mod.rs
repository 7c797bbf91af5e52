//! Reading a save without its types, comparing two, and checking that a game is deterministic.
//!
//! A [`SaveFile`] opens any game's save by the schema that it carries. It gives the [`Value`] at a
//! path, a [`Walk`] over all values, and the [`Difference`]s from another save. [`Determinism`] is
//! for a game's own tests.

mod determinism;
mod diff;
pub(crate) mod lock;
mod locked_sections;
mod memory;
pub(crate) mod node;
mod save_file;
pub(crate) mod select;
mod value;
mod walk;

pub use determinism::{Determinism, Divergence};
pub use diff::Difference;
pub use node::Item;
pub use save_file::SaveFile;
pub use value::Value;
pub use walk::Walk;
