//! Filling a batch from the file's columns.
//!
//! A batch may hold the rows of values that later collections will ask for. So every value of its
//! place is built from it, and one is read by itself only while the batch is empty.

use std::mem::take;
use std::ops::Range;

use super::layout::{Form, HEAD};
use super::selection::{Marks, Selection};
use super::{BatchLayout, ROWS};
use crate::engine::Reader;
use crate::engine::streams::Stream;
use crate::schema::entries::{ArrayEntry, EnumEntry, OptionEntry, RecordEntry, SequenceEntry, VariantEntry};
use crate::schema::{ABSENT, EntryTable, Handle, Word};

/// Each try stops where one more column runs out, which in an honest file all do together.
const TRIES: usize = 4;

/// Rows of a batch, which is lent out while values are built from them.
pub(crate) struct Claim {
    pub(crate) bytes: Vec<u8>,
    pub(crate) rows: Range<usize>,
}

impl Reader<'_> {
    /// The rows of up to `wanted` values, which is at least 1. With `None`, load one by itself.
    #[inline]
    pub(crate) fn claim(&mut self, at: Handle, layout: &'static BatchLayout, wanted: usize) -> Option<Claim> {
        let batch = &self.batches.all[at.index()];
        if batch.next == batch.end && !self.fill_batch(at, layout, wanted) {
            return None;
        }
        let batch = &mut self.batches.all[at.index()];
        Some(Claim { rows: batch.claim(wanted), bytes: take(&mut batch.bytes) })
    }

    #[inline]
    pub(crate) fn release(&mut self, at: Handle, claim: Claim) {
        // What stood in for the bytes owns nothing.
        std::mem::forget(std::mem::replace(&mut self.batches.all[at.index()].bytes, claim.bytes));
    }

    #[inline(never)]
    fn fill_batch(&mut self, at: Handle, layout: &'static BatchLayout, wanted: usize) -> bool {
        // Two types may share a place of a rearranged file, and what a removed id takes along depends on when it is read.
        if !self.batches.ask(at, layout, wanted, || !self.plan.out_of_order && !self.context.ids.has_removed()) {
            return false;
        }
        let mut rows = ROWS;
        for _ in 0..TRIES {
            let (batch, taken) = (&mut self.batches.all[at.index()], &mut self.batches.taken);
            taken.clear();
            let mut filler = Filler { table: &self.plan.table, open: self.open, taken, out_of_line: Marks::default() };
            match filler.part(layout, at, &Selection::of(0..rows), &mut batch.bytes) {
                Ok(()) if !filler.taken.is_empty() => {
                    batch.out_of_line = filler.out_of_line;
                    taken.iter().for_each(|&(column, rows)| self.open[column as usize].row += rows);
                    (batch.next, batch.end) = (0, rows);
                    return true;
                }
                Ok(()) | Err(Halt::ForGood) => {
                    self.batches.refuse(at);
                    break;
                }
                Err(Halt::Before(0)) => break,
                Err(Halt::Before(row)) => rows = row,
            }
        }
        false
    }
}

/// Why a batch was not filled. Reading a value by itself then gives the error, if there is one.
enum Halt {
    /// This row is in a later block, or is malformed.
    Before(usize),
    ForGood,
}

struct Filler<'a> {
    table: &'a EntryTable,
    open: &'a [Stream],
    taken: &'a mut Vec<(u32, usize)>,
    out_of_line: Marks,
}

impl<'a> Filler<'a> {
    fn part(&mut self, layout: &BatchLayout, at: Handle, rows: &Selection, batch: &mut [u8]) -> Result<(), Halt> {
        let (head, body) = batch.split_at_mut(HEAD);
        let mut set_head = |at: Handle, version: u32| {
            head.copy_from_slice([at.to_word(), version].map(u32::to_ne_bytes).as_flattened())
        };
        set_head(at, 0);
        if at != ABSENT && layout.is_always_out_of_line {
            self.out_of_line.add(rows);
        }
        if at == ABSENT || !layout.is_inline() {
            return Ok(());
        }
        if self.table.is_interleaved(at) {
            return Err(Halt::ForGood);
        }
        let entries = self.table.entries();
        match layout.form {
            Form::OutOfLine | Form::Variant(_) => Ok(()),
            Form::Numbers(width) => (0..layout.columns).try_for_each(|own| {
                self.copy(at.column() + own as u32, width, 1, rows, &mut body[own * width * ROWS..]).map(drop)
            }),
            Form::Flag => self.choices(at.column(), 2, rows, body).map(drop),
            Form::Array(width, len) => {
                let ArrayEntry { element } = entries.get(at);
                set_head(element, 0);
                self.copy(element.column(), width, len, rows, body).map(drop)
            }
            Form::Sequence => {
                let SequenceEntry { lengths, .. } = entries.get(at);
                if self.copy(lengths, 4, 1, rows, body)?.iter().fold(0, |any, byte| any | byte) != 0 {
                    self.out_of_line.add_filled(rows, body);
                }
                Ok(())
            }
            Form::Option(inner) => {
                let (OptionEntry { flags, value }, (own, body)) = (entries.get(at), body.split_at_mut(ROWS));
                let is_any_present = self.choices(flags, 2, rows, own)? == 1;
                let Some(present) = is_any_present.then(|| rows.with(own, 1)).flatten() else { return Ok(()) };
                if inner.has_out_of_line {
                    self.out_of_line.add(&present);
                }
                self.part(inner, value, &present, body)
            }
            Form::Transparent(field) => self.part(field, at, rows, body),
            Form::Record(fields) => {
                set_head(at, entries.get::<RecordEntry>(at).version);
                self.fields(fields, at, rows, body)
            }
            Form::Enum(variants) => {
                set_head(at, entries.get::<EnumEntry>(at).version);
                self.variants(variants, at, rows, body)
            }
        }
    }

    fn fields(
        &mut self,
        fields: &[BatchLayout],
        record: Handle,
        rows: &Selection,
        mut batch: &mut [u8],
    ) -> Result<(), Halt> {
        for (field, position) in fields.iter().zip(0..) {
            self.part(field, self.table.entries().handle(record.field(position)), rows, batch)?;
            batch = &mut batch[field.size..];
        }
        Ok(())
    }

    /// Leaves today's number for each row's variant in the first column.
    fn variants(
        &mut self,
        variants: &[BatchLayout],
        at: Handle,
        rows: &Selection,
        batch: &mut [u8],
    ) -> Result<(), Halt> {
        let (entries, (numbers, mut batch)) = (self.table.entries(), batch.split_at_mut(ROWS));
        let EnumEntry { tags, count, .. } = entries.get(at);
        if count > 256 {
            return Err(Halt::ForGood);
        }
        let highest = self.choices(tags, count as usize, rows, numbers)?;
        let stored = |tag: u8| entries.get::<VariantEntry>(at.variant(tag.into()));
        if (0..=highest).any(|tag| stored(tag).number != u32::from(tag)) {
            let read = &self.ready(tags, 1)[..rows.len()];
            if let Some(unknown) = read.iter().position(|&tag| stored(tag).record == ABSENT) {
                return Err(Halt::Before(rows.nth(unknown)));
            }
            numbers.iter_mut().for_each(|tag| *tag = if *tag <= highest { stored(*tag).number as u8 } else { 0 });
        }
        for (variant, number) in variants.iter().zip(0..) {
            if let Form::Variant(fields @ [_, ..]) = variant.form
                && let Some(VariantEntry { record, .. }) =
                    (0..=highest).map(stored).find(|entry| entry.number == number)
                && let Some(rows) = rows.with(numbers, number as u8)
            {
                self.fields(fields, record, &rows, batch)?;
            }
            batch = &mut batch[variant.size..];
        }
        Ok(())
    }

    /// Copies flags or tags, which must be below `count`, and returns the highest.
    fn choices(&mut self, column: u32, count: usize, rows: &Selection, buffer: &mut [u8]) -> Result<u8, Halt> {
        let read = self.copy(column, 1, 1, rows, buffer)?;
        let highest = read.iter().fold(0, |highest, &byte| highest.max(byte));
        match usize::from(highest) < count {
            true => Ok(highest),
            false => Err(Halt::Before(rows.nth(read.iter().take_while(|&&byte| usize::from(byte) < count).count()))),
        }
    }

    /// Copies `each` of a column's rows for every selected value, and returns them.
    fn copy(
        &mut self,
        column: u32,
        width: usize,
        each: usize,
        rows: &Selection,
        buffer: &mut [u8],
    ) -> Result<&'a [u8], Halt> {
        let ready = self.ready(column, width);
        let read = ready.get(..rows.len() * each * width);
        let read = read.ok_or_else(|| Halt::Before(rows.nth(ready.len() / (each * width))))?;
        rows.scatter(read, each * width, buffer);
        self.taken.push((column, rows.len() * each));
        Ok(read)
    }

    fn ready(&self, column: u32, width: usize) -> &'a [u8] {
        let stream = &self.open[column as usize];
        stream.values.get(stream.row.saturating_mul(width)..).unwrap_or_default()
    }
}
