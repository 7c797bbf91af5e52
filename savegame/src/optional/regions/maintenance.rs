//! Splitting, merging and compacting, which are all one thing: writing a region's records afresh.

use std::sync::atomic::Ordering::Relaxed;

use super::archive::Archive;
use super::catalog::Table;
use super::dictionary::{Extent, Tree};
use super::frame::Frame;
use super::index::Index;
use super::shared::Shared;
use super::writer::Writer;
use super::writer::Written;
use crate::error::{ErrorKind, Result};

/// When archives are split, merged and compacted. Sizes count current records, with their framing.
///
/// ```
/// use savegame::regions::{Maintenance, Store, Xy};
///
/// # let temporary = tempfile::tempdir()?;
/// # let folder = temporary.path();
/// let store = Store::open(folder, Xy::new())?;
/// store.save_bytes((0, 0), 1, &[1; 1000])?;
/// store.save_bytes((0, 0), 2, b"short-lived")?;
/// store.delete((0, 0), 2)?;
///
/// assert_eq!(store.maintain()?.compacted, 0);
/// assert_eq!(store.maintain_with(Maintenance::new().aggressive())?.compacted, 1);
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Maintenance {
    split_above: u64,
    merge_below: u64,
    compact_above: f64,
    one_step: bool,
}

impl Maintenance {
    /// Splits above 8 MiB, merges below 1 MiB and compacts above a ratio of 1.5, until nothing is left to do.
    pub const fn new() -> Self {
        Self { split_above: 8 << 20, merge_below: 1 << 20, compact_above: 1.5, one_step: false }
    }

    /// Splits an archive whose records take more than this.
    #[must_use]
    pub const fn split_above(self, bytes: u64) -> Self {
        Self { split_above: bytes, ..self }
    }

    /// Merges a region's archives when together their records take less than this, and less than
    /// would split them again.
    #[must_use]
    pub const fn merge_below(self, bytes: u64) -> Self {
        Self { merge_below: bytes, ..self }
    }

    /// Compacts an archive that is more than `ratio` times the size that it needs to be.
    #[must_use]
    pub const fn compact_above(self, ratio: f64) -> Self {
        Self { compact_above: ratio, ..self }
    }

    /// Compacts every archive that wastes a byte.
    #[must_use]
    pub const fn aggressive(self) -> Self {
        self.compact_above(1.0)
    }

    /// Stops after one split, merge or compaction, which rewrites one archive or one small group.
    #[must_use]
    pub const fn one_step(self) -> Self {
        Self { one_step: true, ..self }
    }

    pub(super) fn is_one_step(&self) -> bool {
        self.one_step
    }
}

impl Default for Maintenance {
    fn default() -> Self {
        Self::new()
    }
}

/// What maintenance did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Maintained {
    /// How many archives were split.
    pub split: usize,
    /// How many groups of archives were merged.
    pub merged: usize,
    /// How many archives were compacted, or removed for being empty.
    pub compacted: usize,
    /// The archives in which it met damage. They are left as they are.
    pub damaged: Vec<String>,
    /// Whether nothing is left to do.
    pub finished: bool,
}

#[derive(Clone, Copy)]
enum Job {
    Split,
    Merge,
    Compact,
}

/// A current record, and where it is.
type Live<'a> = (&'a Archive, &'a Index, &'a Frame);

/// Each checkpoint writes the whole table. A step rewrites at least this much for each archive in it,
/// if there is that much to do, so that maintaining many small archives is not quadratic.
const STEP_PER_ARCHIVE: u64 = 1024;

impl Writer {
    /// Does the next step, if there is one.
    pub(super) fn maintain(&mut self, tree: &dyn Tree, rules: &Maintenance, done: &mut Maintained) -> Result<()> {
        self.shared.examine_all()?;
        if let Some((job, regions)) = self.next_step(tree, rules) {
            let mut reading = None;
            let rewritten = self.write(|writer, shared| {
                writer.check_catalog()?;
                let mut written = Vec::new();
                for &region in &regions {
                    written.extend(writer.rewrite(shared, tree, rules, region, &mut reading)?);
                }
                writer.checkpoint(shared, written, &regions)
            });
            match rewritten {
                Ok(()) => match job {
                    Job::Split => done.split += regions.len(),
                    Job::Merge => done.merged += regions.len(),
                    Job::Compact => done.compacted += regions.len(),
                },
                Err(error) => {
                    let position = reading.filter(|_| error.kind() == ErrorKind::Damaged).ok_or(error)?;
                    self.shared.check_not_stale()?;
                    let table = self.shared.table();
                    let archive = table.at(position).expect("a failed job changes nothing");
                    self.unmaintainable.insert(archive.stamp);
                    done.damaged.push(archive.name.clone());
                }
            }
        }
        done.finished = self.next_step(tree, rules).is_none();
        Ok(())
    }

    /// Jobs of one kind, in the order of their regions.
    fn next_step(&self, tree: &dyn Tree, rules: &Maintenance) -> Option<(Job, Vec<Extent>)> {
        let table = self.shared.table();
        let sound = || table.0.iter().filter(|archive| !self.unmaintainable.contains(&archive.stamp));
        let is_oversized = |archive: &&Archive| {
            archive.summary.live > rules.split_above && tree.child(archive.region, archive.region.start()).is_some()
        };
        let is_wasteful = |archive: &&Archive| {
            let (length, wasted) = (archive.summary.length, archive.summary.wasted());
            archive.summary.records == 0
                || archive.has_damaged_start.load(Relaxed)
                || wasted > 0 && length as f64 > rules.compact_above * (length - wasted) as f64
        };
        let step = |job, mut regions: Vec<Extent>| {
            let mut left = if rules.one_step { 1 } else { STEP_PER_ARCHIVE * table.0.len() as u64 };
            regions.retain(|&region| {
                let was_left = left;
                let sizes = table.overlapping(region).iter().map(|it| it.summary.live + it.summary.overhead);
                left = sizes.fold(left, u64::saturating_sub);
                was_left > 0
            });
            (!regions.is_empty()).then_some((job, regions))
        };
        step(Job::Split, sound().filter(is_oversized).map(|archive| archive.region).collect())
            .or_else(|| step(Job::Merge, self.mergeable(tree, rules, &table, tree.root())))
            .or_else(|| step(Job::Compact, sound().filter(is_wasteful).map(|archive| archive.region).collect()))
    }

    /// The largest regions whose several archives would make one small one.
    fn mergeable(&self, tree: &dyn Tree, rules: &Maintenance, table: &Table, region: Extent) -> Vec<Extent> {
        let archives = table.overlapping(region);
        if archives.len() < 2 {
            return Vec::new();
        }
        let live = archives.iter().fold(0, |sum, archive| archive.summary.live.saturating_add(sum));
        let is_sound = |archive: &Archive| !self.unmaintainable.contains(&archive.stamp);
        if live < rules.merge_below.min(rules.split_above) && archives.iter().all(is_sound) {
            return vec![region];
        }
        let child = |archive: &Archive| tree.child(region, archive.region.start());
        let children = archives.chunk_by(|a, b| child(a) == child(b)).filter_map(|group| child(&group[0]));
        children.flat_map(|child| self.mergeable(tree, rules, table, child)).collect()
    }

    /// Writes the records in `region` to new archives. While it reads one, `reading` is a position in it.
    fn rewrite(
        &mut self,
        shared: &Shared,
        tree: &dyn Tree,
        rules: &Maintenance,
        region: Extent,
        reading: &mut Option<u128>,
    ) -> Result<Vec<Written>> {
        let (table, mut indexes) = (shared.table(), Vec::new());
        for archive in table.overlapping(region) {
            *reading = Some(archive.region.start());
            // The file that will be removed is the one that has the name now.
            shared.close(archive);
            let index = shared.index(archive)?;
            shared.checked_handle(archive, index.fingerprint(archive))?;
            indexes.push((archive, index));
        }
        let records = indexes.iter().flat_map(|(archive, index)| index.records().map(|it| (*archive, &**index, it)));
        let (records, mut parts, mut written) = (records.collect::<Vec<_>>(), Vec::new(), Vec::new());
        partition(tree, rules.split_above, region, &records, &mut parts);
        for (part, records) in parts {
            let read = records.iter().map(|&(archive, index, frame)| {
                *reading = Some(frame.position);
                Ok((*frame, index.schema_of(frame).cloned(), shared.payload(archive, frame)?))
            });
            written.push(self.create_archive(tree.file_name(part)?, part, read)?);
        }
        *reading = None;
        Ok(written)
    }
}

/// Divides records, in order, among regions that are small enough or cannot split.
fn partition<'a>(
    tree: &dyn Tree,
    most: u64,
    region: Extent,
    records: &'a [Live<'a>],
    parts: &mut Vec<(Extent, &'a [Live<'a>])>,
) {
    let Some((_, _, first)) = records.first() else { return };
    let size: u64 = records.iter().map(|(_, _, frame)| frame.size()).sum();
    let Some(child) = tree.child(region, first.position).filter(|_| size > most) else {
        return parts.push((region, records));
    };
    let child_of = |(_, _, frame): &Live<'_>| Extent::around(frame.position, child.bits());
    for group in records.chunk_by(|a, b| child_of(a) == child_of(b)) {
        partition(tree, most, child_of(&group[0]), group, parts);
    }
}
