//! Saving many values a column at a time, which is several times faster than a row at a time.
//!
//! A batch writes the same rows as its values would one by one, and is only ever an attempt. If it
//! fails, grows large or meets the game's own code, its rows are taken back and the values are saved
//! one by one. So errors get their paths, blocks end between values, and hooks run once and in order.

use super::writer::grow;
use super::{Save, Writer};
use crate::column::to_bits;
use crate::error::Result;
use crate::schema::Handle;

/// The most values in a batch. They should still be in the first-level cache at their last field.
const BATCH: usize = u128::BITS as usize;

/// Fewer values than this do not repay a pass for each column.
const FEWEST: usize = 4;

/// Nor do fewer than this repay noting where each column ends.
const FEWEST_ATTEMPTED: usize = 12;

/// What a batch may weigh, in the elements that `Writer::advance` counts.
const HEAVIEST: isize = 1 << 15;

/// Finds a value in its owner. Nested fields compose into one offset, so no list of them is made.
pub trait Field<'v, O: ?Sized + 'v, T: ?Sized + 'v>: Fn(&'v O) -> &'v T + Copy {}

impl<'v, O: ?Sized + 'v, T: ?Sized + 'v, F: Fn(&'v O) -> &'v T + Copy> Field<'v, O, T> for F {}

/// Gives a closure the signature of a `Field` of these owners.
#[inline]
pub fn within<'v, O: ?Sized, T: ?Sized + 'v, F: Fn(&'v O) -> &'v T + Copy>(_owners: &[&'v O], field: F) -> F {
    field
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Batching {
    No,
    Yes,
    /// Whatever is written from here on will be taken back, so it can be left out.
    Abandoned,
}

impl Writer<'_> {
    /// Runs `save`, which writes `count` values at `at`. If this returns `false`, it wrote nothing.
    pub(crate) fn attempt(
        &mut self,
        at: Handle,
        count: usize,
        save: &mut dyn FnMut(&mut Self) -> Result<()>,
    ) -> Result<bool> {
        if self.batching != Batching::No {
            save(self)?;
            self.advance(count)?;
            return Ok(self.batching == Batching::Yes);
        }
        let columns = self.plan.batch_columns(at);
        if columns.is_empty() || self.probing {
            return Ok(false);
        }
        let marks = self.marks.as_chunks_mut::<{ size_of::<usize>() }>().0.as_chunks_mut().0;
        for (mark, chunk) in marks.iter_mut().zip(&self.chunks[columns.clone()]) {
            *mark = [chunk.values.len(), chunk.text.len()].map(usize::to_ne_bytes);
        }
        let (until_look, budget) = (std::mem::replace(&mut self.until_look, HEAVIEST), self.budget.clone());
        self.batching = Batching::Yes;
        let is_saved = save(self).is_ok() && self.batching == Batching::Yes;
        let weight = (HEAVIEST - self.until_look) as usize;
        (self.batching, self.until_look) = (Batching::No, until_look);
        if is_saved {
            self.until_look -= (count + weight) as isize;
            return Ok(true);
        }
        self.budget = budget;
        for (&[values, text], chunk) in self.marks.as_chunks().0.as_chunks().0.iter().zip(&mut self.chunks[columns]) {
            chunk.values.truncate(usize::from_ne_bytes(values));
            chunk.text.truncate(usize::from_ne_bytes(text));
        }
        Ok(false)
    }

    /// Call this before the game's code, and skip that if it returns `true`.
    #[inline]
    pub(crate) fn abandon_batch(&mut self) -> bool {
        if self.batching != Batching::No {
            (self.batching, self.until_look) = (Batching::Abandoned, -1);
        }
        self.batching != Batching::No
    }

    /// Saves elements in batches while that works, and the rest one by one.
    #[inline]
    pub(crate) fn batches<T>(
        &mut self,
        elements: &[T],
        mut attempt: impl FnMut(&[T], &mut Self) -> Result<bool>,
        save: impl FnMut(&T, &mut Self) -> Result<()>,
    ) -> Result<()> {
        let mut saved = 0;
        while elements.len() - saved >= FEWEST_ATTEMPTED {
            let batch = &elements[saved..elements.len().min(saved + BATCH)];
            if !attempt(batch, self)? {
                break;
            }
            saved += batch.len();
            self.look_if_due()?;
        }
        self.each_from(saved, &elements[saved..], save)
    }

    pub(super) fn slice<T: Save>(&mut self, values: &[T], at: Handle) -> Result<()> {
        let attempt = |batch: &[T], writer: &mut Self| {
            writer.attempt(at, batch.len(), &mut |writer| writer.gather(batch.iter(), at))
        };
        self.batches(values, attempt, |value, writer| value.__save(writer, at))
    }

    /// Saves at most `BATCH` values.
    #[inline]
    pub(crate) fn gather<'v, T: Save + ?Sized + 'v>(
        &mut self,
        values: impl Iterator<Item = &'v T>,
        at: Handle,
    ) -> Result<()> {
        gathered(values, |batch| self.batch(batch, at))
    }

    #[inline(never)]
    pub(crate) fn batch<T: Save + ?Sized>(&mut self, values: &[&T], at: Handle) -> Result<()> {
        match values.len() < FEWEST {
            true => self.rows(values, at),
            false => T::__save_batch(values, |value| value, self, at),
        }
    }

    #[inline(never)]
    pub(super) fn rows<T: Save + ?Sized>(&mut self, values: &[&T], at: Handle) -> Result<()> {
        values.iter().try_for_each(|value| value.__save(self, at))
    }

    /// Writes a row for each value, and returns the rows.
    #[inline]
    pub(crate) fn put_each<T, const N: usize>(
        &mut self,
        column: u32,
        values: &[T],
        mut row: impl FnMut(&T) -> [u8; N],
    ) -> &[[u8; N]] {
        let rows = self.append(column, values.len() * N).as_chunks_mut().0;
        rows.iter_mut().zip(values).for_each(|(target, value)| *target = row(value));
        rows
    }

    /// Writes `COUNT` rows for each value.
    #[inline]
    pub(super) fn put_arrays<T, const COUNT: usize, const N: usize>(
        &mut self,
        column: u32,
        values: &[T],
        rows: impl Fn(&T) -> [[u8; N]; COUNT],
    ) -> Result<()> {
        let targets = self.append(column, values.len() * COUNT * N).as_chunks_mut().0.chunks_exact_mut(COUNT);
        targets.zip(values).for_each(|(target, value)| target.copy_from_slice(&rows(value)));
        self.advance(values.len() * COUNT)
    }

    #[inline(never)]
    fn append(&mut self, column: u32, bytes: usize) -> &mut [u8] {
        let values = &mut self.chunks[column as usize].values;
        let start = values.len();
        if values.capacity() - start < bytes {
            grow(values, bytes);
        }
        values.resize(start + bytes, 0);
        &mut values[start..]
    }

    /// Saves the elements of several sequences, which share their columns.
    #[inline(never)]
    pub(super) fn flatten<T: Save>(&mut self, sequences: &[&[T]], at: Handle) -> Result<()> {
        const LONG: usize = 32;
        const GROUP: usize = 4;
        let Some([filler, ..]) = sequences.first() else { return Ok(()) };
        let (mut batch, mut len) = ([filler; BATCH + GROUP], 0);
        for &elements in sequences {
            if elements.len() >= LONG || len + elements.len() > BATCH {
                self.batch(&batch[..len], at)?;
                self.advance(std::mem::take(&mut len))?;
            }
            if elements.len() >= LONG {
                T::__save_slice(elements, self, at)?;
            } else if let Some(last) = elements.len().checked_sub(1) {
                // Filling whole groups, whatever the length, avoids a branch that cannot be predicted.
                for start in (0..elements.len()).step_by(GROUP) {
                    let group = &mut batch[len + start..][..GROUP];
                    (0..GROUP).for_each(|slot| group[slot] = &elements[last.min(start + slot)]);
                }
                len += elements.len();
            }
            if self.batching == Batching::Abandoned {
                return Ok(());
            }
        }
        self.batch(&batch[..len], at)?;
        self.advance(len)
    }

    /// Calls `save` with one field of each value in a batch.
    #[inline]
    pub(crate) fn fields<'v, T: ?Sized, F: ?Sized + 'v>(
        &mut self,
        values: &[&'v T],
        field: impl Fn(&'v T) -> &'v F,
        save: fn(&mut Self, &[&F], Handle) -> Result<()>,
        at: Handle,
    ) -> Result<()> {
        let Some(&first) = values.first() else { return Ok(()) };
        let mut fields = [field(first); BATCH];
        let fields = &mut fields[..values.len()];
        for index in 0..values.len() {
            fields[index] = field(values[index]);
        }
        save(self, fields, at)
    }

    /// Writes the tag of each value in a batch, for an enum of at most 256 variants.
    #[inline]
    pub fn tags<'v, O: ?Sized>(&mut self, owners: &[&'v O], tag: impl Fn(&'v O) -> u32, at: Handle) {
        let &[tags] = self.entry(at);
        self.put_each(tags, owners, |owner| [tag(owner) as u8]);
    }
}

/// Calls `save` with at most `BATCH` values, unless there are none.
#[inline]
pub(crate) fn gathered<'v, T: ?Sized + 'v>(
    mut values: impl Iterator<Item = &'v T>,
    save: impl FnOnce(&[&'v T]) -> Result<()>,
) -> Result<()> {
    let Some(first) = values.next() else { return Ok(()) };
    let mut batch = [first; BATCH];
    let len = values.fold(1, |len, value| {
        batch[len] = value;
        len + 1
    });
    save(&batch[..len])
}

/// The positions of a batch's rows that are not zero, found without a branch for each.
#[inline]
pub(super) fn nonzero<const N: usize>(rows: &[[u8; N]]) -> impl Iterator<Item = usize> + use<N> {
    #[inline(never)]
    fn find<const N: usize>(rows: &[[u8; N]]) -> u128 {
        if rows.as_flattened().iter().fold(0, |any, byte| any | byte) == 0 {
            return 0;
        }
        let groups = rows.chunks(64).map(|group| to_bits(group.iter().map(|row| *row != [0; N])));
        groups.rev().fold(0, |bits, group| bits << 64 | u128::from(group))
    }
    let mut bits = find(rows);
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}
