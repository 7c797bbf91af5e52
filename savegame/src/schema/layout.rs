//! Expanding a schema into columns.
//!
//! Each path from the root gets columns of its own, so that a position and a velocity of one type
//! are packed apart. Shapes that contain each other get one set for each path that enters them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::cycles::Cycles;
use super::shape::{Kind, Leaf, Schema, Shape, ShapeId, abridge, is_bridge};
use crate::error::Result;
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
    /// Whether a `Weak` to the object comes before it.
    pub(crate) const IS_AWAITED: u32 = 3;
}

pub(crate) type PlaceId = u32;

/// One occurrence of a shape.
pub(crate) struct Place {
    pub(crate) shape: ShapeId,
    /// Its own columns, followed by those of the children that were first met under it.
    pub(crate) columns: Range<u32>,
    /// For a shape that contains itself, the place where this path entered its cycle.
    pub(crate) cycle: Option<PlaceId>,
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
        let cycles = Cycles::find(&schema);
        let mut layout = Self { schema, places: Vec::new(), columns: Vec::new(), links: Vec::new() };
        let mut in_cycle: BTreeMap<(PlaceId, ShapeId), PlaceId> = BTreeMap::new();
        let mut stack: Vec<Visit> = Vec::new();
        let mut next = Some((layout.schema.root, None));
        loop {
            if let Some((shape, cycle)) = next.take() {
                let place = layout.places.len() as PlaceId;
                let cycle = cycles.of(shape).map(|_| Option::unwrap_or(cycle, place));
                in_cycle.extend(cycle.map(|entry| ((entry, shape), place)));
                let visit = layout.add_place(shape, cycle, stack.last());
                stack.push(visit);
                check_size(&layout, &stack, limits)?;
            }
            let Some(visit) = stack.last_mut() else { return Ok(layout) };
            let parent = &layout.places[visit.place as usize];
            let Some(&child) = layout.schema[parent.shape].children.get(visit.next_child) else {
                layout.places[visit.place as usize].columns.end = layout.columns.len() as u32;
                stack.pop();
                continue;
            };
            let cycle = parent.cycle.filter(|_| cycles.of(child) == cycles.of(parent.shape));
            let known = cycle.and_then(|entry| in_cycle.get(&(entry, child)).copied());
            layout.links[parent.first_link as usize + visit.next_child] =
                known.unwrap_or(layout.places.len() as PlaceId);
            visit.next_child += 1;
            next = known.is_none().then_some((child, cycle));
        }
    }

    fn add_place(&mut self, id: ShapeId, cycle: Option<PlaceId>, parent: Option<&Visit>) -> Visit {
        let shape = &self.schema[id];
        let place = self.places.len() as PlaceId;
        let first_column = self.columns.len() as u32;
        self.places.push(Place {
            shape: id,
            columns: first_column..first_column,
            cycle,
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

    /// The place that a column is one of the own columns of.
    pub(crate) fn owner(&self, column: u32) -> PlaceId {
        self.places.partition_point(|place| place.columns.start <= column) as PlaceId - 1
    }

    /// Each column of content ids, and their kind.
    pub(crate) fn id_columns(&self) -> impl Iterator<Item = (u32, &str)> {
        let places = self.places.iter().map(|place| (place.columns.start, &self.schema[place.shape]));
        places.filter(|(_, shape)| shape.kind == Kind::Id).map(|(column, shape)| (column, &*shape.name))
    }

    /// Every column that a value in this place can write to.
    pub(crate) fn reach(&self, place: PlaceId) -> Range<u32> {
        self.place(self.place(place).cycle.unwrap_or(place)).columns.clone()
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
