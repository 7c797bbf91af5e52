//! The one thread's worth of state that changes files, and what it does when that fails.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;

use super::append::Appender;
use super::archive::{Archive, Summary, fresh_stamp};
use super::catalog::Retired;
use super::dictionary::{Extent, Tree};
use super::folder::{File, Folder};
use super::frame::Frame;
use super::index::{Index, Schema};
use super::shared::Shared;
use crate::error::{Error, ErrorKind, Result};
use crate::storage::StorageFile;

/// A record or a deletion on its way to an archive.
pub(super) type Outgoing<'a, P> = (Frame, Option<&'a Schema>, P);

/// How to take back a write that was not committed.
pub(super) enum Undo {
    /// Cut the archive whose region starts here back to its committed length.
    Truncate(u128),
    Remove(String),
    TruncateJournal,
}

pub(super) struct Writer {
    pub(super) shared: Arc<Shared>,
    /// The number of the last transaction.
    pub(super) commit: u64,
    /// `None` only until a new store's first checkpoint.
    pub(super) catalog: Option<File>,
    pub(super) catalog_len: u64,
    /// How much of the catalog is journal.
    pub(super) journal_len: u64,
    /// Whether the catalog has anything that a checkpoint would drop.
    pub(super) wants_checkpoint: bool,
    pub(super) retired: Vec<Retired>,
    /// Whether the folder is known to hold nothing left over from a crash or a failure.
    pub(super) is_tidy: bool,
    /// Whether the catalog's name is known to be durable, as it must be before anything is built on it.
    pub(super) is_catalog_durable: bool,
    /// Whether a file was created or removed that the next catalog will take for granted.
    pub(super) has_unsynced_names: bool,
    /// The stamps of archives in which maintenance has met damage.
    pub(super) unmaintainable: HashSet<u64>,
    pub(super) undo: Vec<Undo>,
    /// Set once what is on the disk is no longer known. Only opening the store again finds out.
    pub(super) is_halted: bool,
    pub(super) last_failure: Option<String>,
    /// Set for the last checkpoint, on which nothing is built.
    pub(super) is_closing: bool,
    /// Stays set if a panic cuts a write short.
    is_writing: bool,
}

impl Writer {
    /// Large writes go to the disk in pieces of this size.
    const PIECE: usize = 1 << 20;

    pub(super) fn new(shared: Arc<Shared>, commit: u64, catalog: Option<File>, catalog_len: u64) -> Self {
        Self {
            shared,
            commit,
            catalog_len,
            journal_len: 0,
            wants_checkpoint: false,
            retired: Vec::new(),
            is_tidy: false,
            is_catalog_durable: catalog.is_none(),
            has_unsynced_names: false,
            unmaintainable: HashSet::new(),
            undo: Vec::new(),
            is_halted: false,
            last_failure: None,
            is_closing: false,
            is_writing: false,
            catalog,
        }
    }

    pub(super) fn folder(&self) -> &Folder {
        &self.shared.folder
    }

    /// Runs something that changes files, and takes back what it has not committed if it fails.
    pub(super) fn write<T>(&mut self, change: impl FnOnce(&mut Self, &Shared) -> Result<T>) -> Result<T> {
        let shared = Arc::clone(&self.shared);
        if self.is_halted || self.is_writing {
            let cause = self.last_failure.as_deref().unwrap_or("a panic");
            let message = format_args!("the store refuses writes until it is opened again, after this: {cause}");
            return Err(Error::new(ErrorKind::Io, message).in_file(&shared.folder.path));
        }
        (self.is_writing, self.last_failure) = (true, None);
        let result = self.tidy(&shared).and_then(|()| change(self, &shared));
        while let Some(undo) = self.undo.pop() {
            self.is_halted |= self.take_back(&shared, undo).is_err();
        }
        (self.is_writing, self.last_failure) = (false, result.as_ref().err().map(Error::to_string));
        result
    }

    fn take_back(&mut self, shared: &Shared, undo: Undo) -> Result<()> {
        match undo {
            Undo::Truncate(position) => {
                let table = shared.table();
                let archive = table.at(position).expect("an archive stays until a commit");
                Ok(shared.sound_handle(archive)?.file.truncate(archive.summary.length)?)
            }
            Undo::Remove(name) => {
                self.is_tidy &= shared.folder.remove(&name).is_ok();
                Ok(())
            }
            Undo::TruncateJournal => {
                Ok(self.catalog.as_ref().expect("an open store has a catalog").truncate(self.catalog_len)?)
            }
        }
    }

    /// A failed sync may have dropped the data, and a second try could then succeed without it.
    pub(super) fn halt_on_error(&mut self, result: io::Result<()>, action: &str, name: &str) -> Result<()> {
        self.is_halted |= result.is_err();
        result.map_err(self.folder().failed(action, name))
    }

    pub(super) fn sync(&mut self, file: &dyn StorageFile, name: &str) -> Result<()> {
        self.halt_on_error(file.sync(), "sync the file", name)
    }

    pub(super) fn sync_folder(&mut self) -> Result<()> {
        let result = self.folder().storage.sync_folder(&self.folder().path);
        (self.is_catalog_durable, self.has_unsynced_names) = (true, false);
        self.halt_on_error(result, "sync the folder", "")
    }

    /// Writes and syncs a new archive, under its temporary name.
    pub(super) fn create_archive<'a, P: AsRef<[u8]>>(
        &mut self,
        tree: &dyn Tree,
        region: Extent,
        records: impl Iterator<Item = Result<Outgoing<'a, P>>>,
    ) -> Result<Archive> {
        let archive = Archive::new(tree.file_name(region)?, region, fresh_stamp(), Summary::EMPTY);
        self.undo.push(Undo::Remove(archive.temporary_name()));
        self.has_unsynced_names = true;
        let file = self.folder().create(&archive.temporary_name())?;
        let appender = Appender::starting(&self.shared.identity, archive.stamp, region);
        self.extend_archive(&archive, &*file, appender, Index::default(), records)
    }

    /// Writes and syncs more frames, and returns the entry that would commit them.
    pub(super) fn extend_archive<'a, P: AsRef<[u8]>>(
        &mut self,
        archive: &Archive,
        file: &dyn StorageFile,
        mut appender: Appender,
        index: Index,
        records: impl Iterator<Item = Result<Outgoing<'a, P>>>,
    ) -> Result<Archive> {
        for record in records {
            let (frame, schema, payload) = record?;
            if appender.buffer.len() >= Self::PIECE {
                self.write_buffer(archive, file, &appender)?;
                appender.buffer.clear();
            }
            appender.push(&index, frame, schema, payload.as_ref());
        }
        self.write_buffer(archive, file, &appender)?;
        self.sync(file, &archive.name)?;
        Ok(appender.into_archive(archive, index))
    }

    pub(super) fn write_buffer(&self, archive: &Archive, file: &dyn StorageFile, appender: &Appender) -> Result<()> {
        let written = file.write_at(appender.offset(), &appender.buffer);
        written.map_err(self.folder().failed("write the archive", &archive.name))
    }
}
