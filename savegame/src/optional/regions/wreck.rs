//! Finding the last readable version of each record in files that are damaged or out of date.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::archive::{Archive, SIGNATURE, Start, stamp_of_temporary};
use super::catalog::{Appended, CATALOG, Catalog};
use super::folder::{File, Folder};
use super::frame::{Frame, Kind, Source};
use super::index::{Index, Schema};
use super::lock::Lock;
use super::open_archives::Interruption;
use super::options::Caps;
use super::problem::unless_damaged;
use super::shared::{Record, Shared, lock};
use super::survey::no_store;
use crate::error::Result;
use crate::storage::Open;
use crate::wire::Input;

/// A record to look for.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    /// Its last known version.
    pub(super) last: Frame,
    /// Whether an index says that this is the current one.
    is_confirmed: bool,
}

/// Somewhere that frames were found.
enum Origin {
    File(String),
    /// Bytes from the catalog, and their offset in their archive.
    Journal(u64, Vec<u8>),
}

/// Every frame that a damaged store still has.
pub(super) struct Wreck {
    folder: Folder,
    origins: Vec<Origin>,
    /// By id: each record and deletion, and its origin.
    versions: BTreeMap<u64, Vec<(Frame, usize)>>,
    schemas: HashMap<u64, Schema>,
    /// The last file read, with its place and size.
    open: Option<(usize, File, u64)>,
    /// How many more records the catalog counts than were found.
    unnamed: u64,
}

impl Wreck {
    fn new(folder: Folder) -> Self {
        Self { folder, origins: Vec::new(), versions: BTreeMap::new(), schemas: HashMap::new(), open: None, unnamed: 0 }
    }

    /// A report that no record has been added to yet.
    pub(super) fn report<K>(&self) -> Salvaged<K> {
        let (outdated, unconfirmed, lost) = Default::default();
        Salvaged { intact: 0, outdated, unconfirmed, lost, lost_unnamed: self.unnamed }
    }

    /// `wanted` is in the order of positions.
    fn count_unnamed(&mut self, archive: &Archive, wanted: &[Wanted]) {
        let from = &wanted[wanted.partition_point(|it| it.last.position < archive.region.start())..];
        let found = from.partition_point(|it| it.last.position <= archive.region.last());
        self.unnamed = self.unnamed.saturating_add(archive.summary.records.saturating_sub(found as u64));
    }

    /// Searches a whole store. Also returns its records, by position and then id.
    pub(super) fn of_store(folder: Folder, held: &Lock, dictionary: &str) -> Result<(Self, Vec<Wanted>)> {
        let file = folder.open(CATALOG, Open::Read)?;
        let bytes = file.map_or(Ok(None), |file| unless_damaged(folder.read_catalog(&*file)))?;
        let mut catalog = bytes.as_ref().map_or(Ok(None), |bytes| unless_damaged(Catalog::parse(bytes)))?;
        let identity = catalog.as_ref().map(|catalog| &catalog.identity);
        identity.map_or(Ok(()), |it| it.check_dictionary(dictionary)).map_err(|error| error.in_file(&folder.path))?;

        let (mut wreck, names) = (Self::new(folder.clone()), folder.names()?);
        for name in names.iter().filter(|name| name.ends_with(".sav") || stamp_of_temporary(name).is_some()) {
            wreck.search_file(name, |start| match (start, identity) {
                (Some(start), Some(identity)) => Ok(start.store == *identity),
                (Some(start), None) => start.store.check_dictionary(dictionary).map(|()| true),
                (None, _) => Ok(true),
            })?;
        }
        if bytes.is_none() && wreck.origins.is_empty() {
            return Err(no_store(&folder));
        }
        if let (None, Some(bytes)) = (&catalog, &bytes) {
            wreck.search_broken_catalog(Source::memory(0, bytes))?;
        }
        let open = |catalog| Shared::from_catalog(folder, catalog, (held, &names), Open::Read, Caps::ONE_ARCHIVE);
        let Some(shared) = catalog.as_mut().map(open) else {
            let wanted = wreck.wanted(Vec::new(), |_| Ok(true))?;
            return Ok((wreck, wanted));
        };

        // A catalog that is older than the archives knows less than they do.
        let is_stale = wreck.is_ahead_of(&shared) || !shared.newer_archives(&names)?.is_empty();
        let (table, mut confirmed, mut unindexed) = (shared.table(), Vec::new(), HashSet::new());
        for archive in &table.0 {
            wreck.search_journal(archive.written(), &archive.unwritten)?;
            match unless_damaged(shared.index(archive))?.filter(|_| !is_stale) {
                Some(index) => confirmed.extend(wreck.search_index(archive, &index)),
                None => _ = unindexed.insert(archive.id()),
            }
        }
        let is_unindexed = |position| table.at(position).is_some_and(|archive| unindexed.contains(&archive.id()));
        let wanted = wreck.wanted(confirmed, |newest| Ok(is_stale || is_unindexed(newest.position)))?;
        table.0.iter().filter(|_| !is_stale).for_each(|archive| wreck.count_unnamed(archive, &wanted));
        Ok((wreck, wanted))
    }

    /// Searches one archive of an open store, and any unused file that holds some of its region.
    pub(super) fn of_archive(folder: Folder, shared: &Shared, archive: &Archive) -> Result<(Self, Vec<Wanted>)> {
        let (mut wreck, table, region) = (Self::new(folder.clone()), shared.table(), archive.region);
        let others: HashSet<&str> = table.0.iter().map(|it| &*it.name).filter(|name| *name != archive.name).collect();
        for name in folder.names()?.iter().filter(|name| name.ends_with(".sav") && !others.contains(&***name)) {
            wreck.search_file(name, |start| {
                Ok(start.map_or(*name == archive.name, |start| {
                    let overlaps = start.region.contains(region.start()) || region.contains(start.region.start());
                    start.store == shared.identity && overlaps
                }))
            })?;
        }
        wreck.search_journal(archive.written(), &archive.unwritten)?;
        let index = unless_damaged(shared.index(archive))?;
        let confirmed = index.as_ref().map(|index| wreck.search_index(archive, index)).unwrap_or_default();
        let wanted = wreck.wanted(confirmed, |newest| {
            Ok(index.is_none() && region.contains(newest.position) && shared.position_of(newest.id, None)?.is_none())
        })?;
        wreck.count_unnamed(archive, &wanted);
        Ok((wreck, wanted))
    }

    /// The newest readable version of a record, if there is one. `report` gets which that was.
    pub(super) fn recover<K>(&mut self, wanted: Wanted, key: K, report: &mut Salvaged<K>) -> Result<Option<Record>> {
        let (found, name) = (self.best_version(&wanted.last)?, (key, wanted.last.id));
        match found {
            Some((_, true)) if wanted.is_confirmed => report.intact += 1,
            Some((_, true)) => report.unconfirmed.push(name),
            Some((_, false)) => report.outdated.push(name),
            None => report.lost.push(name),
        }
        Ok(found.map(|(record, _)| record))
    }

    /// Whether a file has frames from after the catalog, other than those of a write that was interrupted.
    fn is_ahead_of(&self, shared: &Shared) -> bool {
        let is_interrupted = *lock(&shared.interruption) != Interruption::None;
        self.versions.values().flatten().any(|(frame, origin)| {
            let is_temporary =
                matches!(&self.origins[*origin], Origin::File(name) if stamp_of_temporary(name).is_some());
            frame.commit > shared.commit() + u64::from(is_interrupted || is_temporary)
        })
    }

    fn search_file(&mut self, name: &str, is_wanted: impl Fn(Option<Start>) -> Result<bool>) -> Result<()> {
        let Some(file) = self.folder.open_listed(name)? else { return Ok(()) };
        let size = self.folder.size(&*file, name)?;
        if is_wanted(Start::read(&*file, size)?)? {
            self.search_origin(Origin::File(name.to_owned()), Source::file(&*file, size), SIGNATURE.len() as u64)?;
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
        self.search_origin(Origin::Journal(offset, bytes.to_vec()), Source::memory(offset, bytes), offset)
    }

    fn search_origin(&mut self, origin: Origin, source: Source<'_>, offset: u64) -> Result<()> {
        let mut frames = source.frames(offset);
        while let Some(frame) = frames.next()? {
            if frame.is_record() || frame.kind == Kind::Deletion {
                self.versions.entry(frame.id).or_default().push((frame, self.origins.len()));
            } else if let (Kind::Schema, Some(bytes)) = (frame.kind, source.payload(&frame)?) {
                self.schemas.insert(frame.hash, Schema::new(&bytes));
            }
        }
        self.origins.push(origin);
        Ok(())
    }

    /// Returns the index's records. It can find a payload whose own head is damaged.
    fn search_index(&mut self, archive: &Archive, index: &Index) -> Vec<Frame> {
        self.schemas.extend(index.schemas().map(|schema| (schema.hash, schema.clone())));
        index.records().for_each(|frame| self.versions.entry(frame.id).or_default().push((*frame, self.origins.len())));
        self.origins.push(Origin::File(archive.name.clone()));
        index.records().copied().collect()
    }

    /// Where an index is left, it says what is current. Elsewhere the newest frame has to, if it `counts`.
    fn wanted(&mut self, confirmed: Vec<Frame>, counts: impl Fn(&Frame) -> Result<bool>) -> Result<Vec<Wanted>> {
        let mut wanted: HashMap<u64, Wanted> =
            confirmed.into_iter().map(|last| (last.id, Wanted { last, is_confirmed: true })).collect();
        for (&id, versions) in &mut self.versions {
            // Newest first. A move is a deletion and a record with one number.
            versions.sort_by_key(|(frame, _)| std::cmp::Reverse((frame.commit, frame.is_record())));
            if let Some(&(last, _)) = versions.first().filter(|(newest, _)| newest.is_record())
                && counts(&last)?
            {
                wanted.entry(id).or_insert(Wanted { last, is_confirmed: false });
            }
        }
        let mut wanted: Vec<Wanted> = wanted.into_values().collect();
        wanted.sort_unstable_by_key(|wanted| (wanted.last.position, wanted.last.id));
        Ok(wanted)
    }

    /// The newest readable version up to `last`, and whether it is the same as that.
    fn best_version(&mut self, last: &Frame) -> Result<Option<(Record, bool)>> {
        let is_same = |frame: &Frame| (frame.kind, frame.schema, frame.hash) == (last.kind, last.schema, last.hash);
        let mut versions = self.versions.remove(&last.id).unwrap_or_default();
        versions.retain(|(frame, _)| frame.is_record() && (is_same(frame) || frame.commit < last.commit));
        versions.sort_by_key(|(frame, _)| !is_same(frame));
        for (frame, origin) in versions {
            let schema = self.schemas.get(&frame.schema).filter(|_| frame.kind == Kind::Typed).cloned();
            if schema.is_some() == (frame.kind == Kind::Typed)
                && let Some(payload) = self.payload(&frame, origin)?
            {
                return Ok(Some((Record { schema, payload }, is_same(&frame))));
            }
        }
        Ok(None)
    }

    fn payload(&mut self, frame: &Frame, origin: usize) -> Result<Option<Vec<u8>>> {
        let source = match &self.origins[origin] {
            Origin::Journal(offset, bytes) => Source::memory(*offset, bytes),
            Origin::File(name) => {
                let (_, file, size) = match self.open.take().filter(|(open, _, _)| *open == origin) {
                    Some(open) => self.open.insert(open),
                    None => {
                        let Some(file) = self.folder.open(name, Open::Read)? else { return Ok(None) };
                        let size = self.folder.size(&*file, name)?;
                        self.open.insert((origin, file, size))
                    }
                };
                Source::file(&**file, *size)
            }
        };
        Ok(source.payload(frame)?.map(|payload| payload.into_owned()))
    }
}

/// What [`salvage`](crate::regions::Store::salvage) or [`mend_archive`](crate::regions::Store::mend_archive) copied, and what it could not. Records are given by key and id.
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
    /// How many more records are lost, at least, whose keys and ids went with `store.index`.
    pub lost_unnamed: u64,
}
