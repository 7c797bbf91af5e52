//! Opening a store for writing, and finishing what a crash interrupted.

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::archive::{Archive, Identity, LONGEST_DICTIONARY, fresh_stamp, stamp_of_temporary};
use super::catalog::{CATALOG, Catalog, Table};
use super::dictionary::Extent;
use super::folder::{Folder, NEW_CATALOG};
use super::problem::{Problem, damaged, unless_damaged};
use super::shared::{Shared, lock};
use super::writer::Writer;
use crate::error::{Error, Result};
use crate::storage::Open;

impl Writer {
    /// The caller holds the lock. After a clean close, this reads the catalog and nothing else.
    pub(super) fn open(folder: Folder, dictionary: String, root: Extent, most_handles: usize) -> Result<Self> {
        let Some(file) = folder.open(CATALOG, Open::Write)? else {
            return Self::create(folder, dictionary, most_handles);
        };
        let bytes = folder.read_catalog(&*file)?;
        let catalog = Catalog::parse(&bytes).map_err(|error| error.in_file(&folder.path.join(CATALOG)))?;
        let Catalog { identity, commit, table, retired, is_clean, problems } = catalog;
        identity.check_dictionary(&dictionary).map_err(|error| error.in_file(&folder.path))?;

        if table.0.last().is_some_and(|archive| !root.contains(archive.region.last())) {
            return Err(damaged("an archive lies outside the dictionary's world").in_file(&folder.path.join(CATALOG)));
        }

        let needs_recovery = !is_clean || !retired.is_empty() || table.0.iter().any(|it| !it.unwritten.is_empty());
        let shared = Arc::new(Shared::new(folder, identity, commit, table, Open::Write, most_handles));
        *lock(&shared.problems) = problems;
        let mut writer = Self::new(shared, commit, Some(file), bytes.len() as u64);
        writer.retired = retired;
        if needs_recovery && let Err(error) = writer.write(Self::recover) {
            // A full disk must not keep a player out of their world, and reading needs no recovery.
            let cause = error.cause().and_then(|cause| cause.downcast_ref::<io::Error>());
            if cause.is_none_or(|cause| cause.kind() != io::ErrorKind::StorageFull) {
                return Err(error);
            }
            (writer.is_halted, writer.last_failure) = (true, Some(error.to_string()));
        }
        Ok(writer)
    }

    fn create(folder: Folder, dictionary: String, most_handles: usize) -> Result<Self> {
        if dictionary.len() > LONGEST_DICTIONARY {
            let message = format_args!("the dictionary's name is too long; keep it to {LONGEST_DICTIONARY} bytes");
            return Err(Error::invalid(message));
        }
        folder.check_has_no_archives()?;
        let identity = Identity { stamp: fresh_stamp(), dictionary };
        let shared = Shared::new(folder, identity, 0, Table::default(), Open::Write, most_handles);
        let mut writer = Self::new(Arc::new(shared), 0, None, 0);
        writer.write(|writer, shared| writer.checkpoint(shared, 0, Vec::new(), None))?;
        Ok(writer)
    }

    /// Writes the journal's bytes to their archives again, since they may not have reached the disk.
    /// Those of an archive that is missing or replaced stay in the catalog, and are read from there.
    fn recover(&mut self, shared: &Shared) -> Result<()> {
        for archive in shared.table_mut().0.iter_mut().filter(|archive| !archive.unwritten.is_empty()) {
            unless_damaged(shared.index(archive))?;
            if let Some(handle) = unless_damaged(shared.sound_handle(archive))? {
                let written = handle.file.write_at(archive.written(), &archive.unwritten);
                written.map_err(shared.folder.failed("write the archive", &archive.name))?;
                archive.unwritten = Vec::new();
            }
            archive.dirty.store(true, Relaxed);
        }
        self.checkpoint(shared, self.commit, Vec::new(), None)
    }

    /// Gives committed files their names, and removes the retired and the never committed.
    pub(super) fn tidy(&mut self, shared: &Shared) -> Result<()> {
        if self.is_tidy {
            return Ok(());
        }
        if !self.is_catalog_durable {
            self.sync_folder()?;
        }
        let (folder, table) = (&shared.folder, shared.table());
        let by_stamp: HashMap<u64, &Archive> = table.0.iter().map(|archive| (archive.stamp, archive)).collect();
        let in_use: HashSet<&str> = table.0.iter().map(|archive| &*archive.name).collect();
        if by_stamp.len().min(in_use.len()) < table.0.len() {
            return Err(damaged("the catalog lists one file as two archives").in_file(&folder.path.join(CATALOG)));
        }
        for name in folder.names()? {
            match stamp_of_temporary(&name).map(|stamp| by_stamp.get(&stamp)) {
                Some(Some(archive)) => self.give_name(shared, archive)?,
                Some(None) => folder.remove(&name)?,
                None if name == NEW_CATALOG => folder.remove(&name)?,
                None if name.ends_with(".sav") && !in_use.contains(&*name) => match folder.start_of(&name)? {
                    Some(start) if self.is_retired(&name, start.stamp) => folder.remove(&name)?,
                    Some(_) => shared.report(Problem::stray(&name)),
                    None => {}
                },
                None => {}
            }
        }
        // No catalog may forget a retired file that could still come back.
        self.has_unsynced_names |= !self.retired.is_empty();
        self.retired.clear();
        self.is_tidy = true;
        Ok(())
    }

    fn is_retired(&self, name: &str, stamp: u64) -> bool {
        self.retired.iter().any(|file| file.name == name && file.stamp == stamp)
    }

    /// A file in the way that the store did not retire is someone's copy, and is kept.
    fn give_name(&self, shared: &Shared, archive: &Archive) -> Result<()> {
        let (folder, name) = (&shared.folder, &archive.name);
        let _no_opening = lock(&shared.handles);
        let is_taken = folder.open(name, Open::Read)?.is_some();
        if is_taken && !folder.start_of(name)?.is_some_and(|start| self.is_retired(name, start.stamp)) {
            let aside = format!("stray-{:016x}-{name}", archive.stamp);
            folder.rename(name, &aside)?;
            shared.report(Problem::stray(&aside));
        }
        folder.rename(&archive.temporary_name(), name)
    }
}
