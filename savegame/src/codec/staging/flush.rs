//! Putting values into a window, and emptying it into the columns.
//!
//! Once a place has a window, all its values go through it, except those that are only probed.
//! That holds inside recursive types too, since a schema never gives two types' parts one place.
//! A column belongs to one window at most, so what has lanes in its parent's window never opens its own.

use std::ops::Range;
use std::slice::from_ref;

use super::selection::{Marked, Marks, Selection};
use super::{Form, HEAD, ROWS, RowMut, Staging};
use crate::codec::writer::grow;
use crate::codec::{Save, Writer};
use crate::column::Chunk;
use crate::error::Result;
use crate::schema::{Handle, SavePlan};

/// Which of the values that were just put into a window have more to save.
pub(crate) struct Unfinished([bool; ROWS]);

impl Unfinished {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self([false; ROWS])
    }

    /// Neither a branch nor an address depends on the value, so the next one's loads need not wait for it.
    #[inline(always)]
    pub(crate) fn note(&mut self, position: usize, has_rest: bool) {
        self.0[position % ROWS] = has_rest;
    }

    /// Their positions among the first `len`.
    #[inline]
    pub(crate) fn positions(&self, len: usize) -> Marked {
        Marks::of(&self.0, len).among(0..len)
    }
}

impl Writer<'_> {
    /// Takes rows for up to `wanted` values, which is at least 1. With `None`, save them one by one.
    #[inline]
    pub(crate) fn claim(
        &mut self,
        at: Handle,
        staging: &'static Staging,
        wanted: usize,
    ) -> Option<(&mut [u8], Range<usize>)> {
        let window = &self.windows.all[at as usize];
        let is_ready = window.next < window.end && self.budget.depth >= staging.depth;
        if self.probing || !is_ready && !self.make_room(at, staging, wanted) {
            return None;
        }
        let window = &mut self.windows.all[at as usize];
        let rows = window.next..window.next + wanted.min(window.end - window.next);
        window.next = rows.end;
        Some((&mut window.bytes, rows))
    }

    /// Gives back the last rows that were claimed.
    pub(crate) fn unclaim(&mut self, at: Handle, rows: usize) {
        self.windows.all[at as usize].next -= rows;
    }

    /// Keeps the last rows out of any block that is cut now, so that none is ahead of its value's rest.
    #[inline]
    pub(crate) fn hold(&mut self, at: Handle, rows: usize) {
        self.windows.all[at as usize].held = rows;
    }

    /// Saves one of the many values that a place may have.
    #[inline]
    pub(crate) fn one<T: Save + ?Sized>(&mut self, value: &T, at: Handle) -> Result<()> {
        if const { T::__STAGING.suits_one() }
            && let Some((bytes, rows)) = self.claim(at, &T::__STAGING, 1)
        {
            let has_rest = value.__put(RowMut::new(bytes, T::__STAGING.size, rows.start));
            return if const { T::__STAGING.has_rest } && has_rest { value.__save_rest(self, at) } else { Ok(()) };
        }
        self.nested(T::__REFS, |writer| value.__save(writer, at))
    }

    #[inline(never)]
    pub(in crate::codec) fn slice<T: Save>(&mut self, values: &[T], at: Handle) -> Result<()> {
        let mut saved = 0;
        while const { T::__STAGING.suits_many() }
            && saved < values.len()
            && let Some((bytes, rows)) = self.claim(at, &T::__STAGING, values.len() - saved)
        {
            let (group, mut unfinished) = (&values[saved..][..rows.len()], Unfinished::new());
            put_each(group, bytes, rows.start, &mut unfinished);
            if const { T::__STAGING.has_rest } {
                for position in unfinished.positions(group.len()) {
                    self.hold(at, group.len() - 1 - position);
                    if let Err(error) = group[position].__save_rest(self, at) {
                        return Err(error.in_element(saved + position));
                    }
                }
                self.hold(at, 0);
            }
            saved += group.len();
            self.advance(group.len())?;
        }
        if saved == values.len() {
            Ok(())
        } else {
            self.nested(T::__REFS, |writer| writer.one_by_one(values, saved, at))
        }
    }

    /// Saves the values from `first` on without a window.
    pub(in crate::codec) fn one_by_one<T: Save>(&mut self, values: &[T], first: usize, at: Handle) -> Result<()> {
        let mut saved = first;
        while let Some(value) = values.get(saved) {
            if let Err(error) = value.__save(self, at) {
                return Err(error.in_element(saved));
            }
            saved += 1;
            self.advance(1)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn make_room(&mut self, at: Handle, staging: &'static Staging, wanted: usize) -> bool {
        let is_open = self.windows.ask(at, staging, wanted, || fits(self.plan, staging, at));
        if is_open {
            self.flush(at);
            let window = &mut self.windows.all[at as usize];
            (window.flushed, window.next, window.end) = (0, 0, ROWS);
        }
        // Lanes do not count their depth, so near the limit values go one by one, after those just flushed.
        is_open && self.budget.depth >= staging.depth
    }

    pub(in crate::codec) fn flush_windows(&mut self) {
        (0..self.windows.open.len()).for_each(|index| self.flush(self.windows.open[index]));
    }

    fn flush(&mut self, at: Handle) {
        let Some(staging) = self.windows.staging(at) else { return };
        let window = &mut self.windows.all[at as usize];
        let rows = window.flushed..window.next - window.held;
        window.flushed = rows.end;
        if !rows.is_empty() {
            let mut flusher = Flusher { table: &self.plan.table, chunks: self.chunks, span: rows.clone() };
            flusher.parts(from_ref(staging), &[at], &Selection::of(rows), &mut window.bytes);
        }
    }
}

/// As an argument, the window is known to overlap none of the values.
#[inline]
fn put_each<T: Save>(values: &[T], window: &mut [u8], first: usize, unfinished: &mut Unfinished) {
    let mut position = 0;
    while position < values.len() {
        let has_rest = values[position].__put(RowMut::new(window, T::__STAGING.size, first + position));
        if const { T::__STAGING.has_rest } {
            unfinished.note(position, has_rest);
        }
        position += 1;
    }
}

/// Whether no lane is a recursive type's, whose rows alternate with its descendants'.
fn fits(plan: &SavePlan, staging: &Staging, at: Handle) -> bool {
    let entry = &plan.table[at as usize..];
    let all_fit =
        |parts: &[Staging], handles: &[Handle]| parts.iter().zip(handles).all(|(part, &at)| fits(plan, part, at));
    match staging.form {
        Form::Whole => true,
        _ if plan.is_recursive[at as usize] => false,
        Form::Numbers(_) | Form::Flag | Form::Array(..) | Form::Sequence => true,
        Form::Option(value) => fits(plan, value, entry[1]),
        Form::Transparent(field) => fits(plan, field, at),
        Form::Tuple(parts) | Form::Variant(parts) | Form::Struct(parts) => all_fit(parts, entry),
        Form::Enum(variants) => all_fit(variants, &entry[1..]),
    }
}

struct Flusher<'a> {
    table: &'a [u32],
    chunks: &'a mut [Chunk],
    /// All the rows that are being flushed.
    span: Range<usize>,
}

impl Flusher<'_> {
    #[inline(always)]
    fn part(&mut self, staging: &Staging, at: Handle, rows: &Selection, window: &mut [u8]) {
        let (entry, body) = (&self.table[at as usize..], &mut window[HEAD..]);
        match staging.form {
            Form::Whole | Form::Variant(_) => {}
            Form::Numbers(width) => {
                (0..staging.lanes)
                    .for_each(|lane| self.lane(at + lane as u32, width, rows, &body[lane * width * ROWS..]));
            }
            Form::Flag => self.lane(at, 1, rows, body),
            Form::Array(width, len) => self.lane(entry[0], width * len, rows, body),
            Form::Sequence => self.lane(entry[0], 4, rows, body),
            Form::Option(value) => {
                self.lane(entry[0], 1, rows, body);
                if let Some(present) = value.suits_many().then(|| rows.with(body, 1)).flatten() {
                    self.parts(from_ref(value), &entry[1..], &present, &mut body[ROWS..]);
                }
                body[self.span.clone()].fill(0);
            }
            Form::Transparent(field) => self.parts(from_ref(field), &[at], rows, body),
            Form::Tuple(parts) | Form::Struct(parts) => self.parts(parts, entry, rows, body),
            Form::Enum(variants) => {
                self.lane(entry[0], 1, rows, body);
                let (tags, mut window) = body.split_at_mut(ROWS);
                for ((variant, &at), tag) in variants.iter().zip(&entry[1..]).zip(0..=u8::MAX) {
                    if let (Form::Variant(fields), true) = (variant.form, variant.suits_many())
                        && let Some(rows) = rows.with(tags, tag)
                    {
                        self.parts(fields, &self.table[at as usize..], &rows, window);
                    }
                    window = &mut window[variant.size..];
                }
            }
        }
    }

    fn parts(&mut self, parts: &[Staging], handles: &[Handle], rows: &Selection, mut window: &mut [u8]) {
        for (part, &at) in parts.iter().zip(handles) {
            self.part(part, at, rows, window);
            window = &mut window[part.size..];
        }
    }

    fn lane(&mut self, column: u32, width: usize, rows: &Selection, lane: &[u8]) {
        let values = &mut self.chunks[column as usize].values;
        if values.capacity() - values.len() < rows.len() * width {
            grow(values, rows.len() * width);
        }
        rows.gather(lane, width, values);
    }
}
