//! Turning blocks of columns into frames, on this thread or on several.

use std::sync::Arc;

use super::compression::Compression;
use super::frame::{FrameEncoder, FrameKind, rechain};
use super::header::{FIRST_FORMAT, Header, SECOND_FORMAT, set_format};
use super::output::Output;
use super::progress::Tracker;
use super::workers::{Workers, thread_count};
use crate::column::{Chunk, Hints, Packer};
use crate::engine::{BLOCK_BYTES, BlockSink};
use crate::error::Result;
use crate::limits::Limits;
use crate::schema::{Awaited, Element, GraphColumns, SavePlan};

/// A schema this short would shrink by a few bytes, and take longer than a small save's values.
const SMALL_SCHEMA: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Settings {
    pub(super) compression: Compression,
    pub(super) packing: bool,
    pub(super) threads: usize,
}

impl Settings {
    /// Whether blocks are written as they are gathered, which takes no allocation.
    pub(super) fn is_plain(self) -> bool {
        !self.packing && self.compression == Compression::None
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self { compression: Compression::default(), packing: true, threads: 0 }
    }
}

#[derive(Default)]
struct BlockEncoder {
    packer: Packer,
    frame: FrameEncoder,
}

impl BlockEncoder {
    fn encode(
        &mut self,
        settings: Settings,
        elements: &[Element],
        chunks: &[Chunk],
        raw_size: u64,
        last: bool,
    ) -> Result<()> {
        self.frame.content.clear();
        self.frame.content.reserve(raw_size as usize / 4);
        self.packer.pack(elements, chunks, settings.packing, &mut self.frame.content);
        let kind = if last { FrameKind::LastBlock } else { FrameKind::Block };
        self.frame.seal(kind, raw_size, settings.compression, self.packer.hints())
    }
}

/// A block on its way through a worker.
struct Job {
    encoder: BlockEncoder,
    chunks: Vec<Chunk>,
    raw_size: u64,
    result: Result<()>,
}

impl Job {
    /// Its largest buffers are made here, since a new thread's heap would have to fault their pages in.
    fn new() -> Self {
        let encoder =
            BlockEncoder { packer: Packer::default(), frame: FrameEncoder::with_capacity(BLOCK_BYTES as usize) };
        Self { encoder, chunks: Vec::new(), raw_size: 0, result: Ok(()) }
    }
}

/// Everything that writes a file, except the values. Its buffers are kept between saves.
#[derive(Default)]
pub(crate) struct Encoder {
    pub(super) settings: Settings,
    pub(crate) header: Header,
    pub(super) tracker: Tracker,
    /// The size of the latest file's header and schema.
    pub(super) preamble_len: usize,
    own: BlockEncoder,
    spare: Vec<Job>,
    start: Vec<u8>,
}

impl Encoder {
    /// Writes the header and the schema.
    pub(crate) fn begin<'a>(
        &'a mut self,
        plan: &'a Arc<SavePlan>,
        limits: &Limits,
        total: Option<u64>,
        output: &'a mut dyn Output,
    ) -> Result<FileSink<'a>> {
        self.tracker.start(total);
        let frame = &mut self.own.frame;
        let format = if plan.has_shared_shapes { SECOND_FORMAT } else { FIRST_FORMAT };
        let mut chain = self.header.encode(format, limits, &mut frame.content, &mut self.start)?;
        let mut output = Destination { output, held: plan.has_objects_that_own_others.then(Vec::new) };
        output.write(&self.start)?;
        frame.content.clone_from(&plan.schema_bytes);
        let compression =
            if frame.content.len() < SMALL_SCHEMA { Compression::None } else { self.settings.compression };
        let is_usual = compression == Compression::default();
        match plan.compressed_schema.get().filter(|_| is_usual) {
            Some(compressed) => frame.seal_compressed(FrameKind::Schema, 0, compressed),
            None => frame.seal(FrameKind::Schema, 0, compression, &Hints::default())?,
        }
        if let Some(compressed) = frame.compressed().filter(|_| is_usual) {
            plan.compressed_schema.get_or_init(|| compressed.to_vec());
        }
        self.preamble_len = self.start.len();
        frame.write(&mut chain, |bytes| {
            self.preamble_len += bytes.len();
            output.write(bytes)
        })?;
        Ok(FileSink { encoder: self, plan, output, chain, is_first_block: true, has_cycle: false, workers: None })
    }
}

/// Where a file goes. One that may turn out to hold a strong cycle is held back, since its header has to say so.
struct Destination<'a> {
    output: &'a mut dyn Output,
    held: Option<Vec<u8>>,
}

impl Destination<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        if let Some(held) = &mut self.held { held.write(bytes) } else { self.output.write(bytes) }
    }

    fn finish(&mut self, header_len: usize, has_cycle: bool) -> Result<()> {
        let Some(mut file) = self.held.take() else { return Ok(()) };
        if has_cycle {
            let (header, frames) = file.split_at_mut(header_len);
            rechain(frames, set_format(header, SECOND_FORMAT))?;
        }
        self.output.write(&file)
    }
}

/// One file being written.
pub(crate) struct FileSink<'a> {
    encoder: &'a mut Encoder,
    plan: &'a Arc<SavePlan>,
    output: Destination<'a>,
    chain: u64,
    is_first_block: bool,
    has_cycle: bool,
    workers: Option<Workers<Job>>,
}

impl FileSink<'_> {
    /// Encodes a block on this thread, while any workers finish the ones before it.
    pub(super) fn write_block(&mut self, chunks: &[Chunk], raw_size: u64, last: bool) -> Result<()> {
        self.look_for_cycle(chunks);
        let encoder = &mut *self.encoder;
        encoder.own.encode(encoder.settings, &self.plan.layout.columns, chunks, raw_size, last)?;
        while self.write_oldest_job()? {}
        self.encoder.own.frame.write(&mut self.chain, |bytes| self.output.write(bytes))?;
        if last {
            self.output.finish(self.encoder.start.len(), self.has_cycle)?;
        }
        self.encoder.tracker.advance(raw_size, last)
    }

    fn look_for_cycle(&mut self, chunks: &[Chunk]) {
        let flags = || &chunks[GraphColumns::AWAITED as usize].values;
        self.has_cycle |= self.output.held.is_some() && flags().contains(&(Awaited::Strongly as u8));
    }

    fn write_oldest_job(&mut self) -> Result<bool> {
        let Some(mut job) = self.workers.as_mut().and_then(Workers::take) else {
            return Ok(false);
        };
        std::mem::replace(&mut job.result, Ok(()))?;
        job.encoder.frame.write(&mut self.chain, |bytes| self.output.write(bytes))?;
        self.encoder.tracker.advance(job.raw_size, false)?;
        self.encoder.spare.push(job);
        Ok(true)
    }

    fn start_workers(&mut self) {
        let settings = self.encoder.settings;
        if settings.is_plain() {
            return;
        }
        let plan = Arc::clone(self.plan);
        let work = move |job: &mut Job| {
            job.result = job.encoder.encode(settings, &plan.layout.columns, &job.chunks, job.raw_size, false);
            job.chunks.iter_mut().for_each(Chunk::clear);
        };
        let count = Some(thread_count(settings.threads)).filter(|&count| count > 1);
        self.workers = count.and_then(|count| Workers::start(count, work, |thread, body| thread.spawn(body).is_ok()));
    }
}

impl BlockSink for FileSink<'_> {
    fn accept(&mut self, chunks: &mut [Chunk], raw_size: u64, last: bool) -> Result<()> {
        if std::mem::take(&mut self.is_first_block) && !last {
            self.start_workers();
        }
        let Some(workers) = self.workers.as_ref().filter(|_| !last) else {
            self.write_block(chunks, raw_size, last)?;
            chunks.iter_mut().for_each(Chunk::clear);
            return Ok(());
        };
        if workers.in_flight() == workers.count() {
            self.write_oldest_job()?;
        }
        self.look_for_cycle(chunks);
        let mut job = self.encoder.spare.pop().unwrap_or_else(Job::new);
        job.raw_size = raw_size;
        job.chunks.resize_with(chunks.len(), Chunk::default);
        job.chunks.swap_with_slice(chunks);
        self.workers.as_mut().expect("checked above").give(job);
        Ok(())
    }
}
