//! The shapes of types, the columns that they expand to, and matching a stored shape to today's.

mod advice;
mod bind;
mod binding;
mod builder;
mod cache;
mod claims;
mod cycles;
mod description;
mod dropped;
mod encoding;
pub(crate) mod entries;
mod graft;
mod layout;
mod matching;
mod mismatch;
mod moved;
mod save_plan;
mod shape;
mod sharing;

pub(crate) use advice::Advisor;
pub(crate) use bind::{Difference, LoadPlan};
pub(crate) use builder::SectionShape;
pub(crate) use cache::PlanCache;
pub(crate) use claims::{Claims, OldSections};
pub(crate) use cycles::components;
pub use description::{Absence, Expected, ExpectedBody, ExpectedField, ExpectedRecord, ExpectedType, VariantName};
pub(crate) use description::{Children, is_trait_object};
pub use description::{Description, Limit, Name, Saved, SavedBody, SavedRecord, SavedType, Table};
pub use description::{DroppedIn, Handover, MovedField, RemovedField, identify};
pub(crate) use dropped::{DroppedVariant, is_removable, loses_elements};
pub(crate) use encoding::fixed_child_count;
pub use entries::{ABSENT, Field, Handle};
pub(crate) use entries::{Entries, Entry, EntryTable, Word};
pub(crate) use graft::Graft;
pub(crate) use layout::{ArenaColumns, Awaited, Element, GraphColumns, Layout, PlaceId};
pub(crate) use matching::{FieldMatch, Match, Mismatch, match_record, match_shape};
pub use moved::Routing;
pub(crate) use moved::{Obstacle, PathStep};
pub(crate) use save_plan::SavePlan;
pub use shape::Leaf;
pub(crate) use shape::{FIRST_COMPOSITE, Kind, Schema, Shape, ShapeId, abridge};

/// For short lists that every game has. Each use of a slice's sort takes ten times as much code.
pub(crate) fn sorted<T: Ord>(items: Vec<T>) -> Vec<T> {
    std::collections::BinaryHeap::from(items).into_sorted_vec()
}
