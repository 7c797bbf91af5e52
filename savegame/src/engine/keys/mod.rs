//! The keys of maps and sets: the order in which they are saved, and whether they would load as distinct keys.
//!
//! Keys need not be `Ord`, so they are compared by what they save. That is found by a *trial*, which saves
//! a key and takes its rows back out.

mod distinct;
mod fixed_size;
mod order;
mod radix;
mod rope;
mod sort_key;

pub(super) use distinct::KeyTypes;
pub(super) use rope::{Rope, Ropes};

use super::Writer;
use crate::error::Result;

/// Saves a part of the entry that has this number.
pub(crate) type SavePart<'f, 'w> = &'f dyn Fn(usize, &mut Writer<'w>) -> Result<()>;
