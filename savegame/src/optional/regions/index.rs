//! Where an archive's current records are.
//!
//! It is stored apart from the archive, so that either can be damaged and the other still tell
//! what is current.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::archive::{Archive, SIGNATURE, Summary};
use super::frame::{Frame, Kind, Source, bounded, hash};
use crate::error::Result;
use crate::wire::{Input, put_varint};

/// The start of a save, up to its first block, which many typed records share.
#[derive(Clone)]
pub(super) struct Schema {
    pub(super) hash: u64,
    pub(super) bytes: Arc<[u8]>,
}

impl Schema {
    pub(super) fn new(bytes: &[u8]) -> Self {
        Self { hash: hash(bytes), bytes: bytes.into() }
    }
}

#[derive(Clone, Default)]
pub(super) struct Index {
    records: HashMap<u64, Frame>,
    order: BTreeSet<(u128, u64)>,
    schemas: BTreeMap<u64, (Frame, Schema)>,
}

impl Index {
    pub(super) fn record(&self, id: u64) -> Option<&Frame> {
        self.records.get(&id)
    }

    /// By position, then id.
    pub(super) fn records(&self) -> impl Iterator<Item = &Frame> {
        self.order.iter().map(|(_, id)| &self.records[id])
    }

    pub(super) fn ids_at(&self, position: u128) -> impl Iterator<Item = u64> {
        self.order.range((position, 0)..=(position, u64::MAX)).map(|&(_, id)| id)
    }

    pub(super) fn schema(&self, hash: u64) -> Option<&Schema> {
        self.schemas.get(&hash).map(|(_, schema)| schema)
    }

    pub(super) fn schema_of(&self, record: &Frame) -> Option<&Schema> {
        self.schema(record.schema).filter(|_| record.kind == Kind::Typed)
    }

    pub(super) fn schemas(&self) -> impl Iterator<Item = &Schema> {
        self.schemas.values().map(|(_, schema)| schema)
    }

    pub(super) fn add_schema(&mut self, frame: Frame, schema: Schema) {
        self.schemas.insert(frame.hash, (frame, schema));
    }

    /// Applies a record or a deletion, and returns the record that it replaces.
    pub(super) fn apply(&mut self, frame: Frame) -> Option<Frame> {
        let replaced = match frame.kind {
            Kind::Bytes | Kind::Typed => self.records.insert(frame.id, frame),
            Kind::Deletion => self.records.remove(&frame.id),
            _ => None,
        };
        if let Some(replaced) = &replaced {
            if frame.is_record() && replaced.position == frame.position {
                return Some(*replaced);
            }
            self.order.remove(&(replaced.position, replaced.id));
        }
        if frame.is_record() {
            self.order.insert((frame.position, frame.id));
        }
        replaced
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(self.records.len() * 40);
        let schemas = self.schemas.values().map(|(frame, schema)| (frame, &*schema.bytes));
        for (frame, payload) in schemas.chain(self.records().map(|frame| (frame, &[][..]))) {
            put_varint(&mut out, frame.offset);
            frame.put_head(frame.offset, &mut out);
            out.extend_from_slice(payload);
        }
        out
    }

    pub(super) fn decode(bytes: &[u8]) -> Option<Self> {
        let (mut input, mut index, mut records) = (Input(bytes), Self::default(), Vec::new());
        while !input.is_empty() {
            let offset = bounded(&mut input).ok()?;
            let frame = Frame::parse(input.0, offset)?;
            input.take(frame.head_len.into()).ok()?;
            if frame.is_record() {
                records.push(frame);
            } else {
                let schema = Schema::new(input.take(frame.len as usize).ok()?);
                (frame.kind == Kind::Schema && schema.hash == frame.hash).then(|| index.add_schema(frame, schema))?;
            }
        }
        index.order = records.iter().map(|frame| (frame.position, frame.id)).collect();
        index.records = records.iter().map(|frame| (frame.id, *frame)).collect();
        (index.records.len() == records.len()).then_some(index)
    }

    /// Applies the frames from `offset` on, and shows each to `count` with the record that it replaces.
    /// Returns `false` if one is unreadable: what it replaced is then unknown.
    fn replay(
        &mut self,
        source: Source<'_>,
        mut offset: u64,
        mut count: impl FnMut(&Frame, Option<&Frame>),
    ) -> Result<bool> {
        let mut frames = source.frames(offset);
        while let Some(frame) = frames.next()?.filter(|frame| frame.offset == offset) {
            offset = frame.end();
            if frame.kind == Kind::Schema {
                let Some(bytes) = source.payload(&frame)? else { return Ok(false) };
                self.add_schema(frame, Schema::new(&bytes));
            }
            count(&frame, self.apply(frame).as_ref());
        }
        Ok(offset == source.end())
    }

    /// Brings a stored index up to date with the journal.
    pub(super) fn caught_up(mut self, archive: &Archive) -> Result<Option<Self>> {
        let whole = self.replay(archive.unwritten_source(), archive.written(), |_, _| ())?;
        Ok((whole && self.agrees_with(archive)).then_some(self))
    }

    /// Works the index out from the archive's frames, if they are all those that were committed.
    pub(super) fn rebuild(archive: &Archive, file: Source<'_>) -> Result<Option<Self>> {
        let (mut index, mut summary) = (Self::default(), Summary::EMPTY);
        let mut count = |frame: &Frame, replaced: Option<&Frame>| summary.add(frame, replaced);
        let whole = index.replay(file, SIGNATURE.len() as u64, &mut count)?
            && index.replay(archive.unwritten_source(), archive.written(), &mut count)?;
        Ok((whole && summary == archive.summary && index.agrees_with(archive)).then_some(index))
    }

    /// What the rest of the store relies on.
    fn agrees_with(&self, archive: &Archive) -> bool {
        let summary = &archive.summary;
        let is_sound = |record: &Frame| {
            archive.region.contains(record.position)
                && summary.may_hold(record.id)
                && record.end() <= summary.length
                && (record.kind == Kind::Bytes || self.schemas.contains_key(&record.schema))
        };
        self.records.len() as u64 == summary.records
            && self.records.values().map(Frame::size).sum::<u64>() == summary.live
            && self.records.values().all(is_sound)
    }
}
