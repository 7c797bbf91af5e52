//! Which slots a folder has, and which files a slot's name stands for.

use std::cmp::Reverse;

use super::folder::Folder;
use super::mark_names::Failure;
use super::names::{self, Files, Index, SlotFile};
use super::{Slot, SlotStatus};
use crate::error::{Error, ErrorKind, Result};
use crate::file::Header;
use crate::storage::Open;

/// A region store's archives end in `.sav` too, and may share the folder.
const ARCHIVE_SIGNATURE: [u8; 8] = *b"\x89SVA\r\n\x1a\n";

/// A save's signature differs in two bytes, so an archive with a flipped bit is still known.
pub(super) fn is_archive(file: &[u8]) -> bool {
    let differences = |start: &[u8; 8]| start.iter().zip(ARCHIVE_SIGNATURE).filter(|&(&a, b)| a != b).count();
    file.first_chunk().is_some_and(|start| differences(start) <= 1)
}

fn existing<'a>(index: &'a Index, stem: &str) -> Option<&'a Files> {
    index.get(stem).filter(|files| files.head().is_some())
}

/// The name of a slot whose labels do not give one: its stem, with a number if another slot has that name.
fn name_from_stem(index: &Index, stem: &str) -> String {
    let numbered = (2u64..).map(|number| format!("{stem} ({number})")).filter(|name| existing(index, name).is_none());
    let mut candidates = [stem.to_owned()].into_iter().chain(numbered);
    candidates.find(|name| existing(index, &names::hashed_stem(name)).is_none()).expect("the numbers never end")
}

impl Folder {
    /// The files that are listed under this name, which may turn out to be an archive.
    ///
    /// A name is used as a stem only if the folder lists it, so none can lead outside.
    pub(super) fn look_up<'a>(&self, index: &'a Index, name: &str) -> Option<&'a Files> {
        existing(index, &names::hashed_stem(name)).or_else(|| {
            let stems = [name].into_iter().chain(name.rsplit_once(" (").map(|(stem, _number)| stem));
            stems.filter_map(|stem| existing(index, stem)).find(|files| self.name_of(index, files, None) == name)
        })
    }

    pub(super) fn find<'a>(&self, index: &'a Index, name: &str) -> Result<&'a Files> {
        self.look_up(index, name).filter(|files| !self.holds_archive(files)).ok_or_else(|| self.no_such_slot(name))
    }

    pub(super) fn no_such_slot(&self, name: &str) -> Error {
        Error::new(ErrorKind::NotFound, format_args!("there is no slot named `{name}`")).in_file(&self.path)
    }

    /// The files of the slot of this name, whether or not it exists yet.
    pub(super) fn files_for(&self, index: &Index, name: &str) -> Result<Files> {
        if let Ok(files) = self.find(index, name) {
            return Ok(files.clone());
        }
        names::check_name(name)?;
        // Where case is ignored, `save.sav` would replace a `Save.sav` that the player put there.
        let is_taken = index.values().any(|files| files.head().is_some() && files.stem.eq_ignore_ascii_case(name));
        let stem = if names::is_plain(name) && !is_taken { name.to_owned() } else { names::hashed_stem(name) };
        Ok(index.get(&stem).cloned().unwrap_or_else(|| Files::new(&stem)))
    }

    fn holds_archive(&self, files: &Files) -> bool {
        let mut start = [0; ARCHIVE_SIGNATURE.len()];
        let file = self.storage.open(&self.path_of(files, SlotFile::Current), Open::Read);
        file.and_then(|file| file.read_at(0, &mut start)).is_ok() && is_archive(&start)
    }

    /// No two slots have the same one. `head` saves reading that file's header again.
    fn name_of(&self, index: &Index, files: &Files, head: Option<&Slot>) -> String {
        let unread =
            files.saves.iter().skip(head.iter().len()).map(|&slot_file| self.read_header(files, slot_file).label.name);
        let mut labelled = head.map(|head| head.label.name.clone()).into_iter().chain(unread);
        let is_hashed = files.stem.contains('~');
        let own = is_hashed.then(|| labelled.find(|name| names::hashed_stem(name) == files.stem)).flatten();
        own.unwrap_or_else(|| name_from_stem(index, &files.stem))
    }

    /// Every slot, newest first, with the deleted ones last.
    pub(super) fn list(&self, index: &Index) -> Vec<Slot> {
        let mut slots: Vec<_> = index.values().filter_map(|files| self.describe_head(index, files)).collect();
        slots.sort_by_key(|slot| (slot.is_deleted, Reverse((slot.counter(), slot.time()))));
        slots
    }

    /// Reads the backups' headers only if the head's is missing or does not name the slot.
    pub(super) fn describe_head(&self, index: &Index, files: &Files) -> Option<Slot> {
        let head = files.head()?;
        let mut slot = self.read_header(files, head);
        if slot.header.is_none() && self.holds_archive(files) {
            return None;
        }
        slot.name = self.name_of(index, files, Some(&slot));
        let mut backups = files.saves[1..].iter().map(|&slot_file| self.read_header(files, slot_file));
        if slot.header.is_none() {
            if let Some(backup) = backups.find(|backup| backup.header.is_some()) {
                (slot.label, slot.header) = (backup.label, backup.header);
            }
            slot.label.counter = slot.label.counter.max(self.last_save_to(&files.stem).unwrap_or(0));
        }
        slot.is_deleted = head != SlotFile::Current && !files.is_interrupted;
        if slot.status == SlotStatus::Ready {
            slot.status = match self.failure_of(files, head) {
                Some(Failure::Damaged) => SlotStatus::Damaged,
                Some(Failure::Other) => SlotStatus::Failed,
                None if head != SlotFile::Current => SlotStatus::Missing,
                None => SlotStatus::Ready,
            };
        }
        Some(slot)
    }

    /// Newest first.
    pub(super) fn describe_backups(&self, files: &Files, name: &str) -> Vec<Slot> {
        let unfinished = self.copy_of_head(files);
        let earlier = files.saves[1..].iter().filter(|&&slot_file| Some(slot_file) != unfinished);
        let named = earlier.map(|&slot_file| {
            let mut backup = self.read_header(files, slot_file);
            backup.name = name.to_owned();
            backup
        });
        named.collect()
    }

    /// The file's details, without a name. It is opened once, so they are all of one save.
    pub(super) fn read_header(&self, files: &Files, slot_file: SlotFile) -> Slot {
        let path = self.path_of(files, slot_file);
        let (size, header) = match self.storage.open(&path, Open::Read).and_then(|file| Ok((file.size()?, file))) {
            Ok((size, file)) => (size, Header::read_from(&*file, size, &self.loader.current_limits())),
            Err(error) => (0, Err(error.into())),
        };
        Slot::new(path, size, header, &self.loader)
    }
}
