//! The two directions between an ECS's ids, as bits, and their numbers in a save.

use std::any::TypeId;
use std::sync::Arc;

use crate::schema::{Kind, Layout, Leaf};

/// The columns of entities, in order.
pub(crate) fn entity_columns(layout: &Layout) -> impl Iterator<Item = u32> {
    let places = layout.places.iter().filter(|place| layout.schema[place.shape].kind == Kind::Leaf(Leaf::Entity));
    places.map(|place| place.columns.start)
}

/// The number of an id that points at nothing.
pub(crate) const NO_ENTITY: u32 = 0;

/// The number of an id that is not on the roster.
pub(crate) const UNSAVED: u32 = u32::MAX;

/// Each saved id's number, which is its position on the roster plus one.
pub(crate) struct Numbering {
    pub(crate) id_type: TypeId,
    sorted: Vec<(u64, u32)>,
}

impl Numbering {
    pub(crate) fn new(id_type: TypeId, bits: impl Iterator<Item = u64>) -> Self {
        let mut sorted: Vec<_> = bits.zip(1..UNSAVED).collect();
        sorted.sort_unstable();
        Self { id_type, sorted }
    }

    pub(crate) fn has_duplicates(&self) -> bool {
        self.sorted.windows(2).any(|pair| pair[0].0 == pair[1].0)
    }

    pub(crate) fn number(&self, bits: u64) -> u32 {
        self.sorted.binary_search_by_key(&bits, |&(bits, _)| bits).map_or(UNSAVED, |index| self.sorted[index].1)
    }
}

/// The ids that a load has given its entities, in the roster's order.
#[derive(Clone)]
pub(crate) struct NewIds {
    pub(crate) id_type: TypeId,
    pub(crate) bits: Arc<[u64]>,
}
