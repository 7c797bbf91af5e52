//! Copying shapes from a stored schema into a new one.

use super::shape::{FIRST_COMPOSITE, Kind, Schema, ShapeId};
use super::sorted;

/// A stored schema, and those of its tables that are copied, ascending. They keep that order.
#[derive(Clone, Copy)]
pub(crate) struct Graft<'a> {
    pub(crate) schema: &'a Schema,
    pub(crate) tables: &'a [u32],
}

impl Schema {
    /// The composite shapes that these contain or point at, themselves included, ascending.
    pub(super) fn shapes_under(&self, mut waiting: Vec<ShapeId>) -> Vec<ShapeId> {
        let (mut is_found, mut found) = (vec![false; self.composites.len()], Vec::new());
        while let Some(id) = waiting.pop() {
            if id >= FIRST_COMPOSITE && !std::mem::replace(&mut is_found[(id - FIRST_COMPOSITE) as usize], true) {
                found.push(id);
                waiting.extend(&self[id].children);
                waiting.extend(self.table_of(id).map(|table| self.tables()[table as usize]));
            }
        }
        sorted(found)
    }

    fn table_of(&self, id: ShapeId) -> Option<u32> {
        if let Kind::Strong(table) | Kind::Weak(table) = self[id].kind { Some(table) } else { None }
    }

    /// The tables that values of these shapes can point into, ascending.
    pub(crate) fn tables_under(&self, roots: impl Iterator<Item = ShapeId>) -> Vec<u32> {
        let shapes = self.shapes_under(roots.collect());
        let mut tables = sorted(shapes.iter().filter_map(|&id| self.table_of(id)).collect());
        tables.dedup();
        tables
    }

    /// Copies these shapes and all under them, and returns their new numbers.
    pub(super) fn graft(&mut self, source: Graft<'_>, roots: &[ShapeId]) -> Vec<ShapeId> {
        let first = FIRST_COMPOSITE + self.composites.len() as ShapeId;
        let copied = source.schema.shapes_under(roots.to_vec());
        let renumbered = |id: &ShapeId| copied.binary_search(id).map_or(*id, |index| first + index as ShapeId);
        for &id in &copied {
            let mut shape = source.schema[id].clone();
            shape.children = shape.children.iter().map(renumbered).collect();
            if let Kind::Strong(table) | Kind::Weak(table) = &mut shape.kind {
                *table = source.tables.partition_point(|earlier| earlier < table) as u32;
            }
            self.composites.push(shape);
        }
        roots.iter().map(renumbered).collect()
    }
}
