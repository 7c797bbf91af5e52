//! Noticing that another program has replaced a slot's file, and keeping both games.

use super::folder::{Fingerprint, Folder};
use super::label::Label;
use super::manage::renamed;
use super::names::{Files, Index, LONGEST_NAME, SlotFile};
use super::sealed::Sealed;
use super::{Slot, SlotStatus};
use crate::error::{Error, ErrorKind, Result};

/// Whether the slot's head, which has this label, cannot have come after this backup.
fn may_be_newer(backup: &Slot, head: &Label, name: &str) -> bool {
    backup.counter() > head.counter || backup.label.name == name && !head.name.is_empty() && head.name != name
}

impl Folder {
    /// Fails if the folder shows that `head` is not the last save of its slot.
    pub(super) fn check_is_latest(&self, files: &Files, head: &Slot) -> Result<()> {
        let mut backups = files.saves[1..].iter().map(|&slot_file| self.read_header(files, slot_file));
        let problem = if head.is_stray_in(&head.name) {
            format!("this file was saved to the slot `{}`", head.label.name)
        } else if let Some(newer) = backups.find(|backup| may_be_newer(backup, &head.label, &head.name)) {
            format!("this file is older than its backup `{}`", newer.path.file_name().unwrap_or_default().display())
        } else if self.seen.get(&files.stem).is_some_and(|seen| seen.counter > head.counter()) {
            "this file is older than one that was in the slot during play".to_owned()
        } else {
            return Ok(());
        };
        let message = format_args!("{problem}; another program, such as a cloud client, has put it here");
        Err(Error::new(ErrorKind::Stale, message).in_file(&head.path))
    }

    /// Gives one save a slot of its own: the head if this run has not seen it, or else the latest backup
    /// that may be newer than the head. Any other such backup is kept for good.
    pub(super) fn settle_conflicts(
        &mut self,
        index: &Index,
        files: &mut Files,
        name: &str,
        head: &Sealed,
    ) -> Result<()> {
        let label = Label::of(&head.header).ok().flatten().unwrap_or_default();
        let seen = self.seen_mut(files);
        // With the slot's file deleted, the head is one of the game's own earlier saves.
        let is_own_backup = files.head() != Some(SlotFile::Current) && label.counter < seen.counter;
        let mut is_reported = !is_own_backup && !seen.heads.contains(&Fingerprint::of(head.bytes()));
        if is_reported {
            self.keep_conflict(
                index,
                files,
                name,
                Sealed::check(head.bytes().to_vec(), self.loader.current_limits())?,
            )?;
        }

        let positions = (1..files.saves.len()).filter(|&position| matches!(files.saves[position], SlotFile::Backup(_)));
        let mut backups: Vec<_> = positions.map(|at| (at, self.read_header(files, files.saves[at]))).collect();
        backups.sort_by_key(|(_, backup)| (!backup.is_stray_in(name), backup.counter()));
        for (position, backup) in backups.into_iter().rev() {
            let slot_file = files.saves[position];
            if backup.status == SlotStatus::Unreadable {
                // Nothing tells how new it is. Whatever keeps it from being read must not stop the save.
                files.saves[position] = self.keep(files, slot_file).unwrap_or(slot_file);
            } else if may_be_newer(&backup, &label, name) {
                match (!is_reported).then(|| self.read_sealed(&backup.path)) {
                    Some(Ok(newer)) => self.keep_conflict(index, files, name, newer).map(|()| is_reported = true)?,
                    _ => files.saves[position] = self.keep(files, slot_file)?,
                }
            }
        }
        Ok(())
    }

    /// Copies a save to a slot of its own, for the next successful save to `files` to report.
    fn keep_conflict(&mut self, index: &Index, files: &Files, name: &str, mut other: Sealed) -> Result<()> {
        let base: String = name.chars().take(LONGEST_NAME - " (conflict 4294967295)".len()).collect();
        for number in 1u32.. {
            let name = format!("{base} (conflict {number})");
            let (bytes, own_files) = (renamed(&mut other, &name)?, self.files_for(index, &name)?);
            let path = self.path_of(&own_files, SlotFile::Current);
            if own_files.head().is_none() {
                self.seen.remove(&own_files.stem);
                self.write_new(&own_files, SlotFile::Current, bytes)?;
                (self.copy_permissions)(&self.path_of(files, files.saves[0]), &path);
            } else if self.read(&path).is_ok_and(|kept| kept == bytes) {
                // An earlier attempt got this far, but perhaps no further.
                self.sync()?;
            } else {
                continue;
            }
            self.conflicts.insert(files.stem.clone(), name);
            break;
        }
        Ok(())
    }
}
