//! Taking values out of columns.

use super::batch::Batches;
use super::graph::BuiltObjects;
use super::stack::{OnStack, Stack};
use super::streams::{BlockSource, Cursor, Early, Inbox, Rows, Stream, Streams, too_many_rows};
use crate::column::Span;
use crate::context::LoadContext;
use crate::error::{Error, Result};
use crate::hints::vec_to_fill;
use crate::limits::{Budget, batch_allowance};
use crate::schema::{Entries, Entry, Handle, LoadPlan};

/// The state of one load.
pub struct Reader<'a> {
    pub(crate) entries: Entries<'a>,
    pub(super) open: &'a mut [Stream],
    pub(crate) budget: Budget,
    stack: Stack,
    /// The size of all the file's values, which no honest length exceeds.
    pub(crate) raw_total: u64,
    pub(crate) plan: &'a LoadPlan,
    pub(super) early: &'a mut Early,
    pub(crate) batches: &'a mut Batches,
    source: &'a mut dyn BlockSource,
    pub(super) objects: BuiltObjects,
    /// What the game's hooks and expressions get.
    pub context: LoadContext<'a>,
}

impl OnStack for Reader<'_> {
    #[inline(always)]
    fn stack(&mut self) -> &mut Stack {
        &mut self.stack
    }
}

impl<'a> Reader<'a> {
    pub(crate) fn new(
        plan: &'a LoadPlan,
        streams: &'a mut Streams,
        budget: Budget,
        raw_total: u64,
        source: &'a mut dyn BlockSource,
        context: LoadContext<'a>,
    ) -> Self {
        streams.reset(plan.wanted.len());
        streams.batches.reset(plan.table.len(), batch_allowance(raw_total));
        Self {
            entries: plan.table.entries(),
            open: &mut streams.open[..plan.wanted.len()],
            budget,
            stack: Stack::from_here(),
            raw_total,
            plan,
            early: &mut streams.early,
            batches: &mut streams.batches,
            source,
            objects: BuiltObjects::default(),
            context,
        }
    }

    pub(super) fn cursor(&mut self) -> Cursor<'_> {
        let (elements, plan) = (&self.plan.layout.columns, Some(self.plan));
        let inbox = Inbox { open: self.open, early: self.early, elements, plan, budget: &mut self.budget };
        Cursor { inbox, source: self.source }
    }

    /// Checks that the whole file has been read.
    pub(crate) fn finish(&mut self) -> Result<()> {
        self.cursor().finish()?;
        if self.batches.has_rows_left() { Err(too_many_rows()) } else { Ok(()) }
    }

    /// Takes the columns that the plan has set aside for unclaimed sections, from their first rows.
    pub(crate) fn take_unclaimed(&mut self) -> Result<Rows<'a, ()>> {
        self.cursor().receive_all()?;
        // The saver could not foresee that a section would go unclaimed, so stepping through it has its own budget.
        let mut rows = Rows::new(&self.plan.layout.columns, Budget::new(self.budget.limits), ());
        rows.early.queues = std::mem::take(&mut self.early.unclaimed);
        Ok(rows)
    }

    #[cold]
    #[inline(never)]
    fn refill(&mut self, column: u32) -> Result<()> {
        self.cursor().refill(column as usize)
    }

    #[inline(always)]
    pub(crate) fn entry<E: Entry>(&self, at: Handle) -> E {
        self.entries.get(at)
    }

    /// The next row of a column whose rows are `N` bytes wide.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn take<const N: usize>(&mut self, column: u32) -> Result<[u8; N]> {
        let stream = &mut self.open[column as usize];
        match stream.values.as_chunks().0.get(stream.row) {
            Some(&row) => {
                stream.row += 1;
                Ok(row)
            }
            None => self.take_after_refill::<N>(column).map(|bits| *bits.to_le_bytes().first_chunk().expect("N <= 8")),
        }
    }

    /// It returns a number, since that comes back in a register.
    #[cold]
    #[inline(never)]
    fn take_after_refill<const N: usize>(&mut self, column: u32) -> Result<u64> {
        self.refill(column)?;
        let mut bytes = [0; 8];
        bytes[..N].copy_from_slice(&self.take::<N>(column)?);
        Ok(u64::from_le_bytes(bytes))
    }

    /// The rows that can be taken without another block.
    #[inline]
    pub(crate) fn ready<const N: usize>(&self, column: u32) -> &[[u8; N]] {
        let stream = &self.open[column as usize];
        stream.values.as_chunks().0.get(stream.row..).unwrap_or_default()
    }

    /// Passes over rows that are `ready`.
    #[inline]
    pub(crate) fn skip(&mut self, column: u32, rows: usize) {
        self.open[column as usize].row += rows;
    }

    /// The next `COUNT` rows, if they are all in this block.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn take_ready<const COUNT: usize, const N: usize>(&mut self, column: u32) -> Option<&[[u8; N]; COUNT]> {
        let stream = &mut self.open[column as usize];
        let rows = stream.values.as_chunks().0.get(stream.row..)?.first_chunk()?;
        stream.row += COUNT;
        Some(rows)
    }

    /// Hands over the next `count` rows, in as few pieces as the blocks allow.
    #[inline]
    pub(crate) fn take_rows<const N: usize>(
        &mut self,
        column: u32,
        mut count: usize,
        mut consume: impl FnMut(&[[u8; N]]),
    ) -> Result<()> {
        loop {
            let stream = &mut self.open[column as usize];
            let ready = stream.values.as_chunks().0.get(stream.row..).unwrap_or_default();
            if let Some(rows) = ready.get(..count) {
                consume(rows);
                stream.row += count;
                return Ok(());
            }
            consume(ready);
            stream.row += ready.len();
            count -= ready.len();
            self.refill(column)?;
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn take_u32(&mut self, column: u32) -> Result<u32> {
        self.take(column).map(u32::from_le_bytes)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn take_flag(&mut self, column: u32) -> Result<bool> {
        flag(self.take(column)?)
    }

    /// Reads a collection's length, and charges its elements before they are allocated.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn take_len<T>(&mut self, column: u32) -> Result<usize> {
        let len = self.take_u32(column)? as usize;
        self.budget.spend_on::<T>(len)?;
        Ok(len)
    }

    /// How many of `len` elements to allocate at once. A length that the file is too small to
    /// back is then found out before it has cost anything.
    #[inline]
    pub(crate) fn capacity(&self, len: usize) -> usize {
        (len as u64).min(self.raw_total) as usize
    }

    /// An empty vector for `len` elements that are about to be loaded.
    #[inline]
    pub(crate) fn vec_for<T>(&self, len: usize) -> Vec<T> {
        vec_to_fill(self.capacity(len))
    }

    #[inline]
    pub(crate) fn take_text(&mut self, column: u32) -> Result<&str> {
        let span = Span::from_bytes(self.take(column)?);
        self.open[column as usize].string(span)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn flag(row: [u8; 1]) -> Result<bool> {
    match row {
        [0] => Ok(false),
        [1] => Ok(true),
        _ => Err(Error::damaged("a flag is neither 0 nor 1")),
    }
}

#[inline]
pub(crate) fn character(code: u32) -> Result<char> {
    char::from_u32(code).ok_or_else(|| Error::damaged("a `char` is not a Unicode scalar value"))
}

/// A reference's stored slot is 0 if it is null. Its generation is one that an occupied slot can have.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn check_target(slot: u32, generation: u32) -> Result<()> {
    match generation == 1 || generation % 2 == 1 && slot != 0 {
        true => Ok(()),
        false => Err(Error::damaged("a reference has an impossible generation")),
    }
}
