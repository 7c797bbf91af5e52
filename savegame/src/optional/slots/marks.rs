//! Remembering, for later runs, that a file failed to load.

use std::io;

use twox_hash::XxHash3_64;

use super::folder::{Fingerprint, Folder};
use super::mark_names::{Failure, Mark};
use super::names::{Files, SlotFile};
use crate::error::Result;

impl Mark {
    pub(super) fn about(failure: Failure, bytes: &[u8]) -> Self {
        let id = match failure {
            // A damaged file has the fingerprint of the sound one that would mend it.
            Failure::Damaged => XxHash3_64::oneshot(bytes),
            Failure::Other => Fingerprint::of(bytes).0,
        };
        Self { failure, id: Some(id) }
    }
}

impl Folder {
    /// How this file failed to load, if a mark says so. A file that cannot be read may be the one meant.
    pub(super) fn failure_of(&self, files: &Files, slot_file: SlotFile) -> Option<Failure> {
        let path = self.path_of(files, slot_file);
        let applying = files.marks.iter().filter(|&&mark| match (mark.id, mark.failure) {
            (None, _) => files.head() == Some(slot_file),
            (Some(_), Failure::Damaged) => {
                self.read(&path).ok().is_none_or(|it| Mark::about(mark.failure, &it) == mark)
            }
            (Some(id), Failure::Other) => self.fingerprint(&path).ok().is_none_or(|found| found.0 == id),
        });
        applying.map(|mark| mark.failure).max_by_key(|&failure| failure == Failure::Damaged)
    }

    /// For a head whose bytes the disk would not give. It is taken to be the one that was last seen.
    pub(super) fn mark_for_unread_head(&self, files: &Files) -> Mark {
        let last_seen = || self.seen.get(&files.stem)?.heads.first().copied();
        let fingerprint = self.fingerprint(&self.path_of(files, files.saves[0])).ok().or_else(last_seen);
        Mark { failure: Failure::Other, id: fingerprint.map(|fingerprint| fingerprint.0) }
    }

    /// Replaces the slot's marks. The load's own error matters more than one from here, and the mark
    /// holds for this run anyway.
    pub(super) fn mark(&mut self, files: &Files, mark: Mark) {
        let _ = self.check_writable().and_then(|()| {
            self.write_mark(files, mark)?;
            self.sync()?;
            self.keep_marked_backups(&mut files.clone())?;
            self.unmark(files, Some(mark))
        });
        self.marks.insert(files.stem.clone(), mark);
    }

    pub(super) fn write_mark(&self, files: &Files, mark: Mark) -> Result<()> {
        let created = self.open_or_create(&self.path.join(mark.file_name(&files.stem)));
        created.map(drop).map_err(self.failure("mark the slot"))
    }

    /// Protects any backup that failed to load while it was the head, so that its mark can go.
    pub(super) fn keep_marked_backups(&self, files: &mut Files) -> Result<()> {
        for position in 1..files.saves.len() {
            let slot_file = files.saves[position];
            if matches!(slot_file, SlotFile::Backup(_)) && self.failure_of(files, slot_file).is_some() {
                files.saves[position] = self.keep(files, slot_file)?;
            }
        }
        Ok(())
    }

    pub(super) fn unmark(&mut self, files: &Files, except: Option<Mark>) -> Result<()> {
        for mark in files.marks.iter().filter(|&&mark| Some(mark) != except) {
            match self.storage.remove(&self.path.join(mark.file_name(&files.stem))) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                removed => removed.map_err(self.failure("clear the slot's mark"))?,
            }
        }
        self.marks.remove(&files.stem);
        Ok(())
    }
}
