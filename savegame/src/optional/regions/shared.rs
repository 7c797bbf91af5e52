//! The committed state, which any thread may read.
//!
//! Readers hold the table's lock while they read a file. The writer takes it exclusively only to
//! publish what is already durable, so no reader waits for a sync.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::archive::{Archive, Identity};
use super::catalog::{Catalog, Table};
use super::folder::{Folder, INDEX, NEW_CATALOG};
use super::frame::{Frame, Kind, Source};
use super::index::{Index, Schema};
use super::index_cache::IndexCache;
use super::lock::Lock;
use super::open_archives::Handles;
use super::open_archives::Interruption;
use super::options::Caps;
use super::problem::{Problem, ProblemKind, unless_damaged};
use crate::context::{LoadReport, Loan};
use crate::engine::Load;
use crate::error::{Error, ErrorKind, Result};
use crate::file::Loader;
use crate::storage::Open;

/// A game's hook may panic while a lock is held, but never halfway through a change to what it guards.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A record's contents.
#[derive(Clone)]
pub(super) struct Record {
    pub(super) schema: Option<Schema>,
    pub(super) payload: Vec<u8>,
}

impl Record {
    /// A frame for it that has no transaction, id or position yet.
    pub(super) fn frame(&self) -> Frame {
        match &self.schema {
            Some(schema) => Frame { schema: schema.hash, ..Frame::holding(Kind::Typed, &self.payload) },
            None => Frame::holding(Kind::Bytes, &self.payload),
        }
    }

    /// The bytes as they were given, or for a typed record a whole save.
    pub(super) fn into_bytes(self) -> Vec<u8> {
        match self.schema {
            Some(schema) => [&schema.bytes, &self.payload[..]].concat(),
            None => self.payload,
        }
    }

    /// Plain bytes load too, if they are a save or a legacy parser knows them.
    pub(super) fn load<T: Load>(&self, loader: &mut Loader, loans: &[Loan<'_>]) -> Result<(T, LoadReport)> {
        let joined = self.schema.as_ref().map(|schema| [&schema.bytes, &self.payload[..]].concat());
        let (is_plain, bytes) = (joined.is_none(), joined.as_ref().unwrap_or(&self.payload));
        loader.load_bytes(bytes, loans).map_err(|error| match error.kind() {
            ErrorKind::NotASave | ErrorKind::Damaged if is_plain && loader.header_from_bytes(bytes).is_err() => {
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
    pub(super) access: Open,
    pub(super) most_handles: usize,
    table: RwLock<Table>,
    /// The number of the last transaction.
    commit: AtomicU64,
    /// No record has a higher one, which spares rising ids the search through every archive.
    highest_id: AtomicU64,
    pub(super) indexes: Mutex<IndexCache>,
    /// Also held while archives are opened or renamed, so that the two cannot cross.
    pub(super) handles: Mutex<Handles>,
    pub(super) problems: Mutex<Vec<Problem>>,
    /// By an archive's stamp, how many snapshots need its file.
    pub(super) in_snapshots: Mutex<HashMap<u64, usize>>,

    pub(super) interruption: Mutex<Interruption>,
    /// The starts of the regions whose archives have to be cut to their committed length, and synced.
    pub(super) torn: Mutex<BTreeSet<u128>>,
    /// How many transactions the lock file knew of, and the catalog did not.
    pub(super) transactions_missing: u64,
    /// Whether every archive has been examined.
    pub(super) is_examined: AtomicBool,
    /// Why the catalog is known to be out of date. Nothing that it says is then believed.
    stale: Mutex<Option<Problem>>,
}

impl Shared {
    /// A game that never asks for the problems must not pile them up.
    const MOST_PROBLEMS: usize = 1000;

    pub(super) fn new(folder: Folder, identity: Identity, commit: u64, table: Table, access: Open, caps: Caps) -> Self {
        Self {
            folder,
            identity,
            access,
            most_handles: caps.open_files,
            highest_id: table.0.iter().map(|archive| archive.summary.highest_id).max().unwrap_or(0).into(),
            table: RwLock::new(table),
            commit: commit.into(),
            indexes: Mutex::new(IndexCache::new(caps.index_memory)),
            handles: Mutex::default(),
            problems: Mutex::default(),
            in_snapshots: Mutex::default(),
            interruption: Mutex::new(Interruption::None),
            torn: Mutex::default(),
            transactions_missing: 0,
            is_examined: AtomicBool::new(false),
            stale: Mutex::default(),
        }
    }

    /// Takes the catalog's table. `names` are those in the folder.
    pub(super) fn from_catalog(
        folder: Folder,
        catalog: &mut Catalog,
        (held, names): (&Lock, &[String]),
        access: Open,
        caps: Caps,
    ) -> Self {
        let transactions_missing = held.last_commit(&catalog.identity).unwrap_or(0).saturating_sub(catalog.commit);
        let interruption = match catalog.announces_writes {
            _ if transactions_missing > 0 => Interruption::None,
            false => Interruption::Possible,
            true if names.iter().any(|name| name == NEW_CATALOG) => Interruption::Announced,
            true => Interruption::None,
        };
        let (identity, table) = (catalog.identity.clone(), std::mem::take(&mut catalog.table));
        let shared = Self::new(folder, identity, catalog.commit, table, access, caps);
        Self { transactions_missing, interruption: Mutex::new(interruption), ..shared }
    }

    pub(super) fn table(&self) -> RwLockReadGuard<'_, Table> {
        self.table.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn table_mut(&self) -> RwLockWriteGuard<'_, Table> {
        self.table.write().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn commit(&self) -> u64 {
        self.commit.load(Relaxed)
    }

    /// The writer calls it while it holds the table exclusively.
    pub(super) fn publish(&self, commit: u64, highest_id: u64) {
        self.commit.store(commit, Relaxed);
        self.highest_id.fetch_max(highest_id, Relaxed);
    }

    pub(super) fn report(&self, problem: Problem) {
        let mut problems = lock(&self.problems);
        if problems.len() < Self::MOST_PROBLEMS && !problems.contains(&problem) {
            problems.push(problem);
        }
    }

    /// Reports a problem with one archive, and returns it as an error.
    pub(super) fn fail<T>(&self, problem: Problem) -> Result<T> {
        let error = problem.to_archive_error(&self.folder.path);
        self.report(problem);
        self.check_not_stale().and(Err(error))
    }

    /// A survey goes on, so that it can show what else there is.
    pub(super) fn note_stale(&self, problem: Problem) -> Problem {
        if self.access == Open::Write {
            lock(&self.stale).get_or_insert_with(|| problem.clone());
            self.report(problem.clone());
        }
        problem
    }

    pub(super) fn forget_stale(&self) {
        *lock(&self.stale) = None;
    }

    pub(super) fn check_not_stale(&self) -> Result<()> {
        lock(&self.stale).as_ref().map_or(Ok(()), |problem| Err(problem.to_error(&self.folder.path)))
    }

    pub(super) fn load(&self, position: u128, id: u64) -> Result<Option<Record>> {
        let table = self.table();
        let Some((archive, index)) = self.current_at(&table, position)? else { return Ok(None) };
        let Some(frame) = index.record(id).filter(|frame| frame.position == position) else { return Ok(None) };
        Ok(Some(Record { payload: self.payload(archive, frame)?, schema: index.schema_of(frame).cloned() }))
    }

    /// The archive that holds this position, and its [`current_index`](Self::current_index).
    pub(super) fn current_at<'a>(&self, table: &'a Table, position: u128) -> Result<Option<(&'a Archive, Arc<Index>)>> {
        self.check_not_stale()?;
        table.at(position).map(|archive| Ok((archive, self.current_index(archive)?))).transpose()
    }

    /// The index, unless the archive's file has changes that it lacks. Only then may it say that a
    /// record does not exist.
    pub(super) fn current_index(&self, archive: &Archive) -> Result<Arc<Index>> {
        if !archive.is_examined.load(Relaxed)
            && let Some(handle) = unless_damaged(self.handle(archive))?
            && let Some(fault) = handle.fault.as_ref().filter(|fault| fault.is_ahead)
        {
            return self.fail(fault.problem.clone());
        }
        self.index(archive)
    }

    /// Where the record with this id is. `likely` is the first place to look.
    ///
    /// An archive that has lost both its index and its own frames is passed over: none of its
    /// records can be loaded, and it must not stop writes to the rest of the world.
    pub(super) fn position_of(&self, id: u64, likely: Option<u128>) -> Result<Option<u128>> {
        let table = self.table();
        if id > self.highest_id.load(Relaxed) {
            return Ok(None);
        }
        let archives = likely.and_then(|position| table.at(position)).into_iter().chain(&table.0);
        for archive in archives.filter(|archive| archive.summary.may_hold(id)) {
            if lock(&self.indexes).rules_out(archive.id(), id) {
                continue;
            }
            if let Some(frame) = unless_damaged(self.index(archive))?.and_then(|index| index.record(id).copied()) {
                return Ok(Some(frame.position));
            }
        }
        Ok(None)
    }

    pub(super) fn payload(&self, archive: &Archive, frame: &Frame) -> Result<Vec<u8>> {
        /// A larger claim is checked against the file before it is allocated.
        const TRUSTED_LEN: u32 = 1 << 20;

        let mut cause = None;
        let payload = if frame.offset >= archive.written() {
            archive.unwritten_source().payload(frame)?.map(Cow::into_owned)
        } else {
            let handle = self.handle(archive)?;
            if let Some(fault) = &handle.fault {
                if fault.is_ahead {
                    return self.fail(fault.problem.clone().about_record(frame.id));
                }
                cause = Some(fault.problem.clone());
            }
            let size =
                if frame.len > TRUSTED_LEN { self.folder.size(&*handle.file, &archive.name)? } else { frame.end() };
            let payload = Source::file(&*handle.file, size).payload(frame);
            payload.map_err(|error| error.in_file(&self.folder.path.join(&archive.name)))?.map(Cow::into_owned)
        };
        let wrong = || Problem::new(&archive.name, ProblemKind::Damaged, "its checksum is wrong");
        payload.map_or_else(|| self.fail(cause.unwrap_or_else(wrong).about_record(frame.id)), Ok)
    }

    /// What the catalog says is in the archive, whatever its file holds.
    pub(super) fn index(&self, archive: &Archive) -> Result<Arc<Index>> {
        let cached = lock(&self.indexes).get(archive.id());
        if let Some(cached) = cached {
            return cached.or_else(|problem| self.fail(problem));
        }
        let Some(index) = self.load_index(archive)?.map(Arc::new) else {
            let what = "both the archive and its index are damaged, so which of its records are current is unknown";
            let problem = Problem::new(&archive.name, ProblemKind::Damaged, what);
            // A file that is missing or replaced may yet be put back, and is quick to look at again.
            if self.sound_handle(archive).is_ok() {
                lock(&self.indexes).insert_lost(archive.id(), problem.clone());
            }
            return self.fail(problem);
        };
        lock(&self.indexes).insert_stored(archive.id(), Arc::clone(&index));
        Ok(index)
    }

    fn load_index(&self, archive: &Archive) -> Result<Option<Index>> {
        if let Some(index) = self.stored_index(archive)? {
            return Ok(Some(index));
        }
        Ok(self.rebuilt_index(archive)?.inspect(|_| {
            let what = format_args!("the index of {} is damaged; the archive itself tells the same", archive.name);
            self.report(Problem::new(INDEX, ProblemKind::Repairable, what));
            archive.dirty.store(true, Relaxed);
        }))
    }

    pub(super) fn stored_index(&self, archive: &Archive) -> Result<Option<Index>> {
        let Some(file) = self.folder.open(INDEX, Open::Read)? else { return Ok(None) };
        let (source, section) = (Source::file(&*file, self.folder.size(&*file, INDEX)?), archive.section);
        let bytes = source.read(section.offset, section.len as usize);
        let bytes = bytes.map_err(|error| error.in_file(&self.folder.path.join(INDEX)))?;
        bytes.map_or(Ok(None), |bytes| Index::from_section(archive, &bytes))
    }

    pub(super) fn rebuilt_index(&self, archive: &Archive) -> Result<Option<Index>> {
        match unless_damaged(self.sound_handle(archive))? {
            Some(handle) => Index::rebuild(archive, Source::file(&*handle.file, archive.written())),
            None => Ok(None),
        }
    }
}
