//! Where each value of a type goes when it is saved.

use std::sync::OnceLock;

use super::entries::{EntryTable, Handle};
use super::layout::{Layout, PlaceId};
use super::shape::Schema;
use crate::error::Result;
use crate::limits::Limits;

/// A schema, and an entry for each of its places.
pub(crate) struct SavePlan {
    pub(crate) layout: Layout,
    pub(crate) schema_bytes: Vec<u8>,
    /// The schema as the default compression stores it, once a save has done that.
    pub(crate) compressed_schema: OnceLock<Vec<u8>>,
    pub(crate) table: EntryTable,
    pub(crate) root: Handle,
    /// The handle of each table's shared objects.
    pub(crate) tables: Vec<Handle>,
    pub(crate) has_shared_shapes: bool,
    pub(crate) has_objects_that_own_others: bool,
}

impl SavePlan {
    pub(crate) fn new(schema: Schema, limits: &Limits) -> Result<Self> {
        limits.check_schema_parts(schema.parts())?;
        let layout = Layout::for_saving(schema, limits)?;
        let schema_bytes = layout.schema.encode();
        limits.check_schema(schema_bytes.len() as u64)?;

        let (mut table, places) = (EntryTable::new(layout.columns.len()), 0..layout.places.len() as PlaceId);
        let handles: Vec<_> =
            places.clone().map(|place| table.reserve(&layout, place, layout.children(place).len())).collect();
        let mut children = Vec::new();
        for place in places {
            children.clear();
            children.extend(layout.children(place).iter().map(|&child| handles[child as usize]));
            table.fill(handles[place as usize], &layout, place, &children);
        }
        let tables = layout.tables().iter().map(|&place| handles[place as usize]).collect();
        Ok(Self {
            root: handles[layout.value() as usize],
            has_shared_shapes: layout.schema.has_shared_shapes(),
            has_objects_that_own_others: layout.has_objects_that_own_others(),
            layout,
            schema_bytes,
            compressed_schema: OnceLock::new(),
            table,
            tables,
        })
    }

    /// The structure of every place, without type names: what a digest covers of the schema.
    pub(crate) fn put_structure(&self, out: &mut Vec<u8>) {
        for place in 0..self.layout.places.len() as PlaceId {
            self.layout.shape(place).put_structure(out);
            for &child in self.layout.children(place) {
                crate::wire::put_varint(out, child.into());
            }
        }
    }
}
