//! Putting values into a batch's rows.

use super::selection::Marks;
use super::{ROWS, RowMut, SaveBatching};
use crate::engine::{OnStack, Writer};
use crate::error::Result;
use crate::hints::prefetch;
use crate::schema::Handle;

impl Writer<'_> {
    /// Saves one of the many values that a place may have.
    #[inline]
    pub(crate) fn one<T: ?Sized, B: SaveBatching<T>>(&mut self, value: &T, at: Handle) -> Result<()> {
        if const { B::LAYOUT.suits_one() }
            && let Some((bytes, rows)) = self.claim(at, &B::LAYOUT, 1)
        {
            let is_unfinished = B::put(value, RowMut::new(bytes, B::LAYOUT.size, rows.start));
            return if const { B::LAYOUT.has_out_of_line } && is_unfinished {
                B::save::<true>(value, self, at)
            } else {
                Ok(())
            };
        }
        // Only a type with something out of line can hold itself.
        if const { B::LAYOUT.has_out_of_line } {
            self.with_stack_for::<(), _>(|writer| B::save::<false>(value, writer, at))
        } else {
            B::save::<false>(value, self, at)
        }
    }

    /// Saves the `value` of each element. `own_rows` first writes what else some elements store.
    /// Only if `HAS_GAPS` can an element be without a value.
    #[inline(never)]
    pub(crate) fn elements<T, B: SaveBatching<T>, E, const HAS_GAPS: bool>(
        &mut self,
        elements: &[E],
        at: Handle,
        value: impl Fn(&E) -> Option<&T> + Copy,
        mut own_rows: impl FnMut(&[E], &mut Self),
    ) -> Result<()> {
        let mut saved = 0;
        while const { B::LAYOUT.suits_many() }
            && saved < elements.len()
            && let Some((bytes, rows)) = self.claim(at, &B::LAYOUT, elements.len() - saved)
        {
            let (group, mut unfinished) = (&elements[saved..][..rows.len()], Marks::default());
            let end = put_each::<T, B, E>(group, value, bytes, rows.start, &mut unfinished);
            if HAS_GAPS {
                self.batches.unclaim(at, rows.end - end);
            }
            own_rows(group, self);
            if const { B::LAYOUT.has_out_of_line } {
                for word in 0..group.len().div_ceil(64) {
                    for position in unfinished.in_word(word) {
                        // With gaps, the elements' own rows are ahead of their values anyway.
                        self.hold(at, if HAS_GAPS { 0 } else { group.len() - 1 - position });
                        if let Some(Err(error)) = value(&group[position]).map(|value| B::save::<true>(value, self, at))
                        {
                            return Err(error.in_element(saved + position));
                        }
                    }
                }
                self.hold(at, 0);
            }
            saved += group.len();
            self.advance(group.len())?;
        }
        if saved == elements.len() {
            return Ok(());
        }
        self.with_stack_for::<(), _>(|writer| {
            while let Some(element) = elements.get(saved) {
                own_rows(std::slice::from_ref(element), writer);
                if let Some(value) = value(element)
                    && let Err(error) = B::save::<false>(value, writer, at)
                {
                    return Err(error.in_element(saved));
                }
                saved += 1;
                writer.advance(1)?;
            }
            Ok(())
        })
    }
}

/// Fills rows from `row` on, and returns the one after the last. As an argument, the batch is known to
/// overlap none of the values.
#[inline]
fn put_each<T, B: SaveBatching<T>, E>(
    elements: &[E],
    value: impl Fn(&E) -> Option<&T>,
    batch: &mut [u8],
    mut row: usize,
    unfinished: &mut Marks,
) -> usize {
    let (mut position, mut latest) = (0, 0);
    while position < elements.len() {
        let mut is_unfinished = false;
        // The processor loses track of a long vector while what is out of line is saved.
        if const { size_of::<E>() >= 32 } {
            prefetch(elements.as_ptr().wrapping_add(position + ROWS).cast());
        }
        if let Some(value) = value(&elements[position]) {
            is_unfinished = B::put(value, RowMut::new(batch, B::LAYOUT.size, row));
            row += 1;
        }
        // Neither a branch nor an address depends on the value, so the next one's loads need not wait for it.
        if const { B::LAYOUT.has_out_of_line } {
            unfinished.push(&mut latest, position, is_unfinished);
        }
        position += 1;
    }
    unfinished.settle(elements.len());
    row
}
