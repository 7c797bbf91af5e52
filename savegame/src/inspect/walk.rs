//! Reading a save's values one after another, in constant stack and a block's worth of memory.

use std::fmt;
use std::sync::Arc;

use super::memory::Charge;
use super::node::{Item, Node, Role, shown};
use super::value::{Recording, Value};
use crate::engine::flag;
use crate::error::{Error, ErrorKind, Result};
use crate::file::{Outline, Rows};
use crate::impls::numbers::character;
use crate::limits::Limits;
use crate::references::target;
use crate::schema::{ArenaColumns, GraphColumns, Kind, Layout, Leaf, PlaceId};

/// A value that takes no bytes still takes time. A save may have this many values for each of its
/// bytes, and as many besides as a load's memory limit allows of `()`.
const VALUES_PER_BYTE: u64 = 16;
const MEMORY_PER_EMPTY_VALUE: u64 = 64;
const NAME_BYTES_PER_VALUE: u64 = 256;

/// How deep values may nest, counting the containers between one derived value and the next.
pub(crate) fn most_levels(limits: &Limits) -> usize {
    (limits.depth as usize).saturating_add(1).saturating_mul(64)
}

/// Visits every value of a save, each before its children, without building a tree.
///
/// ```
/// use savegame::Limits;
/// use savegame::inspect::{Item, SaveFile};
///
/// let save = SaveFile::from_bytes(savegame::to_bytes(&[(1.0, 2.0), (f32::NAN, 4.0)])?, Limits::default())?;
/// let (mut walk, mut suspects) = (save.walk(), Vec::new());
/// while let Some(item) = walk.next()? {
///     if matches!(item, Item::F32(value) if value.is_nan()) {
///         suspects.push(walk.path());
///     }
/// }
/// assert_eq!(suspects, ["[1].0"]);
/// # Ok::<(), savegame::Error>(())
/// ```
pub struct Walk<'a> {
    outline: &'a Arc<Outline>,
    rows: Rows<'a>,
    /// The current value, and those that it is inside.
    stack: Vec<Frame>,
    /// The current value, if that is a string.
    text: String,
    /// For each place, the fewest values that one in it comes to.
    least_values: Vec<u64>,
    values_left: u64,
    /// The vacant slots of the open arenas, each with the row of the free list that it carries.
    vacancies: Vec<[u32; 2]>,
    charge: Charge,
    is_started: bool,
}

struct Frame {
    node: Node,
    next_child: u64,
    children: u64,
    derived_depth: u32,
    first_vacancy: usize,
}

impl<'a> Walk<'a> {
    pub(super) fn new(outline: &'a Arc<Outline>, rows: Rows<'a>) -> Self {
        let for_bytes = rows.progress().1.saturating_mul(VALUES_PER_BYTE);
        Self {
            least_values: least_values(outline.layout()),
            values_left: for_bytes.saturating_add(outline.limits().memory / MEMORY_PER_EMPTY_VALUE),
            charge: Charge::new(rows.budget().clone()),
            outline,
            rows,
            stack: Vec::new(),
            text: String::new(),
            vacancies: Vec::new(),
            is_started: false,
        }
    }

    /// Moves to the next value: the current one's first child, if it has any. After the last value,
    /// or an error, there is none.
    ///
    /// # Errors
    ///
    /// [`Damaged`](crate::ErrorKind::Damaged) if the values are malformed, and
    /// [`LimitExceeded`](crate::ErrorKind::LimitExceeded) if they are over the limits.
    #[allow(clippy::should_implement_trait, reason = "an item borrows from the walk")]
    pub fn next(&mut self) -> Result<Option<Item<'_>>> {
        Ok(self.next_node()?.map(|_| self.item()))
    }

    /// Passes over the current value's children, so that [`next`](Self::next) moves past it.
    ///
    /// # Errors
    ///
    /// As for [`next`](Self::next).
    pub fn skip(&mut self) -> Result<()> {
        let level = self.level();
        while self.child(level)?.is_some() {}
        Ok(())
    }

    /// The path to the current value, such as `players[12].inventory[3].count`.
    pub fn path(&self) -> String {
        shown(&self.steps()).to_owned()
    }

    /// How many values the current one is inside.
    pub fn depth(&self) -> usize {
        self.level().saturating_sub(1)
    }

    fn steps(&self) -> String {
        let mut path = String::new();
        self.stack.windows(2).for_each(|pair| pair[0].node.push_step(self.outline, &pair[1].node, &mut path));
        path
    }

    pub(crate) fn outline(&self) -> &'a Outline {
        self.outline
    }

    /// The bytes of values unpacked so far, and in all.
    #[cfg(feature = "cli")]
    pub(crate) fn progress(&self) -> (u64, u64) {
        self.rows.progress()
    }

    /// What to pass to `child` for the current value's children.
    pub(crate) fn level(&self) -> usize {
        self.stack.len()
    }

    pub(crate) fn node(&self) -> Node {
        self.stack.last().expect("the walk is at a value").node
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn item(&self) -> Item<'_> {
        self.node().item(self.outline, &self.text)
    }

    pub(super) fn new_charge(&self) -> Charge {
        self.charge.another()
    }

    pub(crate) fn root(&mut self) -> Result<Node> {
        self.is_started = true;
        let entered = self.expect_values(self.least_values[0]).and_then(|()| self.enter(Node::default()));
        entered.map_err(|error| self.fail(error))
    }

    pub(crate) fn next_node(&mut self) -> Result<Option<Node>> {
        if !self.is_started {
            return self.root().map(Some);
        }
        while !self.stack.is_empty() {
            match self.step() {
                Ok(None) => {}
                stepped => return stepped.map_err(|error| self.fail(error)),
            }
        }
        Ok(None)
    }

    /// Moves to the next child of the value at `level`, past whatever is left of the last one.
    pub(crate) fn child(&mut self, level: usize) -> Result<Option<Node>> {
        while self.stack.len() >= level.max(1) {
            let is_parent = self.stack.len() == level;
            if is_parent && self.stack.last().is_some_and(|frame| frame.next_child == frame.children) {
                break;
            }
            let stepped = self.step().map_err(|error| self.fail(error))?;
            if is_parent {
                return Ok(stepped);
            }
        }
        Ok(None)
    }

    /// Reads the rest of the save, to check it.
    pub(crate) fn finish(&mut self) -> Result<()> {
        while self.next_node()?.is_some() {}
        Ok(())
    }

    /// The value that the walk has just reached, with its children.
    pub(crate) fn hold(&mut self) -> Result<Value> {
        self.hold_first(usize::MAX)
    }

    /// That value's text, cut to about `len` bytes. It holds no more of the value than it shows.
    pub(crate) fn preview(&mut self, len: usize) -> Result<String> {
        Ok(self.hold_first(len + 1)?.spell(len))
    }

    fn hold_first(&mut self, most: usize) -> Result<Value> {
        let mut recording = Recording::new(Arc::clone(self.outline), self.new_charge());
        let (base, mut level) = (self.level(), self.level());
        recording.open(self.node(), &self.text)?;
        while level >= base {
            let child = if recording.len() < most { self.child(level)? } else { None };
            match child {
                Some(node) => recording.open(node, &self.text)?,
                None => recording.close(),
            }
            level = if child.is_some() { level + 1 } else { level - 1 };
        }
        Ok(recording.finish())
    }

    #[cold]
    fn fail(&mut self, error: Error) -> Error {
        let error = error.under(self.steps());
        self.stack.clear();
        error
    }

    /// Enters the current value's next child, or leaves the value.
    fn step(&mut self) -> Result<Option<Node>> {
        let layout = self.outline.layout();
        let frame = self.stack.last_mut().expect("the walk is at a value");
        if frame.next_child == frame.children {
            return self.leave().map(|()| None);
        }
        let (position, body) = (frame.next_child, frame.node.body(self.outline));
        frame.next_child += 1;
        let (places, own) = (layout.children(body), layout.own_columns(body).start);
        let mut child = Node { place: places[0], index: position as u32, ..Node::default() };
        match layout.shape(body).kind {
            Kind::Struct | Kind::Variant | Kind::Tuple => child.place = places[position as usize],
            Kind::Map if position % 2 == 0 => (child.index, child.role) = ((position / 2) as u32, Role::Key),
            Kind::Map => (child.index, child.place) = ((position / 2) as u32, places[1]),
            Kind::Arena => self.read_slot(ArenaColumns::from_first(own), &mut child)?,
            Kind::Graph if position > 0 => self.read_object(&mut child)?,
            _ => {}
        }
        self.enter(child).map(Some)
    }

    fn read_slot(&mut self, columns: ArenaColumns, slot: &mut Node) -> Result<()> {
        let generation = self.rows.number(columns.generations)? as u32;
        slot.role = if generation % 2 == 1 { Role::Slot(generation) } else { Role::Vacant(generation) };
        if let Role::Vacant(1..) = slot.role {
            slot.rows[0] = self.rows.number(columns.free_list)?;
            self.charge.reserve(&mut self.vacancies, 1)?;
            self.vacancies.push([slot.index, slot.rows[0] as u32]);
        }
        Ok(())
    }

    fn read_object(&mut self, object: &mut Node) -> Result<()> {
        let (table, number) =
            (self.rows.number(GraphColumns::TABLES)? as u32, self.rows.number(GraphColumns::IDS)? as u32);
        let is_awaited = self.rows.number(GraphColumns::IS_AWAITED)?;
        match self.outline.layout().tables().get(table as usize) {
            Some(&place) if is_awaited < 2 => {
                (object.place, object.index) = (place, number);
                object.role = Role::Object { table, is_awaited: is_awaited == 1 };
                Ok(())
            }
            _ => Err(Error::damaged("the directory of shared objects is malformed")),
        }
    }

    /// The node is on the stack before it is read, so that an error has its path.
    fn enter(&mut self, mut node: Node) -> Result<Node> {
        let (outline, limits) = (self.outline(), self.outline.limits());
        let shape = outline.layout().shape(node.place);
        let outer_depth = self.stack.last().map_or(0, |frame| frame.derived_depth);
        let derived_depth = outer_depth + u32::from(shape.kind.is_derived() && !node.is_vacant());
        self.charge.reserve(&mut self.stack, 1)?;
        self.stack.push(Frame { node, next_child: 0, children: 0, derived_depth, first_vacancy: self.vacancies.len() });
        if derived_depth > limits.depth || self.stack.len() > most_levels(limits) {
            return Err(limits.too_deep());
        }
        self.text.clear();
        if !node.is_vacant() {
            let children = self.read(&mut node)?;
            self.count(&node)?;
            let frame = self.stack.last_mut().expect("it was just pushed");
            (frame.node, frame.children) = (node, children);
        }
        Ok(node)
    }

    /// Whoever reads a value may compare or print its names, so long ones count as more values.
    fn count(&mut self, node: &Node) -> Result<()> {
        let shape = node.shape(self.outline);
        let id_name = if shape.kind == Kind::Id { self.outline.id_name(node.place, node.rows[0] as u32) } else { None };
        let names =
            shape.name.len() + id_name.map_or(0, str::len) + shape.fields.iter().map(|name| name.len()).sum::<usize>();
        let count = 1 + names as u64 / NAME_BYTES_PER_VALUE;
        self.expect_values(count)?;
        self.values_left -= count;
        Ok(())
    }

    /// Fills in a node's rows, and returns how many children it has.
    fn read(&mut self, node: &mut Node) -> Result<u64> {
        let layout = self.outline().layout();
        let (shape, own) = (layout.shape(node.place), layout.own_columns(node.place));
        match shape.kind {
            Kind::Leaf(Leaf::Text) => self.text.push_str(self.rows.text(own.start)?),
            Kind::Leaf(_) if own.len() == 2 => {
                node.rows = [self.rows.number(own.start)?, self.rows.number(own.start + 1)?]
            }
            _ if own.is_empty() => {}
            _ => node.rows[0] = self.rows.number(own.start)?,
        }
        let ([first, second], places) = (node.rows, layout.children(node.place));
        match shape.kind {
            Kind::Leaf(Leaf::Bool) | Kind::Option => _ = flag([first as u8])?,
            Kind::Leaf(Leaf::Char) => _ = character(first as u32)?,
            Kind::Leaf(Leaf::Target) => _ = target::<()>((first as u32).to_le_bytes(), (second as u32).to_le_bytes())?,
            _ => {}
        }
        let (times, each) = match shape.kind {
            Kind::Enum => {
                let variant = places.get(first as usize).map(|&variant| layout.children(variant).len() as u64);
                return variant.ok_or_else(|| Error::damaged("a variant's number is out of range"));
            }
            Kind::Arena => return Ok(first),
            Kind::Graph => return Ok(1 + first),
            Kind::Option | Kind::Seq | Kind::Map => (first, places),
            Kind::Array(len) => (len.into(), places),
            _ => return Ok(places.len() as u64),
        };
        let least = each.iter().fold(0u64, |sum, &place| sum.saturating_add(self.least_values[place as usize]));
        self.expect_values(least.saturating_mul(times))?;
        Ok(times * each.len() as u64)
    }

    fn expect_values(&self, count: u64) -> Result<()> {
        if count <= self.values_left {
            return Ok(());
        }
        let problem = "the save claims far more values than it has bytes; if it is trusted, raise `Limits::max_memory`";
        Err(Error::new(ErrorKind::LimitExceeded, problem))
    }

    fn leave(&mut self) -> Result<()> {
        let first_vacancy = self.stack.last().map_or(0, |frame| frame.first_vacancy);
        // An arena's vacancies are recorded before their slots are entered, so only the arena sees them here.
        if first_vacancy < self.vacancies.len() {
            let mut charge = self.new_charge();
            charge.add((self.vacancies.len() - first_vacancy) * size_of::<u32>())?;
            let mut listed: Vec<u32> = self.vacancies[first_vacancy..].iter().map(|&[_, listed]| listed).collect();
            listed.sort_unstable();
            if !self.vacancies.drain(first_vacancy..).map(|[slot, _]| slot).eq(listed) {
                return Err(Error::damaged("an arena's free list repeats a slot or names one that is not free"));
            }
        }
        self.stack.pop();
        if self.stack.is_empty() { self.rows.finish() } else { Ok(()) }
    }
}

/// A child that is numbered before its parent closes a cycle, and counts as one value.
fn least_values(layout: &Layout) -> Vec<u64> {
    let mut least = vec![1u64; layout.places.len()];
    for place in (0..least.len()).rev() {
        let children = layout.children(place as PlaceId).iter();
        let inside = children.fold(0u64, |sum, &child| sum.saturating_add(least[child as usize]));
        least[place] = match layout.shape(place as PlaceId).kind {
            Kind::Struct | Kind::Tuple => inside.saturating_add(1),
            Kind::Array(len) => inside.saturating_mul(len.into()).saturating_add(1),
            _ => 1,
        };
    }
    least
}

impl fmt::Debug for Walk<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Walk").field("path", &self.path()).finish_non_exhaustive()
    }
}
