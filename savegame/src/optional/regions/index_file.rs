//! Writing indexes to the parts of `store.index` that the committed catalog does not use.

use std::collections::BTreeMap;
use std::hash::Hasher;

use super::append::Additions;
use super::archive::{Archive, Section};
use super::folder::{File, Folder, INDEX};
use super::frame::hash;
use super::index::{Index, Log};
use crate::error::Result;

/// Where an index was written, and how to add to it there.
pub(super) type Stored = (Section, Option<Box<Log>>);

pub(super) struct IndexFile {
    folder: Folder,
    file: File,
    size: u64,
    space: Space,
}

impl IndexFile {
    pub(super) fn new(folder: Folder, file: File, committed: &[Archive]) -> Result<Self> {
        let size = folder.size(&*file, INDEX)?;
        Ok(Self { folder, file, size, space: Space::around(committed.iter().map(|archive| archive.section), size) })
    }

    /// Stores what `additions` make of an archive's index. A large section only gains the changes, until
    /// half of its entries are out of date.
    pub(super) fn store(&mut self, archive: &Archive, index: &Index, additions: &Additions) -> Result<Stored> {
        if let Some(mut log) = index.log.clone().filter(|log| log.section == archive.section) {
            additions.add_to_log(&mut log);
            let (old, pending) = (log.section, std::mem::take(&mut log.pending));
            let len = old.len + pending.len() as u64;
            if log.entries <= 2 * index.entries().max(archive.summary.records) && self.space.grow(old, len) {
                self.write(old.offset + old.len, &pending)?;
                log.hasher.write(&pending);
                log.section = Section { offset: old.offset, len, hash: log.hasher.finish() };
                return Ok((log.section, Some(log)));
            }
        }
        if !additions.is_empty() {
            let mut changed = index.clone();
            changed.log = None;
            additions.apply_to(&mut changed);
            return self.store(archive, &changed, &Additions::default());
        }
        let bytes = index.encode();
        let len = bytes.len() as u64;
        let section = Section { offset: self.space.take(len), len, hash: hash(&bytes) };
        self.write(section.offset, &bytes)?;
        Ok((section, Log::of(section, &bytes, index.entries())))
    }

    /// Drops the free space at the end, and returns the file for syncing.
    pub(super) fn finish(self) -> Result<File> {
        if self.space.end < self.size {
            self.file.truncate(self.space.end).map_err(self.folder.failed("write the index", INDEX))?;
        }
        Ok(self.file)
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.file.write_at(offset, bytes).map_err(self.folder.failed("write the index", INDEX))
    }
}

/// A large section has room to grow, so that it moves only when it has doubled.
fn room_for(len: u64) -> u64 {
    if len < Log::SMALLEST_SECTION { len } else { len.next_power_of_two() }
}

/// The parts of the file that may be overwritten.
struct Space {
    /// Offsets and lengths.
    gaps: Vec<(u64, u64)>,
    /// By a committed section's offset, where its room ends.
    rooms: BTreeMap<u64, u64>,
    end: u64,
}

impl Space {
    fn around(used: impl Iterator<Item = Section>, file_size: u64) -> Self {
        let is_there = |section: &Section| section.len > 0 && section.offset + section.len <= file_size;
        let mut used: Vec<Section> = used.filter(is_there).collect();
        used.sort_unstable_by_key(|section| section.offset);
        let mut space = Self { gaps: Vec::new(), rooms: BTreeMap::new(), end: 0 };
        for (at, &Section { offset, len, .. }) in used.iter().enumerate() {
            if offset > space.end {
                space.gaps.push((space.end, offset - space.end));
            }
            let room_end = (offset + room_for(len)).min(used.get(at + 1).map_or(u64::MAX, |next| next.offset));
            space.rooms.insert(offset, room_end);
            space.end = space.end.max(room_end).max(offset + len);
        }
        space
    }

    /// Whether a committed section can become `len` bytes long where it is.
    fn grow(&mut self, section: Section, len: u64) -> bool {
        let Some(&room_end) = self.rooms.get(&section.offset) else { return false };
        if room_end == self.end {
            self.end = self.end.max(section.offset + room_for(len));
            return true;
        }
        section.offset + len <= room_end
    }

    fn take(&mut self, len: u64) -> u64 {
        let len = room_for(len);
        if let Some((offset, room)) = self.gaps.iter_mut().find(|(_, room)| *room >= len) {
            (*offset, *room) = (*offset + len, *room - len);
            return *offset - len;
        }
        self.end += len;
        self.end - len
    }
}
