//! Opening a store for writing, and finishing what a crash interrupted.

use std::sync::atomic::Ordering::Relaxed;

use super::archive::{Identity, LONGEST_DICTIONARY, fresh_stamp};
use super::catalog::{CATALOG, Catalog, Table};
use super::dictionary::Extent;
use super::folder::{Folder, kept_name};
use super::frame::Fingerprint;
use super::lock::Lock;
use super::open_archives::Interruption;
use super::options::Caps;
use super::problem::{damaged, unless_damaged};
use super::shared::{Shared, lock};
use super::writer::Writer;
use crate::error::{Error, ErrorKind, Result};
use crate::storage::Open;

impl Writer {
    /// Opens or creates a store. After a clean close, this reads no archive.
    pub(super) fn open(folder: Folder, dictionary: String, root: Extent, caps: Caps) -> Result<Self> {
        let held = Lock::for_writing(&folder)?;
        if let Some(catalog) = folder.catalog()? {
            return Self::resume(folder, held, catalog, (&dictionary, root), caps);
        }
        folder.check_has_no_store()?;
        let mut writer = Self::without_catalog(folder, held, dictionary, caps)?;
        writer.write(|writer, shared| writer.checkpoint(shared, Vec::new(), &[]))?;
        Ok(writer)
    }

    /// A store that exists from its first checkpoint on.
    pub(super) fn without_catalog(folder: Folder, held: Lock, dictionary: String, caps: Caps) -> Result<Self> {
        if dictionary.len() > LONGEST_DICTIONARY {
            let message = format_args!("the dictionary's name is too long; keep it to {LONGEST_DICTIONARY} bytes");
            return Err(Error::invalid(message));
        }
        let identity = Identity { stamp: fresh_stamp(&folder.path), dictionary };
        Ok(Self::new(Shared::new(folder, identity, 0, Table::default(), Open::Write, caps), held, None))
    }

    pub(super) fn resume(
        folder: Folder,
        held: Lock,
        mut catalog: Catalog,
        (dictionary, root): (&str, Extent),
        caps: Caps,
    ) -> Result<Self> {
        catalog.identity.check_dictionary(dictionary).map_err(|error| error.in_file(&folder.path))?;
        if catalog.table.0.last().is_some_and(|archive| !root.contains(archive.region.last())) {
            return Err(damaged("an archive lies outside the dictionary's world").in_file(&folder.path.join(CATALOG)));
        }
        let has_unwritten = catalog.table.0.iter().any(|archive| !archive.unwritten.is_empty());
        let is_as_left = held.last_commit(&catalog.identity) == Some(catalog.commit);

        let names = folder.names()?;
        let shared = Shared::from_catalog(folder, &mut catalog, (&held, &names), Open::Write, caps);
        catalog.problems.into_iter().chain(shared.rollback()).for_each(|problem| shared.report(problem));
        shared.newer_archives(&names)?.into_iter().for_each(|problem| _ = shared.note_stale(problem));
        let interruption = *lock(&shared.interruption);

        let mut writer = Self::new(shared, held, Some(catalog.fingerprint));
        writer.needs_recovery = !catalog.is_clean
            || !catalog.retired.is_empty()
            || has_unwritten
            || interruption == Interruption::Announced;
        writer.retired = catalog.retired;
        // Reading needs neither of these. If a full disk or a virus scanner stops them, the next write
        // tries again and tells.
        if !is_as_left || interruption != Interruption::None {
            let _ = writer.shared.examine_all();
        }
        if writer.needs_recovery
            && let Err(error) = writer.write(|_, _| Ok(()))
            && error.kind() == ErrorKind::Locked
        {
            return Err(error);
        }
        Ok(writer)
    }

    /// Does all that has to come before a change.
    pub(super) fn prepare(&mut self, shared: &Shared) -> Result<()> {
        self.lock.ensure_held(&shared.folder)?;
        shared.check_not_stale()?;
        if !self.is_prepared {
            self.check_catalog()?;
            shared.examine_all()?;
            shared.check_not_stale()?;
            if !self.is_catalog_durable {
                self.sync_folder()?;
            }
            self.cut_torn_tails(shared)?;
            self.is_prepared = true;
        }
        self.tidy(shared)?;
        if self.needs_recovery { self.recover(shared) } else { Ok(()) }
    }

    /// The cuts are synced, since the next catalog no longer says that a write was interrupted.
    fn cut_torn_tails(&mut self, shared: &Shared) -> Result<()> {
        let (table, torn) = (shared.table(), lock(&shared.torn).clone());
        for archive in torn.into_iter().filter_map(|position| table.at(position)) {
            shared.close(archive);
            let Some(handle) = unless_damaged(shared.sound_handle(archive))? else { continue };
            if *lock(&shared.interruption) == Interruption::Possible {
                // A catalog that is one transaction old looks just the same.
                shared.folder.copy(&*handle.file, &kept_name(&archive.name, self.fresh_stamp()))?;
                self.sync_folder()?;
            }
            let cut = handle.file.truncate(archive.summary.length);
            cut.map_err(shared.folder.failed("drop the archive's torn tail", &archive.name))?;
            self.sync(&*handle.file, &archive.name)?;
        }
        lock(&shared.torn).clear();
        *lock(&shared.interruption) = Interruption::None;
        shared.check_not_stale()
    }

    /// Writes the journal's bytes to their archives again, since they may not have reached the disk.
    /// Those of an archive that is missing or replaced stay in the catalog, and are read from there.
    fn recover(&mut self, shared: &Shared) -> Result<()> {
        self.check_catalog()?;
        if self.journal_len > 0 {
            // An archive may have been swapped for a copy from just before the last transactions.
            self.sync_journalled(shared, |_| false)?;
        }
        let mut behind = Vec::new();
        for archive in shared.table().0.iter().filter(|archive| !archive.unwritten.is_empty()) {
            let mut recent = None;
            if let Some(index) = unless_damaged(shared.index(archive))? {
                // When the store opens, the stored index tells how the file should end, which spares reading it all.
                recent = index.last_in_section.filter(|last| self.journal_len == 0 && last.end() <= archive.written());
                lock(&shared.indexes).insert_changed(archive.id(), index);
            }
            archive.dirty.store(true, Relaxed);
            shared.close(archive);
            let size = shared.folder.size_of(&archive.name)?.filter(|_| recent.is_some());
            behind.push((archive.region.start(), size.map(|len| Fingerprint { len, recent })));
        }
        // A killed process may not have synced its last transaction, and no archive may get ahead of the catalog.
        if !behind.is_empty() && self.journal_len == 0 {
            self.sync_catalog()?;
        }
        behind.into_iter().try_for_each(|(position, before)| self.flush(shared, position, before).map(drop))?;
        self.checkpoint(shared, Vec::new(), &[])?;
        self.needs_recovery = false;
        Ok(())
    }

    /// Writes the catalog again if it was deleted or replaced by an older copy while the store was open,
    /// and the archives were not. This is the last moment at which anything knows what it said.
    pub(super) fn restore_catalog(&mut self) -> Result<()> {
        if !self.is_prepared || unless_damaged(self.check_catalog())?.is_some() {
            return Ok(());
        }
        self.write(|writer, shared| {
            let found = shared.folder.catalog()?;
            let is_older = |found: &Catalog| found.identity == shared.identity && found.commit <= shared.commit();
            if !found.as_ref().is_none_or(is_older) || !shared.newer_archives(&shared.folder.names()?)?.is_empty() {
                return writer.check_catalog();
            }
            for archive in &shared.table().0 {
                shared.close(archive);
                shared.checked_handle(archive, shared.index(archive)?.fingerprint(archive))?;
            }
            if let Some(file) = shared.folder.open(CATALOG, Open::Read)? {
                shared.folder.copy(&*file, &kept_name(CATALOG, writer.fresh_stamp()))?;
                writer.has_unsynced_names = true;
            }
            writer.fingerprint = found.map(|found| found.fingerprint);
            writer.checkpoint(shared, Vec::new(), &[])
        })
    }
}
