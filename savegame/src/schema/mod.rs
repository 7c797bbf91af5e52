//! The shapes of types, the columns that they expand to, and matching a stored shape to today's.

mod advice;
mod bind;
mod cycles;
mod describe;
mod encoding;
pub(crate) mod entries;
mod expect;
mod graft;
mod layout;
mod matching;
mod mismatch;
mod recent;
mod save_plan;
mod shape;

pub(crate) use advice::Advisor;
pub(crate) use bind::{Claims, Difference, LoadPlan};
pub(crate) use describe::{Children, SectionShape};
pub use describe::{Description, Limit, Name, Saved, SavedBody, SavedRecord, SavedType, Table};
pub use entries::{ABSENT, Field, Handle};
pub(crate) use entries::{Entries, Entry, EntryTable, Word};
pub use expect::{Absence, Expected, ExpectedBody, ExpectedField, ExpectedRecord, ExpectedType, VariantName};
pub(crate) use graft::Graft;
pub(crate) use layout::{ArenaColumns, Element, GraphColumns, Layout, PlaceId};
pub(crate) use matching::{FieldMatch, Match, Mismatch, match_record, match_shape};
pub(crate) use save_plan::SavePlan;
pub use shape::Leaf;
pub(crate) use shape::{Kind, Schema, Shape, ShapeId, abridge};
#[cfg(feature = "cli")]
pub(crate) use {encoding::fixed_child_count, shape::FIRST_COMPOSITE};
