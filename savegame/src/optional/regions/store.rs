//! A folder of records.

use std::any::Any;
use std::collections::HashMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

use super::dictionary::Tree;
use super::folder::Folder;
use super::frame::hash;
use super::options::MakeLoader;
use super::shared::{Record, Shared, lock};
use super::writer::Writer;
use super::{ArchiveInfo, Dictionary, Extent, Maintained, Maintenance, Options, Problem, Transaction, survey};
use crate::context::{LoadReport, Loan};
use crate::engine::{Load, Save};
use crate::error::{Error, ErrorKind, Result};
use crate::file::{Lending, Loader, Saver};

/// A world's records, in a folder of append-only archives. See the [module](super) for an example.
///
/// Every write is atomic, and durable when it returns. Share the store between threads by
/// reference or in an `Arc`: writes take turns, and reads go on meanwhile.
pub struct Store<D: Dictionary> {
    pub(super) dictionary: D,
    pub(super) shared: Arc<Shared>,
    writer: Mutex<(Writer, Saver)>,
    /// The thread that holds `writer`, which would wait for itself if it asked again.
    writing_thread: Mutex<Option<ThreadId>>,
    make_loader: MakeLoader,
    idle_loaders: Mutex<Vec<Loader>>,
    /// The records that the loader has refused as too new or another game's: by id, the payload's checksum.
    pub(super) refused: Mutex<HashMap<u64, (u64, ErrorKind)>>,
}

impl<D: Dictionary> Store<D> {
    /// Opens the store in `folder`, or creates both. [`Options`] has the settings.
    ///
    /// # Errors
    ///
    /// - [`ErrorKind::Locked`] if the store is already open.
    /// - [`ErrorKind::Mismatch`] if it was made with another dictionary.
    /// - [`ErrorKind::Damaged`] if its catalog is lost. See [`salvage`](Self::salvage).
    pub fn open(folder: impl AsRef<Path>, dictionary: D) -> Result<Self> {
        Options::new().open(folder, dictionary)
    }

    pub(super) fn open_with(folder: Folder, dictionary: D, options: Options) -> Result<Self> {
        let writer = Writer::open(folder, dictionary.name(), dictionary.root(), options.caps)?;
        Ok(Self {
            dictionary,
            shared: Arc::clone(&writer.shared),
            writer: Mutex::new((writer, options.saver)),
            writing_thread: Mutex::default(),
            make_loader: options.make_loader,
            idle_loaders: Mutex::default(),
            refused: Mutex::default(),
        })
    }

    /// Runs `body`, and commits all of its changes together if it returns `Ok`.
    ///
    /// No other write comes between its loads and its commit. If the commit fails, this store goes
    /// on reading as before it; opened again, it has the transaction wholly or not at all.
    ///
    /// ```
    /// use savegame::regions::{Store, Xy};
    ///
    /// # let temporary = tempfile::tempdir()?;
    /// # let folder = temporary.path();
    /// let store = Store::open(folder, Xy::new())?;
    /// store.save((0, 0), 1, &100u32)?;
    /// store.transaction(|tx| {
    ///     let gold: u32 = tx.load((0, 0), 1)?.unwrap_or(0);
    ///     tx.save((0, 0), 1, &(gold - 30))?;
    ///     tx.save((900, -4), 2, &30u32)
    /// })?;
    /// assert_eq!(store.load((0, 0), 1)?, Some(70u32));
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Whatever `body` returns, or:
    ///
    /// - `Io` if the disk is full or fails. Try again once the cause is gone. After a failed sync, open the
    ///   store again first.
    /// - [`ErrorKind::Damaged`] if an archive is missing or has been replaced, or the catalog is an old one.
    ///   `take_problems` names the file. Put the right one back, or see `mend_archive` and
    ///   [`salvage`](Self::salvage).
    /// - [`ErrorKind::Locked`] if another writer has taken the store, or if this thread is already inside a
    ///   transaction. There, write through the `Transaction`.
    pub fn transaction<R>(&self, body: impl FnOnce(&mut Transaction<'_, D>) -> Result<R>) -> Result<R> {
        self.with_writer(|writer, saver| {
            let mut transaction = Transaction::new(self, saver);
            let result = body(&mut transaction)?;
            writer.commit(&self.dictionary, &transaction.changes).map(|()| result)
        })
    }

    /// Does [`Transaction::save`] alone.
    pub fn save<T: Save + ?Sized>(&self, key: D::Key, id: u64, value: &T) -> Result<()> {
        self.transaction(|tx| tx.save(key, id, value))
    }

    /// Does [`Transaction::save_bytes`] alone.
    pub fn save_bytes(&self, key: D::Key, id: u64, bytes: &[u8]) -> Result<()> {
        self.transaction(|tx| tx.save_bytes(key, id, bytes))
    }

    /// Does [`Transaction::delete`] alone.
    pub fn delete(&self, key: D::Key, id: u64) -> Result<bool> {
        self.transaction(|tx| tx.delete(key, id))
    }

    /// Does [`Transaction::move_to`] alone.
    pub fn move_to(&self, key: D::Key, id: u64) -> Result<bool> {
        self.transaction(|tx| tx.move_to(key, id))
    }

    /// Loads a record through its type's history, or returns `None` if this key has no such record.
    ///
    /// # Errors
    ///
    /// - [`ErrorKind::Damaged`] if the record is not there as it was last saved. `take_problems` names the
    ///   file. Put the right one back, or see `mend_archive`.
    /// - `InvalidValue` if the key is outside the dictionary's world.
    /// - Any error of the loader, such as `TooNew`.
    ///
    /// An error is not a missing record, so do not generate new land in its place.
    pub fn load<T: Load>(&self, key: D::Key, id: u64) -> Result<Option<T>> {
        Lending::to(self).load(key, id)
    }

    /// Loads a record with this loader in place of the store's, and reports what was changed on the way.
    ///
    /// # Errors
    ///
    /// As `load`.
    pub fn load_with<T: Load>(&self, loader: &mut Loader, key: D::Key, id: u64) -> Result<Option<(T, LoadReport)>> {
        Lending::to(self).load_with(loader, key, id)
    }

    /// Lends hooks and adapters a value for one load. To lend to a save, pass it `&Lending::to(&chunk).lend(&value)`.
    pub fn lend<'a, C: Any>(&self, value: &'a C) -> Lending<'a, &Self> {
        Lending::to(self).lend(value)
    }

    /// A record's bytes, or `None` if this key has no such record. Those of a typed record are an
    /// ordinary save.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Damaged`] if the record is not there as it was last saved. `take_problems` names the file.
    /// Put the right one back, or see `mend_archive`.
    pub fn load_bytes(&self, key: D::Key, id: u64) -> Result<Option<Vec<u8>>> {
        Ok(self.shared.load(self.position(&key)?, id)?.map(|record| record.into_bytes()))
    }

    /// The key of the record with this id, wherever in the world it is.
    pub fn key_of(&self, id: u64) -> Result<Option<D::Key>> {
        Ok(self.find(id, None)?.map(|position| self.dictionary.key(position)))
    }

    /// The ids of the records under a key, in ascending order.
    pub fn list(&self, key: D::Key) -> Result<Vec<u64>> {
        let (position, table) = (self.position(&key)?, self.shared.table());
        Ok(self.shared.current_at(&table, position)?.map_or(Vec::new(), |(_, index)| index.ids_at(position).collect()))
    }

    /// The keys and ids of the records between two corners, such as `(-4, -4)..=(4, 4)`, by
    /// position and then id. The corners may lie outside the world. As with any range, the area is
    /// empty if a coordinate of the first corner is above that of the second.
    pub fn list_area(&self, area: RangeInclusive<D::Key>) -> Result<Vec<(D::Key, u64)>> {
        self.list_where(|region| self.dictionary.overlaps(region, &area))
    }

    /// The keys and ids of all records, by position and then id.
    pub fn list_all(&self) -> Result<Vec<(D::Key, u64)>> {
        self.list_where(|_| true)
    }

    /// Splits, merges and compacts archives as [`Maintenance::new`] does. Nothing else does these,
    /// so call it now and then.
    pub fn maintain(&self) -> Result<Maintained> {
        self.maintain_with(Maintenance::new())
    }

    /// Splits, merges and compacts archives by these rules. Each step is atomic.
    ///
    /// # Errors
    ///
    /// As `transaction`. The steps before the failure stand, and no record is lost.
    pub fn maintain_with(&self, rules: Maintenance) -> Result<Maintained> {
        let mut done = Maintained::default();
        loop {
            self.with_writer(|writer, _| writer.maintain(&self.dictionary, &rules, &mut done))?;
            if done.finished || rules.is_one_step() {
                return Ok(done);
            }
        }
    }

    /// The archives, in the order of their regions. This reads no file.
    pub fn archives(&self) -> Vec<ArchiveInfo> {
        survey::archives(&self.shared)
    }

    /// What the store has found wrong with its files since the last call, such as a torn tail that
    /// it dropped. It looks at an archive when it first uses it, and at all of them before its first
    /// write. [`Survey::verify`](super::Survey::verify) reads every record too.
    pub fn take_problems(&self) -> Vec<Problem> {
        std::mem::take(&mut lock(&self.shared.problems))
    }

    /// Closes the store as dropping it does, but tells of a failure. That loses nothing: it leaves
    /// the next [`open`](Self::open) some work.
    pub fn close(self) -> Result<()> {
        lock(&self.writer).0.close()
    }

    fn list_where(&self, wanted: impl Fn(Extent) -> bool) -> Result<Vec<(D::Key, u64)>> {
        self.shared.check_not_stale()?;
        let (table, mut found) = (self.shared.table(), Vec::new());
        for archive in table.0.iter().filter(|archive| wanted(archive.region)) {
            let index = self.shared.current_index(archive)?;
            let records = index.records().filter(|record| wanted(Extent::around(record.position, 0)));
            found.extend(records.map(|record| (self.dictionary.key(record.position), record.id)));
        }
        Ok(found)
    }

    /// Where the record with this id is. Any archive could have it, if that were newer than the catalog.
    pub(super) fn find(&self, id: u64, likely: Option<u128>) -> Result<Option<u128>> {
        self.shared.examine_all()?;
        self.shared.check_not_stale()?;
        self.shared.position_of(id, likely)
    }

    pub(super) fn decode<T: Load>(&self, record: &Record, id: u64, loans: &[Loan<'_>]) -> Result<T> {
        self.with_loader(|loader| self.decode_with(loader, record, id, loans)).map(|(value, _)| value)
    }

    /// Remembers a record that is beyond this build, so that it is not saved over.
    fn decode_with<T: Load>(
        &self,
        loader: &mut Loader,
        record: &Record,
        id: u64,
        loans: &[Loan<'_>],
    ) -> Result<(T, LoadReport)> {
        let loaded = record.load(loader, loans);
        match loaded.as_ref().map_err(Error::kind) {
            Err(kind @ (ErrorKind::TooNew | ErrorKind::WrongGame)) => {
                lock(&self.refused).insert(id, (hash(&record.payload), kind));
            }
            Err(_) => {}
            Ok(_) => _ = lock(&self.refused).remove(&id),
        }
        loaded
    }

    pub(super) fn position(&self, key: &D::Key) -> Result<u128> {
        let position = self.dictionary.position(key)?;
        match self.dictionary.root().contains(position) {
            true => Ok(position),
            false => Err(Error::invalid(format_args!(
                "the position of the key {key:?} has more bits than `Dictionary::bits` allows"
            ))),
        }
    }

    /// For `map_err`.
    pub(super) fn in_record<'a>(&'a self, key: &'a D::Key, id: u64) -> impl Fn(Error) -> Error + 'a {
        move |error| error.while_doing(format_args!("in record {id} at {key:?}")).in_file(&self.shared.folder.path)
    }

    pub(super) fn with_loader<R>(&self, load: impl FnOnce(&mut Loader) -> R) -> R {
        let idle = lock(&self.idle_loaders).pop();
        let mut loader = idle.unwrap_or_else(&self.make_loader);
        let result = load(&mut loader);
        lock(&self.idle_loaders).push(loader);
        result
    }

    pub(super) fn with_writer<R>(&self, write: impl FnOnce(&mut Writer, &mut Saver) -> Result<R>) -> Result<R> {
        struct Turn<'a>(&'a Mutex<Option<ThreadId>>);
        impl Drop for Turn<'_> {
            fn drop(&mut self) {
                *lock(self.0) = None;
            }
        }

        let this_thread = Some(thread::current().id());
        if *lock(&self.writing_thread) == this_thread {
            let message = "this thread is inside a transaction; write through the `Transaction`, not the `Store`";
            return Err(Error::new(ErrorKind::Locked, message));
        }
        let (writer, saver) = &mut *lock(&self.writer);
        *lock(&self.writing_thread) = this_thread;
        let _turn = Turn(&self.writing_thread);
        write(writer, saver)
    }
}

impl<D: Dictionary> Lending<'_, &Store<D>> {
    /// Does [`Store::load`].
    pub fn load<T: Load>(&self, key: D::Key, id: u64) -> Result<Option<T>> {
        let store = self.to;
        let Some(record) = store.shared.load(store.position(&key)?, id)? else { return Ok(None) };
        store.decode(&record, id, &self.loans).map(Some).map_err(store.in_record(&key, id))
    }

    /// Does [`Store::load_with`].
    pub fn load_with<T: Load>(&self, loader: &mut Loader, key: D::Key, id: u64) -> Result<Option<(T, LoadReport)>> {
        let store = self.to;
        let Some(record) = store.shared.load(store.position(&key)?, id)? else { return Ok(None) };
        store.decode_with(loader, &record, id, &self.loans).map(Some).map_err(store.in_record(&key, id))
    }
}

impl<D: Dictionary> Drop for Store<D> {
    fn drop(&mut self) {
        // Everything committed is already durable.
        let _ = lock(&self.writer).0.close();
    }
}

impl<D: Dictionary> fmt::Debug for Store<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store").field("folder", &self.shared.folder.path).finish_non_exhaustive()
    }
}
