//! Copying, renaming and deleting slots, without the game's types.

use std::path::Path;

use super::commit::Target;
use super::folder::{Fingerprint, Folder, Seen};
use super::label::Label;
use super::mark_names::Mark;
use super::names::{Files, Index, SlotFile};
use super::sealed::Sealed;
use super::{Details, Saved};
use crate::error::{Error, ErrorKind, Result};

/// The save's bytes under another name, which is no longer that of an autosave.
pub(super) fn renamed<'a>(save: &'a mut Sealed, name: &str) -> Result<&'a [u8]> {
    let label = Label::of(&save.header).ok().flatten().unwrap_or_default();
    let label = Label { name: name.to_owned(), is_autosave: false, body_size: save.body_size(), ..label };
    save.relabel(&label.encode(), None)?;
    Ok(save.bytes())
}

impl Folder {
    pub(super) fn copy(&mut self, from: &str, to: &str) -> Result<()> {
        let index = self.prepare()?;
        let files = self.find(&index, from)?;
        let new_files = self.unused_files(&index, to)?;
        let path = self.path_of(files, files.saves[0]);
        self.write_new(&new_files, SlotFile::Current, renamed(&mut self.read_sealed(&path)?, to)?)?;
        (self.copy_permissions)(&path, &self.path_of(&new_files, SlotFile::Current));
        Ok(())
    }

    /// The name is in each file's header, so this is a copy of them all, and then a deletion.
    pub(super) fn rename(&mut self, from: &str, to: &str) -> Result<()> {
        let index = self.prepare()?;
        let files = self.find(&index, from)?;
        if from == to {
            return Ok(());
        }
        let new_files = self.unused_files(&index, to)?;
        // Another slot's save that has strayed among these keeps its name, by which it is protected.
        let names: Vec<_> =
            files.saves.iter().map(|&slot_file| self.read_header(files, slot_file).label.name).collect();
        let own_name = if names.iter().any(|name| name == from) { from } else { &names[0] };
        // What the game has not seen under the old name, it has not seen under the new one.
        let Seen { heads, counter } = self.seen_mut(files).clone();
        self.seen_mut(&new_files).counter = counter;
        // Newest first, so that the new slot never stands for an older save.
        for (&slot_file, name) in files.saves.iter().zip(&names) {
            let path = self.path_of(files, slot_file);
            let old_bytes = self.read(&path)?;
            let sealed = Sealed::check(old_bytes.clone(), self.loader.current_limits()).ok();
            let mut own =
                sealed.filter(|save| Label::of(&save.header).is_ok() && (name.is_empty() || name == own_name));
            let bytes = own.as_mut().map_or(Ok(&old_bytes[..]), |save| renamed(save, to))?;
            if let Some(failure) = self.failure_of(files, slot_file) {
                self.write_mark(&new_files, Mark::about(failure, bytes))?;
            }
            if heads.contains(&Fingerprint::of(&old_bytes)) {
                self.seen_mut(&new_files).heads.push(Fingerprint::of(bytes));
            }
            self.write(&self.path_of(&new_files, slot_file), bytes)?;
            (self.copy_permissions)(&path, &self.path_of(&new_files, slot_file));
        }
        if let Some(conflict) = self.conflicts.get(&files.stem) {
            self.conflicts.insert(new_files.stem.clone(), conflict.clone());
        }
        if let Some(counter) = self.last_save_to(&files.stem) {
            self.note_last_save(&new_files.stem, counter);
        }
        self.remove(files)
    }

    pub(super) fn delete(&mut self, name: &str) -> Result<()> {
        self.check_writable()?;
        self.remove(self.find(&self.index()?, name)?)
    }

    fn remove(&mut self, files: &Files) -> Result<()> {
        // The head goes last, so that no crash brings an older save back in its place.
        let (head, backups) = files.saves.split_at(1);
        for group in [backups, head].into_iter().filter(|group| !group.is_empty()) {
            let removed = group.iter().try_for_each(|&slot_file| self.storage.remove(&self.path_of(files, slot_file)));
            removed.map_err(self.failure("delete the slot"))?;
            self.sync()?;
        }
        self.seen.remove(&files.stem);
        self.conflicts.remove(&files.stem);
        self.unmark(files, None)
    }

    pub(super) fn restore(&mut self, path: &Path, name: &str) -> Result<Saved> {
        let save = self.read_sealed(path)?;
        let label = Label::of(&save.header).map_err(|error| error.in_file(path))?.unwrap_or_default();
        // The save keeps its time, but it is now the game that was played last.
        self.keep_up_with(Details::new().stamped().label.time);
        self.commit(Target::Named(name.to_owned()), save, Details { label, metadata: None }, &|| Ok(()))
    }

    pub(super) fn unused_files(&mut self, index: &Index, name: &str) -> Result<Files> {
        let files = self.files_for(index, name)?;
        if files.head().is_some() || !self.is_vacant(&files, SlotFile::Current)? {
            let message = format!("there is already a slot named `{name}`; delete it or choose another name");
            return Err(Error::new(ErrorKind::AlreadyExists, message).in_file(&self.path));
        }
        // An interrupted deletion can leave its marks behind.
        self.unmark(&files, None)?;
        self.seen.remove(&files.stem);
        Ok(files)
    }

    /// Writes one of a new slot's files.
    pub(super) fn write_new(&mut self, files: &Files, slot_file: SlotFile, bytes: &[u8]) -> Result<()> {
        self.seen_mut(files).heads.push(Fingerprint::of(bytes));
        self.write(&self.path_of(files, slot_file), bytes)
    }
}
