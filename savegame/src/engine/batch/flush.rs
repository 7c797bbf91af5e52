//! Emptying a batch into the file's columns.
//!
//! Once a place has a batch, all its values go through it, except those that are only tried.
//! That holds inside recursive types too, since a schema never gives two types' parts one place.

use std::ops::Range;

use super::layout::{Form, HEAD};
use super::selection::Selection;
use super::{BatchLayout, ROWS};
use crate::column::Chunk;
use crate::engine::Writer;
use crate::engine::writer::grow;
use crate::schema::entries::{ArrayEntry, EnumEntry, OptionEntry, SequenceEntry, VariantEntry};
use crate::schema::{Entries, EntryTable, Handle};

impl Writer<'_> {
    /// Takes rows for up to `wanted` values, which is at least 1. With `None`, save them one by one.
    #[inline]
    pub(super) fn claim(
        &mut self,
        at: Handle,
        layout: &'static BatchLayout,
        wanted: usize,
    ) -> Option<(&mut [u8], Range<usize>)> {
        let batch = &self.batches.all[at.index()];
        let is_ready = batch.next < batch.end && layout.fits_depth(self.budget.depth);
        if self.is_taking_back || !is_ready && !self.make_room(at, layout, wanted) {
            return None;
        }
        let batch = &mut self.batches.all[at.index()];
        let rows = batch.claim(wanted);
        Some((&mut batch.bytes, rows))
    }

    /// Keeps the last rows out of any block that is cut now, so that none is ahead of what its value has out of line.
    #[inline]
    pub(super) fn hold(&mut self, at: Handle, rows: usize) {
        self.batches.all[at.index()].held = rows;
    }

    #[inline(never)]
    fn make_room(&mut self, at: Handle, layout: &'static BatchLayout, wanted: usize) -> bool {
        let is_open = self.batches.ask(at, layout, wanted, || fits(&self.plan.table, layout, at));
        if is_open {
            self.flush(at);
            let batch = &mut self.batches.all[at.index()];
            (batch.flushed, batch.next, batch.end) = (0, 0, ROWS);
        }
        // Rows do not count their depth, so near the limit values go one by one, after those just flushed.
        is_open && layout.fits_depth(self.budget.depth)
    }

    pub(in crate::engine) fn flush_batches(&mut self) {
        (0..self.batches.open.len()).for_each(|index| self.flush(self.batches.open[index]));
    }

    fn flush(&mut self, at: Handle) {
        let Some(layout) = self.batches.layout(at) else { return };
        let batch = &mut self.batches.all[at.index()];
        let rows = batch.flushed..batch.next - batch.held;
        batch.flushed = rows.end;
        if !rows.is_empty() {
            let mut flusher = Flusher { entries: self.entries, chunks: self.chunks, span: rows.clone() };
            flusher.whole(layout, at, &Selection::of(rows), &mut batch.bytes);
        }
    }
}

/// Whether nothing inline is a recursive or a shared shape, whose rows alternate between paths.
fn fits(table: &EntryTable, layout: &BatchLayout, at: Handle) -> bool {
    let entries = table.entries();
    if layout.is_inline() && table.is_interleaved(at) {
        return false;
    }
    match layout.form {
        Form::OutOfLine | Form::Numbers(_) | Form::Flag | Form::Array(..) | Form::Sequence => true,
        Form::Option(inner) => fits(table, inner, entries.get::<OptionEntry>(at).value),
        Form::Transparent(field) => fits(table, field, at),
        Form::Record(fields) | Form::Variant(fields) => {
            fields.iter().zip(0..).all(|(field, position)| fits(table, field, entries.handle(at.field(position))))
        }
        Form::Enum(variants) => variants
            .iter()
            .zip(0..)
            .all(|(variant, tag)| fits(table, variant, entries.get::<VariantEntry>(at.variant(tag)).record)),
    }
}

struct Flusher<'a> {
    entries: Entries<'a>,
    chunks: &'a mut [Chunk],
    /// All the rows that are being flushed.
    span: Range<usize>,
}

impl Flusher<'_> {
    /// Breaks the recursion, so that a record's loop can have `part` inlined.
    #[inline(never)]
    fn whole(&mut self, layout: &BatchLayout, at: Handle, rows: &Selection, batch: &mut [u8]) {
        self.part(layout, at, rows, batch);
    }

    #[inline(always)]
    fn part(&mut self, layout: &BatchLayout, at: Handle, rows: &Selection, batch: &mut [u8]) {
        let (entries, body) = (self.entries, &mut batch[HEAD..]);
        match layout.form {
            Form::OutOfLine | Form::Variant(_) => {}
            Form::Numbers(width) => {
                (0..layout.columns)
                    .for_each(|own| self.copy(at.column() + own as u32, width, rows, &body[own * width * ROWS..]));
            }
            Form::Flag => self.copy(at.column(), 1, rows, body),
            Form::Array(width, len) => {
                self.copy(entries.get::<ArrayEntry>(at).element.column(), width * len, rows, body)
            }
            Form::Sequence => self.copy(entries.get::<SequenceEntry>(at).lengths, 4, rows, body),
            Form::Option(inner) => {
                let OptionEntry { flags, value } = entries.get(at);
                self.copy(flags, 1, rows, body);
                if let Some(present) = inner.suits_many().then(|| rows.with(body, 1)).flatten() {
                    self.whole(inner, value, &present, &mut body[ROWS..]);
                }
                body[self.span.clone()].fill(0);
            }
            Form::Transparent(field) => self.whole(field, at, rows, body),
            Form::Record(fields) => self.fields(fields, at, rows, body),
            Form::Enum(variants) => {
                self.copy(entries.get::<EnumEntry>(at).tags, 1, rows, body);
                let (tags, mut batch) = body.split_at_mut(ROWS);
                for (variant, tag) in variants.iter().zip(0..=u8::MAX) {
                    if let (Form::Variant(fields), true) = (variant.form, variant.suits_many())
                        && let Some(rows) = rows.with(tags, tag)
                    {
                        self.fields(fields, entries.get::<VariantEntry>(at.variant(tag.into())).record, &rows, batch);
                    }
                    batch = &mut batch[variant.size..];
                }
            }
        }
    }

    fn fields(&mut self, fields: &[BatchLayout], record: Handle, rows: &Selection, mut batch: &mut [u8]) {
        for (field, position) in fields.iter().zip(0..) {
            self.part(field, self.entries.handle(record.field(position)), rows, batch);
            batch = &mut batch[field.size..];
        }
    }

    fn copy(&mut self, column: u32, width: usize, rows: &Selection, buffer: &[u8]) {
        let values = &mut self.chunks[column as usize].values;
        if values.capacity() - values.len() < rows.len() * width {
            grow(values, rows.len() * width);
        }
        rows.gather(buffer, width, values);
    }
}
