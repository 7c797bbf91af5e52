//! What a slot's files are called.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ffi::OsString;

use twox_hash::XxHash3_64;

use super::mark_names::Mark;
use crate::error::{Error, Result};
use crate::storage::Replacement;

pub(super) const LONGEST_NAME: usize = 255;
const LONGEST_PLAIN_NAME: usize = 64;
const LONGEST_HINT: usize = 32;

pub(super) fn check_name(name: &str) -> Result<()> {
    match name.chars().count() {
        1..=LONGEST_NAME => Ok(()),
        count => Err(Error::invalid(format_args!(
            "a slot's name has 1 to {LONGEST_NAME} characters, and this has {count}; choose another"
        ))),
    }
}

/// Whether every file system takes the name as it is, and keeps it apart from all other such names.
pub(super) fn is_plain(name: &str) -> bool {
    let is_device = matches!(
        name.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    );
    let is_safe = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
    name.len() <= LONGEST_PLAIN_NAME && name.bytes().all(is_safe) && !name.starts_with('-') && !is_device
}

/// The stem for any other name: a hint for people, and a hash that sets it apart.
pub(super) fn hashed_stem(name: &str) -> String {
    let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut hint = if words.is_empty() { "slot".to_owned() } else { words.join("-").to_ascii_lowercase() };
    hint.truncate(LONGEST_HINT);
    format!("{hint}~{:016x}", XxHash3_64::oneshot(name.as_bytes()))
}

/// One of a slot's saves. Of the earlier ones, a higher number is more recent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SlotFile {
    Current,
    Backup(u32),
    /// Never rotated out.
    Kept(u32),
}

impl SlotFile {
    pub(super) fn number(self) -> Option<u32> {
        match self {
            Self::Current => None,
            Self::Backup(number) | Self::Kept(number) => Some(number),
        }
    }
}

/// All that a folder holds of one slot.
#[derive(Clone, Debug)]
pub(super) struct Files {
    /// What their names start with.
    pub(super) stem: String,
    /// The name of the `.sav` file, whose extension another program may have put in capitals.
    current: String,
    /// Newest first. The first is the slot's head, which is `Current` unless that file is gone.
    pub(super) saves: Vec<SlotFile>,
    pub(super) marks: Vec<Mark>,
    /// Whether the `.sav` file is gone because a save stopped halfway, and not because it was deleted.
    pub(super) is_interrupted: bool,
}

impl Files {
    pub(super) fn new(stem: &str) -> Self {
        Self {
            stem: stem.to_owned(),
            current: format!("{stem}.sav"),
            saves: Vec::new(),
            marks: Vec::new(),
            is_interrupted: false,
        }
    }

    pub(super) fn head(&self) -> Option<SlotFile> {
        self.saves.first().copied()
    }

    pub(super) fn file_name(&self, slot_file: SlotFile) -> String {
        match slot_file {
            SlotFile::Current => self.current.clone(),
            SlotFile::Backup(number) => format!("{}.{number}.bak", self.stem),
            SlotFile::Kept(number) => format!("{}.{number}.kept", self.stem),
        }
    }

    fn sort(&mut self) {
        self.saves.sort_by_key(|slot_file| (slot_file.number().map(Reverse), matches!(slot_file, SlotFile::Kept(_))));
    }

    /// The numbers above those in use.
    pub(super) fn next_numbers(&self) -> impl Iterator<Item = u32> {
        let highest = self.saves.iter().filter_map(|slot_file| slot_file.number()).max().unwrap_or(0);
        (highest..=u32::MAX).skip(1)
    }
}

/// A folder's slots, by their stems.
pub(super) type Index = BTreeMap<String, Files>;

pub(super) fn files_of<'a>(index: &'a mut Index, stem: &str) -> &'a mut Files {
    index.entry(stem.to_owned()).or_insert_with(|| Files::new(stem))
}

pub(super) fn index(file_names: &[OsString]) -> Index {
    let (mut index, mut in_capitals) = (Index::new(), BTreeMap::new());
    // Hidden files are the lock, temporary files and other programs' own.
    for name in file_names.iter().filter_map(|name| name.to_str()).filter(|name| !name.starts_with('.')) {
        let Some((rest, extension)) = name.rsplit_once('.') else { continue };
        if extension == "sav" {
            files_of(&mut index, rest).saves.push(SlotFile::Current);
        } else if extension.eq_ignore_ascii_case("sav") {
            in_capitals.insert(name, rest);
        } else if let Some((stem, slot_file)) = parse_backup(rest, extension) {
            files_of(&mut index, stem).saves.push(slot_file);
        } else if let Some((stem, mark)) = Mark::parse(name) {
            files_of(&mut index, stem).marks.push(mark);
        }
    }
    for (name, stem) in in_capitals {
        // Where case matters, `hero.SAV` can lie beside `hero.sav`. Its whole name is then its stem.
        let is_free = |stem: &&str| index.get(*stem).is_none_or(|files| !files.saves.contains(&SlotFile::Current));
        if let Some(stem) = [stem, name].into_iter().find(is_free) {
            let files = files_of(&mut index, stem);
            files.saves.push(SlotFile::Current);
            files.current = name.to_owned();
        }
    }
    for files in index.values_mut() {
        files.sort();
        files.is_interrupted =
            files.head() != Some(SlotFile::Current) && Replacement::is_pending(&files.current, file_names);
    }
    index
}

/// Pairs of stems that differ only in case, of which the first has a `.sav` file and the second has none.
pub(super) fn split_by_case(index: &Index) -> Vec<[String; 2]> {
    let (with, without): (Vec<_>, Vec<_>) = index.values().partition(|files| files.head() == Some(SlotFile::Current));
    let pairs = without.into_iter().filter_map(|rest| {
        let twin = with.iter().find(|files| files.stem.eq_ignore_ascii_case(&rest.stem))?;
        Some([twin.stem.clone(), rest.stem.clone()])
    });
    pairs.collect()
}

/// Joins such a pair, under the stem in lower case if there is one, since that is how slots are written.
pub(super) fn merge(index: &mut Index, [with, without]: [String; 2]) {
    let Some(mut files) = index.remove(&with) else { return };
    if let Some(rest) = index.remove(&without) {
        files.saves.extend(rest.saves);
        files.marks.extend(rest.marks);
        files.sort();
    }
    if without == without.to_ascii_lowercase() {
        files.stem = without;
    }
    index.insert(files.stem.clone(), files);
}

fn parse_backup<'a>(rest: &'a str, extension: &str) -> Option<(&'a str, SlotFile)> {
    let (stem, digits) = rest.rsplit_once('.')?;
    let number = digits.parse().ok().filter(|number: &u32| number.to_string() == digits)?;
    match extension {
        "bak" => Some((stem, SlotFile::Backup(number))),
        "kept" => Some((stem, SlotFile::Kept(number))),
        _ => None,
    }
}
