//! Making a transaction's changes durable, all at once.
//!
//! A small one is copied into the journal, which takes one sync however many archives it touches.
//! A large one is written once, to its archives, and committed by a checkpoint.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use super::append::Appender;
use super::archive::Archive;
use super::catalog::{Appended, Table};
use super::dictionary::{Extent, Tree};
use super::frame::{Frame, Kind};
use super::problem::{Problem, ProblemKind};
use super::shared::{Record, Shared, lock};
use super::writer::{Extension, Written};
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
    frames: Vec<Outgoing<&'a [u8]>>,
}

impl Batch<'_> {
    /// About how much it appends, if the archive has none of its schemas.
    fn size(&self) -> u64 {
        let schemas = self.frames.iter().filter_map(|(_, schema, _)| schema.as_ref());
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
            let batches = batches(tree, &table, changes, shared.commit() + 1);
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
        })?;
        if lock(&self.shared.indexes).wants_checkpoint() {
            // The commit stands whether or not this works.
            let _ = self.write(|writer, shared| writer.checkpoint(shared, Vec::new(), &[]));
        }
        Ok(())
    }

    fn commit_to_journal(&mut self, shared: &Shared, batches: Vec<Batch<'_>>) -> Result<()> {
        let (table, mut appended, mut entry) = (shared.table(), Vec::new(), Vec::new());
        for batch in batches {
            let (size, position) = (batch.size(), batch.region.start());
            let archive = table.at(position).expect("the caller checked");
            let index = shared.index(archive)?;
            shared.handle_for_appending(archive)?;
            if !archive.dirty.load(SeqCst) {
                // Another device's copy may have the same length.
                shared.checked_handle(archive, index.fingerprint(archive))?;
            }
            let mut appender = Appender::after(&index, archive.summary);
            appender.buffer.reserve(size as usize);
            batch.frames.iter().for_each(|(frame, schema, payload)| appender.push(*frame, schema.as_ref(), payload));
            let (summary, additions, bytes) = appender.finish();
            Appended { position, summary, bytes: &bytes }.put(&mut entry);
            appended.push((position, summary, additions, bytes, index));
        }
        drop(table);
        self.append_to_journal(&entry)?;

        let (mut table, mut behind, commit) = (shared.table_mut(), Vec::new(), shared.commit() + 1);
        for (position, summary, additions, bytes, mut index) in appended {
            let archive = table.at_mut(position).expect("only this thread changes the table");
            behind.push((position, index.fingerprint(archive)));
            (archive.summary, archive.unwritten, *archive.dirty.get_mut()) = (summary, bytes, true);
            let mut indexes = lock(&shared.indexes);
            indexes.remove(archive.id());
            additions.apply_to(Arc::make_mut(&mut index));
            indexes.insert_changed(archive.id(), index);
            shared.publish(commit, summary.highest_id);
        }
        drop(table);

        // The commit stands whether or not the rest works. If it does not, the next write tries again and tells.
        for (position, before) in behind {
            self.needs_recovery |= !self.flush(shared, position, Some(before)).unwrap_or(false);
        }
        Ok(())
    }

    fn commit_to_archives(&mut self, shared: &Shared, tree: &dyn Tree, batches: Vec<Batch<'_>>) -> Result<()> {
        self.check_catalog()?;
        let (table, mut written, mut existing) = (shared.table(), Vec::new(), Vec::new());
        for Batch { region, frames } in batches {
            match table.at(region.start()) {
                None => {
                    written.push(self.create_archive(tree.file_name(region)?, region, frames.into_iter().map(Ok))?)
                }
                Some(archive) => existing.push((archive, frames)),
            }
        }
        if !existing.is_empty() {
            self.announce_checkpoint()?;
        }
        for (archive, frames) in existing {
            written.push(self.extend_archive(shared, archive, frames)?);
        }
        drop(table);
        self.checkpoint(shared, written, &[])
    }

    /// Writes and syncs more frames, and stores the index that includes them.
    fn extend_archive(&mut self, shared: &Shared, archive: &Archive, frames: Vec<Outgoing<&[u8]>>) -> Result<Written> {
        let index = shared.index(archive)?;
        shared.close(archive);
        shared.handle_for_appending(archive)?;
        let handle = shared.checked_handle(archive, index.fingerprint(archive))?;
        self.undo.push(Undo::Truncate(archive.region.start()));
        archive.is_growing.store(true, SeqCst);
        let appender = Appender::after(&index, archive.summary);
        let (summary, additions) =
            self.write_frames(&archive.name, &*handle.file, appender, frames.into_iter().map(Ok))?;
        if shared.folder.size_of(&archive.name)? != Some(summary.length) {
            let what = "the archive was replaced while it was written";
            return shared.fail(Problem::new(&archive.name, ProblemKind::Replaced, what));
        }

        let fresh = Archive::new(archive.name.clone(), archive.region, archive.stamp, summary);
        let mut extended = Archive { section: archive.section, ..fresh };
        let (section, log) = self.index_file()?.store(&extended, &index, &additions)?;
        extended.section = section;
        Ok(Written { archive: extended, extends: Some(Extension { index, additions, log }) })
    }
}

/// Sorts the changes into archives, with neighbours next to each other.
fn batches<'a>(tree: &dyn Tree, table: &Table, changes: &'a Changes, commit: u64) -> Vec<Batch<'a>> {
    let mut frames = Vec::with_capacity(changes.len());
    for (&id, Change { from, to }) in changes {
        if let Some((position, record)) = to {
            let frame = Frame { commit, id, position: *position, ..record.frame() };
            frames.push((frame, record.schema.clone(), &record.payload[..]));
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
    let mut ancestors = tree.regions_around(position).into_iter();
    ancestors.find(|&region| table.overlapping(region).is_empty()).unwrap_or(Extent::around(position, 0))
}
