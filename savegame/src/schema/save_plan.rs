//! Where each value of a type goes when it is saved.

use std::ops::Range;
use std::sync::OnceLock;

use super::Handle;
use super::layout::{Layout, PlaceId};
use super::shape::{Kind, Schema};
use crate::error::Result;
use crate::limits::Limits;

/// A leaf's handle is its column. Past those numbers, the table holds an entry for each other place,
/// preceded by the range of its columns if it can be saved in batches:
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
        let in_order = places_saved_in_order(&layout);
        let mut handles = Vec::with_capacity(layout.places.len());
        let mut links = Vec::new();
        for place in 0..layout.places.len() as PlaceId {
            let (kind, own) = (layout.shape(place).kind, layout.own_columns(place));
            if let Kind::Leaf(_) | Kind::Id = kind {
                handles.push(own.start);
                continue;
            }
            let batched = if in_order[place as usize] { 0..0 } else { layout.reach(place) };
            table.extend([batched.start, batched.end]);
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
        }
        for link in links {
            table[link] = handles[table[link] as usize];
        }
        let tables = layout.tables().iter().map(|&place| handles[place as usize]).collect();
        Ok(Self {
            root: handles[layout.value() as usize],
            layout,
            schema_bytes,
            compressed_schema: OnceLock::new(),
            table,
            tables,
        })
    }

    /// The columns that a batch of values at this handle may write to, or none if it may not be made.
    pub(crate) fn batch_columns(&self, at: Handle) -> Range<usize> {
        let (at, columns) = (at as usize, self.layout.columns.len());
        match at < columns {
            // No leaf has more than two.
            true => at..columns.min(at + 2),
            false => self.table[at - 2] as usize..self.table[at - 1] as usize,
        }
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

/// A recursive type's rows are interleaved with its descendants', and shared objects are numbered as
/// they are met, so for whatever holds either, the order of saving shows in the file.
fn places_saved_in_order(layout: &Layout) -> Vec<bool> {
    let mut in_order = vec![false; layout.places.len()];
    for place in (0..layout.places.len() as PlaceId).rev() {
        in_order[place as usize] = layout.place(place).cycle.is_some()
            || matches!(layout.shape(place).kind, Kind::Strong(_) | Kind::Weak(_))
            || layout.children(place).iter().any(|&child| in_order[child as usize]);
    }
    in_order
}
