//! Making a transaction's changes durable, all at once.
//!
//! A small one is copied into the journal, which takes one sync however many archives it touches.
//! A large one is written once, to its archives, and committed by a checkpoint.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::Ordering::Relaxed;

use super::append::Appender;
use super::catalog::{Appended, CATALOG, Table};
use super::dictionary::{Extent, Tree};
use super::frame::{Frame, Kind};
use super::shared::{Record, Shared};
use super::writer::{Outgoing, Undo, Writer};
use crate::error::Result;

/// Bounds the work of opening a store after a crash.
const LONGEST_JOURNAL: u64 = 32 << 20;

/// About how much a disk writes in the time that a sync takes.
const BYTES_PER_SYNC: u64 = 512 << 10;

/// The syncs of a checkpoint, besides the archives': the index, the catalog and the folder.
const CHECKPOINT_SYNCS: u64 = 3;

/// The size of a frame's head, give or take its varints.
const USUAL_HEAD: u64 = 48;

/// What a transaction does to one id.
pub(super) struct Change {
    /// Where the committed record is.
    pub(super) from: Option<u128>,
    /// Where the record goes, and what it holds.
    pub(super) to: Option<(u128, Record)>,
}

pub(super) type Changes = HashMap<u64, Change>;

/// The frames for one archive, which may not exist yet.
struct Batch<'a> {
    region: Extent,
    frames: Vec<Outgoing<'a, &'a [u8]>>,
}

impl Batch<'_> {
    /// About how much it appends, if the archive has none of its schemas.
    fn size(&self) -> u64 {
        let schemas = self.frames.iter().filter_map(|(_, schema, _)| *schema);
        let schemas: HashMap<u64, usize> = schemas.map(|schema| (schema.hash, schema.bytes.len())).collect();
        let payloads = self.frames.iter().map(|(_, _, payload)| payload.len());
        payloads.chain(schemas.into_values()).map(|len| len as u64 + USUAL_HEAD).sum()
    }
}

impl Writer {
    pub(super) fn commit(&mut self, tree: &dyn Tree, changes: &Changes) -> Result<()> {
        if changes.values().all(|change| change.from.is_none() && change.to.is_none()) {
            return Ok(());
        }
        self.write(|writer, shared| {
            let table = shared.table();
            let batches = batches(tree, &table, changes, writer.commit + 1);
            let size: u64 = batches.iter().map(Batch::size).sum();
            let is_small = size <= (batches.len() as u64 + CHECKPOINT_SYNCS) * BYTES_PER_SYNC
                && writer.journal_len + size <= LONGEST_JOURNAL;
            let creates_files = batches.iter().any(|batch| table.at(batch.region.start()).is_none());
            // These changes may replace the damaged record.
            for archive in batches.iter().filter_map(|batch| table.at(batch.region.start())) {
                writer.unmaintainable.remove(&archive.stamp);
            }
            drop(table);
            match is_small && !creates_files {
                true => writer.commit_to_journal(shared, batches),
                false => writer.commit_to_archives(shared, tree, batches),
            }
        })
    }

    fn commit_to_journal(&mut self, shared: &Shared, batches: Vec<Batch<'_>>) -> Result<()> {
        let (table, mut appenders, mut entry) = (shared.table(), Vec::new(), Vec::new());
        for batch in batches {
            let (size, Batch { region, frames }) = (batch.size(), batch);
            let archive = table.at(region.start()).expect("the caller checked");
            let (index, handle) = (shared.index(archive)?, shared.handle_for_appending(archive)?);
            let mut appender = Appender::after(archive.summary);
            appender.buffer.reserve(size as usize);
            frames.into_iter().for_each(|(frame, schema, payload)| appender.push(index, frame, schema, payload));
            self.undo.push(Undo::Truncate(region.start()));
            self.write_buffer(archive, &*handle.file, &appender)?;
            Appended { position: region.start(), summary: appender.summary, bytes: &appender.buffer }.put(&mut entry);
            appender.buffer = Vec::new();
            appenders.push((region.start(), appender));
        }
        drop(table);
        self.append_to_journal(&entry)?;

        let mut table = shared.table_mut();
        for (position, appender) in appenders {
            let archive = table.at_mut(position).expect("only this thread changes the table");
            archive.summary = appender.summary;
            archive.dirty.store(true, Relaxed);
            appender.apply_to(archive.index.get_mut().and_then(|index| (**index).as_mut().ok()).expect("loaded above"));
        }
        Ok(())
    }

    fn append_to_journal(&mut self, entry: &[u8]) -> Result<()> {
        let (frame, mut head) = (Frame { commit: self.commit + 1, ..Frame::holding(Kind::Transaction, entry) }, vec![]);
        let frame = frame.put_head(self.catalog_len, &mut head);
        if self.catalog.is_none() {
            let opened = self.folder().storage.open(&self.folder().path.join(CATALOG), crate::storage::Open::Write);
            self.catalog = Some(opened.map_err(self.folder().failed("open the file", CATALOG))?);
        }
        self.undo.push(Undo::TruncateJournal);
        let catalog = self.catalog.as_ref().expect("an open store has a catalog");
        let written =
            catalog.write_at(frame.offset, &head).and_then(|()| catalog.write_at(frame.payload_offset(), entry));
        written.map_err(self.folder().failed("write the journal", CATALOG))?;
        self.halt_on_error(catalog.sync(), "sync the journal", CATALOG)?;
        self.undo.clear();
        (self.commit, self.catalog_len, self.wants_checkpoint) = (frame.commit, frame.end(), true);
        self.journal_len += frame.size();
        Ok(())
    }

    fn commit_to_archives(&mut self, shared: &Shared, tree: &dyn Tree, batches: Vec<Batch<'_>>) -> Result<()> {
        let (table, mut written) = (shared.table(), Vec::new());
        for Batch { region, frames } in batches {
            let frames = frames.into_iter().map(Ok);
            written.push(match table.at(region.start()) {
                None => self.create_archive(tree, region, frames)?,
                Some(archive) => {
                    let (index, handle) = (shared.index(archive)?.clone(), shared.handle_for_appending(archive)?);
                    self.undo.push(Undo::Truncate(region.start()));
                    self.extend_archive(archive, &*handle.file, Appender::after(archive.summary), index, frames)?
                }
            });
        }
        drop(table);
        self.checkpoint(shared, self.commit + 1, written, None)
    }
}

/// Sorts the changes into archives, with neighbours next to each other.
fn batches<'a>(tree: &dyn Tree, table: &Table, changes: &'a Changes, commit: u64) -> Vec<Batch<'a>> {
    let mut frames = Vec::with_capacity(changes.len());
    for (&id, Change { from, to }) in changes {
        if let Some((position, Record { schema, payload })) = to {
            let (kind, hash) = schema.as_ref().map_or((Kind::Bytes, 0), |schema| (Kind::Typed, schema.hash));
            let frame = Frame { commit, id, position: *position, schema: hash, ..Frame::holding(kind, payload) };
            frames.push((frame, schema.as_ref(), &payload[..]));
        }
        // Within an archive, a record replaces the one with its id wherever that was.
        if let Some(position) = *from
            && to.as_ref().is_none_or(|(to, _)| table.search(*to) != table.search(position))
        {
            frames.push((Frame { commit, id, position, ..Frame::holding(Kind::Deletion, &[]) }, None, &[]));
        }
    }
    frames.sort_unstable_by_key(|(frame, _, _)| (frame.position, frame.id));

    let mut batches = BTreeMap::<u128, Batch<'a>>::new();
    for outgoing in frames {
        let position = outgoing.0.position;
        let last = batches.last_key_value().map(|(_, batch)| batch.region).filter(|region| region.contains(position));
        let region = last.unwrap_or_else(|| region_for(tree, table, position));
        batches.entry(region.start()).or_insert(Batch { region, frames: Vec::new() }).frames.push(outgoing);
    }
    batches.into_values().collect()
}

/// The region of the archive that holds this position, or else the largest that is free around it.
fn region_for(tree: &dyn Tree, table: &Table, position: u128) -> Extent {
    if let Some(archive) = table.at(position) {
        return archive.region;
    }
    let mut ancestors = std::iter::successors(Some(tree.root()), |&region| tree.child(region, position));
    ancestors.find(|&region| table.overlapping(region).is_empty()).unwrap_or(Extent::around(position, 0))
}
