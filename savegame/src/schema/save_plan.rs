//! Where each value of a type goes when it is saved.

use std::sync::OnceLock;

use super::Handle;
use super::layout::{Layout, PlaceId};
use super::shape::{Kind, Schema};
use crate::error::Result;
use crate::limits::Limits;

/// A leaf's handle is its column. Past those numbers, the table holds an entry for each other place:
///
/// | Shape | Entry |
/// |---|---|
/// | option, arena, enum | first own column, the children's handles |
/// | sequence, map | length column, the children's handles, the range of the first child's columns |
/// | array, tuple, struct, variant | the children's handles |
/// | shared pointer | column, table |
pub(crate) struct SavePlan {
    pub(crate) layout: Layout,
    pub(crate) schema_bytes: Vec<u8>,
    /// The schema as the default compression stores it, once a save has done that.
    pub(crate) compressed_schema: OnceLock<Vec<u8>>,
    pub(crate) table: Vec<u32>,
    /// For each handle, whether its shape contains itself.
    pub(crate) is_recursive: Vec<bool>,
    pub(crate) root: Handle,
    /// The handle of each table's shared objects.
    pub(crate) tables: Vec<Handle>,
}

impl SavePlan {
    pub(crate) fn new(schema: Schema, limits: &Limits) -> Result<Self> {
        let schema_bytes = schema.encode();
        limits.check_schema(schema_bytes.len() as u64)?;
        limits.check_schema_parts(schema.parts())?;
        let layout = Layout::new(schema, limits)?;

        let mut table = vec![0; layout.columns.len()];
        let mut handles = Vec::with_capacity(layout.places.len());
        let mut links = Vec::new();
        for place in 0..layout.places.len() as PlaceId {
            let (kind, own) = (layout.shape(place).kind, layout.own_columns(place));
            if let Kind::Leaf(_) | Kind::Id = kind {
                handles.push(own.start);
                continue;
            }
            handles.push(table.len() as Handle);
            table.extend(own.take(1));
            for &child in layout.children(place) {
                links.push(table.len());
                table.push(child);
            }
            if let Kind::Strong(number) | Kind::Weak(number) = kind {
                table.push(number);
            }
            if let Kind::Seq | Kind::Map = kind {
                let reach = layout.reach(layout.children(place)[0]);
                table.extend([reach.start, reach.end]);
            }
            // Even an empty entry has a handle of its own.
            table.resize(table.len().max(handles[place as usize] as usize + 1), 0);
        }
        for link in links {
            table[link] = handles[table[link] as usize];
        }
        let tables = layout.tables().iter().map(|&place| handles[place as usize]).collect();
        Ok(Self {
            root: handles[layout.value() as usize],
            is_recursive: layout.recursive_handles(table.len(), (0..).zip(handles)),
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
