//! Loading a slot, from a backup if need be.

use super::Slot;
use super::commit::ATTEMPTS;
use super::folder::{Fingerprint, Folder};
use super::listing::is_archive;
use super::mark_names::{Failure, Mark};
use super::names::{Files, SlotFile};
use super::task::catching_panics;
use crate::context::{LoadReport, Loan};
use crate::engine::Load;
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
    /// Set if the file is sound, but another program has put it in place of the slot's latest save: it
    /// is older than one that the slot has held, or was saved to another slot. Tell the player, and offer
    /// the slot's [`backups`](super::Slots::backups). Its kind is [`ErrorKind::Stale`].
    pub conflict: Option<Error>,
}

/// A slot's head that has loaded. It counts as seen only once the game has received its value.
#[derive(Clone)]
pub(super) struct LoadedHead {
    stem: String,
    fingerprint: Fingerprint,
    counter: u64,
}

impl Folder {
    pub(super) fn note_received(&mut self, heads: impl IntoIterator<Item = LoadedHead>) {
        for head in heads {
            let seen = self.seen.entry(head.stem).or_default();
            seen.counter = seen.counter.max(head.counter);
            if !seen.heads.contains(&head.fingerprint) {
                seen.heads.push(head.fingerprint);
            }
        }
    }

    /// Also returns the file that loaded, and the head unless that was a backup in its place.
    pub(super) fn load<T: Load>(
        &mut self,
        name: &str,
        loans: &[Loan<'_>],
    ) -> Result<(Loaded<T>, Vec<u8>, Option<LoadedHead>)> {
        let (files, bytes) = self.read_head(name)?;
        let head = files.saves[0];
        let (problem, mark) = match bytes {
            Ok(bytes) => match self.load_file(name, &files, head, &bytes, loans) {
                Ok(loaded) => {
                    let (fingerprint, counter) = (Fingerprint::of(&bytes), loaded.slot.counter());
                    let loaded = self.accept(&files, loaded, fingerprint);
                    return Ok((loaded, bytes, Some(LoadedHead { stem: files.stem, fingerprint, counter })));
                }
                Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                Err(error) => {
                    let is_damage = matches!(error.kind(), ErrorKind::Damaged | ErrorKind::NotASave);
                    (error, Mark::about(if is_damage { Failure::Damaged } else { Failure::Other }, &bytes))
                }
            },
            Err(error) => (error, self.mark_for_unread_head(&files)),
        };

        self.mark(&files, mark);
        // Any other failure is of a sound file, whose progress an older one would throw away.
        if !matches!(problem.kind(), ErrorKind::Damaged | ErrorKind::NotASave | ErrorKind::Io | ErrorKind::NotFound) {
            return Err(problem);
        }
        let problem = problem.without_backup_advice();
        for &slot_file in &files.saves[1..] {
            let bytes = self.read(&self.path_of(&files, slot_file));
            match bytes.and_then(|bytes| Ok((self.load_file(name, &files, slot_file, &bytes, loans)?, bytes))) {
                Ok((loaded, bytes)) => return Ok((Loaded { recovered: Some(problem), ..loaded }, bytes, None)),
                Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                // The head's mark covers its backups too, but goes if the head loads after all.
                Err(_) => _ = self.check_writable().and_then(|()| self.keep(&files, slot_file)),
            }
        }
        Err(problem.while_doing(format_args!("slot `{name}` has no backup that loads")))
    }

    /// The slot's files, and the bytes of the first. It looks again if that file goes before it is read.
    fn read_head(&self, name: &str) -> Result<(Files, Result<Vec<u8>>)> {
        let mut attempts = 1..ATTEMPTS;
        loop {
            let index = self.index()?;
            let files = self.look_up(&index, name).ok_or_else(|| self.no_such_slot(name))?;
            match self.read(&self.path_of(files, files.saves[0])) {
                Ok(bytes) if is_archive(&bytes) => return Err(self.no_such_slot(name)),
                Err(error) if error.kind() == ErrorKind::NotFound && attempts.next().is_some() => {}
                bytes => return Ok((files.clone(), bytes)),
            }
        }
    }

    fn load_file<T: Load>(
        &mut self,
        name: &str,
        files: &Files,
        slot_file: SlotFile,
        bytes: &[u8],
        loans: &[Loan<'_>],
    ) -> Result<Loaded<T>> {
        let path = self.path_of(files, slot_file);
        let (value, report) =
            catching_panics(|| self.loader.load_bytes(bytes, loans)).map_err(|error| error.in_file(&path))?;
        let mut slot = Slot::new(path, bytes.len() as u64, self.loader.header_from_bytes(bytes), &self.loader);
        slot.name = name.to_owned();
        Ok(Loaded { value, report, slot, recovered: None, conflict: None })
    }

    /// Notes that the slot's head has loaded, and adds what the player should hear about it.
    fn accept<T>(&mut self, files: &Files, mut loaded: Loaded<T>, fingerprint: Fingerprint) -> Loaded<T> {
        if files.head() != Some(SlotFile::Current) {
            let missing =
                Error::new(ErrorKind::NotFound, "the file is missing, as after a deletion or an interrupted save");
            loaded.recovered = Some(missing.in_file(&self.path_of(files, SlotFile::Current)));
        }
        loaded.conflict = self.check_is_latest(files, &loaded.slot).err();
        // A mark that stays only keeps more files than it needs to.
        let cleared = self.check_writable().and_then(|()| self.keep_marked_backups(&mut files.clone()));
        let _ = cleared.and_then(|()| self.unmark(files, None));
        self.seen_mut(files).heads.retain(|&head| head == fingerprint);
        loaded
    }
}
