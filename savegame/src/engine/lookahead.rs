//! Looking at rows before their turn, which only a load with changed content, shared objects or entities needs.

use super::Reader;
use crate::error::Result;
use crate::limits::batch_allowance;

impl Reader<'_> {
    /// The rows that have arrived, and are yet to be taken.
    fn unread<const N: usize>(&self, column: u32) -> impl Iterator<Item = [u8; N]> {
        let (stream, waiting) = (&self.open[column as usize], self.early.waiting(column as usize));
        let unread = stream.values.as_chunks().0.get(stream.row..).unwrap_or_default();
        unread.iter().chain(waiting.flat_map(|chunk| chunk.values.as_chunks().0)).copied()
    }

    /// The next row, which is left in place.
    pub(crate) fn peek<const N: usize>(&mut self, column: u32) -> Result<[u8; N]> {
        self.take(column).inspect(|_| self.open[column as usize].row -= 1)
    }

    /// The next `count` rows, which are left in place.
    pub(crate) fn peek_rows<const N: usize>(&mut self, column: u32, count: usize) -> Result<Vec<[u8; N]>> {
        if self.unread::<N>(column).take(count).count() < count {
            self.cursor().receive_all()?;
        }
        let rows: Vec<_> = self.unread(column).take(count).collect();
        if rows.len() == count { Ok(rows) } else { Err(crate::Error::damaged("a column has too few rows")) }
    }

    pub(super) fn has_row_ahead<const N: usize>(&mut self, column: u32, row: [u8; N]) -> Result<bool> {
        self.cursor().receive_all().map(|()| self.unread(column).any(|unread| unread == row))
    }

    /// How often each number below `len` is in these columns of `u32`s.
    pub(crate) fn count_ahead(&mut self, columns: &[u32], len: usize) -> Result<Vec<u64>> {
        self.cursor().receive_all()?;
        let mut counts = vec![0; len];
        for &column in columns {
            for row in self.unread(column) {
                counts.get_mut(u32::from_le_bytes(row) as usize).into_iter().for_each(|count| *count += 1);
            }
        }
        Ok(counts)
    }

    /// Runs `read`, and then puts back the rows and the budget that it took. No batch may be open yet.
    pub(super) fn and_rewind<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.cursor().receive_all()?;
        let (open, early, budget) = (self.open.to_vec(), self.early.queues.clone(), self.budget.clone());
        self.batches.reset(self.plan.table.len(), 0);
        let result = read(self);
        self.batches.reset(self.plan.table.len(), batch_allowance(self.raw_total));
        self.open.iter_mut().zip(open).for_each(|(stream, before)| *stream = before);
        (self.early.queues, self.budget) = (early, budget);
        result
    }
}
