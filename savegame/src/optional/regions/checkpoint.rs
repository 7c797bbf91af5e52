//! Replacing the catalog, which empties the journal and commits new files.

use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;

use super::archive::{Archive, Section};
use super::catalog::{self, CATALOG, Retired};
use super::dictionary::Extent;
use super::folder::{INDEX, NEW_CATALOG};
use super::frame::hash;
use super::problem::unless_damaged;
use super::shared::{Shared, lock};
use super::writer::{Undo, Writer};
use crate::error::{Error, Result};
use crate::storage::Open;

impl Writer {
    /// Commits a table in which the synced archives `written` take the place of any with their
    /// stamps, and of all those in `cleared`.
    pub(super) fn checkpoint(
        &mut self,
        shared: &Shared,
        commit: u64,
        written: Vec<Archive>,
        cleared: Option<Extent>,
    ) -> Result<()> {
        let table = shared.table();
        let stamps: HashSet<u64> = written.iter().map(|archive| archive.stamp).collect();
        let is_cleared = |archive: &Archive| cleared.is_some_and(|region| region.contains(archive.region.start()));
        let stays = |archive: &Archive| !is_cleared(archive) && !stamps.contains(&archive.stamp);

        // Each archive of the new table, and whether its index has to be stored. A reader can make
        // an archive dirty at any time, so that is read once.
        let kept = table.0.iter().filter(|archive| stays(archive));
        let mut archives: Vec<(&Archive, bool)> = kept.map(|archive| (archive, archive.dirty.load(Relaxed))).collect();
        for (archive, _) in archives.iter().filter(|(archive, dirty)| *dirty && archive.unwritten.is_empty()) {
            self.sync(&*shared.sound_handle(archive)?.file, &archive.name)?;
        }
        archives.extend(written.iter().map(|archive| (archive, true)));
        archives.sort_by_key(|(archive, _)| archive.region.start());

        let has_new_files =
            written.iter().any(|new| table.at(new.region.start()).is_none_or(|old| old.stamp != new.stamp));
        if has_new_files {
            check_names(archives.iter().map(|(archive, _)| *archive))?;
        }
        let entries = self.store_indexes(shared, &table.0, &archives)?;
        let mut retired = self.retired.clone();
        let gone = table.0.iter().filter(|archive| is_cleared(archive));
        retired.extend(gone.map(|archive| Retired { name: archive.name.clone(), stamp: archive.stamp }));
        self.replace_catalog(&catalog::encode(&shared.identity, commit, &entries, &retired)?)?;

        let stored: Vec<(Section, bool)> = entries.iter().zip(&archives).map(|(new, old)| (new.1, old.1)).collect();
        drop(table);
        let mut table = shared.table_mut();
        let old: Vec<Archive> = table.0.extract_if(.., |archive| !stays(archive)).collect();
        table.0.extend(written);
        table.0.sort_by_key(|archive| archive.region.start());
        for (archive, (section, was_stored)) in table.0.iter_mut().zip(stored) {
            archive.section = section;
            *archive.dirty.get_mut() &= !was_stored;
        }
        drop(table);
        drop(old);

        retired.iter().for_each(|file| lock(&shared.handles).close(file.stamp));
        self.is_tidy &= !has_new_files && retired.is_empty();
        (self.commit, self.wants_checkpoint, self.retired) = (commit, !retired.is_empty(), retired);
        // The commit stands whether or not this works. If it does not, the next write tries again and tells.
        let _ = self.tidy(shared);
        Ok(())
    }

    /// Writes indexes where the committed catalog has none, and returns every archive's section.
    fn store_indexes<'a>(
        &mut self,
        shared: &Shared,
        committed: &[Archive],
        archives: &[(&'a Archive, bool)],
    ) -> Result<Vec<(&'a Archive, Section)>> {
        let mut entries: Vec<_> = archives.iter().map(|&(archive, _)| (archive, archive.section)).collect();
        if archives.iter().all(|(_, dirty)| !dirty) {
            return Ok(entries);
        }
        let folder = &shared.folder;
        let existing = folder.open(INDEX, Open::Write)?;
        self.has_unsynced_names |= existing.is_none();
        let file = existing.map_or_else(|| folder.create(INDEX), Ok)?;
        let size = folder.size(&*file, INDEX)?;
        let mut space = Space::around(committed.iter().map(|archive| archive.section), size);
        for ((archive, section), _) in entries.iter_mut().zip(archives).filter(|(_, (_, dirty))| *dirty) {
            *section = Section::default();
            if let Some(index) = unless_damaged(shared.index(archive))? {
                let bytes = index.encode();
                let len = bytes.len() as u64;
                *section = Section { offset: space.take(len), len, hash: hash(&bytes) };
                file.write_at(section.offset, &bytes).map_err(folder.failed("write the index", INDEX))?;
            }
        }
        if space.end < size {
            file.truncate(space.end).map_err(folder.failed("write the index", INDEX))?;
        }
        self.sync(&*file, INDEX)?;

        Ok(entries)
    }

    fn replace_catalog(&mut self, bytes: &[u8]) -> Result<()> {
        if self.has_unsynced_names {
            self.sync_folder()?;
        }
        let folder = self.folder().clone();
        self.undo.push(Undo::Remove(NEW_CATALOG.to_owned()));
        let file = folder.create(NEW_CATALOG)?;
        file.write_at(0, bytes).map_err(folder.failed("write the catalog", NEW_CATALOG))?;
        self.sync(&*file, NEW_CATALOG)?;
        // Not every drive can replace a file that is open.
        self.catalog = None;
        let renamed = folder.storage.rename(&folder.path.join(NEW_CATALOG), &folder.path.join(CATALOG));
        if renamed.is_err() && matches!(folder.open(NEW_CATALOG, Open::Read), Ok(Some(_))) {
            return renamed.map_err(folder.failed("replace the catalog", CATALOG));
        }
        // From here on either catalog may be the one that lasts, so what both need must stay.
        self.undo.clear();
        self.halt_on_error(renamed, "replace the catalog", CATALOG)?;
        // On closing, either catalog will do. The next to write syncs the folder first.
        if !self.is_closing {
            self.sync_folder()?;
        }
        (self.catalog, self.catalog_len, self.journal_len) = (Some(file), bytes.len() as u64, 0);
        Ok(())
    }

    /// Leaves the store so that opening it has nothing to recover.
    pub(super) fn close(&mut self) -> Result<()> {
        self.is_closing = true;
        let is_dirty = self.shared.table().0.iter().any(|archive| archive.dirty.load(Relaxed));
        match self.wants_checkpoint || is_dirty {
            true => self.write(|writer, shared| writer.checkpoint(shared, writer.commit, Vec::new(), None)),
            false => Ok(()),
        }
    }
}

/// Two archives of one name would overwrite each other, and Windows ignores case.
fn check_names<'a>(archives: impl Iterator<Item = &'a Archive>) -> Result<()> {
    let mut seen = HashSet::new();
    match archives.map(|archive| &archive.name).find(|name| !seen.insert(name.to_ascii_lowercase())) {
        Some(name) => Err(Error::invalid(format_args!(
            "the dictionary names two regions `{name}`; make `Dictionary::file_stem` give each its own name"
        ))),
        None => Ok(()),
    }
}

/// The parts of the index file that may be overwritten.
struct Space {
    /// Offsets and lengths.
    gaps: Vec<(u64, u64)>,
    end: u64,
}

impl Space {
    fn around(used: impl Iterator<Item = Section>, file_size: u64) -> Self {
        let mut used: Vec<Section> = used.filter(|section| section.offset + section.len <= file_size).collect();
        used.sort_unstable_by_key(|section| section.offset);
        let mut space = Self { gaps: Vec::new(), end: 0 };
        for section in used {
            if section.offset > space.end {
                space.gaps.push((space.end, section.offset - space.end));
            }
            space.end = space.end.max(section.offset + section.len);
        }
        space
    }

    fn take(&mut self, len: u64) -> u64 {
        if let Some((offset, room)) = self.gaps.iter_mut().find(|(_, room)| *room >= len) {
            (*offset, *room) = (*offset + len, *room - len);
            return *offset - len;
        }
        self.end += len;
        self.end - len
    }
}
