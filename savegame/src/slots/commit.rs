//! Putting a new save in a slot without losing what was there.
//!
//! A slot is its newest file, whatever that is called, so it is whole between any two steps:
//!
//! 1. Write the new save to a temporary file, and sync it.
//! 2. Rename the slot's file to a backup, and sync the folder.
//! 3. Rename the temporary file to the slot's, and sync the folder.
//! 4. Remove the backups that are no longer wanted.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use super::folder::{Fingerprint, Folder};
use super::label::Label;
use super::names::{Files, Index, LONGEST_NAME, Place};
use super::{Details, SlotStatus};
use crate::error::{Error, ErrorKind, Result};
use crate::file::{Header, Sealed};
use crate::storage::{Open, Replacement};

const ATTEMPTS: usize = 3;

/// A save that is on the disk, and what had to make way for it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Saved {
    /// The slot that holds it.
    pub name: String,
    /// Set if another program, such as a cloud client, had replaced the slot since this one last
    /// saw it. That save is now in a slot of its own, with this name. Tell the player.
    pub conflict: Option<String>,
    /// Set if the slot's file was damaged, too new or had failed to load. It is now at this path,
    /// where it stays, as do the backups that it had, until the slot is deleted.
    pub set_aside: Option<PathBuf>,
}

pub(super) enum Target {
    Named(String),
    NextAutosave,
}

impl Folder {
    /// `last_chance` may cancel, just before the slot first changes.
    pub(super) fn save(
        &mut self,
        target: Target,
        save: Sealed,
        details: Details,
        last_chance: &dyn Fn() -> Result<()>,
    ) -> Result<Saved> {
        self.loader.check_new_save(&save.header)?;
        self.commit(target, save, details, last_chance)
    }

    pub(super) fn commit(
        &mut self,
        target: Target,
        mut save: Sealed,
        details: Details,
        last_chance: &dyn Fn() -> Result<()>,
    ) -> Result<Saved> {
        self.check_writable()?;
        let index = self.index().or_else(|error| self.make_again(error))?;
        let (name, is_autosave) = match target {
            Target::Named(name) => (name, false),
            Target::NextAutosave => (self.next_autosave(&index), true),
        };
        let stem = self.stem_for(&index, &name)?;
        // Slots from another device may have arrived since the last save.
        let highest = self.list(&index).first().map_or(0, |slot| slot.counter());
        self.counter = self.counter.max(highest).saturating_add(1);
        let label = Label { name, is_autosave, counter: self.counter, body_size: save.body_size(), ..details.label };

        let (storage, path) = (Arc::clone(&self.storage), self.path_of(&stem, Place::Current));
        save.relabel(&label.encode(), details.metadata.as_deref()).map_err(|error| error.in_file(&path))?;
        let written = Replacement::begin_at(&*storage, path.clone()).and_then(|mut file| {
            file.write(save.bytes())?;
            file.sync()?;
            last_chance()?;
            let mut saved = Saved { name: label.name, conflict: None, set_aside: None };
            self.replace(&stem, file, &save, &mut saved).map(|()| saved)
        });
        written.map_err(|error| error.in_file(&path))
    }

    /// An unused name if there is room for one more, or else the oldest autosave. A slot that is not a
    /// healthy autosave is passed over, and takes up no room.
    fn next_autosave(&self, index: &Index) -> String {
        let names = (1..).map(|number: u64| format!("autosave-{number}"));
        let candidates = names.filter_map(|name| {
            let slot = self.look_up(index, &name).and_then(|(stem, files)| self.describe_head(&stem, &files));
            let can_go = slot.as_ref().is_none_or(|slot| {
                slot.is_autosave() && matches!(slot.status, SlotStatus::Ready | SlotStatus::Missing)
            });
            can_go.then(|| (slot.map(|slot| (slot.counter(), slot.time())), name))
        });
        // Among that many names there is an unused one, which settles it.
        let oldest = candidates.take(self.autosaves.min(index.len() + 1)).min_by_key(|(age, _)| *age);
        oldest.expect("there is at least one autosave").1
    }

    fn replace(&mut self, stem: &str, file: Replacement<'_>, save: &Sealed, saved: &mut Saved) -> Result<()> {
        let fingerprint = Fingerprint::of(save.bytes());
        // If the last sync fails, the slot may turn out to hold either save.
        self.seen.entry(stem.to_owned()).or_default().push(fingerprint);
        let published = self.vacate(stem, save, saved).and_then(|files| file.publish().map(|()| files));
        let files = published.inspect_err(|_| self.put_back(stem))?;
        self.seen.insert(stem.to_owned(), vec![fingerprint]);
        saved.conflict = self.conflicts.remove(stem);
        self.prune(stem, &files, &save.header);
        Ok(())
    }

    /// Frees the slot's file name, and starts again if another program writes to it meanwhile.
    fn vacate(&mut self, stem: &str, save: &Sealed, saved: &mut Saved) -> Result<Files> {
        for _ in 0..ATTEMPTS {
            let index = self.index()?;
            let mut files = index.get(stem).cloned().unwrap_or_default();
            let mut fit = None;
            if files.head().is_some() {
                fit = self.examine(&index, stem, &saved.name, save)?;
                self.make_way(stem, &mut files, fit.is_some())?;
                if fit.is_none() {
                    saved.set_aside = Some(self.path_of(stem, files.saves[0]));
                }
                self.sync()?;
            }
            self.unmark(stem, &files)?;
            let moved = fit.and_then(|_| self.fingerprint(&self.path_of(stem, files.saves[0])).ok());
            if moved == fit && self.is_vacant(stem)? {
                return Ok(files);
            }
        }
        Err(Error::new(ErrorKind::Io, "another program keeps replacing this slot; save to another"))
    }

    /// The head's fingerprint, if it is fit to be rotated out some day. A conflict is copied first.
    fn examine(&mut self, index: &Index, stem: &str, name: &str, save: &Sealed) -> Result<Option<Fingerprint>> {
        let (head, is_marked) = (index[stem].saves[0], !index[stem].marks.is_empty());
        let Ok((old, fingerprint)) = self.read_sealed(&self.path_of(stem, head)) else { return Ok(None) };
        let is_fit = !is_marked
            && !matches!(head, Place::Kept(_))
            && self.supersedes(&save.header, &old.header)
            && !old.has_later_types_than(save);
        if !self.seen.get(stem).is_some_and(|seen| seen.contains(&fingerprint)) {
            let conflict = self.keep_conflict(index, name, old)?;
            self.conflicts.insert(stem.to_owned(), conflict);
        }
        Ok(is_fit.then_some(fingerprint))
    }

    fn is_vacant(&self, stem: &str) -> Result<bool> {
        match self.storage.open(&self.path_of(stem, Place::Current), Open::Read) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(true),
            opened => opened.map(|_| false).map_err(self.failure("check the slot")),
        }
    }

    /// Whether `old` is a save that this build can load and has moved on from.
    fn supersedes(&self, new: &Header, old: &Header) -> bool {
        old.game().is_none_or(|game| new.game() == Some(game))
            && old.game_version() <= new.game_version()
            && self.loader.check_game(old.game().zip(old.game_version())).is_ok()
            && Label::of(old).is_ok()
    }

    /// Turns the head into a backup. One that is not fit is kept for good, with its own backups.
    fn make_way(&self, stem: &str, files: &mut Files, is_fit: bool) -> Result<()> {
        let next = files.next_number()?;
        for place in files.saves.iter_mut().rev() {
            let new_place = match (*place, is_fit) {
                (Place::Current, true) => Place::Backup(next),
                (Place::Current, false) => Place::Kept(next),
                (Place::Backup(number), false) => Place::Kept(number),
                (Place::Backup(_), true) | (Place::Kept(_), _) => continue,
            };
            let renamed = self.storage.rename(&self.path_of(stem, *place), &self.path_of(stem, new_place));
            renamed.map_err(self.failure("keep the previous save"))?;
            *place = new_place;
        }
        Ok(())
    }

    /// Gives a backup its usual name again after a failed save. The slot loads from it either way.
    fn put_back(&self, stem: &str) {
        if let Some(head @ Place::Backup(_)) = self.index().ok().and_then(|index| index.get(stem)?.head()) {
            let _ = self.storage.rename(&self.path_of(stem, head), &self.path_of(stem, Place::Current));
        }
    }

    /// Copies another program's save to a slot of its own, and returns its name.
    fn keep_conflict(&mut self, index: &Index, name: &str, mut theirs: Sealed) -> Result<String> {
        let base: String = name.chars().take(LONGEST_NAME - " (conflict 4294967295)".len()).collect();
        for number in 1u32.. {
            let name = format!("{base} (conflict {number})");
            let bytes = super::manage::renamed(&mut theirs, &name)?;
            let Some((stem, _)) = self.look_up(index, &name) else {
                return self.write_new(&self.stem_for(index, &name)?, Place::Current, bytes).map(|()| name);
            };
            // An earlier attempt may have got this far.
            if self.fingerprint(&self.path_of(&stem, Place::Current)).is_ok_and(|kept| kept == Fingerprint::of(bytes)) {
                return Ok(name);
            }
        }
        unreachable!("a folder holds fewer slots than there are numbers")
    }

    /// Keeps the newest backups, the newest from an earlier version of the game, and any in doubt.
    ///
    /// Failures are ignored: the save is safe by now, and the next one tries again.
    fn prune(&self, stem: &str, files: &Files, new: &Header) {
        let (mut kept, mut has_earlier_version) = (0, false);
        for &place in files.saves.iter().filter(|place| matches!(place, Place::Backup(_))) {
            let backup = self.read_header(stem, place);
            if backup.status != SlotStatus::Ready || !backup.header().is_some_and(|old| self.supersedes(new, old)) {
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
