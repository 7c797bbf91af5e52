//! Stepping through stored values without their types, in constant stack.
//!
//! Inspection, rearranging and unclaimed sections all read through this, and so check the same things.

use super::Writer;
use super::node::{Node, Role};
use super::reader::{character, check_target, flag};
use super::streams::Cursor;
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limits;
use crate::schema::{ArenaColumns, Awaited, GraphColumns, Kind, Layout, Leaf, PlaceId};

/// A value that takes no bytes still takes time. A save may have this many values for each of its
/// bytes, and as many besides as a load's memory limit allows of `()`.
const VALUES_PER_BYTE: u64 = 16;
const MEMORY_PER_EMPTY_VALUE: u64 = 64;

/// Whoever reads a value may compare or print its names, so long ones count as more values.
pub(crate) const NAME_BYTES_PER_VALUE: usize = 256;

/// How deep values may nest, counting the containers between one derived value and the next.
pub(crate) fn most_levels(limits: &Limits) -> usize {
    (limits.depth as usize).saturating_add(1).saturating_mul(64)
}

/// Visits each value before its children, in the stored order.
pub(crate) struct Traversal<'a> {
    layout: &'a Layout,
    limits: Limits,
    /// How deep structs and enums may nest.
    pub(super) most_derived: u32,
    /// Where to start, until the first step.
    root: Option<PlaceId>,
    /// The current value, and those that it is inside.
    stack: Vec<Frame>,
    /// The current value, if that is a string.
    text: String,
    /// For each place.
    costs: Vec<Cost>,
    values_left: u64,
    /// The vacant slots of the open arenas, and the rows of their free lists.
    vacant: Vec<u32>,
    listed: Vec<u32>,
}

struct Frame {
    node: Node,
    /// Which of the children of its parent's shape it is.
    position: u32,
    next_child: u64,
    children: u64,
    derived_depth: u32,
    first_vacant: usize,
}

/// How many values one value in a place counts as.
#[derive(Clone, Copy)]
struct Cost {
    alone: u64,
    /// The fewest with its children.
    least: u64,
    is_skipped: bool,
}

impl<'a> Traversal<'a> {
    /// `raw_total` is the size of the save's values. A value in a place that `is_skipped` is visited
    /// with no rows and no children, so its columns must be its own.
    pub(crate) fn new(
        layout: &'a Layout,
        root: PlaceId,
        limits: Limits,
        raw_total: u64,
        is_skipped: impl Fn(PlaceId) -> bool,
    ) -> Self {
        let for_bytes = raw_total.saturating_mul(VALUES_PER_BYTE);
        Self {
            layout,
            limits,
            most_derived: limits.depth,
            root: Some(root),
            stack: Vec::new(),
            text: String::new(),
            costs: costs(layout, is_skipped),
            values_left: for_bytes.saturating_add(limits.memory / MEMORY_PER_EMPTY_VALUE),
            vacant: Vec::new(),
            listed: Vec::new(),
        }
    }

    /// Whether it has left the root, or failed.
    pub(crate) fn is_done(&self) -> bool {
        self.stack.is_empty() && self.root.is_none()
    }

    /// How many values are open, the current one included.
    pub(crate) fn level(&self) -> usize {
        self.stack.len()
    }

    pub(crate) fn node(&self) -> Node {
        self.frame().node
    }

    /// Which of the children of its parent's shape the current value is.
    pub(super) fn position(&self) -> u32 {
        self.frame().position
    }

    /// The place of the value that the current one is in. The root's is 0.
    pub(crate) fn parent(&self) -> PlaceId {
        self.stack.iter().nth_back(1).map_or(0, |parent| parent.node.place)
    }

    pub(crate) fn has_children_left(&self) -> bool {
        self.frame().next_child < self.frame().children
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// The path to the current value, with a dot before every field.
    pub(crate) fn path(&self) -> String {
        let mut path = String::new();
        self.stack.windows(2).for_each(|pair| pair[0].node.push_step(self.layout, &pair[1].node, &mut path));
        path
    }

    fn frame(&self) -> &Frame {
        self.stack.last().expect("the traversal is at a value")
    }

    /// Moves to the next value, if there is one.
    pub(crate) fn next(&mut self, rows: &mut Cursor<'_>) -> Result<Option<Node>> {
        while !self.is_done() {
            if let Some(node) = self.step(rows)? {
                return Ok(Some(node));
            }
        }
        Ok(None)
    }

    /// Enters the current value's next child and returns it, or else leaves the value.
    pub(crate) fn step(&mut self, rows: &mut Cursor<'_>) -> Result<Option<Node>> {
        let stepped = match self.root.take() {
            Some(place) => self
                .expect_values(self.costs[place as usize].least)
                .and_then(|()| self.enter(Node { place, ..Node::default() }, 0, rows).map(Some)),
            None if self.has_children_left() => self.enter_child(rows).map(Some),
            None => self.leave().map(|()| None),
        };
        stepped.map_err(|error| self.fail(error))
    }

    /// Ends the traversal, and gives the error the current path.
    #[cold]
    pub(crate) fn fail(&mut self, error: Error) -> Error {
        let error = error.under(self.path());
        self.stack.clear();
        error
    }

    /// Counts values against the most that a save of this size may have.
    pub(crate) fn count(&mut self, values: u64) -> Result<()> {
        self.expect_values(values).map(|()| self.values_left -= values)
    }

    fn expect_values(&self, count: u64) -> Result<()> {
        if count <= self.values_left {
            return Ok(());
        }
        let problem = "the save claims far more values than it has bytes; if it is trusted, raise `Limits::max_memory`";
        Err(Error::new(ErrorKind::LimitExceeded, problem))
    }

    fn enter_child(&mut self, rows: &mut Cursor<'_>) -> Result<Node> {
        let frame = self.stack.last_mut().expect("the traversal is at a value");
        let (index, body) = (frame.next_child, frame.node.body(self.layout));
        frame.next_child += 1;
        let mut child = Node { index: index as u32, ..Node::default() };
        let position = match self.layout.shape(body).kind {
            Kind::Struct | Kind::Variant | Kind::Tuple => index as u32,
            Kind::Option | Kind::Seq | Kind::Array(_) => 0,
            Kind::Map => {
                (child.index, child.role) = ((index / 2) as u32, if index % 2 == 0 { Role::Key } else { Role::Value });
                (index % 2) as u32
            }
            Kind::Arena => self.read_slot(body, &mut child, rows).map(|()| 0)?,
            Kind::Graph if index == 0 => 0,
            Kind::Graph => 1 + self.read_object(&mut child, rows)?,
            Kind::Leaf(_) | Kind::Enum | Kind::Id | Kind::Strong(_) | Kind::Weak(_) => {
                unreachable!("it has no children, or its variant has them")
            }
        };
        child.place = self.layout.children(body)[position as usize];
        self.enter(child, position, rows)
    }

    fn read_slot(&mut self, arena: PlaceId, slot: &mut Node, rows: &mut Cursor<'_>) -> Result<()> {
        let columns = ArenaColumns::from_first(self.layout.own_columns(arena).start);
        let generation = rows.number(columns.generations)? as u32;
        slot.role = if generation % 2 == 1 { Role::Slot(generation) } else { Role::Vacant(generation) };
        if let Role::Vacant(1..) = slot.role {
            slot.rows[0] = rows.number(columns.free_list)?;
            for (list, slot) in [(&mut self.vacant, slot.index), (&mut self.listed, slot.rows[0] as u32)] {
                rows.inbox.budget.grow(list, 1)?;
                list.push(slot);
            }
        }
        Ok(())
    }

    /// Returns the object's table.
    fn read_object(&self, object: &mut Node, rows: &mut Cursor<'_>) -> Result<u32> {
        let table = rows.number(GraphColumns::TABLES)? as u32;
        object.index = rows.number(GraphColumns::IDS)? as u32;
        let awaited = Awaited::from_row(rows.number(GraphColumns::AWAITED)?)?;
        if table as usize >= self.layout.tables().len() {
            return Err(Error::damaged("the directory of shared objects is malformed"));
        }
        object.role = Role::Object { table, awaited };
        Ok(table)
    }

    /// The node is on the stack before it is read, so that an error has its path.
    fn enter(&mut self, mut node: Node, position: u32, rows: &mut Cursor<'_>) -> Result<Node> {
        let outer_depth = self.stack.last().map_or(0, |frame| frame.derived_depth);
        let is_derived = self.layout.shape(node.place).kind.is_derived() && !node.is_vacant();
        let (derived_depth, first_vacant) = (outer_depth + u32::from(is_derived), self.vacant.len());
        rows.inbox.budget.grow(&mut self.stack, 1)?;
        self.stack.push(Frame { node, position, next_child: 0, children: 0, derived_depth, first_vacant });
        if derived_depth > self.most_derived || self.stack.len() > most_levels(&self.limits) {
            return Err(self.limits.too_deep());
        }
        self.text.clear();
        if self.costs[node.place as usize].is_skipped {
            self.count(1)?;
        } else if !node.is_vacant() {
            let children = self.read(&mut node, rows)?;
            self.count(self.costs[node.body(self.layout) as usize].alone)?;
            let frame = self.stack.last_mut().expect("it was just pushed");
            (frame.node, frame.children) = (node, children);
        }
        Ok(node)
    }

    /// Fills in a node's rows, checks them, and returns how many children it has.
    fn read(&mut self, node: &mut Node, rows: &mut Cursor<'_>) -> Result<u64> {
        let (kind, places) = (self.layout.shape(node.place).kind, self.layout.children(node.place));
        for (column, row) in node.columns(self.layout).zip(&mut node.rows) {
            match kind == Kind::Leaf(Leaf::Text) {
                true => self.text.push_str(rows.text(column)?),
                false => *row = rows.number(column)?,
            }
        }
        let [first, second] = node.rows;
        let times = match kind {
            Kind::Leaf(Leaf::Bool) => return flag([first as u8]).map(|_| 0),
            Kind::Leaf(Leaf::Char) => return character(first as u32).map(|_| 0),
            Kind::Leaf(Leaf::Target) => return check_target(first as u32, second as u32).map(|()| 0),
            Kind::Leaf(_) | Kind::Id | Kind::Strong(_) | Kind::Weak(_) => return Ok(0),
            Kind::Struct | Kind::Variant | Kind::Tuple => return Ok(places.len() as u64),
            Kind::Enum => {
                let variant = places.get(first as usize).map(|&variant| self.layout.children(variant).len() as u64);
                return variant.ok_or_else(|| Error::damaged("a variant's number is out of range"));
            }
            Kind::Arena => return Ok(first),
            Kind::Graph => return Ok(1 + first),
            Kind::Option => flag([first as u8])?.into(),
            Kind::Seq | Kind::Map => first,
            Kind::Array(len) => len.into(),
        };
        self.expect_values(least_of(places, &self.costs).saturating_mul(times))?;
        Ok(times * places.len() as u64)
    }

    fn leave(&mut self) -> Result<()> {
        // A vacant slot is recorded before it is entered, so only its arena sees it here.
        let first = self.frame().first_vacant;
        if first < self.vacant.len() {
            self.listed[first..].sort_unstable();
            if !self.vacant.drain(first..).eq(self.listed.drain(first..)) {
                return Err(Error::damaged("an arena's free list repeats a slot or names one that is not free"));
            }
        }
        self.stack.pop();
        Ok(())
    }
}

impl Writer<'_> {
    /// Writes the values that a writer has gathered for another layout of the same shapes.
    pub(crate) fn put_values(&mut self, layout: &Layout, rows: &mut Cursor<'_>) -> Result<()> {
        let (own, limits) = (&self.plan.layout, self.budget.limits.max_depth(u32::MAX));
        let mut values = Traversal::new(layout, 0, limits, u64::MAX, |place| layout.reach(place).is_empty());
        // For each open value, the writer's place that has its children.
        let mut bodies: Vec<PlaceId> = Vec::new();
        while let Some(mut node) = values.next(rows)? {
            bodies.truncate(values.level() - 1);
            node.place = bodies.last().map_or(0, |&body| own.children(body)[values.position() as usize]);
            self.put_node(bodies.last().copied().unwrap_or(0), &node, values.text())?;
            bodies.push(node.body(own));
        }
        Ok(())
    }
}

fn least_of(places: &[PlaceId], costs: &[Cost]) -> u64 {
    places.iter().fold(0, |sum, &place| sum.saturating_add(costs[place as usize].least))
}

/// A child that is numbered before its parent closes a cycle or is shared, and counts as one value.
fn costs(layout: &Layout, is_skipped: impl Fn(PlaceId) -> bool) -> Vec<Cost> {
    let mut costs = vec![Cost { alone: 1, least: 1, is_skipped: false }; layout.places.len()];
    for place in (0..costs.len() as PlaceId).rev() {
        let (shape, is_skipped) = (layout.shape(place), is_skipped(place));
        let names = shape.name.len() + shape.fields.iter().map(|name| name.len()).sum::<usize>();
        let times = match shape.kind {
            Kind::Struct | Kind::Tuple => 1,
            Kind::Array(len) => len.into(),
            Kind::Option | Kind::Seq | Kind::Map | Kind::Arena | Kind::Enum | Kind::Variant | Kind::Graph => 0,
            Kind::Leaf(_) | Kind::Id | Kind::Strong(_) | Kind::Weak(_) => 0,
        };
        let inside = if is_skipped { 0 } else { least_of(layout.children(place), &costs).saturating_mul(times) };
        let alone = 1 + (names / NAME_BYTES_PER_VALUE) as u64;
        costs[place as usize] = Cost { alone, least: inside.saturating_add(1), is_skipped };
    }
    costs
}
