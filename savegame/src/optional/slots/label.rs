//! The header section that makes a save a slot. `docs/subsystem-formats.md` specifies it.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::error::{Error, ErrorKind, Result};
use crate::file::Header;
use crate::storage::StorageFile;
use crate::wire::{Input, put_sized, put_varint};

/// The section's tag.
pub(crate) const SLOT: u64 = 16;

const VERSION: u8 = 1;
const AUTOSAVE: u8 = 1;
const HAS_TIME: u8 = 2;
const LONGEST_VARINT: usize = 10;
const NANOS_PER_SECOND: u32 = 1_000_000_000;

#[derive(Clone, Debug, Default)]
pub(crate) struct Label {
    pub(crate) is_autosave: bool,
    pub(crate) counter: u64,
    /// Lets a listing notice a file that was cut short.
    pub(crate) body_size: u64,
    pub(crate) time: Option<SystemTime>,
    pub(crate) play_time: Duration,
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) area: String,
    pub(crate) thumbnail: Vec<u8>,
}

impl Label {
    pub(crate) fn encode(&self) -> Vec<u8> {
        let time = self.time.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        let flags = if self.is_autosave { AUTOSAVE } else { 0 } | if time.is_some() { HAS_TIME } else { 0 };
        let mut out = vec![VERSION, flags];
        put_varint(&mut out, self.counter);
        put_varint(&mut out, self.body_size);
        for duration in [time.unwrap_or_default(), self.play_time] {
            put_varint(&mut out, duration.as_secs());
            put_varint(&mut out, duration.subsec_nanos().into());
        }
        for bytes in [self.name.as_bytes(), self.description.as_bytes(), self.area.as_bytes(), &self.thumbnail] {
            put_sized(&mut out, bytes);
        }
        out
    }

    /// `None` for a save that was not written as a slot.
    pub(crate) fn of(header: &Header) -> Result<Option<Self>> {
        header.other_section(SLOT).map(|bytes| Self::decode(Input(bytes))).transpose()
    }

    /// The counter of a file's label, unchecked, for a few dozen bytes of reading.
    pub(super) fn peek_counter(file: &dyn StorageFile) -> Option<u64> {
        let mut start = [0; 2 + LONGEST_VARINT];
        Header::peek_section(file, SLOT, &mut start)?;
        let [VERSION, _flags, counter @ ..] = start else { return None };
        Input(&counter).varint().ok()
    }

    /// Unknown flags and bytes after the last field are ignored, so that the label can grow.
    pub(crate) fn decode(mut input: Input<'_>) -> Result<Self> {
        match input.byte()? {
            VERSION => {}
            0 => return Err(Error::damaged("there is no slot label of version 0")),
            _ => return Err(Error::new(ErrorKind::TooNew, "the slot's label is of a later version; update the game")),
        }
        let flags = input.byte()?;
        Ok(Self {
            is_autosave: flags & AUTOSAVE != 0,
            counter: input.varint()?,
            body_size: input.varint()?,
            time: UNIX_EPOCH.checked_add(duration(&mut input)?).filter(|_| flags & HAS_TIME != 0),
            play_time: duration(&mut input)?,
            name: input.text()?.to_owned(),
            description: input.text()?.to_owned(),
            area: input.text()?.to_owned(),
            thumbnail: input.sized()?.to_vec(),
        })
    }
}

fn duration(input: &mut Input<'_>) -> Result<Duration> {
    match (input.varint()?, input.number()?) {
        (seconds, nanos @ ..NANOS_PER_SECOND) => Ok(Duration::new(seconds, nanos)),
        _ => Err(Error::damaged("a time is out of range")),
    }
}
