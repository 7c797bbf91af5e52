//! Where an archive's current records are.
//!
//! It is stored apart from the archive, so that either can be damaged and the other still tell
//! what is current.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use twox_hash::XxHash3_64;

use super::archive::{Archive, SIGNATURE, Section, Summary};
use super::frame::{Fingerprint, Frame, Kind, Source, bounded, hash};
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

#[derive(Clone)]
struct StoredSchema {
    frame: Frame,
    schema: Schema,
    /// How many current records have it.
    users: u64,
}

/// What it takes to bring a large section up to date by adding to its end.
#[derive(Clone)]
pub(super) struct Log {
    pub(super) section: Section,
    /// Has seen all of the section.
    pub(super) hasher: XxHash3_64,
    /// The entries that the section lacks.
    pub(super) pending: Vec<u8>,
    /// How many there are in both.
    pub(super) entries: u64,
}

impl Log {
    /// A smaller section is simply written again.
    pub(super) const SMALLEST_SECTION: u64 = 64 << 10;

    pub(super) fn of(section: Section, bytes: &[u8], entries: u64) -> Option<Box<Self>> {
        (section.len >= Self::SMALLEST_SECTION).then(|| {
            let mut hasher = XxHash3_64::new();
            std::hash::Hasher::write(&mut hasher, bytes);
            Box::new(Self { section, hasher, pending: Vec::new(), entries })
        })
    }

    pub(super) fn push(&mut self, frame: &Frame, schema: &[u8]) {
        put_entry(frame, schema, &mut self.pending);
        self.entries += 1;
    }
}

fn put_entry(frame: &Frame, schema: &[u8], out: &mut Vec<u8>) {
    put_varint(out, frame.offset);
    frame.put_head(frame.offset, out);
    out.extend_from_slice(schema);
}

#[derive(Clone, Default)]
pub(super) struct Index {
    records: HashMap<u64, Frame>,
    order: BTreeSet<(u128, u64)>,
    schemas: BTreeMap<u64, StoredSchema>,
    /// The size of the schemas' frames.
    schemas_size: u64,
    /// The last record or deletion that it knows of.
    last: Option<Frame>,
    /// The same, as it was read from its section.
    pub(super) last_in_section: Option<Frame>,
    pub(super) log: Option<Box<Log>>,
}

impl Index {
    pub(super) fn record(&self, id: u64) -> Option<&Frame> {
        self.records.get(&id)
    }

    /// By position, then id.
    pub(super) fn records(&self) -> impl Iterator<Item = &Frame> {
        self.order.iter().map(|(_, id)| &self.records[id])
    }

    /// In no order.
    pub(super) fn ids(&self) -> impl Iterator<Item = u64> {
        self.records.keys().copied()
    }

    pub(super) fn ids_at(&self, position: u128) -> impl Iterator<Item = u64> {
        self.order.range((position, 0)..=(position, u64::MAX)).map(|&(_, id)| id)
    }

    pub(super) fn schema(&self, hash: u64) -> Option<&Schema> {
        self.schemas.get(&hash).map(|stored| &stored.schema)
    }

    pub(super) fn schema_of(&self, record: &Frame) -> Option<&Schema> {
        self.schema(record.schema).filter(|_| record.kind == Kind::Typed)
    }

    pub(super) fn schemas(&self) -> impl Iterator<Item = &Schema> {
        self.schemas.values().map(|stored| &stored.schema)
    }

    /// How many entries a fresh section has.
    pub(super) fn entries(&self) -> u64 {
        (self.records.len() + self.schemas.len()) as u64
    }

    /// The size of the schemas that are still used, once each has gained so many users.
    pub(super) fn schemas_size_after(&self, gains: &HashMap<u64, i64>) -> u64 {
        let known = gains.iter().filter_map(|(hash, &gain)| Some((self.schemas.get(hash)?, gain)));
        let unused = known.filter(|(stored, gain)| stored.users.saturating_add_signed(*gain) == 0);
        self.schemas_size - unused.map(|(stored, _)| stored.frame.size()).sum::<u64>()
    }

    /// That of the archive's file, if it has all that is committed.
    pub(super) fn fingerprint(&self, archive: &Archive) -> Fingerprint {
        Fingerprint { len: archive.summary.length, recent: self.last }
    }

    /// About how many bytes of memory it takes. A B-tree's nodes are at least half full.
    pub(super) fn memory(&self) -> usize {
        size_of::<Self>()
            + self.records.capacity() * (size_of::<(u64, Frame)>() + 1) * 8 / 7
            + self.order.len() * 2 * size_of::<(u128, u64)>()
            + self.schemas.len() * 2 * size_of::<StoredSchema>()
            + self.schemas_size as usize
            + self.log.as_ref().map_or(0, |log| size_of::<Log>() + log.pending.capacity())
    }

    pub(super) fn add_schema(&mut self, frame: Frame, schema: Schema) {
        self.log.iter_mut().for_each(|log| log.push(&frame, &schema.bytes));
        self.schemas_size += frame.size();
        if let Some(replaced) = self.schemas.insert(frame.hash, StoredSchema { frame, schema, users: 0 }) {
            self.schemas_size -= replaced.frame.size();
        }
    }

    /// Counts each schema's new users, and forgets those that have none.
    pub(super) fn add_users(&mut self, gains: impl IntoIterator<Item = (u64, i64)>) {
        for (hash, gain) in gains {
            let Some(stored) = self.schemas.get_mut(&hash) else { continue };
            stored.users = stored.users.saturating_add_signed(gain);
            if stored.users == 0 {
                self.schemas_size -= stored.frame.size();
                self.schemas.remove(&hash);
            }
        }
    }

    fn count_users(&mut self) {
        let mut users: BTreeMap<u64, i64> = self.schemas.keys().map(|&hash| (hash, 0)).collect();
        for record in self.records.values().filter(|record| record.kind == Kind::Typed) {
            *users.entry(record.schema).or_default() += 1;
        }
        self.add_users(users);
    }

    /// Applies a record or a deletion, and returns the record that it replaces.
    pub(super) fn apply(&mut self, frame: Frame) -> Option<Frame> {
        let replaced = match frame.kind {
            Kind::Bytes | Kind::Typed => self.records.insert(frame.id, frame),
            Kind::Deletion => self.records.remove(&frame.id),
            _ => return None,
        };
        self.last = Some(frame);
        self.log.iter_mut().for_each(|log| log.push(&frame, &[]));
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
        self.schemas.values().for_each(|stored| put_entry(&stored.frame, &stored.schema.bytes, &mut out));
        self.records().for_each(|frame| put_entry(frame, &[], &mut out));
        out
    }

    /// Reads the archive's section, and brings it up to date with the journal.
    pub(super) fn from_section(archive: &Archive, bytes: &[u8]) -> Result<Option<Self>> {
        let decoded = (hash(bytes) == archive.section.hash).then(|| Self::decode(archive, bytes)).flatten();
        let Some(mut index) = decoded else { return Ok(None) };
        let whole = index.replay(archive.unwritten_source(), archive.written(), |_, _| ())?;
        index.count_users();
        Ok((whole && index.agrees_with(archive)).then_some(index))
    }

    fn decode(archive: &Archive, bytes: &[u8]) -> Option<Self> {
        const SHORTEST_ENTRY: usize = 23;

        let (mut input, mut index, mut entries) = (Input(bytes), Self::default(), 0);
        index.records.reserve((archive.summary.records as usize).min(bytes.len() / SHORTEST_ENTRY));
        while !input.is_empty() {
            let offset = bounded(&mut input).ok()?;
            let frame = Frame::parse(input.0, offset)?;
            input.take(frame.head_len.into()).ok()?;
            entries += 1;
            match frame.kind {
                Kind::Bytes | Kind::Typed => _ = index.records.insert(frame.id, frame),
                Kind::Deletion => _ = index.records.remove(&frame.id),
                Kind::Schema => {
                    let schema = Schema::new(input.take(frame.len as usize).ok()?);
                    (schema.hash == frame.hash).then(|| index.add_schema(frame, schema))?;
                }
                _ => return None,
            }
            index.last = index.last.filter(|last| last.offset > offset).or(Some(frame));
        }
        index.order = index.records.values().map(|frame| (frame.position, frame.id)).collect();
        (index.last_in_section, index.log) = (index.last, Log::of(archive.section, bytes, entries));
        Some(index)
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

    /// Works the index out from the archive's frames, if they are all those that were committed.
    pub(super) fn rebuild(archive: &Archive, file: Source<'_>) -> Result<Option<Self>> {
        let (mut index, mut summary) = (Self::default(), Summary::EMPTY);
        let mut count = |frame: &Frame, replaced: Option<&Frame>| summary.add(frame, replaced);
        let whole = index.replay(file, SIGNATURE.len() as u64, &mut count)?
            && index.replay(archive.unwritten_source(), archive.written(), &mut count)?;
        index.count_users();
        // How many unused schemas count as overhead depends on when they fell out of use.
        summary.overhead = archive.summary.overhead;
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
