//! Expanding a schema into columns.
//!
//! Each path from the root gets columns of its own, so that a position and a velocity of one type
//! are packed apart. A group of shapes gets one set for each path that enters it. Shapes that contain
//! each other are a group, and so are those that are marked as shared.

use std::collections::BTreeMap;
use std::ops::Range;

use super::cycles::Cycles;
use super::shape::{Kind, Leaf, Schema, Shape, ShapeId, abridge, is_bridge};
use crate::error::{Error, Result};
use crate::limits::Limits;

/// What a column holds. Widths are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Element {
    Unsigned(u8),
    Signed(u8),
    Float(u8),
    Text,
}

impl Element {
    /// The bytes that one row takes, unpacked. A string's row is its length.
    pub(crate) fn width(self) -> usize {
        match self {
            Self::Unsigned(width) | Self::Signed(width) | Self::Float(width) => width.into(),
            Self::Text => 4,
        }
    }
}

/// The columns that a shape has besides those of its children.
fn own_columns(shape: &Shape) -> &'static [Element] {
    use Element::{Float, Signed, Text, Unsigned};
    match shape.kind {
        Kind::Leaf(Leaf::Bool | Leaf::U8) | Kind::Option => &[Unsigned(1)],
        Kind::Leaf(Leaf::U16) => &[Unsigned(2)],
        Kind::Leaf(Leaf::U32 | Leaf::Char | Leaf::Entity) | Kind::Seq | Kind::Map => &[Unsigned(4)],
        Kind::Id | Kind::Strong(_) | Kind::Weak(_) => &[Unsigned(4)],
        Kind::Graph => &[Unsigned(4), Unsigned(4), Unsigned(4), Unsigned(1)],
        Kind::Leaf(Leaf::U64) => &[Unsigned(8)],
        Kind::Leaf(Leaf::U128) => &[Unsigned(8), Unsigned(8)],
        Kind::Leaf(Leaf::I8) => &[Signed(1)],
        Kind::Leaf(Leaf::I16) => &[Signed(2)],
        Kind::Leaf(Leaf::I32) => &[Signed(4)],
        Kind::Leaf(Leaf::I64) => &[Signed(8)],
        Kind::Leaf(Leaf::I128) => &[Signed(8), Signed(8)],
        Kind::Leaf(Leaf::F32) => &[Float(4)],
        Kind::Leaf(Leaf::F64) => &[Float(8)],
        Kind::Leaf(Leaf::Text) => &[Text],
        Kind::Leaf(Leaf::Target) => &[Unsigned(4), Unsigned(4)],
        Kind::Arena => &[Unsigned(4), Unsigned(4), Unsigned(4)],
        Kind::Enum if shape.children.len() <= 256 => &[Unsigned(1)],
        Kind::Enum => &[Unsigned(4)],
        Kind::Array(_) | Kind::Tuple | Kind::Struct | Kind::Variant => &[],
    }
}

/// An arena's own columns.
#[derive(Clone, Copy)]
pub(crate) struct ArenaColumns {
    /// The number of slots.
    pub(crate) lengths: u32,
    /// One for each slot, odd if it is occupied.
    pub(crate) generations: u32,
    /// One for each vacant slot that is not retired.
    pub(crate) free_list: u32,
}

impl ArenaColumns {
    #[inline(always)]
    pub(crate) const fn from_first(lengths: u32) -> Self {
        Self { lengths, generations: lengths + 1, free_list: lengths + 2 }
    }
}

/// The own columns of a graph, which list its shared objects. They are the first of the layout.
pub(crate) struct GraphColumns;

impl GraphColumns {
    /// The number of objects. Each other column has a row for each object.
    pub(crate) const COUNT: u32 = 0;
    pub(crate) const TABLES: u32 = 1;
    pub(crate) const IDS: u32 = 2;
    pub(crate) const AWAITED: u32 = 3;
}

/// Which pointers to a shared object are inside itself or an earlier one. The discriminants are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Awaited {
    No,
    Weakly,
    Strongly,
}

impl Awaited {
    pub(crate) fn from_row(row: u64) -> Result<Self> {
        let known = [Self::No, Self::Weakly, Self::Strongly].into_iter().find(|&known| known as u64 == row);
        known.ok_or_else(|| Error::damaged("the directory of shared objects is malformed"))
    }
}

pub(crate) type PlaceId = u32;

/// One occurrence of a shape.
pub(crate) struct Place {
    pub(crate) shape: ShapeId,
    /// Its own columns, followed by those of the children that were first met under it.
    pub(crate) columns: Range<u32>,
    /// If it is interleaved, or leads to a place that is, where this path entered their group.
    pub(crate) group: Option<PlaceId>,
    /// Whether its rows alternate between paths: its shape contains itself, or it has several parents.
    pub(super) is_interleaved: bool,
    parent: PlaceId,
    position: u32,
    first_link: u32,
}

/// A schema and its columns. The root is place 0.
pub(crate) struct Layout {
    pub(crate) schema: Schema,
    pub(crate) places: Vec<Place>,
    pub(crate) columns: Vec<Element>,
    links: Vec<PlaceId>,
}

struct Visit {
    place: PlaceId,
    next_child: usize,
    derived_depth: u32,
}

impl Layout {
    pub(crate) fn new(schema: Schema, limits: &Limits) -> Result<Self> {
        let mut layout = Self::unexpanded(schema);
        layout.expand(limits).map(|()| layout)
    }

    pub(super) fn unexpanded(schema: Schema) -> Self {
        Self { schema, places: Vec::new(), columns: Vec::new(), links: Vec::new() }
    }

    pub(super) fn expand(&mut self, limits: &Limits) -> Result<()> {
        (self.places, self.columns, self.links) = Default::default();
        let cycles = Cycles::find(&self.schema);
        let group_of = |schema: &Schema, shape| if schema[shape].is_shared { Some(u32::MAX) } else { cycles.of(shape) };
        let mut in_group: BTreeMap<(PlaceId, ShapeId), PlaceId> = BTreeMap::new();
        let mut stack: Vec<Visit> = Vec::new();
        let mut next = Some((self.schema.root, None));
        loop {
            if let Some((shape, group)) = next.take() {
                let place = self.places.len() as PlaceId;
                let group = group_of(&self.schema, shape).map(|_| Option::unwrap_or(group, place));
                in_group.extend(group.map(|group| ((group, shape), place)));
                let visit = self.add_place(shape, group, cycles.of(shape).is_some(), stack.last());
                stack.push(visit);
                check_size(self, &stack, limits)?;
            }
            let Some(visit) = stack.last_mut() else { break };
            let Place { shape, group, first_link, .. } = self.places[visit.place as usize];
            let Some(&child) = self.schema[shape].children.get(visit.next_child) else {
                self.places[visit.place as usize].columns.end = self.columns.len() as u32;
                stack.pop();
                continue;
            };
            let group = group.filter(|_| group_of(&self.schema, child) == group_of(&self.schema, shape));
            let known = group.and_then(|group| in_group.get(&(group, child)).copied());
            known.into_iter().for_each(|known| self.places[known as usize].is_interleaved = true);
            self.links[first_link as usize + visit.next_child] = known.unwrap_or(self.places.len() as PlaceId);
            visit.next_child += 1;
            next = known.is_none().then_some((child, group));
        }
        self.ungroup_independent_places();
        Ok(())
    }

    /// A shared shape that only one path reaches is as any other.
    fn ungroup_independent_places(&mut self) {
        for place in (0..self.places.len() as PlaceId).rev() {
            let Place { group, is_interleaved, .. } = *self.place(place);
            if !is_interleaved && self.children(place).iter().all(|&child| self.place(child).group != group) {
                self.places[place as usize].group = None;
            }
        }
    }

    fn add_place(
        &mut self,
        id: ShapeId,
        group: Option<PlaceId>,
        is_interleaved: bool,
        parent: Option<&Visit>,
    ) -> Visit {
        let shape = &self.schema[id];
        let place = self.places.len() as PlaceId;
        let first_column = self.columns.len() as u32;
        self.places.push(Place {
            shape: id,
            columns: first_column..first_column,
            group,
            is_interleaved,
            parent: parent.map_or(0, |visit| visit.place),
            position: parent.map_or(0, |visit| visit.next_child as u32 - 1),
            first_link: self.links.len() as u32,
        });
        self.columns.extend(own_columns(shape));
        self.links.resize(self.links.len() + shape.children.len(), 0);
        let derived_depth = parent.map_or(0, |visit| visit.derived_depth) + u32::from(shape.kind.is_derived());
        Visit { place, next_child: 0, derived_depth }
    }

    pub(crate) fn place(&self, place: PlaceId) -> &Place {
        &self.places[place as usize]
    }

    pub(crate) fn shape(&self, place: PlaceId) -> &Shape {
        &self.schema[self.place(place).shape]
    }

    pub(crate) fn children(&self, place: PlaceId) -> &[PlaceId] {
        let first = self.place(place).first_link as usize;
        &self.links[first..first + self.shape(place).children.len()]
    }

    pub(crate) fn own_columns(&self, place: PlaceId) -> Range<u32> {
        let first = self.place(place).columns.start;
        first..first + own_columns(self.shape(place)).len() as u32
    }

    /// The place of the saved value, which is the root unless there are shared objects.
    pub(crate) fn value(&self) -> PlaceId {
        if self.shape(0).kind == Kind::Graph { self.children(0)[0] } else { 0 }
    }

    /// The place of each table's shared objects.
    pub(crate) fn tables(&self) -> &[PlaceId] {
        if self.shape(0).kind == Kind::Graph { &self.children(0)[1..] } else { &[] }
    }

    pub(crate) fn has_objects_that_own_others(&self) -> bool {
        let is_strong = |place| matches!(self.shape(place).kind, Kind::Strong(_));
        self.tables().first().is_some_and(|&first| (first..self.places.len() as PlaceId).any(is_strong))
    }

    /// The place that a column is one of the own columns of.
    pub(crate) fn owner(&self, column: u32) -> PlaceId {
        self.places.partition_point(|place| place.columns.start <= column) as PlaceId - 1
    }

    /// Each column of content ids, and their kind.
    pub(crate) fn id_columns(&self) -> impl Iterator<Item = (u32, &str)> {
        let places = self.places.iter().map(|place| (place.columns.start, &self.schema[place.shape]));
        places.filter(|(_, shape)| shape.kind == Kind::Id).map(|(column, shape)| (column, &*shape.name))
    }

    /// The first own row of a value in this place that holds nothing, if it can be so empty. For an
    /// enum, that is the first variant without fields that `is_usable`.
    pub(crate) fn empty_row(&self, place: PlaceId, is_usable: impl Fn(PlaceId) -> bool) -> Option<u64> {
        match self.shape(place).kind {
            Kind::Option | Kind::Seq | Kind::Map | Kind::Arena => Some(0),
            Kind::Enum => (0..)
                .zip(self.children(place))
                .find(|&(_, &it)| self.children(it).is_empty() && is_usable(it))
                .map(|it| it.0),
            Kind::Leaf(_) | Kind::Id | Kind::Strong(_) | Kind::Weak(_) => None,
            Kind::Array(_) | Kind::Tuple | Kind::Struct | Kind::Variant | Kind::Graph => None,
        }
    }

    /// Every column that a value in this place can write to.
    pub(crate) fn reach(&self, place: PlaceId) -> Range<u32> {
        self.place(self.place(place).group.unwrap_or(place)).columns.clone()
    }

    /// The path to a place, such as `players[].inventory[].count`.
    pub(crate) fn path(&self, mut place: PlaceId) -> String {
        let mut steps = Vec::new();
        while place != 0 {
            let Place { parent, position, .. } = *self.place(place);
            steps.push(self.step(parent, position as usize, "[]"));
            place = parent;
        }
        let path: String = steps.iter().rev().map(String::as_str).collect();
        path.strip_prefix('.').unwrap_or(&path).to_owned()
    }

    /// Whether a place holds a value of the serde bridge.
    pub(crate) fn is_bridge(&self, place: PlaceId) -> bool {
        let (shape, first) = (self.shape(place), self.children(place).first());
        shape.kind == Kind::Enum && is_bridge(&shape.name, first.map(|&first| &*self.shape(first).name))
    }

    /// The piece of a path that leads from a place to one of its children.
    pub(crate) fn step(&self, parent: PlaceId, position: usize, element: &str) -> String {
        let shape = self.shape(parent);
        match shape.kind {
            Kind::Struct | Kind::Variant => format!(".{}", abridge(&shape.fields[position])),
            Kind::Enum => format!(".{}", abridge(&self.schema[shape.children[position]].name)),
            Kind::Tuple => format!(".{position}"),
            Kind::Map if position == 0 => format!("{element}.key"),
            Kind::Seq | Kind::Map | Kind::Array(_) | Kind::Arena => element.to_owned(),
            Kind::Graph if position > 0 => format!("<shared {}>{element}", self.schema.spell(shape.children[position])),
            Kind::Leaf(_) | Kind::Option | Kind::Id | Kind::Strong(_) | Kind::Weak(_) | Kind::Graph => String::new(),
        }
    }
}

/// Containers are not derived values, but a stored schema must not nest them without end.
const CONTAINERS_PER_DERIVED_VALUE: usize = 8;

fn check_size(layout: &Layout, stack: &[Visit], limits: &Limits) -> Result<()> {
    let derived_depth = stack.last().map_or(0, |visit| visit.derived_depth);
    let containers = (limits.depth as usize).saturating_add(1).saturating_mul(CONTAINERS_PER_DERIVED_VALUE);
    if derived_depth > limits.depth || stack.len() > containers {
        return Err(limits.too_deep());
    }
    limits.check_schema_parts(layout.links.len() + layout.columns.len())
}
