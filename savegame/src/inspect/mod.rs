//! Reading a save without its types, comparing two, and checking that a game is deterministic.
//!
//! A [`SaveFile`] opens any game's save by the schema that it carries. It gives the [`Value`] at a
//! path, a [`Walk`] over all values, and the [`Difference`]s from another save. [`Determinism`] is
//! for a game's own tests.

mod determinism;
mod diff;
pub(crate) mod lock;
mod memory;
mod node;
mod save_file;
mod select;
mod value;
mod walk;
mod write;

pub use determinism::{Determinism, Divergence};
pub use diff::Difference;
pub use node::Item;
pub(crate) use node::{Node, Role};
pub use save_file::SaveFile;
pub use value::Value;
pub use walk::Walk;
pub(crate) use write::put;
#[cfg(feature = "cli")]
pub(crate) use {node::Printable, select::in_walk as select, walk::most_levels};
