//! Looking at rows before their turn, which only a load with changed content or cyclic `Weak`s needs.

use super::Reader;
use crate::error::Result;

impl Reader<'_> {
    /// How often each number below `len` is in these columns of `u32`s.
    pub(crate) fn count_ahead(&mut self, columns: &[u32], len: usize) -> Result<Vec<u64>> {
        self.receive_all()?;
        let mut counts = vec![0; len];
        for &column in columns {
            let (stream, waiting) = (&self.open[column as usize], self.early.waiting(column as usize));
            let unread = stream.values.as_chunks().0.get(stream.row..).unwrap_or_default();
            for &row in unread.iter().chain(waiting.flat_map(|chunk| chunk.values.as_chunks().0)) {
                counts.get_mut(u32::from_le_bytes(row) as usize).into_iter().for_each(|count| *count += 1);
            }
        }
        Ok(counts)
    }

    /// Runs `read`, and then puts back the rows and the budget that it took.
    pub(super) fn and_rewind(&mut self, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.receive_all()?;
        let (open, early, budget) = (self.open.to_vec(), self.early.clone(), self.budget.clone());
        let result = read(self);
        self.open.iter_mut().zip(open).for_each(|(stream, before)| *stream = before);
        (*self.early, self.budget) = (early, budget);
        result
    }
}
