//! A file's columns, read and written with nothing but its stored schema.

use std::collections::VecDeque;
use std::sync::Arc;

use super::decode::{Checked, Decoder};
use super::digest::DigestSink;
use super::frame::{Frame, FrameDecoder, FrameKind};
use super::header::{Header, HeaderView};
use crate::column::{BlockReader, Chunk, Span, Unpacker};
use crate::content::StoredContent;
use crate::context::{SaveContext, UserValues};
use crate::engine::{BlockSink, Columns, Writer};
use crate::error::{Error, Result};
use crate::limits::{Budget, Limits};
use crate::schema::{Element, Layout, PlaceId, SavePlan, Schema};
use crate::wire::Input;

/// All that gives a save's rows their meaning.
pub(crate) struct Outline {
    /// It has no handles, as no typed code writes through it.
    pub(super) plan: Arc<SavePlan>,
    pub(crate) content: Option<StoredContent>,
    limits: Limits,
}

impl Outline {
    pub(crate) fn new(schema: Schema, header: &Header, limits: Limits) -> Result<Self> {
        let (schema_bytes, layout) = (schema.encode(), Layout::new(schema, &limits)?);
        let plan = SavePlan {
            layout,
            schema_bytes,
            compressed_schema: Default::default(),
            table: Default::default(),
            root: crate::schema::ABSENT,
            tables: Vec::new(),
        };
        Ok(Self { plan: Arc::new(plan), content: header.stored_content()?, limits })
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.plan.layout
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    pub(crate) fn id_name(&self, place: PlaceId, id: u32) -> Option<&str> {
        self.content.as_ref()?.kinds.get(&*self.layout().shape(place).name)?.name(id as usize)
    }

    /// The digest of the values that `write` gives.
    pub(crate) fn digest(&self, write: impl FnOnce(&mut Writer<'_>) -> Result<()>) -> Result<u128> {
        let mut sink = DigestSink::default();
        self.gather(&mut sink, write)?;
        Ok(sink.finish(&self.plan))
    }

    pub(crate) fn gather(
        &self,
        sink: &mut dyn BlockSink,
        write: impl FnOnce(&mut Writer<'_>) -> Result<()>,
    ) -> Result<()> {
        let (mut columns, mut user) = (Columns::default(), UserValues::default());
        let mut writer = Writer::new(&self.plan, &mut columns, self.limits, &[], sink, SaveContext { user: &mut user });
        write(&mut writer)?;
        writer.finish()
    }
}

/// A file whose every checksum is right, and whose schema and claimed sizes are within the limits.
pub(crate) struct Untyped {
    pub(crate) header: Header,
    pub(crate) outline: Arc<Outline>,
    pub(crate) bytes: Vec<u8>,
    /// Where the schema's frame starts.
    pub(crate) header_len: usize,
    raw_total: u64,
    /// What is left once the blocks are paid for.
    budget: Budget,
}

impl Untyped {
    pub(crate) fn open(bytes: Vec<u8>, limits: Limits) -> Result<Self> {
        let (mut input, mut budget) = (Input(&bytes), Budget::new(limits));
        let view = HeaderView::parse(&mut input, &limits)?;
        let (header, header_len) = (view.to_header(&limits), bytes.len() - input.0.len());
        let file = Checked::new(&view, input, &mut budget)?;
        let schema = Schema::decode(Decoder::default().schema(&file)?, &limits)?;
        let (outline, raw_total) = (Arc::new(Outline::new(schema, &header, limits)?), file.raw_total);
        Ok(Self { header, outline, bytes, header_len, raw_total, budget })
    }

    pub(super) fn blocks(&self) -> Blocks<'_> {
        Blocks {
            elements: &self.outline.layout().columns,
            rest: Input(&self.bytes[self.header_len..]),
            frames: FrameDecoder::default(),
            unpacker: Unpacker::default(),
            progress: (0, self.raw_total),
        }
    }

    pub(crate) fn rows(&self) -> Rows<'_> {
        let columns = self.outline.layout().columns.iter().map(|_| Column::default()).collect();
        Rows { blocks: self.blocks(), columns, waiting: 0, budget: self.budget.clone() }
    }
}

/// A checked file's blocks, opened in turn.
pub(super) struct Blocks<'a> {
    elements: &'a [Element],
    rest: Input<'a>,
    frames: FrameDecoder,
    unpacker: Unpacker,
    /// The bytes of values in the blocks so far, and in all.
    pub(super) progress: (u64, u64),
}

impl Blocks<'_> {
    /// A block's frame, that frame's whole length in the file, and its chunks.
    pub(super) fn next(&mut self) -> Result<Option<(Frame<'_>, usize, BlockReader<'_>)>> {
        while !self.rest.is_empty() {
            let before = self.rest.0.len();
            let frame = Frame::parse(&mut self.rest, None)?;
            if frame.kind != FrameKind::Schema {
                self.progress.0 += frame.raw_size;
                let chunks = self.unpacker.open(self.elements, self.frames.open(&frame)?, frame.raw_size);
                return Ok(Some((frame, before - self.rest.0.len(), chunks)));
            }
        }
        Ok(None)
    }
}

#[derive(Default)]
struct Column {
    open: Chunk,
    /// The offset of the next row in the open chunk.
    at: usize,
    /// Chunks whose block came before they were needed.
    early: VecDeque<Chunk>,
}

/// Each column's rows, pulled one at a time. Unlike a load's reader it owns its place in the file,
/// so that it can be kept between calls, and two can be read in step.
pub(crate) struct Rows<'a> {
    blocks: Blocks<'a>,
    columns: Vec<Column>,
    /// How many chunks are early.
    waiting: u64,
    budget: Budget,
}

impl Rows<'_> {
    /// The bytes of values unpacked so far, and in all.
    pub(crate) fn progress(&self) -> (u64, u64) {
        self.blocks.progress
    }

    pub(crate) fn budget(&self) -> &Budget {
        &self.budget
    }

    /// The bits of the next row of any column of numbers.
    pub(crate) fn number(&mut self, column: u32) -> Result<u64> {
        self.row(column, self.blocks.elements[column as usize].width()).map(u64::from_le_bytes)
    }

    pub(crate) fn text(&mut self, column: u32) -> Result<&str> {
        let span = Span::from_bytes(self.row(column, Span::WIDTH)?);
        let bytes = self.columns[column as usize].open.text.get(span.range());
        bytes.and_then(|bytes| str::from_utf8(bytes).ok()).ok_or_else(|| Error::damaged("a string is not UTF-8"))
    }

    fn row(&mut self, column: u32, width: usize) -> Result<[u8; 8]> {
        loop {
            let Column { open, at, early } = &mut self.columns[column as usize];
            if let Some(stored) = open.values.get(*at..*at + width) {
                let mut row = [0; 8];
                row[..width].copy_from_slice(stored);
                *at += width;
                return Ok(row);
            }
            if let Some(next) = early.pop_front() {
                (*open, *at) = (next, 0);
                self.waiting -= 1;
            } else if !self.read_block()? {
                return Err(Error::damaged("a column has too few rows"));
            }
        }
    }

    #[cold]
    fn read_block(&mut self) -> Result<bool> {
        let Some((_, _, mut block)) = self.blocks.next()? else { return Ok(false) };
        while let Some(column) = block.next_column()? {
            self.waiting += 1;
            self.budget
                .clone()
                .spend_on::<[Chunk; 4]>(self.waiting.saturating_sub(self.columns.len() as u64) as usize)?;
            let mut chunk = Chunk::default();
            block.unpack(&mut chunk)?;
            self.columns[column].early.push_back(chunk);
        }
        Ok(true)
    }

    /// Rows that nothing asked for mean that the lengths and the values disagree.
    pub(crate) fn finish(&mut self) -> Result<()> {
        while self.waiting == 0 && self.read_block()? {}
        match self.waiting == 0 && self.columns.iter().all(|column| column.at == column.open.values.len()) {
            true => Ok(()),
            false => Err(Error::damaged("a column has too many rows")),
        }
    }
}
