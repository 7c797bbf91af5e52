//! Loading a slot, from a backup if need be, and remembering what failed.

use std::io;

use super::Slot;
use super::folder::{Fingerprint, Folder};
use super::names::{Files, Mark, Place};
use super::task::catching_panics;
use crate::codec::Load;
use crate::context::LoadReport;
use crate::error::{Error, ErrorKind, Result};

/// A slot's value, and where it came from.
#[derive(Debug)]
#[non_exhaustive]
pub struct Loaded<T> {
    /// What was saved.
    pub value: T,
    /// What the load migrated, dropped or filled in.
    pub report: LoadReport,
    /// The file that was loaded, and its details.
    pub slot: Slot,
    /// Set if the value came from a backup: what was wrong with the slot's own file. Tell the player.
    pub recovered: Option<Error>,
}

impl Folder {
    pub(super) fn load<T: Load>(&mut self, name: &str) -> Result<Loaded<T>> {
        let (stem, files) = self.find(&self.index()?, name)?;
        let head = files.saves[0];
        let problem = match self.load_file(name, &stem, head) {
            Ok((mut loaded, fingerprint)) => {
                if head != Place::Current {
                    let missing = Error::new(ErrorKind::NotFound, "the file is missing, as after an interrupted save");
                    loaded.recovered = Some(missing.in_file(&self.path_of(&stem, Place::Current)));
                }
                // A mark that stays only keeps more files than it needs to.
                let _ = self.check_writable().and_then(|()| self.unmark(&stem, &files));
                self.seen.insert(stem, vec![fingerprint]);
                return Ok(loaded);
            }
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            Err(error) => error,
        };

        self.mark(&stem, if problem.kind() == ErrorKind::Damaged { Mark::Damaged } else { Mark::Failed });
        // Any other failure is of a sound file, whose progress an older one would throw away.
        if !matches!(problem.kind(), ErrorKind::Damaged | ErrorKind::NotASave | ErrorKind::Io) {
            return Err(problem);
        }
        let problem = problem.without_backup_advice();
        for &place in &files.saves[1..] {
            match self.load_file(name, &stem, place) {
                Ok((loaded, _)) => return Ok(Loaded { recovered: Some(problem), ..loaded }),
                Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                Err(_) => self.keep_failed_backup(&stem, place),
            }
        }
        Err(problem.while_doing(format_args!("slot `{name}` has no backup that loads")))
    }

    fn load_file<T: Load>(&mut self, name: &str, stem: &str, place: Place) -> Result<(Loaded<T>, Fingerprint)> {
        let path = self.path_of(stem, place);
        let bytes = self.read(&path)?;
        let loaded = catching_panics(|| self.loader.from_bytes(&bytes));
        let (value, report) = loaded.map_err(|error| error.in_file(&path))?;
        let mut slot = Slot::new(path, bytes.len() as u64, self.loader.header_from_bytes(&bytes), &self.loader);
        slot.name = name.to_owned();
        Ok((Loaded { value, report, slot, recovered: None }, Fingerprint::of(&bytes)))
    }

    /// The load's own error matters more than one from here, and the mark holds for this run anyway.
    fn mark(&mut self, stem: &str, mark: Mark) {
        self.marks.insert(stem.to_owned(), mark);
        let _ = self.check_writable().and_then(|()| self.write_mark(stem, mark)).and_then(|()| self.sync());
    }

    pub(super) fn write_mark(&self, stem: &str, mark: Mark) -> Result<()> {
        self.open_or_create(&self.path.join(mark.file_name(stem))).map(drop).map_err(self.failure("mark the slot"))
    }

    pub(super) fn unmark(&mut self, stem: &str, files: &Files) -> Result<()> {
        for mark in &files.marks {
            match self.storage.remove(&self.path.join(mark.file_name(stem))) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                removed => removed.map_err(self.failure("clear the slot's mark"))?,
            }
        }
        self.marks.remove(stem);
        Ok(())
    }

    /// The slot's mark covers its backups too, but goes if the head loads after all.
    fn keep_failed_backup(&self, stem: &str, place: Place) {
        if let (Place::Backup(number), Ok(())) = (place, self.check_writable()) {
            let _ = self.storage.rename(&self.path_of(stem, place), &self.path_of(stem, Place::Kept(number)));
        }
    }
}
