//! Putting interleaved rows in the order in which today's fields read them.
//!
//! This runs only when a recursive or a shared type has had its fields reordered or dropped, and for stand-ins.
//! Doing it once, without types, keeps the derived code to one straight path.

use std::collections::BTreeMap;

use super::dropping::{Losses, Survivors};
use super::streams::loaded_width;
use super::{Node, Reader, Traversal};
use crate::column::{Chunk, Span};
use crate::error::{Error, Result};
use crate::schema::{Element, LoadPlan, PlaceId};

/// One row that is being held back, in a linked list so that fields can be reordered for free.
struct Held {
    column: u32,
    next: u32,
    bytes: [u8; 8],
}

/// The first and the last of a list of held rows.
type Run = Option<(u32, u32)>;

/// How today's types read a value that the traversal is in.
struct Frame {
    /// `None` for a value that is dropped.
    binding: Option<u32>,
    /// For a record that is read in another order, the rows before it and those of each field.
    reordered: Option<Vec<Run>>,
}

const DROPPED: Frame = Frame { binding: None, reordered: None };

struct Rearranger<'r, 'a> {
    reader: &'r mut Reader<'a>,
    plan: &'a LoadPlan,
    out: Vec<Chunk>,
    held: Vec<Held>,
    run: Run,
    stack: Vec<Frame>,
    /// How many runs the frames on the stack have room for. While any have, rows are held back.
    reordering: usize,
}

impl Reader<'_> {
    /// Reads every row, and puts back those that the plan reads, in its order.
    pub(crate) fn rearrange(&mut self, losses: &dyn Losses) -> Result<()> {
        let (layout, mut survivors) = (&self.plan.layout, losses.survivors());
        let out = self.copy_rows(&mut *survivors, &|place| layout.reach(place).is_empty(), &BTreeMap::new())?;
        survivors.announce(&mut self.context);
        self.finish()?;
        self.open.iter_mut().zip(out).for_each(|(stream, chunk)| stream.install(chunk));
        Ok(())
    }

    /// The rows that the plan reads, in its order. The values at the `emptied` positions of the traversal
    /// get the row that is given, and lose their children.
    pub(super) fn copy_rows(
        &mut self,
        survivors: &mut dyn Survivors,
        is_skipped: &dyn Fn(PlaceId) -> bool,
        emptied: &BTreeMap<u64, u64>,
    ) -> Result<Vec<Chunk>> {
        let (plan, layout) = (self.plan, &self.plan.layout);
        let mut values = Traversal::new(layout, 0, self.budget.limits, self.raw_total, is_skipped);
        // The load checks the depth of the values that it keeps.
        values.most_derived = u32::MAX;
        let out = vec![Chunk::default(); layout.columns.len()];
        let mut this =
            Rearranger { reader: self, plan, out, held: Vec::new(), run: None, stack: Vec::new(), reordering: 0 };
        let mut position = 0;
        while !values.is_done() {
            let Some(node) = survivors.step(layout, &mut values, &mut this.reader.cursor())? else {
                this.leave()?;
                continue;
            };
            let binding = this.enter_parent(&node, &values)?.filter(|_| !is_skipped(node.place));
            let frame = match (binding, emptied.get(&position)) {
                (Some(binding), None) => this.enter(binding, &node, &values)?,
                (Some(_), Some(&row)) => this.keep(layout.own_columns(node.place).start, row, "").map(|()| DROPPED)?,
                (None, _) => DROPPED,
            };
            this.reader.budget.grow(&mut this.stack, 1)?;
            this.stack.push(frame);
            position += 1;
        }
        Ok(this.out)
    }
}

impl Rearranger<'_, '_> {
    /// Keeps the rows that a value's parent has for it, and returns the value's binding.
    fn enter_parent(&mut self, node: &Node, values: &Traversal<'_>) -> Result<Option<u32>> {
        let Some(parent) = self.stack.last_mut() else { return Ok(Some(0)) };
        parent.reordered.iter_mut().for_each(|runs| runs.push(self.run.take()));
        let parent = parent.binding;
        for (column, row) in node.rows_in(&self.plan.layout, values.parent()).filter(|_| parent.is_some()) {
            self.keep(column, row, "")?;
        }
        Ok(self.plan.child(parent, values.position()))
    }

    fn enter(&mut self, binding: u32, node: &Node, values: &Traversal<'_>) -> Result<Frame> {
        let (layout, bindings) = (&self.plan.layout, &self.plan.bindings);
        let binding = self.plan.reader_of(binding);
        for (column, row) in node.columns(layout).zip(node.rows) {
            self.keep(column, row, values.text())?;
        }
        let body = node.body(layout);
        let binding =
            if body == node.place { Some(binding) } else { self.plan.child(Some(binding), node.rows[0] as u32) };
        let is_reordered = layout.shape(body).kind.has_fields()
            && values.has_children_left()
            && layout.place(body).group.is_some()
            && binding.is_some_and(|binding| !bindings[binding as usize].reads.is_sorted());
        let runs = is_reordered.then(|| layout.children(body).len() + 1);
        self.reordering += runs.unwrap_or(0);
        self.reader.budget.check_room((self.reordering * size_of::<Run>()) as u64)?;
        Ok(Frame { binding, reordered: runs.map(Vec::with_capacity) })
    }

    fn leave(&mut self) -> Result<()> {
        let Some(Frame { binding: Some(binding), reordered: Some(mut runs) }) = self.stack.pop() else {
            return Ok(());
        };
        runs.push(self.run.take());
        self.run = runs[0];
        for &(position, _) in &self.plan.bindings[binding as usize].reads {
            self.append(runs[1 + position as usize]);
        }
        self.reordering -= runs.len();
        if self.reordering == 0 { self.release() } else { Ok(()) }
    }

    fn append(&mut self, run: Run) {
        self.run = match (self.run, run) {
            (Some((first, last)), Some((next, end))) => {
                self.held[last as usize].next = next;
                Some((first, end))
            }
            (before, after) => before.or(after),
        };
    }

    fn release(&mut self) -> Result<()> {
        let mut next = self.run.take().map_or(u32::MAX, |(first, _)| first);
        while let Some(&Held { column, next: after, bytes }) = self.held.get(next as usize) {
            self.emit(column, bytes)?;
            next = after;
        }
        self.held.clear();
        Ok(())
    }

    fn emit(&mut self, column: u32, bytes: [u8; 8]) -> Result<()> {
        let width = loaded_width(self.plan.layout.columns[column as usize]);
        let values = &mut self.out[column as usize].values;
        self.reader.budget.grow(values, width)?;
        values.extend_from_slice(&bytes[..width]);
        Ok(())
    }

    /// Moves a row to the output, or holds it back. In a column of strings, the row is `text`.
    fn keep(&mut self, column: u32, row: u64, text: &str) -> Result<()> {
        let mut bytes = row.to_le_bytes();
        if self.plan.layout.columns[column as usize] == Element::Text {
            let kept = &mut self.out[column as usize].text;
            self.reader.budget.grow(kept, text.len())?;
            let too_long = |_| Error::damaged("a column's strings are too long");
            let end = u32::try_from(kept.len() + text.len()).map_err(too_long)?;
            kept.extend_from_slice(text.as_bytes());
            bytes = Span { start: end - text.len() as u32, len: text.len() as u32 }.to_bytes();
        }
        if self.reordering == 0 {
            return self.emit(column, bytes);
        }
        self.reader.budget.grow(&mut self.held, 1)?;
        let index = self.held.len() as u32;
        self.held.push(Held { column, next: u32::MAX, bytes });
        self.append(Some((index, index)));
        Ok(())
    }
}
