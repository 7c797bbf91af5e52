//! Adding frames to the end of one archive.

use std::collections::{BTreeMap, HashMap};

use super::archive::{Start, Summary};
use super::frame::{Frame, Kind};
use super::index::{Index, Log, Schema};

/// What appended frames do to their archive's index.
#[derive(Default)]
pub(super) struct Additions {
    records: Vec<Frame>,
    schemas: BTreeMap<u64, (Frame, Schema)>,
    /// By a schema's hash, how many more records use it.
    users: HashMap<u64, i64>,
}

impl Additions {
    pub(super) fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    pub(super) fn apply_to(&self, index: &mut Index) {
        self.schemas.values().for_each(|(frame, schema)| index.add_schema(*frame, schema.clone()));
        self.records.iter().for_each(|frame| _ = index.apply(*frame));
        index.add_users(self.users.iter().map(|(&hash, &gain)| (hash, gain)));
    }

    pub(super) fn add_to_log(&self, log: &mut Log) {
        self.schemas.values().for_each(|(frame, schema)| log.push(frame, &schema.bytes));
        self.records.iter().for_each(|frame| log.push(frame, &[]));
    }
}

/// Frames that are not committed yet, and what they will make of the archive's index and totals.
/// Each record may appear once.
pub(super) struct Appender<'a> {
    index: &'a Index,
    summary: Summary,
    /// The frames' last bytes, which end at `summary.length`.
    pub(super) buffer: Vec<u8>,
    additions: Additions,
}

impl<'a> Appender<'a> {
    pub(super) fn after(index: &'a Index, summary: Summary) -> Self {
        Self { index, summary, buffer: Vec::new(), additions: Additions::default() }
    }

    pub(super) fn starting(empty: &'a Index, start: &Start) -> Self {
        let mut appender = Self::after(empty, Summary::EMPTY);
        let frame = start.put(&mut appender.buffer);
        appender.summary.add(&frame, None);
        appender
    }

    /// Where in the file the buffer belongs.
    pub(super) fn offset(&self) -> u64 {
        self.summary.length - self.buffer.len() as u64
    }

    /// Adds a record or a deletion, after the record's schema if the archive lacks it.
    pub(super) fn push(&mut self, frame: Frame, schema: Option<&Schema>, payload: &[u8]) {
        if let Some(schema) = schema
            && self.index.schema(schema.hash).is_none()
            && !self.additions.schemas.contains_key(&schema.hash)
        {
            let head = Frame { commit: frame.commit, ..Frame::holding(Kind::Schema, &schema.bytes) };
            let placed = head.put(self.offset(), &schema.bytes, &mut self.buffer);
            self.summary.add(&placed, None);
            self.additions.schemas.insert(schema.hash, (placed, schema.clone()));
        }
        let (placed, replaced) = (frame.put(self.offset(), payload, &mut self.buffer), self.index.record(frame.id));
        self.summary.add(&placed, replaced);
        self.additions.records.push(placed);
        for (record, gain) in [(Some(&placed), 1), (replaced, -1)] {
            if let Some(record) = record.filter(|record| record.kind == Kind::Typed) {
                *self.additions.users.entry(record.schema).or_default() += gain;
            }
        }
    }

    /// The archive's new totals, the changes to its index, and the buffer.
    pub(super) fn finish(mut self) -> (Summary, Additions, Vec<u8>) {
        let added: u64 = self.additions.schemas.values().map(|(frame, _)| frame.size()).sum();
        self.summary.keep_only_schemas(self.index.schemas_size_after(&self.additions.users) + added);
        (self.summary, self.additions, self.buffer)
    }
}
