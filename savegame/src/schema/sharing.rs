//! Choosing the shapes that share their columns, in a schema whose paths multiply.
//!
//! The choice decides the digest of such a schema, so it is part of the format.

use super::cycles::Cycles;
use super::layout::Layout;
use super::shape::{FIRST_COMPOSITE, Kind, Schema, ShapeId};
use crate::error::Result;
use crate::limits::{BYTES_PER_SCHEMA_PART, Limits};

/// Paths multiply once they take more parts than this, and this many times the schema's own.
const MOST_PARTS: usize = 4096;
const MOST_GROWTH: usize = 8;

/// A shape with fewer places, such as a position, always has columns of its own.
const FEWEST_SHARED_PLACES: usize = 16;

impl Layout {
    /// Lays out a schema of today's types.
    pub(crate) fn for_saving(schema: Schema, limits: &Limits) -> Result<Self> {
        let ordinary = MOST_PARTS.max(MOST_GROWTH * schema.parts()) as u64 * BYTES_PER_SCHEMA_PART;
        let (mut layout, ordinary) = (Self::unexpanded(schema), limits.max_schema(limits.schema.min(ordinary)));
        let Err(error) = layout.expand(&ordinary) else { return Ok(layout) };
        // It was too deep, and its paths do not multiply.
        if layout.expand(&ordinary.max_depth(u32::MAX)).is_ok() {
            return Err(error);
        }
        // Keys are sorted by their columns, so sharing those would change the order, and with it the digest.
        let keys = layout.schema.sorted_shapes();
        layout.schema.share_all_but(&keys);
        if layout.expand(limits).is_err() {
            layout.schema.share_all_but(&[]);
            layout.expand(limits)?;
        }
        Ok(layout)
    }
}

impl Schema {
    pub(crate) fn has_shared_shapes(&self) -> bool {
        self.composites.iter().any(|shape| shape.is_shared)
    }

    /// The same types, with columns for each path.
    pub(crate) fn unshared(&self) -> Self {
        let mut schema = self.clone();
        schema.composites.iter_mut().for_each(|shape| shape.is_shared = false);
        schema
    }

    /// The shapes that decide the order of a hash map. Values do so only between keys with pointers.
    fn sorted_shapes(&self) -> Vec<ShapeId> {
        let parts = self.hashed.iter().flat_map(|&map| {
            let children = &self[map].children;
            let has_pointers = !self.tables_under(children.iter().copied().take(1)).is_empty();
            children.iter().copied().take(1 + usize::from(has_pointers))
        });
        self.shapes_under(parts.collect())
    }

    /// `kept_apart` is in ascending order.
    fn share_all_but(&mut self, kept_apart: &[ShapeId]) {
        // Each field of the root has columns of its own, since it may be loaded as a section.
        let value = if self.tables().is_empty() { self.root } else { self[self.root].children[0] };
        let sections = (self[value].kind == Kind::Struct && Cycles::find(self).of(value).is_none()).then_some(value);
        for (index, id) in (0..self.composites.len()).zip(FIRST_COMPOSITE..).skip(self.copied) {
            let is_apart =
                self[id].kind == Kind::Graph || sections == Some(id) || kept_apart.binary_search(&id).is_ok();
            self.composites[index].is_shared = !is_apart && self.is_large(id);
        }
    }

    /// A shape that contains itself is large.
    fn is_large(&self, id: ShapeId) -> bool {
        let (mut waiting, mut places) = (vec![id], 1);
        while let Some(id) = waiting.pop().filter(|_| places < FEWEST_SHARED_PLACES) {
            waiting.extend(&self[id].children);
            places += self[id].children.len();
        }
        places >= FEWEST_SHARED_PLACES
    }
}
