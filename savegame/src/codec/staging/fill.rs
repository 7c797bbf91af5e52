//! Filling a window from the columns, and building values from it.
//!
//! A window may hold the rows of values that later collections will ask for. So every value of its
//! place is built from it, and one is read by itself only while the window is empty.

use std::mem::take;
use std::ops::Range;

use super::selection::{Marks, Selection};
use super::{Form, HEAD, ROWS, Row, Staging};
use crate::codec::streams::Stream;
use crate::codec::{Load, Reader};
use crate::error::Result;
use crate::schema::{ABSENT, Handle, LoadPlan};

/// Each try stops where one more column runs out, which in an honest file all do together.
const TRIES: usize = 4;

/// Rows of a window, which is lent out while values are built from them.
pub(crate) struct Claim {
    pub(crate) bytes: Vec<u8>,
    pub(crate) rows: Range<usize>,
}

impl Reader<'_> {
    /// The rows of up to `wanted` values, which is at least 1. With `None`, load one by itself.
    #[inline]
    pub(crate) fn claim(&mut self, at: Handle, staging: &'static Staging, wanted: usize) -> Option<Claim> {
        let window = &self.windows.all[at as usize];
        if window.next == window.end && !self.fill_window(at, staging, wanted) {
            return None;
        }
        let window = &mut self.windows.all[at as usize];
        let rows = window.next..window.next + wanted.min(window.end - window.next);
        window.next = rows.end;
        Some(Claim { bytes: take(&mut window.bytes), rows })
    }

    /// The first row from this one on that has a rest, or `ROWS`. Near the depth limit every row counts
    /// as having one, since only such rows count their depth.
    #[inline(always)]
    pub(crate) fn next_rest(&self, at: Handle, staging: &Staging, row: usize) -> usize {
        match (self.budget.depth < staging.depth, staging.has_rest) {
            (true, _) => row,
            (false, true) => self.windows.all[at as usize].rests.first_from(row),
            (false, false) => ROWS,
        }
    }

    /// Gives back the last rows that were claimed.
    pub(crate) fn unclaim(&mut self, at: Handle, rows: usize) {
        self.windows.all[at as usize].next -= rows;
    }

    #[inline]
    pub(crate) fn release(&mut self, at: Handle, claim: Claim) {
        // What stood in for the bytes owns nothing.
        std::mem::forget(std::mem::replace(&mut self.windows.all[at as usize].bytes, claim.bytes));
    }

    /// Loads one of the many values that a place may have.
    #[inline]
    pub(crate) fn one<T: Load>(&mut self, at: Handle) -> Result<T> {
        if const { T::__STAGING.for_loading::<T>().suits_one() }
            && let Some(claim) = self.claim(at, &T::__STAGING, 1)
        {
            let value = T::__build::<true>(self, Row::new(&claim.bytes, T::__STAGING.size, claim.rows.start));
            self.release(at, claim);
            return value;
        }
        T::__load(self, at)
    }

    #[inline(never)]
    fn fill_window(&mut self, at: Handle, staging: &'static Staging, wanted: usize) -> bool {
        // Two types may share a place of a rearranged file, and what a removed id takes along depends on when it is read.
        if !self.windows.ask(at, staging, wanted, || !self.plan.out_of_order && !self.context.ids.has_removed()) {
            return false;
        }
        let mut rows = ROWS;
        for _ in 0..TRIES {
            let (window, taken) = (&mut self.windows.all[at as usize], &mut self.windows.taken);
            taken.clear();
            let mut filler = Filler { plan: self.plan, open: self.open, taken, rests: Marks::default() };
            match filler.part(staging, at, &Selection::of(0..rows), &mut window.bytes) {
                Ok(()) if !filler.taken.is_empty() => {
                    window.rests = filler.rests;
                    taken.iter().for_each(|&(column, rows)| self.open[column as usize].row += rows);
                    (window.next, window.end) = (0, rows);
                    return true;
                }
                Ok(()) | Err(Halt::ForGood) => {
                    self.windows.refuse(at);
                    break;
                }
                Err(Halt::Before(0)) => break,
                Err(Halt::Before(row)) => rows = row,
            }
        }
        false
    }
}

/// Why a window was not filled. Reading a value by itself then gives the error, if there is one.
enum Halt {
    /// This row is in a later block, or is malformed.
    Before(usize),
    ForGood,
}

struct Filler<'a> {
    plan: &'a LoadPlan,
    open: &'a [Stream],
    taken: &'a mut Vec<(u32, usize)>,
    rests: Marks,
}

impl<'a> Filler<'a> {
    fn part(&mut self, staging: &Staging, at: Handle, rows: &Selection, window: &mut [u8]) -> Result<(), Halt> {
        let (head, body) = window.split_at_mut(HEAD);
        let mut set_head = |words: [u32; 2]| head.copy_from_slice(words.map(u32::to_ne_bytes).as_flattened());
        set_head([at, 0]);
        if at != ABSENT && staging.is_never_done {
            self.rests.add(rows);
        }
        if at == ABSENT || staging.is_whole() {
            return Ok(());
        }
        if self.plan.is_recursive[at as usize] {
            return Err(Halt::ForGood);
        }
        let entry = &self.plan.table[at as usize..];
        match staging.form {
            Form::Whole | Form::Variant(_) => Ok(()),
            Form::Numbers(width) => (0..staging.lanes).try_for_each(|lane| {
                self.lane(at + lane as u32, width, 1, rows, &mut body[lane * width * ROWS..]).map(drop)
            }),
            Form::Flag => self.choices(at, 2, rows, body).map(drop),
            Form::Array(width, len) => {
                set_head([entry[0], 0]);
                self.lane(entry[0], width, len, rows, body).map(drop)
            }
            Form::Sequence => {
                if self.lane(entry[0], 4, 1, rows, body)?.iter().fold(0, |any, byte| any | byte) != 0 {
                    self.rests.add_filled(rows, body);
                }
                Ok(())
            }
            Form::Option(value) => {
                let (flags, body) = body.split_at_mut(ROWS);
                let is_any_present = self.choices(entry[0], 2, rows, flags)? == 1;
                match is_any_present.then(|| rows.with(flags, 1)).flatten() {
                    Some(present) => {
                        if value.has_rest {
                            self.rests.add(&present);
                        }
                        self.part(value, entry[1], &present, body)
                    }
                    None => Ok(()),
                }
            }
            Form::Transparent(field) => self.part(field, at, rows, body),
            Form::Tuple(parts) => self.parts(parts, entry, rows, body),
            Form::Struct(fields) => {
                set_head([at, entry[0]]);
                self.parts(fields, &entry[1..], rows, body)
            }
            Form::Enum(variants) => {
                set_head([at, entry[0]]);
                self.variants(variants, entry, rows, body)
            }
        }
    }

    fn parts(
        &mut self,
        parts: &[Staging],
        handles: &[Handle],
        rows: &Selection,
        mut window: &mut [u8],
    ) -> Result<(), Halt> {
        for (part, &at) in parts.iter().zip(handles) {
            self.part(part, at, rows, window)?;
            window = &mut window[part.size..];
        }
        Ok(())
    }

    /// Leaves today's number for each row's variant in the first lane.
    fn variants(
        &mut self,
        variants: &[Staging],
        entry: &[u32],
        rows: &Selection,
        window: &mut [u8],
    ) -> Result<(), Halt> {
        let (column, count, (tags, mut window)) = (entry[1], entry[2] as usize, window.split_at_mut(ROWS));
        if count > 256 {
            return Err(Halt::ForGood);
        }
        let highest = self.choices(column, count, rows, tags)?;
        let stored: &[[u32; 2]] = &entry[4..].as_chunks().0[..=highest.into()];
        if stored.iter().zip(0..).any(|(&[variant, _], tag)| variant != tag) {
            let read = &self.ready(column, 1)[..rows.len()];
            if let Some(unknown) = read.iter().position(|&tag| stored[usize::from(tag)][0] == ABSENT) {
                return Err(Halt::Before(rows.nth(unknown)));
            }
            tags.iter_mut().for_each(|tag| *tag = stored.get(usize::from(*tag)).map_or(0, |pair| pair[0] as u8));
        }
        for (variant, number) in variants.iter().zip(0..) {
            if let Form::Variant(fields @ [_, ..]) = variant.form
                && let Some(&[_, at]) = stored.iter().find(|&&[today, _]| today == number)
                && let Some(rows) = rows.with(tags, number as u8)
            {
                self.parts(fields, &self.plan.table[at as usize + 1..], &rows, window)?;
            }
            window = &mut window[variant.size..];
        }
        Ok(())
    }

    /// Copies flags or tags, which must be below `count`, and returns the highest.
    fn choices(&mut self, column: u32, count: usize, rows: &Selection, lane: &mut [u8]) -> Result<u8, Halt> {
        let read = self.lane(column, 1, 1, rows, lane)?;
        let highest = read.iter().fold(0, |highest, &byte| highest.max(byte));
        match usize::from(highest) < count {
            true => Ok(highest),
            false => Err(Halt::Before(rows.nth(read.iter().take_while(|&&byte| usize::from(byte) < count).count()))),
        }
    }

    /// Copies `each` of a column's rows for every selected value, and returns them.
    fn lane(
        &mut self,
        column: u32,
        width: usize,
        each: usize,
        rows: &Selection,
        lane: &mut [u8],
    ) -> Result<&'a [u8], Halt> {
        let ready = self.ready(column, width);
        let read = ready.get(..rows.len() * each * width);
        let read = read.ok_or_else(|| Halt::Before(rows.nth(ready.len() / (each * width))))?;
        rows.scatter(read, each * width, lane);
        self.taken.push((column, rows.len() * each));
        Ok(read)
    }

    fn ready(&self, column: u32, width: usize) -> &'a [u8] {
        let stream = &self.open[column as usize];
        stream.values.get(stream.row.saturating_mul(width)..).unwrap_or_default()
    }
}
