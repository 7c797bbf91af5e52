//! Replacing the catalog, which empties the journal and commits new files.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::append::Additions;
use super::archive::{Archive, ArchiveId, Section};
use super::catalog::{self, CATALOG, Retired};
use super::dictionary::Extent;
use super::folder::{File, INDEX, NEW_CATALOG};
use super::frame::Fingerprint;
use super::index_file::{IndexFile, Stored};
use super::problem::unless_damaged;
use super::shared::{Shared, lock};
use super::writer::{Extension, Written};
use super::writer::{Undo, Writer};
use crate::error::{Error, Result};
use crate::storage::Open;

impl Writer {
    /// Commits a table in which the archives `written` take the place of any with their stamps, and of
    /// all those in the regions `cleared`, which are in order. If it changes either, it is a transaction.
    pub(super) fn checkpoint(&mut self, shared: &Shared, written: Vec<Written>, cleared: &[Extent]) -> Result<()> {
        let commit = shared.commit() + u64::from(!written.is_empty() || !cleared.is_empty());
        let extended: HashSet<ArchiveId> = written.iter().map(|new| new.archive.id()).collect();
        let is_cleared = |archive: &Archive| {
            let at = cleared.partition_point(|region| region.last() < archive.region.start());
            cleared.get(at).is_some_and(|region| region.contains(archive.region.start()))
        };
        let is_replaced = |archive: &Archive| is_cleared(archive) || extended.contains(&archive.id());
        self.sync_journalled(shared, is_replaced)?;

        let table = shared.table();
        let (mut entries, mut stored) = (Vec::new(), HashMap::new());
        for archive in table.0.iter().filter(|archive| !is_replaced(archive)) {
            let mut section = archive.section;
            if archive.dirty.load(Relaxed) {
                section = stored.entry(archive.id()).or_insert(self.store_index(shared, archive)?).0;
            }
            entries.push((archive, section));
        }
        entries.extend(written.iter().map(|new| (&new.archive, new.archive.section)));
        entries.sort_by_key(|(archive, _)| archive.region.start());
        let has_new_files = written.iter().any(|new| new.extends.is_none());
        if has_new_files {
            check_names(entries.iter().map(|(archive, _)| *archive))?;
        }
        if let Some(index_file) = self.index_file.take() {
            self.sync(&*index_file.finish()?, INDEX)?;
        }
        let mut retired = self.retired.clone();
        let gone = table.0.iter().filter(|archive| is_cleared(archive) && self.to_keep.as_ref() != Some(&archive.name));
        retired.extend(gone.map(|archive| Retired { name: archive.name.clone(), stamp: archive.stamp }));
        let (bytes, fingerprint) = catalog::encode(&shared.identity, commit, &entries, &retired)?;
        self.replace_catalog(&bytes, fingerprint)?;
        self.lock.note_commit(&shared.identity, commit);
        drop(table);

        publish(shared, commit, is_replaced, written, stored);
        self.forget_unlisted_indexes(shared);
        self.is_tidy &= !has_new_files && cleared.is_empty();
        (self.wants_checkpoint, self.retired) = (!retired.is_empty(), retired);
        // The commit stands whether or not this works. If it does not, the next write tries again and tells.
        let _ = self.tidy(shared);
        Ok(())
    }

    fn store_index(&mut self, shared: &Shared, archive: &Archive) -> Result<Stored> {
        match unless_damaged(shared.index(archive))? {
            Some(index) => self.index_file()?.store(archive, &index, &Additions::default()),
            None => Ok((Section::default(), None)),
        }
    }

    /// The index file, which the next checkpoint syncs.
    pub(super) fn index_file(&mut self) -> Result<&mut IndexFile> {
        let index_file = match self.index_file.take() {
            Some(index_file) => index_file,
            None => {
                let folder = self.folder().clone();
                let existing = folder.open(INDEX, Open::Write)?;
                self.has_unsynced_names |= existing.is_none();
                let file = existing.map_or_else(|| folder.create(INDEX), Ok)?;
                IndexFile::new(folder, file, &self.shared.table().0)?
            }
        };
        Ok(self.index_file.insert(index_file))
    }

    /// Creates the next catalog's file ahead of time. Until it takes the catalog's place, it tells
    /// whoever opens the store after a crash that the next transaction's frames were never committed.
    pub(super) fn announce_checkpoint(&mut self) -> Result<()> {
        self.is_tidy = false;
        self.new_catalog = Some(self.folder().create(NEW_CATALOG)?);
        self.sync_folder()
    }

    fn create_new_catalog(&mut self) -> Result<File> {
        self.undo.push(Undo::Remove(NEW_CATALOG.to_owned()));
        self.folder().create(NEW_CATALOG)
    }

    fn replace_catalog(&mut self, bytes: &[u8], fingerprint: Fingerprint) -> Result<()> {
        if self.has_unsynced_names {
            self.sync_folder()?;
        }
        let folder = self.folder().clone();
        let file = self.new_catalog.take().map_or_else(|| self.create_new_catalog(), Ok)?;
        file.write_at(0, bytes).map_err(folder.failed("write the catalog", NEW_CATALOG))?;
        self.sync(&*file, NEW_CATALOG)?;
        // Not every drive can replace a file that is open.
        drop((file, self.catalog.take()));
        self.check_catalog()?;
        let renamed = folder.storage.rename(&folder.path.join(NEW_CATALOG), &folder.path.join(CATALOG));
        if renamed.is_err() && matches!(folder.size_of(NEW_CATALOG), Ok(Some(_))) {
            // Nothing has changed, as when a virus scanner holds the catalog.
            return renamed.map_err(folder.failed("replace the catalog", CATALOG));
        }
        // From here on either catalog may be the one that lasts, so what both need must stay.
        self.undo.clear();
        self.halt_on_error(renamed, "replace the catalog", CATALOG)?;
        // On closing, either catalog will do. The next to write syncs the folder first.
        if !self.is_closing {
            self.sync_folder()?;
        }
        (self.fingerprint, self.journal_len) = (Some(fingerprint), 0);
        Ok(())
    }

    /// Leaves the store so that opening it has nothing to recover.
    pub(super) fn close(&mut self) -> Result<()> {
        let closed = self.restore_catalog().and_then(|()| {
            self.is_closing = true;
            let is_dirty = self.shared.table().0.iter().any(|archive| archive.dirty.load(Relaxed));
            match self.wants_checkpoint || is_dirty || !self.spared.is_empty() {
                true => self.write(|writer, shared| {
                    writer.check_catalog()?;
                    writer.checkpoint(shared, Vec::new(), &[])
                }),
                false => Ok(()),
            }
        });
        // A snapshot may outlive the store.
        lock(&self.shared.handles).close_all();
        closed
    }
}

/// Shows readers what a checkpoint has committed.
fn publish(
    shared: &Shared,
    commit: u64,
    is_replaced: impl Fn(&Archive) -> bool,
    written: Vec<Written>,
    mut stored: HashMap<ArchiveId, Stored>,
) {
    let mut table = shared.table_mut();
    table.0.extract_if(.., |archive| is_replaced(archive)).for_each(|archive| shared.close(&archive));
    let mut indexes = lock(&shared.indexes);
    for archive in &mut table.0 {
        if let Some((section, log)) = stored.remove(&archive.id()) {
            (archive.section, *archive.dirty.get_mut()) = (section, false);
            indexes.mark_stored(archive.id(), log);
        }
    }
    shared.publish(commit, written.iter().map(|new| new.archive.summary.highest_id).max().unwrap_or(0));
    for Written { archive, extends } in written {
        if let Some(Extension { mut index, additions, log }) = extends {
            indexes.remove(archive.id());
            let changed = Arc::make_mut(&mut index);
            changed.log = None;
            additions.apply_to(changed);
            changed.log = log;
            indexes.insert_stored(archive.id(), index);
        }
        table.0.push(archive);
    }
    table.0.sort_by_key(|archive| archive.region.start());
}

/// Two archives of one name would overwrite each other, and Windows ignores case.
fn check_names<'a>(archives: impl Iterator<Item = &'a Archive>) -> Result<()> {
    let mut seen = HashSet::new();
    match archives.map(|archive| &archive.name).find(|name| !seen.insert(name.to_ascii_lowercase())) {
        Some(name) => Err(Error::invalid(format_args!(
            "the dictionary names two regions `{name}`; make `Dictionary::file_stem` give each its own name"
        ))),
        None => Ok(()),
    }
}
