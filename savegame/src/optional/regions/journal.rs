//! Adding to the catalog's journal, and passing what it holds on to the archives.
//!
//! An archive is written only after the journal is synced. A crash therefore never leaves an archive
//! ahead of the catalog, and one that is ahead shows that the catalog is an older copy.

use std::io;
use std::sync::atomic::Ordering::Relaxed;

use super::archive::Archive;
use super::catalog::CATALOG;
use super::folder::File;
use super::frame::{Fingerprint, Frame, Kind};
use super::problem::{Problem, ProblemKind, damaged, unless_damaged};
use super::shared::Shared;
use super::writer::{Undo, Writer};
use crate::error::{ErrorKind, Result};
use crate::storage::Open;

impl Writer {
    /// Opens the file that has the catalog's name now, and fails unless it is as `expected`.
    fn open_catalog(&self, how: Open, expected: Fingerprint) -> Result<File> {
        let (folder, file) = (self.folder(), self.folder().open(CATALOG, how)?);
        let (kind, what) = match file {
            Some(file) if expected.matches(&*file).map_err(folder.failed("read the file", CATALOG))? => {
                return Ok(file);
            }
            Some(_) => (ProblemKind::Replaced, "another program changed the catalog while the store was open"),
            None => (ProblemKind::Missing, "the catalog was deleted while the store was open"),
        };
        let problem = Problem::new(CATALOG, kind, format_args!("{what}, so nothing is saved until it is opened again"));
        let error = problem.to_error(&folder.path);
        self.shared.report(problem);
        Err(error)
    }

    /// Fails if the catalog is not as this writer left it.
    pub(super) fn check_catalog(&self) -> Result<()> {
        self.fingerprint.map_or(Ok(()), |expected| self.open_catalog(Open::Read, expected).map(drop))
    }

    pub(super) fn sync_catalog(&mut self) -> Result<()> {
        let file = self.open_catalog(Open::Write, self.fingerprint.expect("an open store has a catalog"))?;
        self.sync(&*file, CATALOG)
    }

    /// Commits the next transaction.
    pub(super) fn append_to_journal(&mut self, entry: &[u8]) -> Result<()> {
        let before = self.fingerprint.expect("an open store has a catalog");
        let frame = Frame { commit: self.shared.commit() + 1, ..Frame::holding(Kind::Transaction, entry) };
        let mut bytes = Vec::new();
        let frame = frame.put(before.len, entry, &mut bytes);

        let was_open = self.catalog.is_some();
        match self.try_append(before, &bytes) {
            // The file may only have been swapped for a copy of itself.
            Err(error) if was_open && error.kind() == ErrorKind::Damaged => {
                if self.undo.pop().is_some() {
                    let truncated = self.truncate_journal();
                    self.halt_on_error(truncated, "write the journal", CATALOG)?;
                }
                self.catalog = None;
                self.try_append(before, &bytes)?;
            }
            other => other?,
        }
        self.undo.clear();
        self.fingerprint = Some(Fingerprint { len: frame.end(), recent: Some(frame) });
        (self.journal_len, self.wants_checkpoint) = (self.journal_len + frame.size(), true);
        self.lock.note_commit(&self.shared.identity, frame.commit);
        Ok(())
    }

    fn try_append(&mut self, before: Fingerprint, bytes: &[u8]) -> Result<()> {
        let folder = self.folder().clone();
        let held = self.catalog.take().filter(|file| file.size().is_ok_and(|size| size == before.len));
        let catalog = held.map_or_else(|| self.open_catalog(Open::Write, before), Ok)?;
        let catalog = self.catalog.insert(catalog);
        self.undo.push(Undo::TruncateJournal);
        catalog.write_at(before.len, bytes).map_err(folder.failed("write the journal", CATALOG))?;
        let synced = catalog.sync();
        self.halt_on_error(synced, "sync the journal", CATALOG)?;

        // Only the file that has the name counts, and not every storage can tell a handle from it.
        let after = Fingerprint { len: before.len + bytes.len() as u64, ..before };
        let named = folder.open(CATALOG, Open::Read)?.map(|file| after.matches(&*file)).transpose();
        match named.map_err(folder.failed("read the file", CATALOG))? {
            Some(true) => Ok(()),
            _ => Err(damaged("the catalog was replaced while it was written").in_file(&folder.path.join(CATALOG))),
        }
    }

    pub(super) fn truncate_journal(&self) -> io::Result<()> {
        self.catalog.as_ref().zip(self.fingerprint).map_or(Ok(()), |(file, before)| file.truncate(before.len))
    }

    /// Writes an archive's `unwritten` bytes to its file, which is checked against `before`, or else
    /// frame by frame. It returns `false` if the file is missing or replaced, and they then stay in the catalog.
    pub(super) fn flush(&self, shared: &Shared, position: u128, mut before: Option<Fingerprint>) -> Result<bool> {
        let table = shared.table();
        let archive = table.at(position).expect("only this thread changes the table");
        // The handle may be that of a file which has since been swapped for a copy.
        for _ in 0..2 {
            let handle = match before.take() {
                Some(before) => shared.checked_handle(archive, before),
                None => shared.scanned_handle(archive),
            };
            let Some(handle) = unless_damaged(handle)? else { break };
            let written = handle.file.write_at(archive.written(), &archive.unwritten);
            written.map_err(shared.folder.failed("write the archive", &archive.name))?;
            if shared.folder.size_of(&archive.name)? == Some(archive.summary.length) {
                drop(table);
                shared.table_mut().at_mut(position).expect("found above").unwritten = Vec::new();
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Syncs the archives that the journal has changed, except those that `is_replaced`, so that it can be
    /// dropped. If one has lost those changes since, they are read back, and go into the next table.
    pub(super) fn sync_journalled(&mut self, shared: &Shared, is_replaced: impl Fn(&Archive) -> bool) -> Result<()> {
        let mut lacking = Vec::new();
        for archive in shared.table().0.iter().filter(|archive| archive.dirty.load(Relaxed) && !is_replaced(archive)) {
            shared.close(archive);
            let handle = unless_damaged(match unless_damaged(shared.index(archive))? {
                Some(index) => shared.checked_handle(archive, index.fingerprint(archive)),
                None => shared.sound_handle(archive),
            })?;
            match handle.filter(|_| archive.unwritten.is_empty()) {
                Some(handle) => self.sync(&*handle.file, &archive.name)?,
                None => lacking.push(archive.region.start()),
            }
        }
        shared.check_not_stale()?;
        if lacking.is_empty() {
            return Ok(());
        }
        let mut catalog = shared.folder.catalog()?;
        self.check_catalog()?;
        for position in lacking {
            let Some(stored) = catalog.as_mut().and_then(|catalog| catalog.table.at_mut(position)) else { continue };
            let mut table = shared.table_mut();
            let archive = table.at_mut(position).expect("only this thread changes the table");
            if stored.summary == archive.summary {
                archive.unwritten = std::mem::take(&mut stored.unwritten);
                shared.close(archive);
            }
        }
        Ok(())
    }
}
