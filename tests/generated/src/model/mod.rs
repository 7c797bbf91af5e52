//! What types, values and histories mean, according to the manual.

pub mod catalog;
mod family;
mod losses;
mod sample;
mod shape;
mod ty;
mod upgrade;
mod value;

pub use family::*;
pub use sample::{Plan, sample};
pub use shape::{Collection, ENTITIES, ITEMS, Integer, Shape, Unique};
pub use ty::{Head, Ty};
pub use upgrade::Action;
pub use value::{Slots, State, Value, fingerprint};
