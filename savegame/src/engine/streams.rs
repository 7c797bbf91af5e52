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
use crate::schema::{Element, Layout};

/// Where blocks come from.
pub(crate) trait BlockSource {
    /// Delivers the next block's chunks. Returns `false` when there is no block left.
    fn deliver(&mut self, inbox: &mut Inbox<'_>) -> Result<bool>;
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

pub(super) fn loaded_width(element: Element) -> usize {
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

#[derive(Clone, Default)]
pub(super) struct Early {
    queues: BTreeMap<usize, VecDeque<Chunk>>,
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
    }
}

/// Takes in the chunks of a block.
pub(crate) struct Inbox<'a> {
    pub(super) open: &'a mut [Stream],
    pub(super) early: &'a mut Early,
    pub(super) elements: &'a [Element],
    pub(super) wanted: &'a [bool],
    pub(super) budget: &'a mut Budget,
}

impl Inbox<'_> {
    /// `fill` gets a used buffer, to overwrite or to swap for a full one.
    pub(crate) fn receive(&mut self, column: usize, fill: impl FnOnce(&mut Chunk) -> Result<()>) -> Result<()> {
        if !self.wanted[column] {
            return fill(&mut self.early.discarded);
        }
        let is_next = self.is_spent(column);
        let mut chunk = if is_next { self.open[column].take_buffers() } else { Chunk::default() };
        fill(&mut chunk)?;
        if is_next {
            self.open[column].install(chunk);
        } else {
            self.budget.spend_on_waiting(1)?;
            self.early.queues.entry(column).or_default().push_back(chunk);
        }
        Ok(())
    }

    fn is_spent(&self, column: usize) -> bool {
        self.open[column].is_spent(self.elements[column])
            && self.early.queues.get(&column).is_none_or(VecDeque::is_empty)
    }

    /// Gives a spent stream its next rows.
    pub(super) fn refill(&mut self, column: usize, source: &mut dyn BlockSource) -> Result<()> {
        if let Some(chunk) = self.early.queues.get_mut(&column).and_then(VecDeque::pop_front) {
            self.open[column].install(chunk);
        }
        while self.is_spent(column) {
            if !source.deliver(self)? {
                return Err(Error::damaged("a column has too few rows"));
            }
        }
        Ok(())
    }

    /// Rows that nothing asked for mean that the lengths and the values disagree.
    pub(super) fn finish(&mut self, source: &mut dyn BlockSource, has_rows_left: bool) -> Result<()> {
        while source.deliver(self)? {}
        match !has_rows_left && (0..self.elements.len()).all(|column| self.is_spent(column)) {
            true => Ok(()),
            false => Err(Error::damaged("a column has too many rows")),
        }
    }
}
