//! What becomes of a slot's earlier saves.

use std::io;
use std::path::Path;

use super::SlotStatus;
use super::folder::{Fingerprint, Folder};
use super::label::Label;
use super::names::{Files, Index, SlotFile};
use super::sealed::Sealed;
use crate::error::{Error, ErrorKind, Result};
use crate::file::Header;

enum Content {
    Sound(Box<Sealed>),
    Unsound(Vec<u8>),
    Unreadable,
}

/// The head of a slot that is being saved to.
pub(super) struct Previous {
    pub(super) slot_file: SlotFile,
    /// Where it will be afterwards.
    pub(super) backup: SlotFile,
    /// Whether it may be rotated out some day.
    pub(super) is_fit: bool,
    /// Whether it is there already.
    has_backup: bool,
    content: Content,
}

impl Previous {
    pub(super) fn bytes(&self) -> Option<&[u8]> {
        match &self.content {
            Content::Sound(save) => Some(save.bytes()),
            Content::Unsound(bytes) => Some(bytes),
            Content::Unreadable => None,
        }
    }
}

impl Folder {
    /// Reads the slot's head, if it has one, and puts whatever must never be pruned out of harm's way.
    pub(super) fn examine(
        &mut self,
        index: &Index,
        files: &mut Files,
        name: &str,
        save: &Sealed,
    ) -> Result<Option<Previous>> {
        if files.head() != Some(SlotFile::Current) && !self.is_vacant(files, SlotFile::Current)? {
            files.saves.insert(0, SlotFile::Current);
        }
        let Some(head) = files.head() else { return Ok(None) };
        let content = self.read_content(&self.path_of(files, head));
        let mut is_fit = false;
        if let Content::Sound(old) = &content {
            is_fit = !matches!(head, SlotFile::Kept(_))
                && self.failure_of(files, head).is_none()
                && self.supersedes(&save.header, &old.header)
                && !old.has_later_types_than(save);
            self.settle_conflicts(index, files, name, old)?;
        }
        self.keep_marked_backups(files)?;
        if !is_fit {
            // Oldest first, so that a head that is itself a backup stays unfit until the rest are safe.
            for position in (0..files.saves.len()).rev() {
                files.saves[position] = self.keep(files, files.saves[position])?;
            }
        }

        let slot_file = files.saves[0];
        let existing = if slot_file == SlotFile::Current { self.copy_of_head(files) } else { Some(slot_file) };
        if existing.is_some() {
            // A process that was killed may have left it without syncing.
            self.sync()?;
        }
        let backup = match existing {
            Some(existing) => existing,
            None => self.unused_number(files).map(if is_fit { SlotFile::Backup } else { SlotFile::Kept })?,
        };
        Ok(Some(Previous { slot_file, backup, is_fit, has_backup: existing.is_some(), content }))
    }

    fn read_content(&self, path: &Path) -> Content {
        match self.read(path).map(|bytes| Sealed::check(bytes, self.loader.current_limits())) {
            Ok(Ok(save)) => Content::Sound(Box::new(save)),
            // Reading a bad file twice spares every good one a copy.
            Ok(Err(_)) => self.read(path).map_or(Content::Unreadable, Content::Unsound),
            Err(_) => Content::Unreadable,
        }
    }

    fn unused_number(&self, files: &Files) -> Result<u32> {
        for number in files.next_numbers() {
            if self.is_vacant(files, SlotFile::Backup(number))? && self.is_vacant(files, SlotFile::Kept(number))? {
                return Ok(number);
            }
        }
        Err(Error::invalid("this slot has run out of backup numbers; use another"))
    }

    /// The backup that an interrupted save has already made of the slot's file.
    pub(super) fn copy_of_head(&self, files: &Files) -> Option<SlotFile> {
        let &[SlotFile::Current, newest, ..] = &files.saves[..] else { return None };
        self.are_equal(files, [SlotFile::Current, newest]).then_some(newest)
    }

    /// Whether `old` is a save that this build can load and has moved on from.
    fn supersedes(&self, new: &Header, old: &Header) -> bool {
        old.game().is_none_or(|game| new.game() == Some(game))
            && old.game_version() <= new.game_version()
            && self.loader.check_game(old.game().zip(old.game_version())).is_ok()
            && Label::of(old).is_ok()
    }

    /// Takes a backup out of the rotation for good, and returns the file that it now is.
    pub(super) fn keep(&self, files: &Files, slot_file: SlotFile) -> Result<SlotFile> {
        let SlotFile::Backup(mut number) = slot_file else { return Ok(slot_file) };
        // A backup that was put back can meet a kept file of its own number.
        if !self.is_vacant(files, SlotFile::Kept(number))? {
            number = self.unused_number(files)?;
        }
        let renamed =
            self.storage.rename(&self.path_of(files, slot_file), &self.path_of(files, SlotFile::Kept(number)));
        renamed.map(|()| SlotFile::Kept(number)).map_err(self.failure("keep an earlier save"))
    }

    pub(super) fn back_up(&self, files: &Files, previous: &Previous) -> Result<()> {
        if let Some(bytes) = previous.bytes().filter(|_| !previous.has_backup) {
            let backup = self.path_of(files, previous.backup);
            self.write(&backup, bytes).map_err(|error| {
                error.while_doing(format_args!("backing up `{}`", files.file_name(previous.slot_file)))
            })?;
            (self.copy_permissions)(&self.path_of(files, previous.slot_file), &backup);
        }
        Ok(())
    }

    /// Frees the slot's file name. Returns whether the file that moved was the one expected.
    pub(super) fn move_to_backup(&self, files: &Files, previous: &Previous) -> Result<bool> {
        let backup = self.path_of(files, previous.backup);
        match self.storage.rename(&self.path_of(files, previous.slot_file), &backup) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
            renamed => renamed.map_err(self.failure("keep the previous save"))?,
        }
        self.sync()?;
        Ok(previous.bytes().is_none() || self.still_holds(&backup, previous)?)
    }

    pub(super) fn still_holds(&self, path: &Path, previous: &Previous) -> Result<bool> {
        let is_same = match &previous.content {
            Content::Sound(save) => {
                let found = self.fingerprint(path).map_err(self.failure("check the slot"));
                found.map(|found| found == Fingerprint::of(save.bytes()))
            }
            Content::Unsound(bytes) => self.read(path).map(|found| found == *bytes),
            Content::Unreadable => Ok(false),
        };
        is_same.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(false) } else { Err(error) })
    }

    /// Leaves the slot's file as it was before a save that did not happen. It loads either way.
    pub(super) fn undo_backup(&self, files: &Files, previous: &Previous) {
        if previous.slot_file != SlotFile::Current {
            return;
        }
        let (current, backup) = (self.path_of(files, SlotFile::Current), self.path_of(files, previous.backup));
        if matches!(self.is_vacant(files, SlotFile::Current), Ok(true)) {
            let _ = self.storage.rename(&backup, &current);
        } else if !previous.has_backup && matches!(self.still_holds(&current, previous), Ok(true)) {
            let _ = self.storage.remove(&backup);
        }
    }

    /// Keeps the newest backups, the newest from an earlier version of the game, and any in doubt, such
    /// as another slot's save. `files` are as they were before the new save.
    ///
    /// Failures are ignored: the save is safe by now, and the next one tries again.
    pub(super) fn prune(&self, files: &Files, previous: Option<&Previous>, name: &str, new: &Header) {
        let newest = previous.map(|previous| previous.backup);
        let older = files.saves.iter().copied().filter(|&slot_file| Some(slot_file) != newest);
        let (mut kept, mut has_earlier_version) = (0, false);
        for slot_file in newest.into_iter().chain(older).filter(|slot_file| matches!(slot_file, SlotFile::Backup(_))) {
            let backup = self.read_header(files, slot_file);
            let is_superseded = backup.header().is_some_and(|old| self.supersedes(new, old));
            if backup.status != SlotStatus::Ready || !is_superseded || backup.is_stray_in(name) {
                continue;
            }
            let is_earlier_version = backup.game_version() < new.game_version();
            if kept < self.backups || is_earlier_version && !has_earlier_version {
                kept += 1;
                has_earlier_version |= is_earlier_version;
            } else {
                let _ = self.storage.remove(backup.path());
            }
        }
    }
}
