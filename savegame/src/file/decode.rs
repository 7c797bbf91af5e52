//! Checking a file, and turning its frames back into blocks of columns.

use std::thread::Scope;

use super::frame::{Frame, FrameDecoder, FrameKind};
use super::header::HeaderView;
use super::progress::Tracker;
use super::workers::{Workers, thread_count};
use crate::column::{BlockReader, Chunk, Unpacker};
use crate::engine::{BlockSource, Inbox};
use crate::error::{Error, Result};
use crate::limits::Budget;
use crate::schema::Element;
use crate::wire::Input;

/// A load with no more compressed blocks than this starts no thread.
const BLOCKS_WITHOUT_THREADS: usize = 2;

/// The most that packing adds to a block, per byte of values, when every chunk has a single row.
const MOST_PACKED_PER_RAW: u64 = 16;

/// A file whose every checksum is right, and whose claimed sizes are within the limits.
pub(super) struct Checked<'a> {
    pub(super) schema: Frame<'a>,
    blocks: Input<'a>,
    compressed_blocks: usize,
    /// The most workers that the memory limit leaves room for.
    most_workers: usize,
    schema_limit: u64,
    pub(super) raw_total: u64,
}

impl<'a> Checked<'a> {
    pub(super) fn is_compressed(&self) -> bool {
        self.compressed_blocks > 0
    }

    /// `input` starts after the header. No hook runs on a file that fails here.
    pub(super) fn new(header: &HeaderView<'_>, mut input: Input<'a>, budget: &mut Budget) -> Result<Self> {
        let mut chain = header.checksum;
        let schema = Frame::parse(&mut input, Some(&mut chain))?;
        let out_of_order = || Error::damaged("its frames are out of order");
        if schema.kind != FrameKind::Schema {
            return Err(out_of_order());
        }
        let mut checked = Self {
            schema,
            blocks: input,
            compressed_blocks: 0,
            most_workers: 0,
            schema_limit: budget.limits.schema,
            raw_total: 0,
        };
        let (mut total, mut largest) = (0u64, 0);
        loop {
            let block = Frame::parse(&mut input, Some(&mut chain))?;
            if block.size > block.raw_size.saturating_mul(MOST_PACKED_PER_RAW) {
                return Err(Error::damaged("a block is larger than its values"));
            }
            checked.raw_total = checked.raw_total.saturating_add(block.raw_size);
            checked.compressed_blocks += usize::from(block.is_compressed);
            // Packing adds less than the values' size and a little for each column, unless the block is crafted.
            let weight = block.raw_size.max(block.size.saturating_sub(budget.limits.schema) / 2);
            (total, largest) = (total.saturating_add(weight), largest.max(weight));
            match block.kind {
                FrameKind::Block => {}
                FrameKind::LastBlock => break,
                FrameKind::Schema => return Err(out_of_order()),
            }
        }
        input.finish()?;
        budget.limits.check_schema(schema.size)?;
        budget.limits.check_bytes(checked.raw_total)?;
        budget.spend_on_blocks(total, largest)?;
        checked.most_workers = budget.blocks_ahead().saturating_sub(1);
        Ok(checked)
    }
}

#[derive(Default)]
struct BlockDecoder {
    frame: FrameDecoder,
    unpacker: Unpacker,
}

impl BlockDecoder {
    fn decode(
        &mut self,
        block: &Frame<'_>,
        elements: &[Element],
        mut unpack: impl FnMut(usize, &mut BlockReader<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut reader = self.unpacker.open(elements, self.frame.open(block)?, block.raw_size);
        while let Some(column) = reader.next_column()? {
            unpack(column, &mut reader)?;
        }
        Ok(())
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
        self.result = decoder.decode(&self.block, elements, |column, reader| {
            filled.push(column);
            reader.unpack(&mut chunks[column])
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
        let helpers = if file.compressed_blocks > BLOCKS_WITHOUT_THREADS { thread_count(self.threads) - 1 } else { 0 };
        // Each job has a chunk for every column.
        let tables = file.schema_limit / (size_of::<Chunk>() * elements.len().max(1)) as u64;
        let helpers = helpers.min(file.most_workers).min(tables.try_into().unwrap_or(usize::MAX));
        let mut source = FileSource { decoder: self, elements, rest: file.blocks, workers: None };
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

struct FileSource<'a> {
    decoder: &'a mut Decoder,
    elements: &'a [Element],
    rest: Input<'a>,
    workers: Option<Workers<Job<'a>>>,
}

impl<'a> FileSource<'a> {
    fn start_workers<'scope>(&mut self, scope: &'scope Scope<'scope, '_>, count: usize)
    where
        'a: 'scope,
    {
        let elements = self.elements;
        let work = move |job: &mut Job<'a>| job.run(elements);
        self.workers = Workers::start(count, work, |thread, body| thread.spawn_scoped(scope, body).is_ok());
    }

    fn next_frame(&mut self) -> Result<Option<Frame<'a>>> {
        (!self.rest.is_empty()).then(|| Frame::parse(&mut self.rest, None)).transpose()
    }

    /// Keeps one job more in flight than there are workers, so that none waits for this thread.
    fn keep_workers_busy(&mut self) -> Result<()> {
        while self.workers.as_ref().is_some_and(|workers| workers.in_flight() <= workers.count())
            && let Some(block) = self.next_frame()?
        {
            let job = Job { block, unpacked: self.decoder.spare.pop().unwrap_or_default(), result: Ok(()) };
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
            self.decoder.spare.push(unpacked);
            self.keep_workers_busy()?;
            block
        } else if let Some(block) = self.next_frame()? {
            self.keep_workers_busy()?;
            let receive = |column, reader: &mut BlockReader<'_>| inbox.receive(column, |spent| reader.unpack(spent));
            self.decoder.own.decode(&block, self.elements, receive)?;
            block
        } else {
            return Ok(false);
        };
        self.decoder.tracker.advance(block.raw_size, block.kind == FrameKind::LastBlock)?;
        Ok(true)
    }
}
