//! What a game says about a save, for its load menu.

use std::time::{Duration, SystemTime};

use super::label::Label;
use super::platform::now;
use crate::engine::Save;
use crate::error::Result;
use crate::file::Saver;

/// What goes in a slot's header, for a menu to show without loading the save. All of it is optional.
///
/// ```
/// use std::time::Duration;
/// use savegame::{Load, Save, slots::Details};
///
/// #[derive(Save, Load)]
/// struct Party { level: u8 }
///
/// let details = Details::new().area("Sunken Keep").play_time(Duration::from_secs(3600)).metadata(&Party { level: 7 })?;
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Details {
    pub(super) label: Label,
    pub(super) metadata: Option<Vec<u8>>,
}

impl Details {
    /// No details. The time is that of the save.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a line of text about the save.
    pub fn description(mut self, description: impl Into<String>) -> Self {
        self.label.description = description.into();
        self
    }

    /// Sets where the player is.
    pub fn area(mut self, area: impl Into<String>) -> Self {
        self.label.area = area.into();
        self
    }

    /// Sets how long the game has been played.
    pub fn play_time(mut self, play_time: Duration) -> Self {
        self.label.play_time = play_time;
        self
    }

    /// Sets the time of the save, in place of the system clock's. One before 1970 is not recorded.
    pub fn time(mut self, time: SystemTime) -> Self {
        self.label.time = Some(time);
        self
    }

    /// Sets a picture, in whatever format the game reads. Listing reads it, so keep it small.
    pub fn thumbnail(mut self, image: impl Into<Vec<u8>>) -> Self {
        self.label.thumbnail = image.into();
        self
    }

    /// Adds a value of the game's own, whose type has a history like any other. It is read without
    /// the game's content, so it cannot hold a content id.
    pub fn metadata<M: Save + ?Sized>(mut self, metadata: &M) -> Result<Self> {
        self.metadata =
            Some(Saver::for_metadata().to_bytes(metadata).map_err(|error| error.while_doing("in the metadata"))?);
        Ok(self)
    }

    /// Reads the clock, unless the game gave a time.
    pub(super) fn stamped(mut self) -> Self {
        self.label.time = self.label.time.or_else(now);
        self
    }
}
