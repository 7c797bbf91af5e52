//! Adding frames to the end of one archive.

use std::sync::atomic::AtomicBool;

use super::archive::{Archive, Identity, Start, Summary};
use super::dictionary::Extent;
use super::frame::{Frame, Kind};
use super::index::{Index, Schema};

/// Frames that are not committed yet, and what they will make of the archive's index and totals.
/// Each record may appear once.
pub(super) struct Appender {
    pub(super) summary: Summary,
    /// The frames' last bytes, which end at `summary.length`.
    pub(super) buffer: Vec<u8>,
    records: Vec<Frame>,
    schemas: Vec<(Frame, Schema)>,
}

impl Appender {
    pub(super) fn after(summary: Summary) -> Self {
        Self { summary, buffer: Vec::new(), records: Vec::new(), schemas: Vec::new() }
    }

    pub(super) fn starting(store: &Identity, stamp: u64, region: Extent) -> Self {
        let mut appender = Self::after(Summary::EMPTY);
        let frame = Start { store: store.clone(), stamp }.put(region, &mut appender.buffer);
        appender.summary.add(&frame, None);
        appender
    }

    /// Where in the file the buffer belongs.
    pub(super) fn offset(&self) -> u64 {
        self.summary.length - self.buffer.len() as u64
    }

    /// Adds a record or a deletion, after the record's schema if the archive lacks it.
    pub(super) fn push(&mut self, index: &Index, frame: Frame, schema: Option<&Schema>, payload: &[u8]) {
        if let Some(schema) = schema
            && index.schema(schema.hash).is_none()
            && !self.schemas.iter().any(|(_, added)| added.hash == schema.hash)
        {
            let head = Frame { commit: frame.commit, ..Frame::holding(Kind::Schema, &schema.bytes) };
            let placed = head.put(self.offset(), &schema.bytes, &mut self.buffer);
            self.summary.add(&placed, None);
            self.schemas.push((placed, schema.clone()));
        }
        let placed = frame.put(self.offset(), payload, &mut self.buffer);
        self.summary.add(&placed, index.record(frame.id));
        self.records.push(placed);
    }

    pub(super) fn apply_to(self, index: &mut Index) {
        self.schemas.into_iter().for_each(|(frame, schema)| index.add_schema(frame, schema));
        for frame in self.records {
            index.apply(frame);
        }
    }

    /// The catalog's entry for `archive` once these frames follow those in `index`.
    pub(super) fn into_archive(self, archive: &Archive, mut index: Index) -> Archive {
        let entry = Archive::new(archive.name.clone(), archive.region, archive.stamp, self.summary);
        self.apply_to(&mut index);
        Archive { index: Box::new(Ok(index)).into(), trimmed: AtomicBool::new(true), ..entry }
    }
}
