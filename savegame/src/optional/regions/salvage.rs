//! Copying what is left of a damaged store into a new one.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use super::archive::{Identity, SIGNATURE, Start, stamp_of_temporary};
use super::catalog::{Appended, CATALOG, Catalog};
use super::commit::{Change, Changes};
use super::dictionary::Tree;
use super::folder::{File, Folder};
use super::forgiving::Forgiving;
use super::frame::{Frame, Kind, Source};
use super::index::Schema;
use super::problem::unless_damaged;
use super::shared::{Record, Shared};
use super::survey::no_store;
use super::{Dictionary, Maintained, Maintenance, Store};
use crate::error::{Error, Result};
use crate::storage::Open;
use crate::wire::Input;

/// How much is held in memory before it is committed to the new store.
const BATCH: usize = 32 << 20;

/// What [`Store::salvage`] copied, and what it could not. Records are given by key and id.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Salvaged<K> {
    /// How many records were copied just as they were last committed.
    pub intact: u64,
    /// Records whose last version is gone, and of which an earlier one was copied, under the key
    /// that it had last.
    pub outdated: Vec<(K, u64)>,
    /// Records copied from the newest version found, with no catalog or index left to confirm that
    /// it is the last, that it was committed, or that the record was not deleted since.
    pub unconfirmed: Vec<(K, u64)>,
    /// Records that are known to have existed, and of which no version is left.
    pub lost: Vec<(K, u64)>,
}

impl<D: Dictionary> Store<D> {
    /// Fills this store, which must be empty, with all that can be read of the one in `damaged`.
    /// That one is not changed, and needs no catalog. A sector that the disk cannot read counts as damage.
    ///
    /// ```
    /// use savegame::regions::{Store, Xy};
    ///
    /// # let temporary = tempfile::tempdir()?;
    /// # let (old, new) = (temporary.path().join("old"), temporary.path().join("new"));
    /// Store::open(&old, Xy::new())?.save((1, 2), 7, "a chest")?;
    /// std::fs::remove_file(old.join("store.catalog"))?;
    /// assert!(Store::open(&old, Xy::new()).is_err());
    ///
    /// let store = Store::open(&new, Xy::new())?;
    /// assert_eq!(store.salvage(&old)?.unconfirmed, [((1, 2), 7)]);
    /// assert_eq!(store.load::<String>((1, 2), 7)?.unwrap(), "a chest");
    /// # Ok::<(), savegame::Error>(())
    /// ```
    pub fn salvage(&self, damaged: impl AsRef<Path>) -> Result<Salvaged<D::Key>> {
        let storage = Arc::new(Forgiving(Arc::clone(&self.shared.folder.storage)));
        let folder = Folder { storage, path: damaged.as_ref().to_owned() };
        self.with_writer(|writer, _| {
            if self.archives().iter().any(|archive| archive.records > 0) {
                let message = "this store has records; salvage into a new one, so that nothing is overwritten";
                return Err(Error::invalid(message).in_file(&self.shared.folder.path));
            }
            let _held = folder.lock_for_reading()?;
            let (mut wreck, mut wanted) = Wreck::search(folder, &self.dictionary.name())?;
            wanted.retain(|(frame, _)| self.dictionary.root().contains(frame.position));
            wanted.sort_unstable_by_key(|(frame, _)| (frame.position, frame.id));

            let mut report = Salvaged { intact: 0, outdated: Vec::new(), unconfirmed: Vec::new(), lost: Vec::new() };
            let (mut changes, mut held, mut wanted) = (Changes::new(), 0, wanted.into_iter());
            while let Some((last, is_confirmed)) = wanted.next() {
                let (found, name) = (wreck.best_version(&last)?, (self.dictionary.key(last.position), last.id));
                match found {
                    Some((_, true)) if is_confirmed => report.intact += 1,
                    Some((_, true)) => report.unconfirmed.push(name),
                    Some((_, false)) => report.outdated.push(name),
                    None => report.lost.push(name),
                }
                if let Some((record, _)) = found {
                    held += record.payload.len() + size_of::<Change>();
                    changes.insert(last.id, Change { from: None, to: Some((last.position, record)) });
                }
                if held >= BATCH || wanted.len() == 0 {
                    writer.commit(&self.dictionary, &std::mem::take(&mut changes))?;
                    let mut done = Maintained::default();
                    while !done.finished {
                        writer.maintain(&self.dictionary, &Maintenance::new(), &mut done)?;
                    }
                    held = 0;
                }
            }
            Ok(report)
        })
    }
}

/// Somewhere that frames were found.
enum Place {
    File(String),
    /// Bytes from the catalog, and their offset in their archive.
    Journal(u64, Vec<u8>),
}

/// Every frame that a damaged store still has.
struct Wreck {
    folder: Folder,
    places: Vec<Place>,
    /// By id: each record and deletion, and its place.
    versions: BTreeMap<u64, Vec<(Frame, usize)>>,
    schemas: HashMap<u64, Schema>,
    /// The last file read, with its place and size.
    open: Option<(usize, File, u64)>,
}

impl Wreck {
    /// Also returns the last known version of each record, and whether an index confirms it.
    fn search(folder: Folder, dictionary: &str) -> Result<(Self, Vec<(Frame, bool)>)> {
        let file = folder.open(CATALOG, Open::Read)?;
        let bytes = file.map_or(Ok(None), |file| unless_damaged(folder.read_catalog(&*file)))?;
        let catalog = bytes.as_ref().map_or(Ok(None), |bytes| unless_damaged(Catalog::parse(bytes)))?;
        let identity = catalog.as_ref().map(|catalog| &catalog.identity);
        identity.map_or(Ok(()), |it| it.check_dictionary(dictionary)).map_err(|error| error.in_file(&folder.path))?;

        let (versions, schemas, places) = Default::default();
        let mut wreck = Self { folder, places, versions, schemas, open: None };
        wreck.search_files(identity, dictionary)?;
        if bytes.is_none() && wreck.places.is_empty() {
            return Err(no_store(&wreck.folder));
        }
        let archives = catalog.iter().flat_map(|catalog| &catalog.table.0);
        for archive in archives.filter(|archive| !archive.unwritten.is_empty()) {
            wreck.search_journal(archive.written(), &archive.unwritten)?;
        }
        if let (None, Some(bytes)) = (&catalog, &bytes) {
            wreck.search_broken_catalog(Source::memory(0, bytes))?;
        }
        // A catalog that is older than the archives knows less than they do.
        let newest = wreck.versions.values().flatten().map(|(frame, _)| frame.commit).max().unwrap_or(0);
        let wanted = wreck.last_versions(catalog.filter(|catalog| newest <= catalog.commit + 1))?;
        Ok((wreck, wanted))
    }

    fn search_files(&mut self, identity: Option<&Identity>, dictionary: &str) -> Result<()> {
        let folder = self.folder.clone();
        for name in folder.names()? {
            if !name.ends_with(".sav") && stamp_of_temporary(&name).is_none() {
                continue;
            }
            let Some(file) = folder.open_listed(&name)? else { continue };
            let size = folder.size(&*file, &name)?;
            match (Start::read(&*file, size)?, identity) {
                (Some(start), Some(identity)) if start.store != *identity => continue,
                (Some(start), None) => start.store.check_dictionary(dictionary)?,
                _ => {}
            }
            self.search_place(Place::File(name), Source::file(&*file, size), SIGNATURE.len() as u64)?;
        }
        Ok(())
    }

    fn search_broken_catalog(&mut self, catalog: Source<'_>) -> Result<()> {
        let mut frames = catalog.frames(0);
        while let Some(frame) = frames.next()? {
            let Some(payload) = catalog.payload(&frame)?.filter(|_| frame.kind == Kind::Transaction) else { continue };
            let mut input = Input(&payload);
            while let Ok(appended) = Appended::parse(&mut input) {
                self.search_journal(appended.offset(), appended.bytes)?;
            }
        }
        Ok(())
    }

    fn search_journal(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.search_place(Place::Journal(offset, bytes.to_vec()), Source::memory(offset, bytes), offset)
    }

    fn search_place(&mut self, place: Place, source: Source<'_>, offset: u64) -> Result<()> {
        let mut frames = source.frames(offset);
        while let Some(frame) = frames.next()? {
            if frame.is_record() || frame.kind == Kind::Deletion {
                self.versions.entry(frame.id).or_default().push((frame, self.places.len()));
            } else if let (Kind::Schema, Some(bytes)) = (frame.kind, source.payload(&frame)?) {
                self.schemas.insert(frame.hash, Schema::new(&bytes));
            }
        }
        self.places.push(place);
        Ok(())
    }

    /// Where an index is left, it says what is current. Elsewhere the newest frame has to.
    fn last_versions(&mut self, catalog: Option<Catalog>) -> Result<Vec<(Frame, bool)>> {
        let mut last = HashMap::new();
        let shared =
            catalog.map(|it| Shared::new(self.folder.clone(), it.identity, it.commit, it.table, Open::Read, 1));
        if let Some(shared) = &shared {
            for archive in &shared.table().0 {
                let Some(index) = unless_damaged(shared.index(archive))? else { continue };
                self.schemas.extend(index.schemas().map(|schema| (schema.hash, schema.clone())));
                for frame in index.records() {
                    last.insert(frame.id, (*frame, true));
                    // The index can find a payload whose own head is damaged.
                    self.versions.entry(frame.id).or_default().push((*frame, self.places.len()));
                }
                self.places.push(Place::File(archive.name.clone()));
            }
        }
        let is_unindexed = |position| {
            let Some(shared) = &shared else { return true };
            shared.table().at(position).is_some_and(|archive| shared.index(archive).is_err())
        };
        for (&id, versions) in &mut self.versions {
            // Newest first. A move is a deletion and a record with one number.
            versions.sort_by_key(|(frame, _)| std::cmp::Reverse((frame.commit, frame.is_record())));
            if let Some((newest, _)) = versions.first().filter(|(it, _)| it.is_record() && is_unindexed(it.position)) {
                last.entry(id).or_insert((*newest, false));
            }
        }
        Ok(last.into_values().collect())
    }

    /// The newest readable version up to `last`, and whether it is the same as that.
    fn best_version(&mut self, last: &Frame) -> Result<Option<(Record, bool)>> {
        let is_same = |frame: &Frame| (frame.kind, frame.schema, frame.hash) == (last.kind, last.schema, last.hash);
        let mut versions = self.versions.remove(&last.id).unwrap_or_default();
        versions.retain(|(frame, _)| frame.is_record() && (is_same(frame) || frame.commit < last.commit));
        versions.sort_by_key(|(frame, _)| !is_same(frame));
        for (frame, place) in versions {
            let schema = self.schemas.get(&frame.schema).filter(|_| frame.kind == Kind::Typed).cloned();
            if schema.is_some() == (frame.kind == Kind::Typed)
                && let Some(payload) = self.payload(&frame, place)?
            {
                return Ok(Some((Record { schema, payload }, is_same(&frame))));
            }
        }
        Ok(None)
    }

    fn payload(&mut self, frame: &Frame, place: usize) -> Result<Option<Vec<u8>>> {
        let source = match &self.places[place] {
            Place::Journal(offset, bytes) => Source::memory(*offset, bytes),
            Place::File(name) => {
                let (_, file, size) = match self.open.take().filter(|(open, _, _)| *open == place) {
                    Some(open) => self.open.insert(open),
                    None => {
                        let Some(file) = self.folder.open(name, Open::Read)? else { return Ok(None) };
                        let size = self.folder.size(&*file, name)?;
                        self.open.insert((place, file, size))
                    }
                };
                Source::file(&**file, *size)
            }
        };
        Ok(source.payload(frame)?.map(|payload| payload.into_owned()))
    }
}
