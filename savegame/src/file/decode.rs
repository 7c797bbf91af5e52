//! Checking a file, and turning its frames back into blocks of columns.

use std::borrow::BorrowMut;
use std::thread::Scope;

use super::frame::{Frame, FrameDecoder, FrameKind};
use super::header::HeaderView;
use super::progress::Tracker;
use super::workers::{Workers, thread_count};
use crate::column::{BlockReader, Chunk, Unpacker};
use crate::engine::{BlockSource, Inbox};
use crate::error::{Error, Result};
use crate::limits::{Budget, Limits};
use crate::schema::{Element, Schema};
use crate::wire::Input;

/// The most that packing adds to a block, per byte of values, when every chunk has a single row.
const MOST_PACKED_PER_RAW: u64 = 16;

/// A file whose every checksum is right, and whose claimed sizes are within the limits.
pub(crate) struct Checked<'a> {
    pub(crate) header: HeaderView<'a>,
    schema: Frame<'a>,
    pub(super) blocks: Input<'a>,
    /// What is left once the blocks are paid for.
    pub(super) budget: Budget,
    compressed_blocks: usize,
    pub(super) raw_total: u64,
}

impl<'a> Checked<'a> {
    pub(super) fn is_compressed(&self) -> bool {
        self.compressed_blocks > 0
    }

    /// Every reader of a whole file starts here, so no hook runs on one that fails.
    /// `accept` can refuse it by its header, before the rest is looked at.
    pub(crate) fn open(
        file: &'a [u8],
        limits: Limits,
        accept: impl FnOnce(&HeaderView<'a>) -> Result<()>,
    ) -> Result<Self> {
        let (mut input, mut budget) = (Input(file), Budget::new(limits));
        let header = HeaderView::parse(&mut input, &limits)?;
        accept(&header)?;
        let mut chain = header.checksum;
        let schema = Frame::parse(&mut input, Some(&mut chain))?;
        let out_of_order = || Error::damaged("its frames are out of order");
        if schema.kind != FrameKind::Schema {
            return Err(out_of_order());
        }
        let (blocks, mut raw_total, mut compressed_blocks) = (input, 0u64, 0);
        let (mut total, mut largest) = (0u64, 0);
        loop {
            let block = Frame::parse(&mut input, Some(&mut chain))?;
            if block.size > block.raw_size.saturating_mul(MOST_PACKED_PER_RAW) {
                return Err(Error::damaged("a block is larger than its values"));
            }
            raw_total = raw_total.saturating_add(block.raw_size);
            compressed_blocks += usize::from(block.is_compressed);
            // Packing adds less than the values' size and a little for each column, unless the block is crafted.
            let weight = block.raw_size.max(block.size.saturating_sub(limits.schema) / 2);
            (total, largest) = (total.saturating_add(weight), largest.max(weight));
            match block.kind {
                FrameKind::Block => {}
                FrameKind::LastBlock => break,
                FrameKind::Schema => return Err(out_of_order()),
            }
        }
        input.finish()?;
        limits.check_schema(schema.size)?;
        limits.check_bytes(raw_total)?;
        budget.spend_on_blocks(total, largest)?;
        Ok(Self { header, schema, blocks, budget, compressed_blocks, raw_total })
    }

    pub(crate) fn decode_schema(&self) -> Result<Schema> {
        Schema::decode(FrameDecoder::default().open(&self.schema)?, &self.budget.limits)
    }
}

/// Buffers for unpacking blocks.
#[derive(Default)]
pub(crate) struct BlockDecoder {
    frame: FrameDecoder,
    unpacker: Unpacker,
}

impl BlockDecoder {
    fn open<'a>(&'a mut self, block: &Frame<'a>, elements: &'a [Element]) -> Result<BlockReader<'a>> {
        Ok(self.unpacker.open(elements, self.frame.open(block)?, block.raw_size))
    }
}

/// A checked file's blocks, in turn. The buffers are its own or borrowed.
pub(crate) struct Blocks<'a, D = BlockDecoder> {
    rest: Input<'a>,
    elements: &'a [Element],
    decoder: D,
    /// The bytes of values in the blocks so far, and in all.
    pub(crate) progress: (u64, u64),
}

impl<'a, D: BorrowMut<BlockDecoder>> Blocks<'a, D> {
    pub(super) fn new(frames: Input<'a>, elements: &'a [Element], raw_total: u64, decoder: D) -> Self {
        Self { rest: frames, elements, decoder, progress: (0, raw_total) }
    }

    pub(crate) fn next_frame(&mut self) -> Result<Option<Frame<'a>>> {
        let frame = (!self.rest.is_empty()).then(|| Frame::parse(&mut self.rest, None)).transpose()?;
        Ok(frame.inspect(|frame| self.progress.0 += frame.raw_size))
    }

    pub(crate) fn open<'b>(&'b mut self, block: &Frame<'b>) -> Result<BlockReader<'b>> {
        self.decoder.borrow_mut().open(block, self.elements)
    }

    fn unpack(&mut self, block: &Frame<'_>, inbox: &mut Inbox<'_>) -> Result<()> {
        let mut chunks = self.open(block)?;
        while let Some(column) = chunks.next_column()? {
            inbox.receive(column, |spent| chunks.unpack(spent))?;
        }
        Ok(())
    }
}

impl BlockSource for Blocks<'_> {
    fn deliver(&mut self, inbox: &mut Inbox<'_>) -> Result<bool> {
        let Some(block) = self.next_frame()? else { return Ok(false) };
        self.unpack(&block, inbox).map(|()| true)
    }
}

/// A block that a worker has unpacked ahead of its turn.
#[derive(Default)]
struct Unpacked {
    decoder: BlockDecoder,
    chunks: Vec<Chunk>,
    filled: Vec<usize>,
}

struct Job<'a> {
    block: Frame<'a>,
    unpacked: Unpacked,
    result: Result<()>,
}

impl Job<'_> {
    fn run(&mut self, elements: &[Element]) {
        let Unpacked { decoder, chunks, filled } = &mut self.unpacked;
        chunks.resize_with(elements.len(), Chunk::default);
        filled.clear();
        self.result = decoder.open(&self.block, elements).and_then(|mut block| {
            while let Some(column) = block.next_column()? {
                filled.push(column);
                block.unpack(&mut chunks[column])?;
            }
            Ok(())
        });
    }
}

/// Everything that reads a file, except the types. Its buffers are kept between loads.
#[derive(Default)]
pub(super) struct Decoder {
    pub(super) threads: usize,
    pub(super) tracker: Tracker,
    own: BlockDecoder,
    spare: Vec<Unpacked>,
}

impl Decoder {
    pub(super) fn schema<'a>(&'a mut self, file: &Checked<'a>) -> Result<&'a [u8]> {
        self.own.frame.open(&file.schema)
    }

    /// Calls `read` with the file's blocks.
    pub(super) fn with_blocks<T>(
        &mut self,
        file: &Checked<'_>,
        elements: &[Element],
        read: impl FnOnce(&mut dyn BlockSource) -> Result<T>,
    ) -> Result<T> {
        self.tracker.start(Some(file.raw_total));
        let helpers = if file.compressed_blocks > 1 { thread_count(self.threads) - 1 } else { 0 };
        // Each job has a chunk for every column.
        let tables = file.budget.limits.schema / (size_of::<Chunk>() * elements.len().max(1)) as u64;
        let helpers =
            helpers.min(file.budget.blocks_ahead().saturating_sub(1)).min(tables.try_into().unwrap_or(usize::MAX));
        let blocks = Blocks::new(file.blocks, elements, file.raw_total, &mut self.own);
        let mut source = FileSource { blocks, tracker: &mut self.tracker, spare: &mut self.spare, workers: None };
        if helpers == 0 {
            return read(&mut source);
        }
        std::thread::scope(|scope| {
            // Dropping the source ends the workers, which the scope waits for even on a panic.
            let mut source = source;
            source.start_workers(scope, helpers);
            read(&mut source)
        })
    }
}

/// Blocks for a load, which reports its progress and may unpack them ahead on other threads.
struct FileSource<'a> {
    blocks: Blocks<'a, &'a mut BlockDecoder>,
    tracker: &'a mut Tracker,
    spare: &'a mut Vec<Unpacked>,
    workers: Option<Workers<Job<'a>>>,
}

impl<'a> FileSource<'a> {
    fn start_workers<'scope>(&mut self, scope: &'scope Scope<'scope, '_>, count: usize)
    where
        'a: 'scope,
    {
        let elements = self.blocks.elements;
        let work = move |job: &mut Job<'a>| job.run(elements);
        self.workers = Workers::start(count, work, |thread, body| thread.spawn_scoped(scope, body).is_ok());
    }

    /// Keeps one job more in flight than there are workers, so that none waits for this thread.
    fn keep_workers_busy(&mut self) -> Result<()> {
        while self.workers.as_ref().is_some_and(|workers| workers.in_flight() <= workers.count())
            && let Some(block) = self.blocks.next_frame()?
        {
            let job = Job { block, unpacked: self.spare.pop().unwrap_or_default(), result: Ok(()) };
            self.workers.as_mut().expect("checked above").give(job);
        }
        Ok(())
    }
}

impl BlockSource for FileSource<'_> {
    fn deliver(&mut self, inbox: &mut Inbox<'_>) -> Result<bool> {
        let block = if let Some(Job { block, mut unpacked, result }) = self.workers.as_mut().and_then(Workers::take) {
            result?;
            for &column in &unpacked.filled {
                inbox.receive(column, |spent| {
                    std::mem::swap(spent, &mut unpacked.chunks[column]);
                    Ok(())
                })?;
            }
            self.spare.push(unpacked);
            self.keep_workers_busy()?;
            block
        } else if let Some(block) = self.blocks.next_frame()? {
            self.keep_workers_busy()?;
            self.blocks.unpack(&block, inbox)?;
            block
        } else {
            return Ok(false);
        };
        self.tracker.advance(block.raw_size, block.kind == FrameKind::LastBlock)?;
        Ok(true)
    }
}
