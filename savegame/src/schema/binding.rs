//! What matching a stored schema finds for each place.

use super::advice::Advisor;
use super::description::ExpectedRecord;
use super::entries::Handle;
use super::layout::PlaceId;

/// A stored place, as one of today's types reads it.
pub(crate) struct Binding {
    pub(crate) place: PlaceId,
    /// The position and the binding of each stored child that is read, in the order of reading.
    pub(crate) reads: Vec<(u32, u32)>,
    /// The binding that does the reading, when the whole value is stored as an older type.
    pub(crate) forward: Option<u32>,
    pub(crate) handle: Handle,
    pub(crate) loses_elements: bool,
}

/// The struct or the variant that each binding of one reads.
pub(super) type Records = Vec<(usize, &'static ExpectedRecord, Advisor)>;
