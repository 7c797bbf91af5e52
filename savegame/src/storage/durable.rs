//! What a simulated disk has made durable, and what a power loss can do to the rest.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use twox_hash::XxHash3_64;

use super::memory::overwrite;

/// A file, whatever its name is by now.
pub(super) type FileId = usize;

#[derive(Clone)]
pub(super) enum Edit {
    Write { offset: usize, bytes: Vec<u8> },
    Truncate { size: usize },
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Unsynced,
    Synced,
    /// As on Linux, a failed sync marks its pages clean, so that no later one writes them.
    Forgotten,
}

#[derive(Clone, Default)]
struct Content {
    durable: Vec<u8>,
    edits: Vec<(Edit, Fate)>,
}

/// A creation, a renaming or a removal. It survives whole or not at all.
#[derive(Clone)]
struct Move {
    file: FileId,
    from: Option<PathBuf>,
    to: Option<PathBuf>,
    synced: bool,
}

type Names = BTreeMap<PathBuf, FileId>;

#[derive(Clone, Default)]
pub(super) struct Durable {
    contents: Vec<Content>,
    /// The names as a running program sees them.
    pub(super) names: Names,
    durable_names: Names,
    moves: Vec<Move>,
}

impl Edit {
    fn apply(&self, file: &mut Vec<u8>) {
        match self {
            Self::Write { offset, bytes } => overwrite(file, *offset, bytes),
            Self::Truncate { size } => file.resize(*size, 0),
        }
    }

    fn apply_by_chance(&self, file: &mut Vec<u8>, dice: &mut Dice) {
        match (dice.roll(5), self) {
            (0 | 1, _) => self.apply(file),
            (2, Self::Write { offset, bytes }) => overwrite(file, *offset, &bytes[..dice.roll(bytes.len() + 1)]),
            // The new length reaches the disk, and only some of the pieces.
            (3, Self::Write { offset, bytes }) => {
                file.resize(file.len().max(offset + bytes.len()), 0);
                let piece = bytes.len().div_ceil(4).clamp(1, 512);
                for (index, bytes) in bytes.chunks(piece).enumerate().filter(|_| dice.roll(2) == 0) {
                    overwrite(file, offset + index * piece, bytes);
                }
            }
            _ => {}
        }
    }
}

impl Move {
    fn apply(&self, names: &mut Names) {
        if let Some(from) = &self.from {
            names.remove(from);
        }
        names.extend(self.to.clone().map(|to| (to, self.file)));
    }
}

struct Dice(u64);

impl Dice {
    fn roll(&mut self, sides: usize) -> usize {
        self.0 = XxHash3_64::oneshot(&self.0.to_le_bytes());
        (self.0 % sides as u64) as usize
    }
}

impl Durable {
    pub(super) fn create(&mut self, path: PathBuf) {
        self.contents.push(Content::default());
        self.record(Move { file: self.contents.len() - 1, from: None, to: Some(path), synced: false });
    }

    /// Adds a file that is durable from the start.
    pub(super) fn put(&mut self, path: PathBuf, bytes: Vec<u8>) {
        self.contents.push(Content { durable: bytes, edits: Vec::new() });
        self.record(Move { file: self.contents.len() - 1, from: None, to: Some(path), synced: true });
    }

    /// Renames a file, or with no `to` removes it.
    pub(super) fn rename(&mut self, from: PathBuf, to: Option<PathBuf>) {
        self.record(Move { file: self.names[&from], from: Some(from), to, synced: false });
    }

    fn record(&mut self, change: Move) {
        change.apply(&mut self.names);
        self.moves.push(change);
    }

    pub(super) fn sync_folder(&mut self, folder: &Path) {
        for change in &mut self.moves {
            change.synced |= change.to.as_ref().or(change.from.as_ref()).and_then(|path| path.parent()) == Some(folder);
        }
        let settled = self.moves.iter().take_while(|change| change.synced).count();
        self.moves.drain(..settled).for_each(|change| change.apply(&mut self.durable_names));
    }

    pub(super) fn edit(&mut self, file: FileId, edit: Edit) {
        self.contents[file].edits.push((edit, Fate::Unsynced));
    }

    pub(super) fn sync(&mut self, file: FileId, succeeded: bool) {
        let Content { durable, edits } = &mut self.contents[file];
        for (_, fate) in edits.iter_mut().filter(|(_, fate)| *fate == Fate::Unsynced) {
            *fate = if succeeded { Fate::Synced } else { Fate::Forgotten };
        }
        let settled = edits.iter().take_while(|(_, fate)| *fate == Fate::Synced).count();
        edits.drain(..settled).for_each(|(edit, _)| edit.apply(durable));
    }

    /// The files after a power loss. The first four seeds are the extremes.
    pub(super) fn survivors(&self, seed: u64) -> Vec<(PathBuf, Vec<u8>)> {
        let (keep_names, keep_bytes) = ((seed < 4).then_some(seed & 1 != 0), (seed < 4).then_some(seed & 2 != 0));
        let (mut dice, mut names) = (Dice(seed), self.durable_names.clone());
        let kept = self.moves.iter().filter(|change| change.synced || keep_names.unwrap_or_else(|| dice.roll(2) == 0));
        kept.for_each(|change| change.apply(&mut names));

        let survivor = |(path, file): (PathBuf, FileId)| {
            let mut bytes = self.contents[file].durable.clone();
            for (edit, fate) in &self.contents[file].edits {
                match (fate, keep_bytes) {
                    (Fate::Synced, _) | (_, Some(true)) => edit.apply(&mut bytes),
                    (_, Some(false)) => {}
                    (_, None) => edit.apply_by_chance(&mut bytes, &mut dice),
                }
            }
            (path, bytes)
        };
        names.into_iter().map(survivor).collect()
    }
}
