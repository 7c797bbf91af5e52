//! The committed state, which any thread may read.
//!
//! Readers hold the table's lock while they read a file. The writer takes it exclusively only to
//! publish what is already durable, so no reader waits for a sync.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::archive::{Archive, Identity, Start};
use super::catalog::Table;
use super::folder::{File, Folder, INDEX};
use super::frame::{Frame, Source, hash};
use super::index::{Index, Schema};
use super::problem::{Problem, ProblemKind, unless_damaged};
use crate::context::LoadReport;
use crate::engine::Load;
use crate::error::{Error, ErrorKind, Result};
use crate::file::Loader;
use crate::storage::Open;

const NEWER: &str = "the archive is newer than the catalog, which may be an older copy";

/// A game's hook may panic while a lock is held, but never halfway through a change to what it guards.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An open archive file.
pub(super) struct Handle {
    pub(super) file: File,
    /// Why this is not the file that the catalog describes. It is then only read, and the index's
    /// checksums tell which of its records are still current.
    pub(super) fault: Option<Problem>,
    /// Whether the file has transactions that the catalog lacks, so that the index is what is out of date.
    is_newer: bool,
}

/// The open archives, by stamp, with when each was last used.
#[derive(Default)]
pub(super) struct Handles {
    open: HashMap<u64, (Arc<Handle>, u64)>,
    clock: u64,
}

impl Handles {
    pub(super) fn close(&mut self, stamp: u64) {
        self.open.remove(&stamp);
    }

    fn close_down_to(&mut self, count: usize) {
        while self.open.len() > count
            && let Some((&oldest, _)) = self.open.iter().min_by_key(|(_, (_, used))| *used)
        {
            self.close(oldest);
        }
    }
}

/// A record's contents.
#[derive(Clone)]
pub(super) struct Record {
    pub(super) schema: Option<Schema>,
    pub(super) payload: Vec<u8>,
}

impl Record {
    /// The bytes as they were given, or for a typed record a whole save.
    pub(super) fn into_bytes(self) -> Vec<u8> {
        match self.schema {
            Some(schema) => [&schema.bytes, &self.payload[..]].concat(),
            None => self.payload,
        }
    }

    /// Plain bytes load too, if they are a save or a legacy parser knows them.
    pub(super) fn load<T: Load>(self, loader: &mut Loader) -> Result<(T, LoadReport)> {
        let (is_plain, bytes) = (self.schema.is_none(), self.into_bytes());
        loader.from_bytes(&bytes).map_err(|error| match error.kind() {
            ErrorKind::NotASave | ErrorKind::Damaged if is_plain && loader.header_from_bytes(&bytes).is_err() => {
                let message = "this record was stored with `save_bytes`, and is not a save; read it with `load_bytes`";
                Error::new(ErrorKind::NotASave, message)
            }
            _ => error,
        })
    }
}

pub(super) struct Shared {
    pub(super) folder: Folder,
    pub(super) identity: Identity,
    /// `Read` if no file may be changed.
    access: Open,
    commit_at_open: u64,
    most_handles: usize,
    table: RwLock<Table>,
    /// Also held while archives are opened or renamed, so that the two cannot cross.
    pub(super) handles: Mutex<Handles>,
    pub(super) problems: Mutex<Vec<Problem>>,
}

impl Shared {
    /// A game that never asks for the problems must not pile them up.
    const MOST_PROBLEMS: usize = 1000;

    pub(super) fn new(
        folder: Folder,
        identity: Identity,
        commit_at_open: u64,
        table: Table,
        access: Open,
        most_handles: usize,
    ) -> Self {
        let (table, handles, problems) = (RwLock::new(table), Mutex::default(), Mutex::default());
        Self { folder, identity, access, commit_at_open, most_handles, table, handles, problems }
    }

    pub(super) fn table(&self) -> RwLockReadGuard<'_, Table> {
        self.table.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn table_mut(&self) -> RwLockWriteGuard<'_, Table> {
        self.table.write().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn report(&self, problem: Problem) {
        let mut problems = lock(&self.problems);
        if problems.len() < Self::MOST_PROBLEMS && !problems.contains(&problem) {
            problems.push(problem);
        }
    }

    fn fail<T>(&self, problem: Problem) -> Result<T> {
        let error = problem.to_error(&self.folder.path);
        self.report(problem);
        Err(error)
    }

    pub(super) fn load(&self, position: u128, id: u64) -> Result<Option<Record>> {
        let table = self.table();
        let Some(archive) = table.at(position) else { return Ok(None) };
        let index = self.index(archive)?;
        let Some(frame) = index.record(id).filter(|frame| frame.position == position) else { return Ok(None) };
        Ok(Some(Record { payload: self.payload(archive, frame)?, schema: index.schema_of(frame).cloned() }))
    }

    /// Where the record with this id is. `likely` is the first place to look.
    ///
    /// An archive that has lost both its index and its own frames is passed over: none of its
    /// records can be loaded, and it must not stop writes to the rest of the world.
    pub(super) fn position_of(&self, id: u64, likely: Option<u128>) -> Result<Option<u128>> {
        let table = self.table();
        let archives = likely.and_then(|position| table.at(position)).into_iter().chain(&table.0);
        for archive in archives.filter(|archive| archive.summary.may_hold(id)) {
            if let Some(frame) = unless_damaged(self.index(archive))?.and_then(|index| index.record(id)) {
                return Ok(Some(frame.position));
            }
        }
        Ok(None)
    }

    pub(super) fn payload(&self, archive: &Archive, frame: &Frame) -> Result<Vec<u8>> {
        /// A larger claim is checked against the file before it is allocated.
        const TRUSTED_LEN: u32 = 1 << 20;

        let mut fault = None;
        let payload = if frame.offset >= archive.written() {
            archive.unwritten_source().payload(frame)?.map(Cow::into_owned)
        } else {
            let handle = self.handle(archive)?;
            let size =
                if frame.len > TRUSTED_LEN { self.folder.size(&*handle.file, &archive.name)? } else { frame.end() };
            fault.clone_from(&handle.fault);
            if handle.is_newer {
                return self.fail(fault.expect("a newer file has a fault").about_record(frame.id));
            }
            let payload = Source::file(&*handle.file, size).payload(frame);
            payload.map_err(|error| error.in_file(&self.folder.path.join(&archive.name)))?.map(Cow::into_owned)
        };
        let wrong = || Problem::new(&archive.name, ProblemKind::Damaged, "its checksum is wrong");
        payload.map_or_else(|| self.fail(fault.unwrap_or_else(wrong).about_record(frame.id)), Ok)
    }

    pub(super) fn index<'a>(&self, archive: &'a Archive) -> Result<&'a Index> {
        let loaded = match archive.index.get() {
            Some(loaded) => loaded,
            None => {
                let loaded = self.load_index(archive)?;
                archive.index.get_or_init(|| Box::new(loaded))
            }
        };
        (**loaded).as_ref().or_else(|problem| self.fail(problem.clone()))
    }

    fn load_index(&self, archive: &Archive) -> Result<Result<Index, Problem>> {
        if let Some(index) = self.stored_index(archive)? {
            return Ok(Ok(index));
        }
        if let Some(index) = self.rebuilt_index(archive)? {
            let what = format_args!("the index of {} is damaged; the archive itself tells the same", archive.name);
            self.report(Problem::new(INDEX, ProblemKind::Repairable, what));
            archive.dirty.store(true, Relaxed);
            return Ok(Ok(index));
        }
        let what = "both the archive and its index are damaged, so which of its records are current is unknown";
        Ok(Err(Problem::new(&archive.name, ProblemKind::Damaged, what)))
    }

    pub(super) fn stored_index(&self, archive: &Archive) -> Result<Option<Index>> {
        let section = archive.section;
        let Some(file) = self.folder.open(INDEX, Open::Read)? else { return Ok(None) };
        if section.offset + section.len > self.folder.size(&*file, INDEX)? {
            return Ok(None);
        }
        let mut bytes = vec![0; section.len as usize];
        file.read_at(section.offset, &mut bytes).map_err(self.folder.failed("read the file", INDEX))?;
        let index = (hash(&bytes) == section.hash).then(|| Index::decode(&bytes)).flatten();
        index.map_or(Ok(None), |index| index.caught_up(archive))
    }

    pub(super) fn rebuilt_index(&self, archive: &Archive) -> Result<Option<Index>> {
        match unless_damaged(self.sound_handle(archive))? {
            Some(handle) => Index::rebuild(archive, Source::file(&*handle.file, archive.written())),
            None => Ok(None),
        }
    }

    /// Fails unless the file is the one that the catalog describes, as it must be to be changed.
    pub(super) fn sound_handle(&self, archive: &Archive) -> Result<Arc<Handle>> {
        let handle = self.handle(archive)?;
        handle.fault.clone().map_or(Ok(handle), |fault| self.fail(fault))
    }

    /// As [`sound_handle`](Self::sound_handle), if the file also has all that was committed to it.
    pub(super) fn handle_for_appending(&self, archive: &Archive) -> Result<Arc<Handle>> {
        let handle = self.sound_handle(archive)?;
        let what =
            "the archive was put back while the store was open, and lacks its last changes until it is opened again";
        match archive.unwritten.is_empty() {
            true => Ok(handle),
            false => self.fail(Problem::new(&archive.name, ProblemKind::Replaced, what)),
        }
    }

    pub(super) fn handle(&self, archive: &Archive) -> Result<Arc<Handle>> {
        let handles = &mut *lock(&self.handles);
        handles.clock += 1;
        if let Some((handle, used)) = handles.open.get_mut(&archive.stamp) {
            *used = handles.clock;
            return Ok(Arc::clone(handle));
        }
        handles.close_down_to(self.most_handles - 1);
        let handle = Arc::new(self.open(archive)?);
        handle.fault.iter().for_each(|fault| self.report(fault.clone()));
        handles.open.insert(archive.stamp, (Arc::clone(&handle), handles.clock));
        Ok(handle)
    }

    fn open(&self, archive: &Archive) -> Result<Handle> {
        // A crash can come between committing a new file and giving it its name.
        let file = match self.folder.open(&archive.temporary_name(), self.access)? {
            None => self.folder.open(&archive.name, self.access)?,
            temporary => temporary,
        };
        let Some(file) = file else {
            return self.fail(Problem::new(&archive.name, ProblemKind::Missing, "the archive is missing"));
        };
        let fault =
            self.examine(archive, &file).map_err(|error| error.in_file(&self.folder.path.join(&archive.name)))?;
        Ok(Handle {
            file,
            is_newer: fault.is_some_and(|(_, what)| what == NEWER),
            fault: fault.map(|(kind, what)| Problem::new(&archive.name, kind, what)),
        })
    }

    /// Says what is wrong with the file as a whole, or else drops its torn tail.
    fn examine(&self, archive: &Archive, file: &File) -> Result<Option<(ProblemKind, &'static str)>> {
        let replaced = |what| Ok(Some((ProblemKind::Replaced, what)));
        let (size, length) = (self.folder.size(&**file, &archive.name)?, archive.summary.length);
        match Start::read(&**file, size)? {
            None => return Ok(Some((ProblemKind::Damaged, "the archive's start is damaged"))),
            Some(start) if start.store != self.identity => return replaced("the archive belongs to another store"),
            Some(start) if start.stamp != archive.stamp => return replaced("the archive is a copy from another time"),
            Some(_) if size < archive.written() => return replaced("the archive is an older copy, or was cut short"),
            Some(_) => {}
        }
        if size > length && !archive.trimmed.load(Relaxed) {
            // A crash leaves part of one transaction. More than that is data that an old catalog does not know.
            let mut tail = Source::file(&**file, size).frames(length);
            while let Some(frame) = tail.next()? {
                if frame.commit > self.commit_at_open + 1 {
                    return replaced(NEWER);
                }
            }
            if self.access == Open::Write {
                file.truncate(length).map_err(self.folder.failed("drop the archive's torn tail", &archive.name))?;
            }
            self.report(Problem::torn_tail(&archive.name, size - length));
        }
        archive.trimmed.store(self.access == Open::Write, Relaxed);
        Ok(None)
    }
}
