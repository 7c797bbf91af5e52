//! One line of a load menu.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::label::{Label, SLOT};
use crate::context::Version;
use crate::engine::Load;
use crate::error::{Error, ErrorKind, Result};
use crate::file::{Header, Loader};

/// Whether a slot can be expected to load, as far as its header, its size and its last load tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SlotStatus {
    /// Nothing is known to be wrong.
    Ready,
    /// The file is damaged. Loading falls back to a backup, if there is one.
    Damaged,
    /// Its `.sav` file is gone, as after a deletion on another device or an interrupted save. It stands
    /// for its newest backup.
    Missing,
    /// A later version of the game or of this library wrote it.
    TooNew,
    /// It is older than the oldest version that the game loads.
    TooOld,
    /// Another game wrote it.
    WrongGame,
    /// This library did not write it. A [`legacy`](Loader::legacy) parser may load it.
    NotASave,
    /// The disk would not give its header, or the header is over the limit.
    Unreadable,
    /// It failed to load last time, for a reason that may have passed, such as a missing mod.
    Failed,
}

impl SlotStatus {
    fn of(error: &Error) -> Self {
        match error.kind() {
            ErrorKind::Damaged => Self::Damaged,
            ErrorKind::TooNew => Self::TooNew,
            ErrorKind::TooOld => Self::TooOld,
            ErrorKind::WrongGame => Self::WrongGame,
            ErrorKind::NotASave => Self::NotASave,
            _ => Self::Unreadable,
        }
    }
}

impl fmt::Display for SlotStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Ready => "ready",
            Self::Damaged => "damaged",
            Self::Missing => "missing",
            Self::TooNew => "too new",
            Self::TooOld => "too old",
            Self::WrongGame => "another game's",
            Self::NotASave => "not a save",
            Self::Unreadable => "unreadable",
            Self::Failed => "failed to load",
        })
    }
}

/// A slot or one of its backups, as [`Slots::list`](super::Slots::list) describes it.
///
/// If a slot's header cannot be read, the details are those of its newest backup that has one.
#[derive(Clone, Debug)]
pub struct Slot {
    pub(super) name: String,
    pub(super) path: PathBuf,
    pub(super) status: SlotStatus,
    pub(super) label: Label,
    pub(super) header: Option<Header>,
    /// Whether another program has deleted its `.sav` file.
    pub(super) is_deleted: bool,
    size: u64,
}

impl Slot {
    /// The slot has no name yet.
    pub(super) fn new(path: PathBuf, size: u64, header: Result<Header>, loader: &Loader) -> Self {
        let (label, header) = (Label::default(), header.map_err(|error| SlotStatus::of(&error)));
        let mut slot =
            Self { name: String::new(), path, status: SlotStatus::Ready, label, header: None, is_deleted: false, size };
        match header {
            Ok(header) => {
                slot.status =
                    slot.examine(&header, loader).map_or_else(|error| SlotStatus::of(&error), |()| SlotStatus::Ready);
                slot.header = Some(header);
            }
            Err(status) => slot.status = status,
        }
        slot
    }

    fn examine(&mut self, header: &Header, loader: &Loader) -> Result<()> {
        self.label = Label::of(header)?.unwrap_or_default();
        loader.check_game(header.game().zip(header.game_version()))?;
        match header.other_section(SLOT) {
            Some(_) if self.size.checked_sub(header.size) != Some(self.label.body_size) => {
                Err(Error::damaged("its size is wrong"))
            }
            _ => Ok(()),
        }
    }

    /// Whether its label names another slot than this one.
    pub(super) fn is_stray_in(&self, name: &str) -> bool {
        !self.label.name.is_empty() && self.label.name != name
    }

    pub(crate) fn check_present(&self) -> Result<()> {
        let problem = "the slot's `.sav` file is missing; it loads from this backup";
        if self.status == SlotStatus::Missing { Err(Error::new(ErrorKind::NotFound, problem)) } else { Ok(()) }
    }

    /// The name as it was typed. A file that was put in the folder by hand goes by its own name, with
    /// ` (2)` after it if another slot has that.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it can be expected to load.
    pub fn status(&self) -> SlotStatus {
        self.status
    }

    /// Its file, which is an ordinary save.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The size of that file in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Its place among the folder's saves: a later one has a higher number, whatever the clock says.
    ///
    /// It is at least the save's [`time`](Self::time) in microseconds, so saves from two devices compare too.
    pub fn counter(&self) -> u64 {
        self.label.counter
    }

    /// Whether it is one of the rotating autosaves.
    pub fn is_autosave(&self) -> bool {
        self.label.is_autosave
    }

    /// Its description, or an empty string.
    pub fn description(&self) -> &str {
        &self.label.description
    }

    /// Where the player was, or an empty string.
    pub fn area(&self) -> &str {
        &self.label.area
    }

    /// When it was saved, by the clock of that moment.
    pub fn time(&self) -> Option<SystemTime> {
        self.label.time
    }

    /// How long the game had been played.
    pub fn play_time(&self) -> Duration {
        self.label.play_time
    }

    /// Its picture, if it has one.
    pub fn thumbnail(&self) -> Option<&[u8]> {
        Some(&*self.label.thumbnail).filter(|image| !image.is_empty())
    }

    /// The name of the game that wrote it, if that was given to [`Saver::game`](crate::Saver::game).
    pub fn game(&self) -> Option<&str> {
        self.header.as_ref()?.game()
    }

    /// That game's version.
    pub fn game_version(&self) -> Option<Version> {
        self.header.as_ref()?.game_version()
    }

    /// Loads what was given to [`Details::metadata`](super::Details::metadata), through its history.
    ///
    /// # Errors
    ///
    /// If the stored metadata does not load as an `M`, as when a later version wrote it. The menu can still
    /// show the slot's other details.
    pub fn metadata<M: Load>(&self) -> Result<Option<M>> {
        self.header.as_ref().map_or(Ok(None), Header::metadata).map_err(|error| error.in_file(&self.path))
    }

    /// The save's whole header, if it could be read.
    pub fn header(&self) -> Option<&Header> {
        self.header.as_ref()
    }
}
