//! One stored value without its type or its children, and the rows that it takes.

use std::fmt::Write as _;

use super::Writer;
use crate::error::Result;
use crate::schema::{ArenaColumns, Awaited, Element, GraphColumns, Kind, Layout, PlaceId, Shape, abridge};

/// What a node is to its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Value,
    /// The key of a map's entry.
    Key,
    /// An arena's occupied slot, with its generation.
    Slot(u32),
    /// An arena's empty slot, with its generation. Unless that is 0, the node's first row is the
    /// next of the arena's free list.
    Vacant(u32),
    /// A shared object, whose number is the node's index.
    Object { table: u32, awaited: Awaited },
}

/// A value's rows in its place's own columns. An enum and its variant are one node.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Node {
    pub(crate) place: PlaceId,
    /// Which field, element, entry, slot or object of its parent it is.
    pub(crate) index: u32,
    pub(crate) role: Role,
    /// A string is not here: whoever holds the node holds that too.
    pub(crate) rows: [u64; 2],
}

impl Node {
    /// The place that has the node's children: for an enum, its variant's.
    pub(crate) fn body(&self, layout: &Layout) -> PlaceId {
        let is_enum = layout.shape(self.place).kind == Kind::Enum && !self.is_vacant();
        if is_enum { layout.children(self.place)[self.rows[0] as usize] } else { self.place }
    }

    pub(crate) fn shape<'a>(&self, layout: &'a Layout) -> &'a Shape {
        layout.shape(self.body(layout))
    }

    /// Whether this only tells what kind of value the serde bridge has stored, and so is left out
    /// of paths and of text.
    pub(crate) fn is_wrapper(&self, layout: &Layout) -> bool {
        let variant = self.shape(layout);
        layout.is_bridge(self.place) && variant.fields.len() == 1 && variant.name != "Some"
    }

    pub(crate) fn is_vacant(&self) -> bool {
        matches!(self.role, Role::Vacant(_))
    }

    /// The columns that `rows` belong to. An arena's or a graph's others have rows for its children.
    pub(super) fn columns(&self, layout: &Layout) -> std::ops::Range<u32> {
        let own = layout.own_columns(self.place);
        let most = if matches!(layout.shape(self.place).kind, Kind::Leaf(_)) { 2 } else { 1 };
        own.start..if self.is_vacant() { own.start } else { own.end.min(own.start + most) }
    }

    /// The columns and rows that an arena or a graph keeps for this child.
    pub(super) fn rows_in(&self, layout: &Layout, parent: PlaceId) -> impl Iterator<Item = (u32, u64)> + use<> {
        let rows = match self.role {
            Role::Value | Role::Key => [None; 3],
            Role::Slot(generation) | Role::Vacant(generation) => {
                let arena = ArenaColumns::from_first(layout.own_columns(parent).start);
                let listed = matches!(self.role, Role::Vacant(1..)).then_some((arena.free_list, self.rows[0]));
                [Some((arena.generations, generation.into())), listed, None]
            }
            Role::Object { table, awaited } => [
                Some((GraphColumns::TABLES, table.into())),
                Some((GraphColumns::IDS, self.index.into())),
                Some((GraphColumns::AWAITED, awaited as u64)),
            ],
        };
        rows.into_iter().flatten()
    }

    /// Appends the piece of a path that leads from this node to a child, as a load's errors have it.
    pub(crate) fn push_step(&self, layout: &Layout, child: &Node, path: &mut String) {
        let (shape, index) = (self.shape(layout), child.index);
        let field = || abridge(&shape.fields[index as usize]);
        let written = match shape.kind {
            Kind::Struct => write!(path, ".{}", field()),
            Kind::Variant if self.is_wrapper(layout) => Ok(()),
            Kind::Variant => write!(path, ".{}.{}", abridge(&shape.name), field()),
            Kind::Tuple => write!(path, ".{index}"),
            Kind::Map if child.role == Role::Key => write!(path, "[{index}].key"),
            Kind::Map | Kind::Seq | Kind::Array(_) | Kind::Arena => write!(path, "[{index}]"),
            Kind::Graph if child.role != Role::Value => write!(path, "#{index}"),
            Kind::Graph | Kind::Option => Ok(()),
            Kind::Leaf(_) | Kind::Enum | Kind::Id | Kind::Strong(_) | Kind::Weak(_) => Ok(()),
        };
        written.expect("a string takes any text");
    }
}

impl Writer<'_> {
    /// Writes one value's own rows, and those that its parent keeps for it.
    ///
    /// Call it for each value before its children. The caller sees to it that the nodes fit the
    /// writer's layout. `parent` matters only for an arena's slot.
    pub(crate) fn put_node(&mut self, parent: PlaceId, node: &Node, text: &str) -> Result<()> {
        let layout = &self.plan.layout;
        for (column, row) in node.rows_in(layout, parent).chain(node.columns(layout).zip(node.rows)) {
            match layout.columns[column as usize] {
                Element::Text => self.put_text(column, text)?,
                number => self.chunks[column as usize].values.extend_from_slice(&row.to_le_bytes()[..number.width()]),
            }
        }
        // Each value counts as an element, after which a block may be cut.
        self.advance(1)
    }
}
