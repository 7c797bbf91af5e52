//! Reading and checking a store without the game's code, and without changing it.

use std::collections::HashSet;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::archive::{Archive, SIGNATURE, Summary};
use super::catalog::Retired;
use super::folder::{Folder, INDEX};
use super::frame::{Kind, Source};
use super::index::Index;
use super::lock::Lock;
use super::open_archives::Handle;
use super::options::Caps;
use super::problem::unless_damaged;
use super::shared::{Record, Shared, lock};
use super::{Extent, Options, Problem, ProblemKind};
use crate::error::{Error, ErrorKind, Result};
use crate::storage::Open;

/// An archive, as the store's catalog describes it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ArchiveInfo {
    /// The file's name in the store's folder.
    pub name: String,
    /// The positions that it holds.
    pub region: Extent,
    /// How many current records it has.
    pub records: u64,
    /// The bytes that it needs: its start, its schemas and its current records.
    pub live_bytes: u64,
    /// The bytes of replaced and deleted records and of unused schemas, which compacting frees.
    pub wasted_bytes: u64,
}

/// A current record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RecordInfo {
    /// Its id.
    pub id: u64,
    /// Its key's position, which [`Dictionary::key`](super::Dictionary::key) turns back into the key.
    pub position: u128,
    /// Its size as stored, without its framing or schema.
    pub len: u64,
    /// Whether it was saved as a value, so that its bytes are an ordinary save.
    pub typed: bool,
}

/// A store opened for reading alone, with no dictionary. It writes nothing, and shows a store that
/// crashed as the next [`Store::open`](super::Store::open) will leave it.
///
/// ```
/// use savegame::regions::{Store, Survey, Xy};
///
/// # let temporary = tempfile::tempdir()?;
/// # let folder = temporary.path();
/// Store::open(folder, Xy::new())?.save((5, 5), 1, "moss")?;
///
/// let survey = Survey::open(folder)?;
/// assert_eq!(survey.verify()?, []);
/// for archive in survey.archives() {
///     for record in survey.records(&archive)? {
///         assert_eq!(savegame::from_bytes::<String>(&survey.read(&record)?)?, "moss");
///     }
/// }
/// # Ok::<(), savegame::Error>(())
/// ```
pub struct Survey {
    shared: Shared,
    retired: Vec<Retired>,
    catalog_problems: Vec<Problem>,
    _lock: Lock,
}

impl Survey {
    /// Opens the store in `folder`, and holds its lock so that nothing changes meanwhile.
    ///
    /// # Errors
    ///
    /// - [`ErrorKind::NotFound`] if there is no store.
    /// - [`ErrorKind::Locked`] if it is open. Close it first.
    /// - [`ErrorKind::Damaged`] if its catalog is lost. `Store::salvage` works without one.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Options::new().survey(folder)
    }

    pub(super) fn open_with(folder: Folder, caps: Caps) -> Result<Self> {
        let held = Lock::for_reading(&folder)?;
        let Some(mut catalog) = folder.catalog()? else {
            folder.check_has_no_store()?;
            return Err(no_store(&folder));
        };
        let names = folder.names()?;
        let shared = Shared::from_catalog(folder, &mut catalog, (&held, &names), Open::Read, caps);
        catalog.problems.extend(shared.rollback());
        catalog.problems.extend(shared.newer_archives(&names)?);
        Ok(Self { shared, retired: catalog.retired, catalog_problems: catalog.problems, _lock: held })
    }

    /// The [name](super::Dictionary::name) of the store's dictionary, such as `xy-65536` for
    /// [`Xy::with_side(65536)`](super::Xy::with_side) or `planets-256`.
    pub fn dictionary(&self) -> &str {
        &self.shared.identity.dictionary
    }

    /// The archives, in the order of their regions.
    pub fn archives(&self) -> Vec<ArchiveInfo> {
        archives(&self.shared)
    }

    /// An archive's records, by position and then id.
    pub fn records(&self, archive: &ArchiveInfo) -> Result<Vec<RecordInfo>> {
        let table = self.shared.table();
        let archive = table.at(archive.region.start()).ok_or_else(|| self.lacks(&archive.name))?;
        let index = self.shared.index(archive)?;
        let records = index.records().map(|frame| RecordInfo {
            id: frame.id,
            position: frame.position,
            len: frame.len.into(),
            typed: frame.kind == Kind::Typed,
        });
        Ok(records.collect())
    }

    /// A record's bytes, as [`Store::load_bytes`](super::Store::load_bytes) gives them.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Damaged`] if the record is not there as it was last saved.
    pub fn read(&self, record: &RecordInfo) -> Result<Vec<u8>> {
        let found = self.shared.load(record.position, record.id)?;
        found.map(Record::into_bytes).ok_or_else(|| self.lacks(format_args!("record {}", record.id)))
    }

    /// Checks every checksum in the store, and returns all that is wrong. Each record that cannot
    /// be loaded has a problem of its own.
    pub fn verify(&self) -> Result<Vec<Problem>> {
        let (shared, mut problems) = (&self.shared, self.catalog_problems.clone());
        let (table, mut ids) = (shared.table(), HashSet::new());
        for archive in &table.0 {
            self.verify_archive(archive, &mut ids, &mut problems)?;
        }
        let in_use: HashSet<&str> = table.0.iter().map(|archive| &*archive.name).collect();
        for name in shared.folder.names()?.iter().filter(|name| name.ends_with(".sav") && !in_use.contains(&***name)) {
            let start = shared.folder.start_of(name)?;
            let is_reported = self.catalog_problems.iter().any(|problem| problem.file == *name);
            if !is_reported && start.is_some_and(|start| !self.retired.iter().any(|file| file.stamp == start.stamp)) {
                problems.push(Problem::stray(name));
            }
        }
        Ok(problems)
    }

    /// The archives that are missing, replaced or damaged at their start. This reads no record.
    #[cfg(feature = "cli")]
    pub(crate) fn unusable_archives(&self) -> Result<Vec<Problem>> {
        let mut problems: Vec<Problem> = self.catalog_problems.iter().filter(|it| it.is_damage()).cloned().collect();
        for archive in &self.shared.table().0 {
            problems.extend(self.open_afresh(archive)?.1.into_iter().filter(Problem::is_damage));
        }
        Ok(problems)
    }

    /// Opening a file reports what is wrong with it as a whole.
    fn open_afresh(&self, archive: &Archive) -> Result<(Option<Arc<Handle>>, Vec<Problem>)> {
        let shared = &self.shared;
        shared.close(archive);
        lock(&shared.problems).clear();
        let handle = unless_damaged(shared.handle(archive))?;
        Ok((handle, std::mem::take(&mut *lock(&shared.problems))))
    }

    fn verify_archive(&self, archive: &Archive, ids: &mut HashSet<u64>, problems: &mut Vec<Problem>) -> Result<()> {
        let shared = &self.shared;
        let damage = |what: fmt::Arguments<'_>| Problem::new(&archive.name, ProblemKind::Damaged, what);
        let (handle, mut of_file) = self.open_afresh(archive)?;
        let fault = of_file.iter().find(|problem| problem.is_damage()).cloned();
        problems.append(&mut of_file);

        let index = match shared.stored_index(archive)? {
            None => {
                let rebuilt = shared.rebuilt_index(archive)?;
                let kind = if rebuilt.is_some() { ProblemKind::Repairable } else { ProblemKind::Damaged };
                problems.push(Problem::new(INDEX, kind, format_args!("the index of {} is damaged", archive.name)));
                rebuilt
            }
            stored => stored,
        };
        if let Some(handle) = handle.filter(|handle| handle.fault.is_none()) {
            let file = Source::file(&*handle.file, archive.written());
            let ranges = damaged_ranges(archive, file, index.as_ref())?;
            problems.extend(ranges.iter().map(|(from, to)| damage(format_args!("bytes {from} to {to} are damaged"))));
        }
        for record in index.iter().flat_map(Index::records) {
            if unless_damaged(shared.payload(archive, record))?.is_none() {
                let cause = fault.clone().unwrap_or_else(|| damage(format_args!("its checksum is wrong")));
                problems.push(cause.about_record(record.id));
            }
            if !ids.insert(record.id) {
                problems.push(damage(format_args!("record {} is in another archive too", record.id)));
            }
        }
        Ok(())
    }

    fn lacks(&self, what: impl fmt::Display) -> Error {
        Error::new(ErrorKind::NotFound, format_args!("the store has no {what}")).in_file(&self.shared.folder.path)
    }
}

impl fmt::Debug for Survey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Survey").field("folder", &self.shared.folder.path).finish_non_exhaustive()
    }
}

/// Where an archive is damaged, apart from its current records' payloads.
fn damaged_ranges(archive: &Archive, file: Source<'_>, index: Option<&Index>) -> Result<Vec<(u64, u64)>> {
    let (mut ranges, mut digest) = (Vec::new(), Summary::EMPTY.digest);
    for (source, mut end) in [(file, SIGNATURE.len() as u64), (archive.unwritten_source(), archive.written())] {
        let mut frames = source.frames(end);
        while let Some(frame) = frames.next()? {
            if frame.offset > end {
                ranges.push((end, frame.offset));
            }
            let is_current = index.is_some_and(|index| index.record(frame.id) == Some(&frame));
            if !is_current && source.payload(&frame)?.is_none() {
                ranges.push((frame.payload_offset(), frame.end()));
            }
            (end, digest) = (frame.end(), digest.wrapping_add(frame.check));
        }
        if end < source.end() {
            ranges.push((end, source.end()));
        }
    }
    if ranges.is_empty() && digest != archive.summary.digest {
        ranges.push((0, archive.summary.length));
    }
    Ok(ranges)
}

pub(super) fn no_store(folder: &Folder) -> Error {
    Error::new(ErrorKind::NotFound, "there is no store in this folder").in_file(&folder.path)
}

pub(super) fn archives(shared: &Shared) -> Vec<ArchiveInfo> {
    let describe = |Archive { name, region, summary, .. }: &Archive| ArchiveInfo {
        name: name.clone(),
        region: *region,
        records: summary.records,
        live_bytes: summary.live + summary.overhead,
        wasted_bytes: summary.wasted(),
    };
    shared.table().0.iter().map(describe).collect()
}
