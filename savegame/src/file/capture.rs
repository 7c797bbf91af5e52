//! A state copied out of the game, to be written later.

use std::sync::Arc;
use std::{fmt, slice};

use crate::column::{Chunk, Span};
use crate::engine::{BlockSink, BlockSource, Inbox};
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
    blocks: Vec<(Vec<Chunk>, u64)>,
    filled: usize,
}

impl Capture {
    /// A capture that holds nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    pub(super) fn clear(&mut self) {
        (self.plan, self.filled) = (None, 0);
    }

    /// Each block's chunks and raw size.
    pub(crate) fn blocks(&self) -> &[(Vec<Chunk>, u64)] {
        &self.blocks[..self.filled]
    }

    pub(crate) fn raw_size(&self) -> u64 {
        self.blocks().iter().map(|(_, size)| size).sum()
    }

    pub(crate) fn filled_plan(&self) -> &Arc<SavePlan> {
        self.plan.as_ref().expect("the capture has been filled")
    }

    /// Its blocks for reading, with no header, checksums or unpacking.
    pub(crate) fn source(&self) -> impl BlockSource {
        Captured { blocks: self.blocks().iter(), elements: &self.filled_plan().layout.columns }
    }
}

impl BlockSink for Capture {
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

struct Captured<'a> {
    blocks: slice::Iter<'a, (Vec<Chunk>, u64)>,
    elements: &'a [Element],
}

impl BlockSource for Captured<'_> {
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
