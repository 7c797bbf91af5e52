//! The one thread's worth of state that changes files, and what it does when that fails.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::append::{Additions, Appender};
use super::archive::{Archive, Start, Summary, fresh_stamp, temporary_name};
use super::catalog::Retired;
use super::dictionary::Extent;
use super::folder::{File, Folder};
use super::frame::{Fingerprint, Frame};
use super::index::{Index, Log, Schema};
use super::index_file::IndexFile;
use super::lock::Lock;
use super::shared::{Shared, lock};
use crate::error::{Error, ErrorKind, Result};
use crate::storage::StorageFile;

/// A record or a deletion on its way to an archive.
pub(super) type Outgoing<P> = (Frame, Option<Schema>, P);

/// How to take back a write that was not committed.
pub(super) enum Undo {
    /// Cut the archive whose region starts here back to its committed length.
    Truncate(u128),
    Remove(String),
    TruncateJournal,
}

pub(super) struct Writer {
    pub(super) shared: Arc<Shared>,
    /// Opened for the first transaction that goes to its journal.
    pub(super) catalog: Option<File>,
    /// The catalog as this writer left or found it. `None` only until a new store's first checkpoint.
    pub(super) fingerprint: Option<Fingerprint>,
    /// How much of the catalog is journal.
    pub(super) journal_len: u64,
    /// Whether the catalog has anything that a checkpoint would drop.
    pub(super) wants_checkpoint: bool,
    /// Whether the catalog has frames that an archive may lack, or is itself torn.
    pub(super) needs_recovery: bool,
    /// Whether the files have been found to agree with the catalog, and to have no torn tails.
    pub(super) is_prepared: bool,

    /// The files of the checkpoint that is under way.
    pub(super) index_file: Option<IndexFile>,
    pub(super) new_catalog: Option<File>,
    pub(super) undo: Vec<Undo>,

    pub(super) retired: Vec<Retired>,
    /// The stamps of retired files that stay until their snapshots are gone.
    pub(super) spared: Vec<u64>,
    /// The name of an archive that is being mended or given up. Its file is kept, and not retired.
    pub(super) to_keep: Option<String>,
    /// Whether the folder is known to hold nothing left over from a crash or a failure.
    pub(super) is_tidy: bool,
    /// Whether the catalog's name is known to be durable, as it must be before anything is built on it.
    pub(super) is_catalog_durable: bool,
    /// Whether a file was created or removed that the next catalog will take for granted.
    pub(super) has_unsynced_names: bool,
    /// The stamps of archives in which maintenance has met damage.
    pub(super) unmaintainable: HashSet<u64>,
    stamps_made: u64,

    /// Set once what is on the disk is no longer known. Only opening the store again finds out.
    is_halted: bool,
    last_failure: Option<String>,
    /// Set for the last checkpoint, on which nothing is built.
    pub(super) is_closing: bool,
    /// Stays set if a panic cuts a write short.
    is_writing: bool,
    /// Last, so that it outlives every other file.
    pub(super) lock: Lock,
}

/// An archive whose frames are synced and whose index is written, but which is not committed.
pub(super) struct Written {
    pub(super) archive: Archive,
    /// `None` for a new file.
    pub(super) extends: Option<Extension>,
}

/// How a committed archive's index changes.
pub(super) struct Extension {
    pub(super) index: Arc<Index>,
    pub(super) additions: Additions,
    pub(super) log: Option<Box<Log>>,
}

impl Writer {
    /// Large writes go to the disk in pieces of this size.
    const PIECE: usize = 1 << 20;

    pub(super) fn new(shared: Shared, lock: Lock, fingerprint: Option<Fingerprint>) -> Self {
        Self {
            shared: Arc::new(shared),
            catalog: None,
            fingerprint,
            journal_len: 0,
            wants_checkpoint: false,
            needs_recovery: false,
            is_prepared: false,
            index_file: None,
            new_catalog: None,
            undo: Vec::new(),
            retired: Vec::new(),
            spared: Vec::new(),
            to_keep: None,
            is_tidy: false,
            is_catalog_durable: fingerprint.is_none(),
            has_unsynced_names: false,
            unmaintainable: HashSet::new(),
            stamps_made: 0,
            is_halted: false,
            last_failure: None,
            is_closing: false,
            is_writing: false,
            lock,
        }
    }

    pub(super) fn folder(&self) -> &Folder {
        &self.shared.folder
    }

    /// Every catalog has another checksum, so no stamp comes twice even where nothing is random.
    pub(super) fn fresh_stamp(&mut self) -> u64 {
        self.stamps_made += 1;
        let catalog = self.fingerprint.and_then(|fingerprint| fingerprint.recent).map(|frame| frame.check);
        fresh_stamp((self.shared.identity.stamp, catalog, self.stamps_made))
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
        let result = self.prepare(&shared).and_then(|()| change(self, &shared));
        (self.index_file, self.new_catalog) = (None, None);
        while let Some(undo) = self.undo.pop() {
            self.is_halted |= self.take_back(&shared, undo).is_err();
        }
        if result.is_err() {
            self.forget_unlisted_indexes(&shared);
        }
        (self.is_writing, self.last_failure) = (false, result.as_ref().err().map(Error::to_string));
        result
    }

    pub(super) fn forget_unlisted_indexes(&self, shared: &Shared) {
        let listed = shared.table().0.iter().map(Archive::id).collect();
        lock(&shared.indexes).keep_only(&listed);
    }

    fn take_back(&mut self, shared: &Shared, undo: Undo) -> Result<()> {
        match undo {
            // A cut that is never synced could be lost, so the next to open the store has to find the tail.
            Undo::Truncate(_) if self.is_halted => Ok(()),
            Undo::Truncate(position) => {
                (self.is_prepared, self.is_tidy) = (false, false);
                lock(&shared.torn).insert(position);
                let mut table = shared.table_mut();
                let archive = table.at_mut(position).expect("an archive stays until a commit");
                shared.sound_handle(archive)?.file.truncate(archive.summary.length)?;
                archive.is_growing.store(false, Relaxed);
                Ok(())
            }
            Undo::Remove(name) => {
                self.is_tidy &= shared.folder.remove(&name).is_ok();
                Ok(())
            }
            Undo::TruncateJournal => Ok(self.truncate_journal()?),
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

    /// Writes and syncs a new archive, under its temporary name, and stores its index.
    pub(super) fn create_archive<P: AsRef<[u8]>>(
        &mut self,
        name: String,
        region: Extent,
        records: impl Iterator<Item = Result<Outgoing<P>>>,
    ) -> Result<Written> {
        let (stamp, mut index) = (self.fresh_stamp(), Index::default());
        let start = Start { store: self.shared.identity.clone(), stamp, region, made_after: self.shared.commit() };
        self.undo.push(Undo::Remove(temporary_name(stamp)));
        self.has_unsynced_names = true;
        let file = self.folder().create(&temporary_name(stamp))?;
        let (summary, additions) = self.write_frames(&name, &*file, Appender::starting(&index, &start), records)?;

        additions.apply_to(&mut index);
        let mut archive = Archive::new(name, region, stamp, summary);
        (archive.section, index.log) = self.index_file()?.store(&archive, &index, &Additions::default())?;
        lock(&self.shared.indexes).insert_stored(archive.id(), Arc::new(index));
        Ok(Written { archive, extends: None })
    }

    /// Writes and syncs frames that are not committed yet.
    pub(super) fn write_frames<P: AsRef<[u8]>>(
        &mut self,
        name: &str,
        file: &dyn StorageFile,
        mut appender: Appender<'_>,
        records: impl Iterator<Item = Result<Outgoing<P>>>,
    ) -> Result<(Summary, Additions)> {
        let write = |appender: &Appender<'_>| {
            file.write_at(appender.offset(), &appender.buffer).map_err(self.folder().failed("write the archive", name))
        };
        for record in records {
            let (frame, schema, payload) = record?;
            if appender.buffer.len() >= Self::PIECE {
                write(&appender)?;
                appender.buffer.clear();
            }
            appender.push(frame, schema.as_ref(), payload.as_ref());
        }
        write(&appender)?;
        self.sync(file, name)?;
        let (summary, additions, _) = appender.finish();
        Ok((summary, additions))
    }
}
