//! Whether the files in the folder are those that the catalog describes.
//!
//! Any of them may have been put back from another time. Frames that the catalog does not know are
//! taken for a crash's only if a write is known to have been interrupted. Otherwise they may be the
//! only copy of what a player did.

use std::collections::HashSet;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::archive::{Archive, SIGNATURE, Start, stamp_of_temporary};
use super::catalog::CATALOG;
use super::frame::{Frame, Source};
use super::open_archives::{Depth, Fault, Interruption};
use super::problem::{Problem, ProblemKind, unless_damaged};
use super::shared::{Shared, lock};
use crate::error::{ErrorKind, Result};
use crate::storage::{Open, StorageFile};

const NEWER: &str = "the archive is newer than the catalog, which may be an older copy";
const DIVERGED: &str = "the archive has changes that the catalog does not know, as a copy from another device would";

impl Shared {
    /// Says what is wrong with the file as a whole. A tail with no frame in it is cut at once.
    pub(super) fn examine(
        &self,
        archive: &Archive,
        file: &dyn StorageFile,
        size: u64,
        depth: Depth,
    ) -> Result<Option<Fault>> {
        let problem = |kind, what| Problem::new(&archive.name, kind, what);
        let fault = |kind, what, is_ahead| Ok(Some(Fault { problem: problem(kind, what), is_ahead }));
        let newer = || match archive.is_foreign.load(Relaxed) {
            true => fault(ProblemKind::Replaced, DIVERGED, true),
            false => Ok(Some(Fault { problem: self.note_stale(newer_archive(&archive.name)), is_ahead: true })),
        };
        let (source, written, length) = (Source::file(file, size), archive.written(), archive.summary.length);
        let damaged_start = "the archive's start is damaged";

        let start = Start::read(file, size)?;
        match &start {
            Some(start) if start.store != self.identity => {
                return fault(ProblemKind::Replaced, "the archive belongs to another store", false);
            }
            Some(start) if start.stamp != archive.stamp => {
                return match is_later_than(self.commit(), start, source)? {
                    true => newer(),
                    false => fault(ProblemKind::Replaced, "the archive is a copy from another time", false),
                };
            }
            Some(_) if size < written => {
                return fault(ProblemKind::Replaced, "the archive is an older copy, or was cut short", false);
            }
            None if size < written => return fault(ProblemKind::Damaged, damaged_start, false),
            _ => {}
        }
        let follows_journal = || -> Result<bool> {
            let rest = source.read(written, (size - written) as usize)?;
            Ok(rest.is_some_and(|rest| archive.unwritten.starts_with(&rest)))
        };
        if archive.is_growing.load(SeqCst)
            || depth == Depth::Ends && start.is_some() && size <= length && follows_journal()?
        {
            return Ok(None);
        }

        let (commit, interruption, scan) = (self.commit(), *lock(&self.interruption), Scan::of(archive, source)?);
        let is_torn = |unknown: &Unknown| match interruption {
            Interruption::None => false,
            Interruption::Announced => unknown.offset >= length && unknown.commits == (commit + 1, commit + 1),
            Interruption::Possible => unknown.offset >= written && unknown.commits.1 <= commit + 1,
        };
        match &scan.unknown {
            Some(unknown) if !is_torn(unknown) && unknown.commits.1 > commit => return newer(),
            unknown if scan.has_other_frames || unknown.as_ref().is_some_and(|unknown| !is_torn(unknown)) => {
                return fault(ProblemKind::Replaced, DIVERGED, true);
            }
            _ if start.is_none() && !scan.reaches_end => return fault(ProblemKind::Damaged, damaged_start, false),
            _ => {}
        }
        if start.is_none() {
            // The catalog knows all that the start says.
            archive.has_damaged_start.store(true, Relaxed);
            self.report(problem(ProblemKind::Damaged, damaged_start));
        }
        if size > length {
            if scan.unknown.is_some() {
                lock(&self.torn).insert(archive.region.start());
            } else if self.access == Open::Write {
                file.truncate(length).map_err(self.folder.failed("drop the archive's torn tail", &archive.name))?;
            }
            self.report(Problem::torn_tail(&archive.name, size - length));
        }
        Ok(None)
    }

    /// Examines every archive, once. That has to come before the first change, since a change to an
    /// old catalog could never be joined with the newer one.
    pub(super) fn examine_all(&self) -> Result<()> {
        if self.is_examined.load(Relaxed) {
            return Ok(());
        }
        let mut is_whole = true;
        for archive in &self.table().0 {
            match self.handle(archive) {
                Ok(handle) => is_whole &= handle.fault.is_none(),
                Err(error) if error.kind() == ErrorKind::Damaged => is_whole = false,
                // One file that cannot be opened must not stop the rest, unless it may have a tail to cut.
                Err(_) if *lock(&self.interruption) == Interruption::None => {}
                Err(error) => return Err(error),
            }
        }
        if let Some(problem) = self.rollback().filter(|_| !is_whole) {
            self.note_stale(problem);
        }
        self.is_examined.store(true, Relaxed);
        Ok(())
    }

    /// Believes the catalog again, if this one archive is all that makes it look old.
    pub(super) fn take_for_foreign(&self, name: &str) -> Result<()> {
        self.examine_all()?;
        if self.check_not_stale().is_ok()
            || self.transactions_missing > 0
            || !self.newer_archives(&self.folder.names()?)?.is_empty()
        {
            return Ok(());
        }
        let (table, mut newer) = (self.table(), Vec::new());
        for archive in &table.0 {
            self.close(archive);
            let fault = unless_damaged(self.handle(archive))?.and_then(|handle| handle.fault.clone());
            if fault.is_some_and(|fault| fault.problem == newer_archive(&archive.name)) {
                newer.push(archive);
            }
        }
        if let [archive] = newer[..]
            && archive.name == name
        {
            archive.is_foreign.store(true, Relaxed);
            self.close(archive);
            self.forget_stale();
        }
        Ok(())
    }

    /// The problem with a catalog that is older than the lock file remembers. If the archives agree with
    /// it, the whole store was put back, as from a backup.
    pub(super) fn rollback(&self) -> Option<Problem> {
        let missing = self.transactions_missing;
        let what = format_args!(
            "the catalog is an older copy, without the last {missing} of the transactions that were made in this \
             folder (delete `store.lock` if that is meant)"
        );
        (missing > 0).then(|| Problem::new(CATALOG, ProblemKind::Replaced, what))
    }

    /// Those of the folder's `names` that are archives of this store from after its catalog.
    pub(super) fn newer_archives(&self, names: &[String]) -> Result<Vec<Problem>> {
        let (table, mut problems) = (self.table(), Vec::new());
        let in_use: HashSet<&str> = table.0.iter().map(|archive| &*archive.name).collect();
        for name in names.iter().filter(|name| !in_use.contains(&***name)) {
            // The transaction that a crash interrupted leaves temporary files.
            let last = match stamp_of_temporary(name) {
                Some(_) => self.commit() + 1,
                None if name.ends_with(".sav") => self.commit(),
                None => continue,
            };
            let Some(file) = self.folder.open_listed(name)? else { continue };
            let size = self.folder.size(&*file, name)?;
            if let Some(start) = Start::read(&*file, size)?.filter(|start| start.store == self.identity)
                && is_later_than(last, &start, Source::file(&*file, size))?
            {
                problems.push(newer_archive(name));
            }
        }
        Ok(problems)
    }
}

fn newer_archive(name: &str) -> Problem {
    Problem::new(name, ProblemKind::Replaced, NEWER)
}

/// Whether a transaction after `commit` made the file or added to it.
fn is_later_than(commit: u64, start: &Start, file: Source<'_>) -> Result<bool> {
    let (mut frames, mut is_later) = (file.frames(SIGNATURE.len() as u64), start.made_after >= commit);
    while !is_later && let Some(frame) = frames.next()? {
        is_later = frame.commit > commit;
    }
    Ok(is_later)
}

/// Sound frames that are not committed.
struct Unknown {
    /// That of the first.
    offset: u64,
    /// The lowest and the highest.
    commits: (u64, u64),
}

/// What the heads of a file's frames say.
struct Scan {
    /// Whether a frame ends just where the file must reach.
    reaches_end: bool,
    /// Whether the frames up to there are all sound, but are not those that were committed.
    has_other_frames: bool,
    unknown: Option<Unknown>,
}

impl Scan {
    fn of(archive: &Archive, file: Source<'_>) -> Result<Self> {
        let (written, mut end) = (archive.written(), SIGNATURE.len() as u64);
        let (mut journalled, mut digest) = (HashSet::new(), 0u64);
        let mut frames = archive.unwritten_source().frames(written);
        while let Some(frame) = frames.next()? {
            journalled.insert((frame.offset, frame.check));
            digest = digest.wrapping_add(frame.check);
        }
        let (mut frames, mut has_gaps, mut unknown) = (file.frames(end), false, None);
        while let Some(frame @ Frame { offset, commit, check, .. }) = frames.next()? {
            if frame.end() <= written {
                has_gaps |= offset != end;
                (end, digest) = (frame.end(), digest.wrapping_add(check));
            } else if !journalled.contains(&(offset, check)) {
                let Unknown { commits, .. } = unknown.get_or_insert(Unknown { offset, commits: (commit, commit) });
                *commits = (commits.0.min(commit), commits.1.max(commit));
            }
        }
        let reaches_end = end == written;
        Ok(Self {
            reaches_end,
            has_other_frames: reaches_end && !has_gaps && digest != archive.summary.digest,
            unknown,
        })
    }
}
