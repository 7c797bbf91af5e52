//! Gathering values into columns.

use super::batch::Batches;
use super::graph::FoundObjects;
use super::keys::KeyTypes;
use super::spare_capacity::SpareCapacity;
use super::stack::{OnStack, Stack};
use crate::column::{Chunk, raw_size};
use crate::context::SaveContext;
use crate::error::{Error, ErrorKind, Result};
use crate::limits::{Budget, Limits, batch_allowance};
use crate::schema::{Awaited, Element, Entries, Entry, Handle, Layout, SavePlan};

/// A block is cut once it holds this many bytes of values.
pub(crate) const BLOCK_BYTES: u64 = 1 << 20;

/// How many elements go by between looks at the block's size, besides one for each column.
const ELEMENTS_PER_LOOK: usize = 1024;

/// This many bytes of a bulk copy count as one element.
const BYTES_PER_ELEMENT: usize = 32;

/// Where full blocks go.
pub(crate) trait BlockSink {
    /// Takes the block's rows, and leaves every chunk empty.
    fn accept(&mut self, chunks: &mut [Chunk], raw_size: u64, last: bool) -> Result<()>;

    /// Sinks for the next `count` runs of blocks, if they can be filled at once, and how many threads may do that.
    fn divide(&mut self, _count: usize) -> Option<(Vec<&mut dyn RunSink>, usize)> {
        None
    }
}

/// Where one thread's run of blocks goes.
pub(crate) trait RunSink: BlockSink + Send {
    /// Forgets the blocks that it has taken.
    fn clear(&mut self);
}

/// The buffers of a save, kept for the next one.
#[derive(Default)]
pub(crate) struct Columns {
    chunks: Vec<Chunk>,
    batches: Batches,
    key_types: KeyTypes,
    spare_capacity: SpareCapacity,
    /// One for each thread that has run a fork.
    forks: Vec<Columns>,
}

impl Columns {
    /// Call this after a save, if later ones must not allocate.
    pub(crate) fn keep_spare_capacity(&mut self, layout: &Layout) {
        self.spare_capacity.keep(layout, &mut self.chunks, |chunk| &mut chunk.values, Element::width, u64::MAX);
    }
}

/// The state of one save.
pub struct Writer<'a> {
    pub(crate) plan: &'a SavePlan,
    pub(crate) entries: Entries<'a>,
    /// Each column of content ids, and the number that its ids must be below.
    pub(super) id_bounds: &'a [(u32, u32)],
    pub(super) objects: FoundObjects,
    pub(super) chunks: &'a mut [Chunk],
    pub(super) elements: &'a [Element],
    pub(super) batches: &'a mut Batches,
    pub(crate) key_types: &'a mut KeyTypes,
    until_look: isize,
    pub(crate) budget: Budget,
    pub(crate) stack: Stack,
    /// While set, rows are about to be taken back, so no block may be cut.
    pub(crate) is_taking_back: bool,
    /// The error of a field, until its struct ends.
    pub(crate) failure: Option<Error>,
    pub(super) raw_total: u64,
    pub(crate) forks: &'a mut Vec<Columns>,
    pub(crate) sink: &'a mut dyn BlockSink,
    pub(crate) context: SaveContext<'a>,
}

impl OnStack for Writer<'_> {
    #[inline(always)]
    fn stack(&mut self) -> &mut Stack {
        &mut self.stack
    }
}

impl<'a> Writer<'a> {
    pub(crate) fn new(
        plan: &'a SavePlan,
        Columns { chunks, batches, key_types, forks, .. }: &'a mut Columns,
        limits: Limits,
        id_bounds: &'a [(u32, u32)],
        sink: &'a mut dyn BlockSink,
        context: SaveContext<'a>,
    ) -> Self {
        let elements = &plan.layout.columns;
        // A failed save may have left rows behind.
        chunks.resize_with(chunks.len().max(elements.len()), Chunk::default);
        let chunks = &mut chunks[..elements.len()];
        chunks.iter_mut().for_each(Chunk::clear);
        batches.reset(plan.table.len(), batch_allowance(u64::MAX));
        key_types.reset();
        Self {
            plan,
            entries: plan.table.entries(),
            id_bounds,
            objects: FoundObjects::default(),
            chunks,
            elements,
            until_look: ELEMENTS_PER_LOOK as isize,
            batches,
            key_types,
            budget: Budget::new(limits),
            stack: Stack::from_here(),
            is_taking_back: false,
            failure: None,
            raw_total: 0,
            forks,
            sink,
            context,
        }
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        self.flush_batches();
        if !self.plan.tables.is_empty() {
            // The load will copy its rows for a dry run, and again to make stand-ins.
            let copies = match self.put_objects()? {
                Awaited::No => 0,
                Awaited::Weakly => 1,
                Awaited::Strongly => 4,
            };
            self.budget.spend_on_copy(copies * (self.raw_total + raw_size(self.chunks)))?;
        }
        self.cut_block(true)
    }

    #[inline(always)]
    pub(crate) fn entry<E: Entry>(&self, at: Handle) -> E {
        self.entries.get(at)
    }

    #[inline]
    pub(crate) fn put<const N: usize>(&mut self, column: u32, bytes: [u8; N]) {
        let values = &mut self.chunks[column as usize].values;
        match values.capacity() - values.len() >= N {
            true => values.extend_from_slice(&bytes),
            false => grow_and_put(values, bytes),
        }
    }

    /// Writes a few rows, and cuts no block.
    #[inline]
    pub(crate) fn put_each<const N: usize>(&mut self, column: u32, rows: impl ExactSizeIterator<Item = [u8; N]>) {
        let values = &mut self.chunks[column as usize].values;
        let start = values.len();
        values.resize(start + N * rows.len(), 0);
        values[start..].as_chunks_mut().0.iter_mut().zip(rows).for_each(|(stored, row)| *stored = row);
    }

    /// Writes a collection's length, and charges what its elements will take when loaded.
    #[inline]
    pub(crate) fn put_len<T>(&mut self, column: u32, len: usize) -> Result<()> {
        self.put(column, (len as u32).to_le_bytes());
        self.charge_len::<T>(len)
    }

    /// The same for a length that is in a batch.
    #[inline]
    pub(crate) fn charge_len<T>(&mut self, len: usize) -> Result<()> {
        if u32::try_from(len).is_ok() { self.budget.spend_on::<T>(len) } else { Err(too_long()) }
    }

    #[inline]
    pub(crate) fn put_text(&mut self, column: u32, text: &str) -> Result<()> {
        let chunk = &mut self.chunks[column as usize];
        if u32::try_from(chunk.text.len() + text.len()).is_err() {
            return Err(too_long());
        }
        append(&mut chunk.text, text.as_bytes());
        self.put(column, (text.len() as u32).to_le_bytes());
        self.advance(text.len() / BYTES_PER_ELEMENT)
    }

    /// Copies whole rows, given as little-endian bytes.
    #[inline]
    pub(crate) fn put_rows(&mut self, column: u32, bytes: &[u8]) -> Result<()> {
        const PIECE: usize = 1 << 16;
        for piece in bytes.chunks(PIECE) {
            append(&mut self.chunks[column as usize].values, piece);
            self.advance(piece.len() / BYTES_PER_ELEMENT)?;
        }
        Ok(())
    }

    /// Saves each element of a collection, cutting blocks between them.
    #[inline]
    pub(crate) fn each<T>(
        &mut self,
        elements: impl IntoIterator<Item = T>,
        mut save: impl FnMut(T, &mut Self) -> Result<()>,
    ) -> Result<()> {
        for (index, element) in elements.into_iter().enumerate() {
            save(element, self).map_err(|error| error.in_element(index))?;
            self.advance(1)?;
        }
        Ok(())
    }

    /// Appends rows that were gathered earlier, each chunk to the column given.
    pub(crate) fn put_chunks<'c>(&mut self, chunks: impl Iterator<Item = (u32, &'c Chunk)>) -> Result<()> {
        let mut bytes = 0;
        for (column, chunk) in chunks {
            self.chunks[column as usize].values.extend_from_slice(&chunk.values);
            self.chunks[column as usize].text.extend_from_slice(&chunk.text);
            bytes += chunk.values.len() + chunk.text.len();
        }
        self.advance_over(bytes)
    }

    /// Counts one element of this size.
    pub(super) fn advance_over(&mut self, bytes: usize) -> Result<()> {
        self.advance(1 + bytes / BYTES_PER_ELEMENT)
    }

    /// Counts elements, not memory, so that blocks fall in the same places on every platform.
    #[inline]
    pub(crate) fn advance(&mut self, elements: usize) -> Result<()> {
        self.until_look -= elements as isize;
        if self.until_look < 0 { self.look() } else { Ok(()) }
    }

    #[cold]
    fn look(&mut self) -> Result<()> {
        self.until_look = (ELEMENTS_PER_LOOK + self.chunks.len()) as isize;
        match !self.is_taking_back && raw_size(self.chunks) >= BLOCK_BYTES {
            true => self.cut_block(false),
            false => Ok(()),
        }
    }

    /// Runs `trial` without moving the next block boundary or spending memory.
    pub(super) fn on_trial<T>(&mut self, trial: impl FnOnce(&mut Self) -> T) -> T {
        let before = (std::mem::replace(&mut self.is_taking_back, true), self.until_look, self.budget.clone());
        let key_depth = self.objects.trial.depth;
        self.objects.trial.depth.get_or_insert(0);
        let result = trial(self);
        self.objects.trial.depth = key_depth;
        (self.is_taking_back, self.until_look, self.budget) = before;
        result
    }

    /// An id that the name table lacks could not be loaded.
    fn check_ids(&self) -> Result<()> {
        for &(column, bound) in self.id_bounds {
            let ids = self.chunks[column as usize].values.as_chunks().0.iter().map(|&row| u32::from_le_bytes(row));
            if ids.max().is_some_and(|highest| highest >= bound) {
                let message = "this id is not one of the saver's content; give `Saver::content` the content that \
                               registered or loaded it";
                let path = self.plan.layout.path(self.plan.layout.owner(column));
                return Err(Error::new(ErrorKind::Unsavable, message).rooted_at(path));
            }
        }
        Ok(())
    }

    pub(super) fn cut_block(&mut self, last: bool) -> Result<()> {
        self.flush_batches();
        self.check_ids()?;
        let size = raw_size(self.chunks);
        self.raw_total += size;
        self.budget.limits.check_bytes(self.raw_total)?;
        self.budget.spend_on_blocks(size, size)?;
        if !self.plan.tables.is_empty() || self.raw_total > size {
            // Chunks wait while a load builds shared objects, or has rows of the block before still to read.
            self.budget.spend_on_waiting(self.chunks.iter().filter(|chunk| !chunk.values.is_empty()).count())?;
        }
        self.sink.accept(self.chunks, size, last)
    }
}

/// Most strings and vectors are short, and `memcpy` would mispredict its branches on their lengths.
#[inline]
fn append(column: &mut Vec<u8>, bytes: &[u8]) {
    const SHORT: usize = 16;
    let (start, len) = (column.len(), bytes.len());
    if !(4..=SHORT).contains(&len) || column.capacity() - start < SHORT {
        return append_any(column, bytes);
    }
    column.extend_from_slice(&[0; SHORT]);
    let room = &mut column[start..][..SHORT];
    // Four pieces, which overlap as much as they have to.
    let (last, inner) = (len - 4, len / 8 * 4 - len / 16 * 4);
    for at in [0, inner, last - inner, last] {
        room[at..at + 4].copy_from_slice(&bytes[at..at + 4]);
    }
    column.truncate(start + len);
}

#[inline(never)]
fn append_any(column: &mut Vec<u8>, bytes: &[u8]) {
    if column.capacity() - column.len() < bytes.len() {
        grow(column, bytes.len());
    }
    column.extend_from_slice(bytes);
}

/// Makes room in fewer, longer strides than a `Vec` does, since a new saver grows every column.
#[cold]
pub(super) fn grow(values: &mut Vec<u8>, bytes: usize) {
    values.reserve(bytes.max(values.len().saturating_mul(7).clamp(256, 1 << 15)));
}

#[cold]
#[inline(never)]
fn grow_and_put<const N: usize>(values: &mut Vec<u8>, bytes: [u8; N]) {
    grow(values, N);
    values.extend_from_slice(&bytes);
}

#[cold]
fn too_long() -> Error {
    Error::new(ErrorKind::LimitExceeded, "a collection or a string is longer than 2^32 - 1; split it")
}
