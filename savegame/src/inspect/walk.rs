//! Reading a save's values one after another, in constant stack and a block's worth of memory.

use std::fmt;
use std::sync::Arc;

use super::memory::Charge;
use super::node::{Item, shown};
use super::value::{Recording, Value};
use crate::engine::traversal::NAME_BYTES_PER_VALUE;
use crate::engine::{Node, Rows, Traversal};
use crate::error::Result;
use crate::file::{Blocks, Outline, Untyped};
use crate::schema::{Kind, Layout, PlaceId};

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
    rows: Rows<'a, Blocks<'a>>,
    values: Traversal<'a>,
    charge: Charge,
}

impl<'a> Walk<'a> {
    pub(super) fn new(file: &'a Untyped) -> Self {
        let (outline, blocks) = (&file.outline, file.blocks());
        let values = Traversal::new(outline.layout(), 0, *outline.limits(), blocks.progress.1, |_| false);
        let rows = Rows::new(&outline.layout().columns, file.budget.clone(), blocks);
        Self { outline, rows, values, charge: Charge::new(file.budget.clone()) }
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
        shown(&self.values.path()).to_owned()
    }

    /// How many values the current one is inside.
    pub fn depth(&self) -> usize {
        self.level().saturating_sub(1)
    }

    pub(crate) fn outline(&self) -> &'a Outline {
        self.outline
    }

    pub(crate) fn layout(&self) -> &'a Layout {
        self.outline.layout()
    }

    /// The bytes of values unpacked so far, and in all.
    pub(crate) fn progress(&self) -> (u64, u64) {
        self.rows.source.progress
    }

    /// What to pass to `child` for the current value's children.
    pub(crate) fn level(&self) -> usize {
        self.values.level()
    }

    pub(crate) fn node(&self) -> Node {
        self.values.node()
    }

    pub(super) fn parent(&self) -> PlaceId {
        self.values.parent()
    }

    pub(crate) fn text(&self) -> &str {
        self.values.text()
    }

    pub(crate) fn item(&self) -> Item<'_> {
        self.node().item(self.outline, self.values.text())
    }

    pub(super) fn new_charge(&self) -> Charge {
        self.charge.another()
    }

    /// The first step.
    pub(crate) fn root(&mut self) -> Result<Node> {
        Ok(self.step()?.expect("the first step enters the root"))
    }

    pub(crate) fn next_node(&mut self) -> Result<Option<Node>> {
        while !self.values.is_done() {
            if let Some(node) = self.step()? {
                return Ok(Some(node));
            }
        }
        Ok(None)
    }

    /// Moves to the next child of the value at `level`, past whatever is left of the last one.
    pub(crate) fn child(&mut self, level: usize) -> Result<Option<Node>> {
        while self.level() > level {
            self.step()?;
        }
        if level > 0 && self.level() == level && self.values.has_children_left() { self.step() } else { Ok(None) }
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
        recording.open(self.node(), self.values.text())?;
        while level >= base {
            let child = if recording.len() < most { self.child(level)? } else { None };
            match child {
                Some(node) => recording.open(node, self.values.text())?,
                None => recording.close(),
            }
            level = if child.is_some() { level + 1 } else { level - 1 };
        }
        Ok(recording.finish())
    }

    /// Enters the current value's next child, or leaves the value.
    fn step(&mut self) -> Result<Option<Node>> {
        let memory = self.rows.budget.memory;
        let node = self.values.step(&mut self.rows.cursor())?;
        self.account_for(node, memory - self.rows.budget.memory).map_err(|error| self.values.fail(error))?;
        if self.values.is_done() {
            self.rows.cursor().finish()?;
        }
        Ok(node)
    }

    /// A step's memory shares one limit with the values that are held, and an id counts with its name.
    fn account_for(&mut self, node: Option<Node>, memory: u64) -> Result<()> {
        if memory > 0 {
            self.charge.add(memory as usize)?;
        }
        let id = node.filter(|node| self.layout().shape(node.place).kind == Kind::Id && !node.is_vacant());
        let name = id.and_then(|id| self.outline.id_name(id.place, id.rows[0] as u32));
        self.values.count((name.map_or(0, str::len) / NAME_BYTES_PER_VALUE) as u64)
    }
}

impl fmt::Debug for Walk<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Walk").field("path", &self.path()).finish_non_exhaustive()
    }
}
