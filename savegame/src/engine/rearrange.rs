//! Putting a recursive type's rows in the order in which today's fields read them.
//!
//! This runs only when such a type has had its fields reordered or dropped. Doing it once, without
//! types, keeps the derived code to one straight path.

use std::ops::Range;

use super::Reader;
use super::streams::loaded_width;
use crate::column::{Chunk, Span};
use crate::error::{Error, Result};
use crate::schema::{ArenaColumns, Element, GraphColumns, Kind, LoadPlan, PlaceId};

/// Each row pays for visiting this many values. Any more are charged to the memory limit, since
/// values without rows are not bounded by the size of the file.
const VISITS_PER_ROW: u64 = 16;

/// One row that is being held back, in a linked list so that fields can be reordered for free.
struct Held {
    column: u32,
    next: u32,
    bytes: [u8; 8],
}

/// The first and the last of a list of held rows.
type Run = Option<(u32, u32)>;

struct Frame {
    place: PlaceId,
    /// `None` for a value that is dropped.
    binding: Option<u32>,
    /// The stored children still to visit. For a collection these wrap around.
    children: Range<u64>,
    /// For a record that is read in another order, the rows before it and those of each field.
    reordered: Option<Vec<Run>>,
}

struct Rearranger<'r, 'a> {
    reader: &'r mut Reader<'a>,
    plan: &'a LoadPlan,
    out: Vec<Chunk>,
    held: Vec<Held>,
    run: Run,
    stack: Vec<Frame>,
    /// How many runs the frames on the stack have room for. While any have, rows are held back.
    reordering: usize,
    visits_paid: u64,
}

pub(super) fn rearrange(reader: &mut Reader<'_>) -> Result<()> {
    let plan = reader.plan;
    let out = plan.wanted.iter().map(|_| Chunk::default()).collect();
    let mut this =
        Rearranger { reader, plan, out, held: Vec::new(), run: None, stack: Vec::new(), reordering: 0, visits_paid: 0 };
    this.enter(0, Some(0))?;
    this.finish_frames()?;
    let out = this.out;
    reader.finish()?;
    reader.open.iter_mut().zip(out).for_each(|(stream, chunk)| stream.install(chunk));
    Ok(())
}

impl Rearranger<'_, '_> {
    fn finish_frames(&mut self) -> Result<()> {
        while let Some(frame) = self.stack.last_mut() {
            match frame.children.next() {
                Some(index) => self.enter_child(index)?,
                None => self.leave()?,
            }
        }
        Ok(())
    }

    fn enter_child(&mut self, index: u64) -> Result<()> {
        let frame = self.stack.last_mut().expect("a child has a parent");
        if let Some(runs) = &mut frame.reordered {
            runs.push(self.run.take());
        }
        let (place, binding) = (frame.place, frame.binding);
        let children = self.plan.layout.children(place);
        let position = (index % children.len() as u64) as u32;
        if self.plan.layout.shape(place).kind == Kind::Arena && !self.copy_slot(place, binding.is_some())? {
            return Ok(());
        }
        let reads = binding.map(|binding| &self.plan.bindings[binding as usize].reads[..]).unwrap_or_default();
        let binding = reads.iter().find(|read| read.0 == position).map(|read| read.1);
        self.enter(children[position as usize], binding)
    }

    fn enter(&mut self, place: PlaceId, mut binding: Option<u32>) -> Result<()> {
        let (layout, bindings) = (&self.plan.layout, &self.plan.bindings);
        while let Some(older) = binding.and_then(|binding| bindings[binding as usize].forward) {
            binding = Some(older);
        }
        match self.visits_paid.checked_sub(1) {
            Some(left) => self.visits_paid = left,
            None => self.reader.budget.spend_on::<()>(1)?,
        }
        let keep = binding.is_some();
        let (shape, own) = (layout.shape(place), layout.own_columns(place));
        let children = match shape.kind {
            _ if layout.reach(place).is_empty() => 0..0,
            Kind::Graph => return self.enter_graph(),
            Kind::Leaf(_) | Kind::Id | Kind::Strong(_) | Kind::Weak(_) => {
                return own.into_iter().try_for_each(|column| self.copy(column, keep).map(drop));
            }
            Kind::Option => 0..self.copy(own.start, keep)?.min(1),
            Kind::Seq | Kind::Arena => 0..self.copy(own.start, keep)?,
            Kind::Map => 0..2 * self.copy(own.start, keep)?,
            Kind::Array(len) => 0..len.into(),
            Kind::Tuple | Kind::Struct | Kind::Variant => 0..shape.children.len() as u64,
            Kind::Enum => match self.copy(own.start, keep)? {
                tag if tag < shape.children.len() as u64 => tag..tag + 1,
                _ => return Err(Error::damaged("a variant's number is out of range")),
            },
        };
        if self.stack.len() > (self.reader.budget.limits.depth as usize).saturating_add(1).saturating_mul(64) {
            return Err(self.reader.budget.limits.too_deep());
        }
        let is_reordered = shape.kind.has_fields()
            && !children.is_empty()
            && layout.place(place).cycle.is_some()
            && binding.is_some_and(|binding| !bindings[binding as usize].reads.is_sorted());
        let runs = is_reordered.then(|| shape.children.len() + 1);
        self.reordering += runs.unwrap_or(0);
        self.reader.budget.check_room((self.reordering * size_of::<Run>()) as u64)?;
        self.reader.budget.grow(&mut self.stack, 1)?;
        self.stack.push(Frame { place, binding, children, reordered: runs.map(Vec::with_capacity) });
        Ok(())
    }

    /// The value and each table have columns of their own, so they can be visited in any order.
    fn enter_graph(&mut self) -> Result<()> {
        let mut counts = vec![0; self.plan.layout.children(0).len()];
        counts[0] = 1;
        for _ in 0..self.copy(GraphColumns::COUNT, true)? {
            let table = self.copy(GraphColumns::TABLES, true)?;
            *counts[1..].get_mut(table as usize).ok_or_else(|| Error::damaged("a shared object has no table"))? += 1;
            self.copy(GraphColumns::IDS, true)?;
            self.copy(GraphColumns::IS_AWAITED, true)?;
        }
        for (position, count) in counts.into_iter().enumerate() {
            for _ in 0..count {
                let children = position as u64..position as u64 + 1;
                self.stack.push(Frame { place: 0, binding: Some(0), children, reordered: None });
                self.finish_frames()?;
            }
        }
        Ok(())
    }

    /// Copies an arena's next slot, and returns whether an element follows it.
    fn copy_slot(&mut self, arena: PlaceId, keep: bool) -> Result<bool> {
        let columns = ArenaColumns::from_first(self.plan.layout.own_columns(arena).start);
        match self.copy(columns.generations, keep)? {
            0 => Ok(false),
            generation if generation % 2 == 1 => Ok(true),
            _ => self.copy(columns.free_list, keep).map(|_| false),
        }
    }

    fn leave(&mut self) -> Result<()> {
        let Some(Frame { binding: Some(binding), reordered: Some(mut runs), .. }) = self.stack.pop() else {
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

    /// Moves one row to the output if `keep`, and returns it.
    fn copy(&mut self, column: u32, keep: bool) -> Result<u64> {
        let element = self.plan.layout.columns[column as usize];
        self.visits_paid += VISITS_PER_ROW;
        let value = match element {
            Element::Text if !keep => self.reader.take_text(column).map(|_| 0)?,
            Element::Text => {
                let (span, kept) = (Span::from_bytes(self.reader.take(column)?), &mut self.out[column as usize].text);
                let text = self.reader.open[column as usize].string(span)?;
                self.reader.budget.grow(kept, text.len())?;
                let end = u32::try_from(kept.len() + text.len())
                    .map_err(|_| Error::damaged("a column's strings are too long"))?;
                kept.extend_from_slice(text.as_bytes());
                u64::from_le_bytes(Span { start: end - text.len() as u32, len: text.len() as u32 }.to_bytes())
            }
            _ => self.reader.take_number(column)?,
        };
        if keep && self.reordering == 0 {
            self.emit(column, value.to_le_bytes())?;
        } else if keep {
            self.reader.budget.grow(&mut self.held, 1)?;
            let index = self.held.len() as u32;
            self.held.push(Held { column, next: u32::MAX, bytes: value.to_le_bytes() });
            self.append(Some((index, index)));
        }
        Ok(value)
    }
}
