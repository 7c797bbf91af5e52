//! Copying shapes from a stored schema into a new one.

use std::collections::{BTreeMap, BTreeSet};

use super::shape::{FIRST_COMPOSITE, Kind, Schema, ShapeId};

/// A stored schema, and those of its tables that are copied, ascending. They keep that order.
#[derive(Clone, Copy)]
pub(crate) struct Graft<'a> {
    pub(crate) schema: &'a Schema,
    pub(crate) tables: &'a [u32],
}

impl Schema {
    /// The composite shapes that these contain or point at, themselves included.
    pub(super) fn shapes_under(&self, roots: impl Iterator<Item = ShapeId>) -> BTreeSet<ShapeId> {
        let (mut found, mut stack) = (BTreeSet::new(), Vec::from_iter(roots));
        while let Some(id) = stack.pop() {
            if id >= FIRST_COMPOSITE && found.insert(id) {
                stack.extend(&self[id].children);
                stack.extend(self.table_of(id).map(|table| self.tables()[table as usize]));
            }
        }
        found
    }

    fn table_of(&self, id: ShapeId) -> Option<u32> {
        if let Kind::Strong(table) | Kind::Weak(table) = self[id].kind { Some(table) } else { None }
    }

    /// The tables that values of these shapes can point into, ascending.
    pub(crate) fn tables_under(&self, roots: impl Iterator<Item = ShapeId>) -> Vec<u32> {
        let tables: BTreeSet<u32> = self.shapes_under(roots).into_iter().filter_map(|id| self.table_of(id)).collect();
        tables.into_iter().collect()
    }

    /// Copies these shapes and all under them, and returns their new numbers.
    pub(super) fn graft(&mut self, source: Graft<'_>, roots: &[ShapeId]) -> Vec<ShapeId> {
        let first = FIRST_COMPOSITE + self.composites.len() as ShapeId;
        let numbers: BTreeMap<_, _> =
            source.schema.shapes_under(roots.iter().copied()).into_iter().zip(first..).collect();
        let renumbered = |id: &ShapeId| numbers.get(id).copied().unwrap_or(*id);
        for &id in numbers.keys() {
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
