//! Writing values under a schema that is known only at run time.

use super::Walk;
use super::node::{Node, Role};
use crate::engine::Writer;
use crate::error::Result;
use crate::schema::{Element, Kind, Layout, PlaceId};

/// Writes one value's own rows, and those that its parent keeps for it.
///
/// Call it for each value before its children, as a [`Walk`] yields them. The caller sees to it
/// that the nodes fit `layout`, which is the writer's. `parent` matters only for an arena's slot.
pub(crate) fn put(writer: &mut Writer<'_>, layout: &Layout, parent: PlaceId, node: &Node, text: &str) -> Result<()> {
    let mut put_rows = |first: u32, rows: &[u64]| {
        for (column, row) in (first..).zip(rows) {
            match layout.columns[column as usize].width() {
                1 => writer.put(column, [*row as u8]),
                2 => writer.put(column, (*row as u16).to_le_bytes()),
                4 => writer.put(column, (*row as u32).to_le_bytes()),
                _ => writer.put(column, row.to_le_bytes()),
            }
        }
    };
    let after_length = |place| layout.own_columns(place).start + 1;
    match node.role {
        Role::Value | Role::Key => {}
        Role::Slot(generation) | Role::Vacant(generation @ 0) => put_rows(after_length(parent), &[generation.into()]),
        Role::Vacant(generation) => put_rows(after_length(parent), &[generation.into(), node.rows[0]]),
        Role::Object { table, is_awaited } => {
            put_rows(after_length(0), &[table.into(), node.index.into(), is_awaited.into()]);
        }
    }
    let own = layout.own_columns(node.place);
    match layout.shape(node.place).kind {
        _ if node.is_vacant() || own.is_empty() => {}
        _ if layout.columns[own.start as usize] == Element::Text => writer.put_text(own.start, text)?,
        Kind::Leaf(_) => put_rows(own.start, &node.rows[..own.len()]),
        _ => put_rows(own.start, &node.rows[..1]),
    }
    // Each value counts as an element, after which a block may be cut.
    writer.each([()], |(), _| Ok(()))
}

/// Writes all of a walk's values to a writer of the same schema.
pub(crate) fn copy(walk: &mut Walk<'_>, writer: &mut Writer<'_>, mut follow: impl FnMut(&Walk<'_>)) -> Result<()> {
    let mut places = Vec::new();
    while let Some(node) = walk.next_node()? {
        places.truncate(walk.depth());
        put(writer, walk.outline().layout(), places.last().copied().unwrap_or(0), &node, walk.text())?;
        places.push(node.place);
        follow(walk);
    }
    Ok(())
}
