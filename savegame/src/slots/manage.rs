//! Copying, renaming and deleting slots, without the game's types.

use std::path::Path;

use super::commit::Target;
use super::folder::{Fingerprint, Folder};
use super::label::Label;
use super::names::{Index, Place};
use super::{Details, Saved};
use crate::error::{Error, ErrorKind, Result};
use crate::file::Sealed;
use crate::storage::Replacement;

/// The save's bytes under another name, which is no longer that of an autosave.
pub(super) fn renamed<'a>(save: &'a mut Sealed, name: &str) -> Result<&'a [u8]> {
    let label = Label::of(&save.header).ok().flatten().unwrap_or_default();
    let label = Label { name: name.to_owned(), is_autosave: false, body_size: save.body_size(), ..label };
    save.relabel(&label.encode(), None)?;
    Ok(save.bytes())
}

impl Folder {
    pub(super) fn copy(&mut self, from: &str, to: &str) -> Result<()> {
        self.check_writable()?;
        let index = self.index()?;
        let (stem, files) = self.find(&index, from)?;
        let new_stem = self.unused_stem(&index, to)?;
        let (mut save, _) = self.read_sealed(&self.path_of(&stem, files.saves[0]))?;
        self.write_new(&new_stem, Place::Current, renamed(&mut save, to)?)
    }

    /// The name is in each file's header, so this is a copy of them all, and then a deletion.
    pub(super) fn rename(&mut self, from: &str, to: &str) -> Result<()> {
        self.check_writable()?;
        let index = self.index()?;
        let (stem, files) = self.find(&index, from)?;
        if from == to {
            return Ok(());
        }
        let new_stem = self.unused_stem(&index, to)?;
        files.marks.iter().try_for_each(|&mark| self.write_mark(&new_stem, mark))?;
        // Newest first, so that the new slot never stands for an older save.
        for &place in &files.saves {
            let bytes = self.read(&self.path_of(&stem, place))?;
            match Sealed::check(bytes.clone(), self.loader.current_limits()) {
                Ok(mut save) if Label::of(&save.header).is_ok() => {
                    self.write_new(&new_stem, place, renamed(&mut save, to)?)?;
                }
                _ => self.write_new(&new_stem, place, &bytes)?,
            }
        }
        self.delete(from)
    }

    pub(super) fn delete(&mut self, name: &str) -> Result<()> {
        self.check_writable()?;
        let (stem, files) = self.find(&self.index()?, name)?;
        // The head goes last, so that no crash brings an older save back in its place.
        let (head, backups) = files.saves.split_at(1);
        for places in [backups, head].into_iter().filter(|places| !places.is_empty()) {
            let removed = places.iter().try_for_each(|&place| self.storage.remove(&self.path_of(&stem, place)));
            removed.map_err(self.failure("delete the slot"))?;
            self.sync()?;
        }
        self.seen.remove(&stem);
        self.conflicts.remove(&stem);
        self.unmark(&stem, &files)
    }

    pub(super) fn restore(&mut self, path: &Path, name: &str) -> Result<Saved> {
        let (save, _) = self.read_sealed(path)?;
        let label = Label::of(&save.header).map_err(|error| error.in_file(path))?.unwrap_or_default();
        self.commit(Target::Named(name.to_owned()), save, Details { label, metadata: None }, &|| Ok(()))
    }

    fn unused_stem(&mut self, index: &Index, name: &str) -> Result<String> {
        if self.look_up(index, name).is_some() {
            let message = format!("there is already a slot named `{name}`; delete it or choose another name");
            return Err(Error::new(ErrorKind::AlreadyExists, message).in_file(&self.path));
        }
        let stem = self.stem_for(index, name)?;
        // An interrupted deletion can leave its marks behind.
        index.get(&stem).map_or(Ok(()), |files| self.unmark(&stem, files))?;
        Ok(stem)
    }

    /// Writes a file, durably, where there is none.
    pub(super) fn write_new(&mut self, stem: &str, place: Place, bytes: &[u8]) -> Result<()> {
        self.seen.entry(stem.to_owned()).or_default().push(Fingerprint::of(bytes));
        let path = self.path_of(stem, place);
        let written = Replacement::begin_at(&*self.storage, path.clone()).and_then(|mut file| {
            file.write(bytes)?;
            file.commit()
        });
        written.map_err(|error| error.in_file(&path))
    }
}
