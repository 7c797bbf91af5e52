//! A state copied out of the game, to be written later.

use std::fmt;
use std::sync::Arc;

use super::workers::thread_count;
use crate::column::{Chunk, Span};
use crate::engine::{BlockSink, BlockSource, Inbox, RunSink};
use crate::error::Result;
use crate::schema::{Element, SavePlan};

/// A value's columns, gathered and not yet packed, so that the rest of a save can run on another
/// thread. Capturing into it again reuses its buffers.
///
/// ```
/// use savegame::{Capture, Saver};
///
/// let world = vec![7u32; 100_000];
/// let (mut saver, mut capture) = (Saver::new(), Capture::new());
/// saver.capture(&world, &mut capture)?; // the game pauses only for this
///
/// let writing = std::thread::spawn(move || saver.capture_to_bytes(&capture));
/// assert_eq!(writing.join().unwrap()?, savegame::to_bytes(&world)?);
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Default)]
pub struct Capture {
    /// `None` until a capture has succeeded.
    pub(crate) plan: Option<Arc<SavePlan>>,
    /// The names that its ids stand for.
    pub(crate) content: Option<Arc<[u8]>>,
    /// Each is filled from much the same values every time, so its buffers fit them.
    runs: Vec<Run>,
    current: usize,
    /// The saver's setting.
    threads: usize,
}

/// A block's chunks and raw size.
type Block = (Vec<Chunk>, u64);

/// Blocks that one thread has gathered.
#[derive(Default)]
struct Run {
    blocks: Vec<Block>,
    filled: usize,
}

impl Capture {
    /// A capture that holds nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    pub(super) fn clear(&mut self, threads: usize) {
        self.runs.iter_mut().for_each(Run::clear);
        (self.plan, self.current, self.threads) = (None, 0, threads);
    }

    pub(crate) fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.runs.iter().flat_map(|run| &run.blocks[..run.filled])
    }

    pub(crate) fn raw_size(&self) -> u64 {
        self.blocks().map(|(_, size)| size).sum()
    }

    fn current_run(&mut self) -> &mut Run {
        self.runs.resize_with(self.runs.len().max(self.current + 1), Run::default);
        &mut self.runs[self.current]
    }

    pub(crate) fn filled_plan(&self) -> &Arc<SavePlan> {
        self.plan.as_ref().expect("the capture has been filled")
    }

    /// Its blocks for reading, with no header, checksums or unpacking.
    pub(crate) fn source(&self) -> impl BlockSource {
        Captured { blocks: self.blocks(), elements: &self.filled_plan().layout.columns }
    }
}

impl BlockSink for Capture {
    fn accept(&mut self, chunks: &mut [Chunk], raw_size: u64, last: bool) -> Result<()> {
        self.current_run().accept(chunks, raw_size, last)
    }

    fn divide(&mut self, count: usize) -> Option<(Vec<&mut dyn RunSink>, usize)> {
        let threads = Some(thread_count(self.threads)).filter(|&threads| threads > 1)?;
        let first = self.current + 1;
        self.current = first + count;
        self.current_run();
        Some((self.runs[first..self.current].iter_mut().map(|run| run as _).collect(), threads))
    }
}

impl RunSink for Run {
    fn clear(&mut self) {
        self.filled = 0;
    }
}

impl BlockSink for Run {
    fn accept(&mut self, chunks: &mut [Chunk], raw_size: u64, _last: bool) -> Result<()> {
        if self.filled == self.blocks.len() {
            self.blocks.push(Default::default());
        }
        let (kept, size) = &mut self.blocks[self.filled];
        kept.resize_with(chunks.len(), Chunk::default);
        // Copying beats swapping: the gathering buffers stay in cache, and these fill in bulk.
        for (kept, chunk) in kept.iter_mut().zip(chunks) {
            kept.values.clone_from(&chunk.values);
            kept.text.clone_from(&chunk.text);
            chunk.clear();
        }
        *size = raw_size;
        self.filled += 1;
        Ok(())
    }
}

impl fmt::Debug for Capture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Capture").field("bytes", &self.raw_size()).finish_non_exhaustive()
    }
}

struct Captured<'a, Blocks> {
    blocks: Blocks,
    elements: &'a [Element],
}

impl<'a, Blocks: Iterator<Item = &'a Block>> BlockSource for Captured<'a, Blocks> {
    fn deliver(&mut self, inbox: &mut Inbox<'_>) -> Result<bool> {
        let Some((chunks, _)) = self.blocks.next() else { return Ok(false) };
        for (column, chunk) in chunks.iter().enumerate().filter(|(_, chunk)| !chunk.values.is_empty()) {
            inbox.receive(column, |spent| {
                match self.elements[column] {
                    Element::Text => copy_strings(chunk, spent),
                    _ => spent.values.clone_from(&chunk.values),
                }
                Ok(())
            })?;
        }
        Ok(true)
    }
}

/// A writer keeps lengths, and a reader wants spans.
fn copy_strings(gathered: &Chunk, out: &mut Chunk) {
    out.text.clone_from(&gathered.text);
    out.values.resize(gathered.values.len() * 2, 0);
    let mut start = 0;
    for (span, &len) in out.values.as_chunks_mut().0.iter_mut().zip(gathered.values.as_chunks().0) {
        let len = u32::from_le_bytes(len);
        *span = Span { start, len }.to_bytes();
        start += len;
    }
}
