//! Putting a new save in a slot without losing what was there.
//!
//! The slot's file is there and whole between any two steps, so a cloud client never sees it deleted:
//!
//! 1. Copy the slot's file to a backup, durably.
//! 2. Write the new save to a temporary file, and sync it.
//! 3. Check that the slot's file is unchanged, rename the temporary file over it, and sync the folder.
//! 4. Remove the backups that are no longer wanted.
//!
//! A file that cannot be read, or cannot be replaced while it is open, is moved to its backup in step 3 instead.

use std::io;
use std::path::PathBuf;

use super::backups::Previous;
use super::folder::{Fingerprint, Folder, Seen};
use super::label::Label;
use super::names::{Files, Index, SlotFile};
use super::sealed::Sealed;
use super::{Details, SlotStatus};
use crate::error::{Error, ErrorKind, Result};
use crate::storage::Replacement;

/// How often work starts again because another program changed the slot meanwhile.
pub(super) const ATTEMPTS: usize = 3;

/// A save that is on the disk, and what had to make way for it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Saved {
    /// The slot that holds it.
    pub name: String,
    /// Set if another program, such as a cloud client, had replaced the slot's file: during play, or
    /// with a save that is older than the slot's backup. The save that the game had not seen is now in
    /// a slot of its own, with this name. Tell the player.
    pub conflict: Option<String>,
    /// Set if the slot's file was damaged, too new or had failed to load. It is now at this path,
    /// where it stays, as do the backups that it had, until the slot is deleted.
    pub set_aside: Option<PathBuf>,
}

pub(super) enum Target {
    Named(String),
    NextAutosave,
}

/// One try at replacing a slot's file.
struct Attempt<'a> {
    files: Files,
    save: &'a Sealed,
    /// Whether the old file moves out of the way, and is not copied.
    moves: bool,
    last_chance: &'a dyn Fn() -> Result<()>,
}

enum Outcome {
    Done,
    /// Another program wrote to the slot meanwhile.
    Changed,
    /// Another program has the file open, on a drive that then lets it be renamed but not replaced.
    Held(Error),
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
        let index = self.prepare()?;
        let (name, is_autosave) = match target {
            Target::Named(name) => (name, false),
            Target::NextAutosave => (self.next_autosave(&index), true),
        };
        let files = self.files_for(&index, &name)?;
        let counter = self.next_counter(&index, details.label.time);
        let label = Label { name, is_autosave, counter, body_size: save.body_size(), ..details.label };

        let path = self.path_of(&files, SlotFile::Current);
        save.relabel(&label.encode(), details.metadata.as_deref())
            .map_err(|error| naming_both_limits(error).in_file(&path))?;
        let attempt = Attempt { files, save: &save, moves: false, last_chance };
        self.replace(index, attempt, label).map_err(|error| error.in_file(&path))
    }

    /// An unused name if there is room for one more, or else the oldest autosave. A slot that is not a
    /// healthy autosave is passed over, and takes up no room.
    fn next_autosave(&self, index: &Index) -> String {
        let names = (1..).map(|number: u64| format!("autosave-{number}"));
        let candidates = names.filter_map(|name| {
            let slot = self.look_up(index, &name).and_then(|files| self.describe_head(index, files));
            let can_go = slot.as_ref().is_none_or(|slot| {
                slot.is_autosave() && matches!(slot.status, SlotStatus::Ready | SlotStatus::Missing)
            });
            can_go.then(|| (slot.map(|slot| (slot.counter(), slot.time())), name))
        });
        // Among that many names there is an unused one, which settles it.
        let oldest = candidates.take(self.autosaves.min(index.len() + 1)).min_by_key(|(age, _)| *age);
        oldest.expect("there is at least one autosave").1
    }

    fn replace(&mut self, mut index: Index, mut attempt: Attempt<'_>, label: Label) -> Result<Saved> {
        let (stem, fingerprint) = (attempt.files.stem.clone(), Fingerprint::of(attempt.save.bytes()));
        // If the last sync fails, the slot may turn out to hold either save.
        self.seen_mut(&attempt.files).heads.push(fingerprint);
        for _ in 0..ATTEMPTS {
            let previous = self.examine(&index, &mut attempt.files, &label.name, attempt.save)?;
            let outcome = self.try_to_replace(&attempt, previous.as_ref());
            if let Ok(Outcome::Done) = outcome {
                // A mark that stays is about a file that is no longer the head.
                let _ = self.unmark(&attempt.files, None);
                self.prune(&attempt.files, previous.as_ref(), &label.name, &attempt.save.header);
                self.note_last_save(&stem, label.counter);
                self.seen.insert(stem.clone(), Seen { heads: vec![fingerprint], counter: label.counter });
                let set_aside = previous.filter(|old| !old.is_fit).map(|old| self.path_of(&attempt.files, old.backup));
                return Ok(Saved { name: label.name, conflict: self.conflicts.remove(&stem), set_aside });
            }
            if let Some(previous) = &previous {
                self.undo_backup(&attempt.files, previous);
            }
            if let Outcome::Held(refusal) = outcome? {
                // Moving a link would leave the file that it points at behind.
                let path = self.path_of(&attempt.files, SlotFile::Current);
                if attempt.moves || self.storage.resolve(&path) != path {
                    return Err(refusal);
                }
                attempt.moves = true;
            }
            index = self.index()?;
            attempt.files = index.get(&stem).cloned().unwrap_or_else(|| Files::new(&stem));
        }
        Err(Error::new(ErrorKind::Io, "another program keeps replacing this slot; save to another"))
    }

    fn try_to_replace(&self, attempt: &Attempt<'_>, previous: Option<&Previous>) -> Result<Outcome> {
        let (files, path) = (&attempt.files, self.path_of(&attempt.files, SlotFile::Current));
        let in_the_way = previous.filter(|previous| previous.slot_file == SlotFile::Current);
        let to_move = in_the_way.filter(|previous| attempt.moves || previous.bytes().is_none());
        let to_copy = in_the_way.filter(|_| to_move.is_none());

        let mut file = match to_copy {
            Some(previous) => self.back_up(files, previous).and_then(|()| Replacement::begin(&*self.storage, &path))?,
            None => Replacement::begin_at(&*self.storage, path.clone())?,
        };
        file.write(attempt.save.bytes())?;
        file.sync()?;
        (attempt.last_chance)()?;

        let is_unchanged = match (to_copy, to_move) {
            (Some(previous), _) => self.still_holds(&path, previous)?,
            (_, Some(previous)) => self.move_to_backup(files, previous)? && self.is_vacant(files, SlotFile::Current)?,
            _ => self.is_vacant(files, SlotFile::Current)?,
        };
        if !is_unchanged {
            return Ok(Outcome::Changed);
        }
        if let Err(error) = file.publish() {
            let is_held =
                is_refusal(&error) && to_copy.is_some_and(|old| matches!(self.still_holds(&path, old), Ok(true)));
            return if is_held { Ok(Outcome::Held(error)) } else { Err(error) };
        }
        Ok(match self.fingerprint(&path) {
            Ok(found) if found != Fingerprint::of(attempt.save.bytes()) => Outcome::Changed,
            Err(error) if error.kind() == io::ErrorKind::NotFound => Outcome::Changed,
            _ => Outcome::Done,
        })
    }
}

fn is_refusal(error: &Error) -> bool {
    let cause = error.cause().and_then(|cause| cause.downcast_ref::<io::Error>());
    cause.is_some_and(|cause| matches!(cause.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::ResourceBusy))
}

/// Raising the saver's limit alone would not help.
pub(super) fn naming_both_limits(error: Error) -> Error {
    match error.kind() {
        ErrorKind::LimitExceeded => error.followed_by("a slot has to fit the limits of both the saver and the loader"),
        _ => error,
    }
}
