//! Each column as a stream of rows, refilled from the file's blocks.
//!
//! Reading in the stored order keeps one block in memory. Reading in any other order works too:
//! chunks that arrive before they are needed wait in a queue.

use std::collections::{BTreeMap, VecDeque};
use std::mem::take;

use super::batch::Batches;
use super::spare_capacity::SpareCapacity;
use crate::column::{Chunk, Span};
use crate::error::{Error, Result};
use crate::limits::Budget;
use crate::schema::{Element, Layout, LoadPlan};

/// Where blocks come from.
pub(crate) trait BlockSource {
    /// Delivers the next block's chunks. Returns `false` when there is no block left.
    fn deliver(&mut self, inbox: &mut Inbox<'_>) -> Result<bool>;
}

/// For rows that have all arrived.
impl BlockSource for () {
    fn deliver(&mut self, _: &mut Inbox<'_>) -> Result<bool> {
        Ok(false)
    }
}

#[derive(Clone, Default)]
// A size that is a power of two makes finding a stream a shift.
#[repr(align(64))]
pub(super) struct Stream {
    pub(super) values: Vec<u8>,
    /// The next row to read.
    pub(super) row: usize,
    /// As much of the chunk's text as is UTF-8, so that a bad string fails under its own path.
    pub(super) text: String,
}

impl Stream {
    #[inline]
    pub(super) fn string(&self, span: Span) -> Result<&str> {
        self.text.get(span.range()).ok_or_else(|| Error::damaged("a string is not UTF-8"))
    }

    fn is_spent(&self, element: Element) -> bool {
        self.row.saturating_mul(loaded_width(element)) >= self.values.len()
    }

    fn take_buffers(&mut self) -> Chunk {
        Chunk { values: take(&mut self.values), text: take(&mut self.text).into_bytes() }
    }

    pub(super) fn install(&mut self, chunk: Chunk) {
        let text = String::from_utf8(chunk.text).unwrap_or_else(|error| {
            let valid = error.as_bytes().utf8_chunks().next().map(|chunk| chunk.valid());
            valid.unwrap_or_default().to_owned()
        });
        *self = Self { values: chunk.values, row: 0, text };
    }
}

pub(crate) fn loaded_width(element: Element) -> usize {
    match element {
        Element::Text => Span::WIDTH,
        _ => element.width(),
    }
}

/// The buffers of a load, kept for the next one.
#[derive(Default)]
pub(crate) struct Streams {
    pub(super) open: Vec<Stream>,
    pub(super) early: Early,
    pub(super) batches: Batches,
    spare_capacity: SpareCapacity,
}

/// Chunks by column.
type Queues = BTreeMap<usize, VecDeque<Chunk>>;

#[derive(Clone, Default)]
pub(super) struct Early {
    pub(super) queues: Queues,
    /// Copies of the columns that unclaimed sections are read from.
    pub(super) unclaimed: Queues,
    discarded: Chunk,
}

impl Early {
    pub(super) fn waiting(&self, column: usize) -> impl Iterator<Item = &Chunk> {
        self.queues.get(&column).into_iter().flatten()
    }
}

impl Streams {
    /// Call this after a load, if later ones must not allocate. It takes at most `spare` bytes.
    pub(crate) fn keep_spare_capacity(&mut self, layout: &Layout, spare: u64) {
        self.spare_capacity.keep(layout, &mut self.open, |stream| &mut stream.values, loaded_width, spare);
    }

    pub(super) fn reset(&mut self, columns: usize) {
        self.open.resize_with(columns.max(self.open.len()), Stream::default);
        for stream in &mut self.open[..columns] {
            // Marking it spent, and not clearing it, saves zeroing the buffer again.
            stream.row = stream.values.len();
        }
        self.early.queues.clear();
        self.early.unclaimed.clear();
    }
}

/// Takes in the chunks of a block.
pub(crate) struct Inbox<'a> {
    pub(super) open: &'a mut [Stream],
    pub(super) early: &'a mut Early,
    pub(super) elements: &'a [Element],
    /// Says which columns are read. Without one, all are.
    pub(super) plan: Option<&'a LoadPlan>,
    pub(super) budget: &'a mut Budget,
}

impl Inbox<'_> {
    /// `fill` gets a used buffer, to overwrite or to swap for a full one.
    pub(crate) fn receive(&mut self, column: usize, fill: impl FnOnce(&mut Chunk) -> Result<()>) -> Result<()> {
        if self.plan.is_some_and(|plan| !plan.wanted[column]) {
            let mut chunk = take(&mut self.early.discarded);
            fill(&mut chunk)?;
            self.copy_if_unclaimed(column, &chunk)?;
            self.early.discarded = chunk;
            return Ok(());
        }
        let is_next = self.is_spent(column);
        let mut chunk = if is_next { self.open[column].take_buffers() } else { Chunk::default() };
        fill(&mut chunk)?;
        self.copy_if_unclaimed(column, &chunk)?;
        if is_next {
            self.open[column].install(chunk);
        } else {
            self.budget.spend_on_waiting(1)?;
            self.early.queues.entry(column).or_default().push_back(chunk);
        }
        Ok(())
    }

    #[inline]
    fn copy_if_unclaimed(&mut self, column: usize, chunk: &Chunk) -> Result<()> {
        if self.plan.and_then(|plan| plan.unclaimed.as_ref()).is_some_and(|unclaimed| unclaimed[column]) {
            let queue = self.early.unclaimed.entry(column).or_default();
            self.budget.spend_on_waiting(queue.len().min(1))?;
            // A used buffer may still hold another column's text.
            let text: &[u8] = if self.elements[column] == Element::Text { &chunk.text } else { &[] };
            // The blocks' charge covers one copy, and a shared object's column is held twice.
            if self.plan.is_some_and(|plan| plan.wanted[column]) {
                self.budget.spend_on::<u8>(chunk.values.len() + text.len())?;
            }
            queue.push_back(Chunk { values: chunk.values.clone(), text: text.to_vec() });
        }
        Ok(())
    }

    fn is_spent(&self, column: usize) -> bool {
        self.open[column].is_spent(self.elements[column])
            && self.early.queues.get(&column).is_none_or(VecDeque::is_empty)
    }
}

/// A position in every column, and the blocks that are still to come.
pub(crate) struct Cursor<'a> {
    pub(super) inbox: Inbox<'a>,
    pub(super) source: &'a mut dyn BlockSource,
}

impl Cursor<'_> {
    /// The bits of a column's next row.
    #[inline]
    pub(super) fn number(&mut self, column: u32) -> Result<u64> {
        let (column, mut row) = (column as usize, [0; 8]);
        let element = self.inbox.elements[column];
        if self.inbox.open[column].is_spent(element) {
            self.refill(column)?;
        }
        let (stream, width) = (&mut self.inbox.open[column], loaded_width(element));
        row[..width].copy_from_slice(&stream.values[stream.row * width..][..width]);
        stream.row += 1;
        Ok(u64::from_le_bytes(row))
    }

    pub(super) fn text(&mut self, column: u32) -> Result<&str> {
        let span = Span::from_bytes(self.number(column)?.to_le_bytes());
        self.inbox.open[column as usize].string(span)
    }

    /// Gives a spent stream its next rows.
    #[cold]
    pub(super) fn refill(&mut self, column: usize) -> Result<()> {
        if let Some(chunk) = self.inbox.early.queues.get_mut(&column).and_then(VecDeque::pop_front) {
            self.inbox.open[column].install(chunk);
        }
        while self.inbox.is_spent(column) {
            if !self.source.deliver(&mut self.inbox)? {
                return Err(Error::damaged("a column has too few rows"));
            }
        }
        Ok(())
    }

    /// Unpacks every block that is left.
    pub(super) fn receive_all(&mut self) -> Result<()> {
        while self.source.deliver(&mut self.inbox)? {}
        Ok(())
    }

    /// Rows that nothing asked for mean that the lengths and the values disagree.
    pub(crate) fn finish(&mut self) -> Result<()> {
        self.receive_all()?;
        let is_spent = (0..self.inbox.elements.len()).all(|column| self.inbox.is_spent(column));
        if is_spent { Ok(()) } else { Err(too_many_rows()) }
    }
}

pub(super) fn too_many_rows() -> Error {
    Error::damaged("a column has too many rows")
}

/// What a cursor borrows, for reading without a `Reader`.
#[derive(Clone)]
pub(crate) struct Rows<'a, S> {
    elements: &'a [Element],
    open: Vec<Stream>,
    pub(super) early: Early,
    pub(crate) budget: Budget,
    pub(crate) source: S,
}

impl<'a, S: BlockSource> Rows<'a, S> {
    pub(crate) fn new(elements: &'a [Element], budget: Budget, source: S) -> Self {
        Self { elements, open: vec![Stream::default(); elements.len()], early: Early::default(), budget, source }
    }

    pub(crate) fn cursor(&mut self) -> Cursor<'_> {
        let Self { elements, open, early, budget, source } = self;
        Cursor { inbox: Inbox { open, early, elements, plan: None, budget }, source }
    }
}
