//! What a slot's files are called.

use std::collections::BTreeMap;
use std::ffi::OsString;

use twox_hash::XxHash3_64;

use crate::error::{Error, Result};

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
pub(super) enum Place {
    Current,
    Backup(u32),
    /// Never rotated out.
    Kept(u32),
}

impl Place {
    pub(super) fn number(self) -> Option<u32> {
        match self {
            Self::Current => None,
            Self::Backup(number) | Self::Kept(number) => Some(number),
        }
    }

    pub(super) fn file_name(self, stem: &str) -> String {
        match self {
            Self::Current => format!("{stem}.sav"),
            Self::Backup(number) => format!("{stem}.{number}.bak"),
            Self::Kept(number) => format!("{stem}.{number}.kept"),
        }
    }
}

/// An empty file whose name tells later runs that the slot's newest save failed to load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    Damaged,
    Failed,
}

impl Mark {
    pub(super) fn file_name(self, stem: &str) -> String {
        match self {
            Self::Damaged => format!("{stem}.sav.damaged"),
            Self::Failed => format!("{stem}.sav.failed"),
        }
    }
}

/// All that a folder holds of one slot.
#[derive(Clone, Debug, Default)]
pub(super) struct Files {
    /// Newest first. The first is the slot's head, which is `Current` unless a save was interrupted.
    pub(super) saves: Vec<Place>,
    pub(super) marks: Vec<Mark>,
}

impl Files {
    pub(super) fn head(&self) -> Option<Place> {
        self.saves.first().copied()
    }

    pub(super) fn next_number(&self) -> Result<u32> {
        let highest = self.saves.iter().filter_map(|place| place.number()).max().unwrap_or(0);
        highest.checked_add(1).ok_or_else(|| Error::invalid("this slot has run out of backup numbers; use another"))
    }
}

/// A folder's slots, by the stem that their file names share.
pub(super) type Index = BTreeMap<String, Files>;

pub(super) fn index(file_names: &[OsString]) -> Index {
    let mut index = Index::new();
    // Hidden files are the lock, temporary files and other programs' own.
    for name in file_names.iter().filter_map(|name| name.to_str()).filter(|name| !name.starts_with('.')) {
        if let Some((stem, place)) = parse_save(name) {
            index.entry(stem.to_owned()).or_default().saves.push(place);
        }
        for mark in [Mark::Damaged, Mark::Failed] {
            if let Some(stem) = name.strip_suffix(&mark.file_name("")) {
                index.entry(stem.to_owned()).or_default().marks.push(mark);
            }
        }
    }
    for files in index.values_mut() {
        files.saves.sort_by_key(|place| place.number().map(std::cmp::Reverse));
    }
    index
}

fn parse_save(name: &str) -> Option<(&str, Place)> {
    if let Some(stem) = name.strip_suffix(".sav") {
        return Some((stem, Place::Current));
    }
    let (stem, number) = name.rsplit_once('.')?.0.rsplit_once('.')?;
    let number = number.parse().ok()?;
    let place = [Place::Backup(number), Place::Kept(number)].into_iter().find(|place| place.file_name(stem) == name)?;
    Some((stem, place))
}
