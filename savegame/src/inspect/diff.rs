//! Comparing two saves, value by value.
//!
//! Both are read in step. Only a field or an entry whose turn comes earlier in one save than in the
//! other is held in memory, until its counterpart arrives.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::ops::ControlFlow;

use super::memory::Charge;
use super::node::{Item, Printable, shown};
use super::value::{Children, Value};
use super::{SaveFile, Walk};
use crate::engine::{Node, Role};
use crate::error::{Error, Result};
use crate::schema::Kind;

/// A path at which two saves differ. It displays as `entities[812].progress: 0.25 != 0.5`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The path, which is empty for the root.
    pub path: String,
    /// What the first save has there, if anything, as text that is safe to print.
    pub left: Option<String>,
    /// The same for the second save.
    pub right: Option<String>,
}

impl Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", Printable(&self.path))?;
        }
        let [left, right] = [&self.left, &self.right].map(|side| side.as_deref().unwrap_or("(absent)"));
        write!(f, "{left} != {right}")
    }
}

impl SaveFile {
    /// The first `most` paths at which the values of two saves differ.
    ///
    /// Fields and variants are matched by name, map entries by key and content ids by name, so the
    /// saves can be from different versions of a game. Floats are compared by their bits. Headers,
    /// type names and the widths of integers are not compared.
    ///
    /// ```
    /// use savegame::Limits;
    /// use savegame::inspect::SaveFile;
    ///
    /// let open = |value| SaveFile::from_bytes(savegame::to_bytes(&value)?, Limits::default());
    /// let differences = open(vec![0.0, 0.25])?.diff(&open(vec![0.0, 0.5])?, 10)?;
    /// assert_eq!(differences[0].to_string(), "[1]: 0.25 != 0.5");
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Damaged`](crate::ErrorKind::Damaged) if the values are malformed, and
    /// [`LimitExceeded`](crate::ErrorKind::LimitExceeded) if they are over the limits.
    /// [`InvalidValue`](crate::ErrorKind::InvalidValue) if it finds a repeated key in a map.
    pub fn diff(&self, other: &Self, most: usize) -> Result<Vec<Difference>> {
        let mut found = Vec::new();
        let _ = self.diff_each(
            other,
            |difference| {
                found.push(difference);
                if found.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            },
            |_| {},
        )?;
        found.truncate(most);
        Ok(found)
    }

    pub(crate) fn diff_each<B>(
        &self,
        other: &Self,
        mut visit: impl FnMut(Difference) -> ControlFlow<B>,
        mut follow: impl FnMut(&Walk<'_>),
    ) -> Result<ControlFlow<B>> {
        let walks = [self.walk(), other.walk()];
        let mut differ = Differ { walks, levels: Vec::new(), path: String::new(), found: Vec::new() };
        differ.start()?;
        loop {
            if let ControlFlow::Break(value) = differ.found.drain(..).try_for_each(&mut visit) {
                return Ok(ControlFlow::Break(value));
            }
            if differ.levels.is_empty() {
                return differ.walks.iter_mut().try_for_each(Walk::finish).map(ControlFlow::Continue);
            }
            differ.advance()?;
            follow(&differ.walks[0]);
        }
    }
}

/// A value that its walk has just reached, or that has been held.
struct Child {
    node: Node,
    held: Option<Value>,
}

/// One side's container, and where its children come from.
struct Parent {
    node: Node,
    /// Its depth in its walk, unless it has been held.
    children: Result<Children, usize>,
}

/// A field or an entry that waits for its counterpart, and what the entry costs.
type Waiting = BTreeMap<String, (Value, Charge)>;

/// Two containers that are being compared.
struct Level {
    parents: [Parent; 2],
    matching: Matching,
    path_len: usize,
}

enum Matching {
    ByPosition { free: [Vec<u32>; 2] },
    ByName { waiting: [Waiting; 2], turn: usize, order: Order },
}

/// Whether the entries that two maps share are in one order, which an `IndexMap` keeps.
enum Order {
    Free,
    Same([u32; 2]),
}

struct Differ<'a> {
    walks: [Walk<'a>; 2],
    levels: Vec<Level>,
    path: String,
    found: Vec<Difference>,
}

/// How much of a value is shown.
const SHOWN: usize = 120;

impl Differ<'_> {
    fn start(&mut self) -> Result<()> {
        let mut roots = [self.walks[0].root()?, self.walks[1].root()?];
        // A save gains this wrapper when its game first has a shared object.
        let is_graph = [0, 1].map(|side| roots[side].shape(self.walks[side].layout()).kind == Kind::Graph);
        if is_graph[0] != is_graph[1] {
            let side = usize::from(is_graph[1]);
            roots[side] = self.walks[side].child(1)?.expect("a graph has a root value");
        }
        self.compare(roots.map(|node| Child { node, held: None }))
    }

    fn report(&mut self, left: Option<String>, right: Option<String>) {
        self.found.push(Difference { path: shown(&self.path).to_owned(), left, right });
    }

    fn item<'c>(&'c self, side: usize, child: &'c Child) -> Item<'c> {
        child.held.as_ref().map_or_else(|| self.walks[side].item(), Value::item)
    }

    fn describe(&mut self, side: usize, child: Child) -> Result<String> {
        match child.held {
            Some(value) => Ok(value.spell(SHOWN)),
            None => self.walks[side].preview(SHOWN),
        }
    }

    fn compare(&mut self, pair: [Child; 2]) -> Result<()> {
        let by_position = || Some(Matching::ByPosition { free: Default::default() });
        let by_name = |order| Some(Matching::ByName { waiting: Default::default(), turn: 0, order });
        let shapes = [0, 1].map(|side| pair[side].node.shape(self.walks[side].layout()));
        let by_field = || if shapes[0].fields == shapes[1].fields { by_position() } else { by_name(Order::Free) };
        let matching = match (self.item(0, &pair[0]), self.item(1, &pair[1])) {
            (Item::Struct(_), Item::Struct(_)) => by_field(),
            (Item::Variant(left), Item::Variant(right)) if left == right => by_field(),
            (Item::Map(_), Item::Map(_)) => by_name(Order::Same([0, 0])),
            (Item::List(_), Item::List(_))
            | (Item::Arena(_), Item::Arena(_))
            | (Item::Some, Item::Some)
            | (Item::Tuple, Item::Tuple) => by_position(),
            (Item::Graph, Item::Graph) => by_name(Order::Free),
            (left, right) if are_equal(left, right) => return Ok(()),
            (Item::Text(left), Item::Text(right)) => {
                let [left, right] = excerpts(left, right);
                self.report(Some(left), Some(right));
                return Ok(());
            }
            _ => None,
        };
        let [left, right] = pair;
        let Some(matching) = matching else {
            let (left, right) = (self.describe(0, left)?, self.describe(1, right)?);
            // The same text for different values means different types, such as `f32` and `f64`.
            let note = if left == right { " (of another type)" } else { "" };
            self.report(Some(left), Some(right + note));
            return Ok(());
        };
        let parents = [(0, left), (1, right)].map(|(side, Child { node, held })| Parent {
            node,
            children: held.map(|value| value.child_values()).ok_or(self.walks[side].level()),
        });
        self.levels.push(Level { parents, matching, path_len: self.path.len() });
        Ok(())
    }

    fn level(&mut self) -> &mut Level {
        self.levels.last_mut().expect("a comparison is under way")
    }

    fn next_child(&mut self, side: usize) -> Result<Option<Child>> {
        match &mut self.level().parents[side].children {
            Ok(children) => Ok(children.next().map(|value| Child { node: value.node(), held: Some(value) })),
            &mut Err(level) => Ok(self.walks[side].child(level)?.map(|node| Child { node, held: None })),
        }
    }

    fn hold(&mut self, side: usize, child: Child) -> Result<Value> {
        child.held.map_or_else(|| self.walks[side].hold(), Ok)
    }

    fn advance(&mut self) -> Result<()> {
        let path_len = self.level().path_len;
        self.path.truncate(path_len);
        match self.level().matching {
            Matching::ByPosition { .. } => self.advance_by_position(),
            Matching::ByName { .. } => self.advance_by_name(),
        }
    }

    fn advance_by_position(&mut self) -> Result<()> {
        let pair = [self.next_child(0)?, self.next_child(1)?];
        let level = self.levels.last_mut().expect("a comparison is under way");
        let Matching::ByPosition { free } = &mut level.matching else { unreachable!("the caller has checked") };
        for (child, free) in pair.iter().zip(&mut *free) {
            if let Some(Child { node: Node { role: Role::Vacant(1..), rows, .. }, .. }) = child {
                free.push(rows[0] as u32);
            }
        }
        let Some((side, child)) = pair.iter().enumerate().find_map(|(side, child)| Some((side, child.as_ref()?)))
        else {
            let free = std::mem::take(free);
            self.levels.pop();
            self.compare_free_lists(free);
            return Ok(());
        };
        level.parents[side].node.push_step(self.walks[side].layout(), &child.node, &mut self.path);
        match pair {
            [Some(left), Some(right)] => {
                if let (Role::Slot(one), Role::Slot(other)) | (Role::Vacant(one), Role::Vacant(other)) =
                    (left.node.role, right.node.role)
                    && one != other
                {
                    self.report(Some(format!("generation {one}")), Some(format!("generation {other}")));
                }
                self.compare([left, right])
            }
            [left, right] => {
                let left = left.map(|child| self.describe(0, child)).transpose()?;
                let right = right.map(|child| self.describe(1, child)).transpose()?;
                self.report(left, right);
                Ok(())
            }
        }
    }

    /// Lists of different slots have been reported slot by slot, so only their order is left.
    fn compare_free_lists(&mut self, free: [Vec<u32>; 2]) {
        let Some((&left, &right)) = free[0].iter().rev().zip(free[1].iter().rev()).find(|(left, right)| left != right)
        else {
            return;
        };
        let [mut one, mut other] = free;
        one.sort_unstable();
        other.sort_unstable();
        if one == other {
            let refilled = |first, second| Some(format!("slot {first} is refilled before slot {second}"));
            self.report(refilled(left, right), refilled(right, left));
        }
    }

    /// The next field or entry, with the piece of a path that leads to it, which also identifies it.
    fn next_named(&mut self, side: usize) -> Result<Option<(String, Child)>> {
        let Some(child) = self.next_child(side)? else { return Ok(None) };
        let (outline, parent) = (self.walks[side].outline(), self.level().parents[side].node);
        if child.node.role != Role::Key {
            let mut step = String::new();
            parent.push_step(outline.layout(), &child.node, &mut step);
            return Ok(Some((step, child)));
        }
        let step = self.hold(side, child)?.as_step()?;
        Ok(self.next_child(side)?.map(|value| (step, value)))
    }

    fn advance_by_name(&mut self) -> Result<()> {
        let Matching::ByName { waiting, turn, .. } = &mut self.level().matching else {
            unreachable!("the caller has checked")
        };
        // Reading the side that is behind finds the counterparts of what waits, and so gets back in step.
        let behind = (waiting[0].len() != waiting[1].len()).then(|| usize::from(waiting[1].len() < waiting[0].len()));
        let is_in_step = waiting.iter().all(Waiting::is_empty);
        *turn ^= 1;
        let first = behind.unwrap_or(*turn);
        let Some((name, child)) = self.next_named(first)? else {
            return match self.next_named(1 - first)? {
                Some((name, child)) => self.meet(1 - first, name, child),
                None => self.report_waiting(),
            };
        };
        if !is_in_step {
            return self.meet(first, name, child);
        }
        match self.next_named(1 - first)? {
            Some((other_name, other)) if other_name == name => self.matched(&name, first, child, other),
            Some((other_name, other)) => {
                self.meet(first, name, child)?;
                self.meet(1 - first, other_name, other)
            }
            None => self.meet(first, name, child),
        }
    }

    /// Compares a child with its counterpart if that is waiting, and else makes it wait.
    fn meet(&mut self, side: usize, name: String, child: Child) -> Result<()> {
        if let Some((other, _)) = self.waiting()[1 - side].remove(&name) {
            return self.matched(&name, side, child, Child { node: other.node(), held: Some(other) });
        }
        let mut charge = self.walks[side].new_charge();
        charge.add(name.capacity() + 2 * size_of::<(String, Value, Charge)>())?;
        let (index, value) = (child.node.index, self.hold(side, child)?);
        match self.waiting()[side].insert(name, (value, charge)) {
            Some(_) => {
                Err(Error::invalid("this key is already in the map").in_element(index as usize).under(&self.path))
            }
            None => Ok(()),
        }
    }

    fn waiting(&mut self) -> &mut [Waiting; 2] {
        let Matching::ByName { waiting, .. } = &mut self.level().matching else { unreachable!("only names wait") };
        waiting
    }

    fn matched(&mut self, name: &str, side: usize, child: Child, other: Child) -> Result<()> {
        let pair = if side == 0 { [child, other] } else { [other, child] };
        let positions = [pair[0].node.index, pair[1].node.index];
        self.path.push_str(name);
        if let Matching::ByName { order, .. } = &mut self.level().matching
            && let Order::Same(last) = *order
        {
            *order = Order::Same(positions);
            if positions[0] < last[0] || positions[1] < last[1] {
                *order = Order::Free;
                let [left, right] = positions.map(|position| Some(format!("entry {position}")));
                self.report(left, right);
            }
        }
        self.compare(pair)
    }

    /// Reports one of what has found no counterpart, or ends the level.
    fn report_waiting(&mut self) -> Result<()> {
        let first =
            self.waiting().iter_mut().enumerate().find_map(|(side, waiting)| Some((side, waiting.pop_first()?)));
        let Some((side, (name, (value, _)))) = first else {
            self.levels.pop();
            return Ok(());
        };
        self.path.push_str(&name);
        let text = Some(value.spell(SHOWN));
        if side == 0 {
            self.report(text, None)
        } else {
            self.report(None, text)
        }
        Ok(())
    }
}

fn are_equal(left: Item<'_>, right: Item<'_>) -> bool {
    match (left, right) {
        (Item::F32(left), Item::F32(right)) => left.to_bits() == right.to_bits(),
        (Item::F64(left), Item::F64(right)) => left.to_bits() == right.to_bits(),
        (Item::Id(_, Some(left)), Item::Id(_, Some(right))) => left == right,
        (Item::Unsigned(unsigned), Item::Signed(signed)) | (Item::Signed(signed), Item::Unsigned(unsigned)) => {
            signed.try_into() == Ok(unsigned)
        }
        _ => left == right,
    }
}

/// Two strings, cut to the part around the first place at which they differ.
fn excerpts(left: &str, right: &str) -> [String; 2] {
    let common = left.bytes().zip(right.bytes()).take_while(|(left, right)| left == right).count();
    let start = if common < SHOWN { 0 } else { left.floor_char_boundary(common - SHOWN / 4) };
    [left, right].map(|text| {
        let end = text.ceil_char_boundary(start.max(common) + SHOWN);
        let dots = |is_cut| if is_cut { "..." } else { "" };
        format!("{}{:?}{}", dots(start > 0), &text[start..end], dots(end < text.len()))
    })
}
