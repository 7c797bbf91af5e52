//! An archive file's start, and what the store knows about an archive without opening it.

use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::atomic::AtomicBool;

use super::dictionary::Extent;
use super::frame::{self, Frame, Kind, Source, VERSION, bounded, fixed};
use crate::error::{Error, ErrorKind, Result};
use crate::storage::StorageFile;
use crate::wire::{Input, put_sized, put_varint};

pub(super) const SIGNATURE: [u8; 8] = *b"\x89SVA\r\n\x1a\n";

/// The longest name that a dictionary may have.
pub(super) const LONGEST_DICTIONARY: usize = 256;

/// A number that no other store or file has, from no clock.
///
/// On wasm, `RandomState` gives the same numbers after every page load, so `occasion` has to differ too.
pub(super) fn fresh_stamp(occasion: impl Hash) -> u64 {
    RandomState::new().hash_one(occasion)
}

/// Which store a file belongs to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Identity {
    pub(super) stamp: u64,
    pub(super) dictionary: String,
}

impl Identity {
    pub(super) fn put(&self, out: &mut Vec<u8>) {
        out.push(VERSION);
        out.extend(self.stamp.to_le_bytes());
        put_sized(out, self.dictionary.as_bytes());
    }

    pub(super) fn parse(input: &mut Input<'_>) -> Result<Self> {
        frame::check_version(input)?;
        Ok(Self { stamp: fixed(input)?, dictionary: input.text()?.to_owned() })
    }

    pub(super) fn check_dictionary(&self, name: &str) -> Result<()> {
        if self.dictionary == name {
            return Ok(());
        }
        let stored = &self.dictionary;
        let message =
            format!("the store was made with the dictionary `{stored:.256}`, not `{name}`; open it with that");
        Err(Error::new(ErrorKind::Mismatch, message))
    }
}

/// What an archive file says about itself.
pub(super) struct Start {
    pub(super) store: Identity,
    pub(super) stamp: u64,
    pub(super) region: Extent,
    /// The store's last transaction before the one that made the file.
    pub(super) made_after: u64,
}

impl Start {
    pub(super) fn put(&self, out: &mut Vec<u8>) -> Frame {
        let mut payload = Vec::new();
        self.store.put(&mut payload);
        payload.extend(self.stamp.to_le_bytes());
        payload.push(self.region.bits() as u8);
        out.extend(SIGNATURE);
        let frame = Frame::holding(Kind::Start, &payload);
        Frame { commit: self.made_after, position: self.region.start(), ..frame }.put(0, &payload, out)
    }

    /// `None` if the file does not start as an archive does.
    pub(super) fn read(file: &dyn StorageFile, size: u64) -> Result<Option<Self>> {
        let mut bytes = vec![0; size.min(2 * LONGEST_DICTIONARY as u64) as usize];
        file.read_at(0, &mut bytes).map_err(|error| Error::io("read the archive", error))?;
        let frame = bytes.strip_prefix(&SIGNATURE).and_then(|rest| Frame::parse(rest, SIGNATURE.len() as u64));
        let Some(frame) = frame.filter(|frame| frame.kind == Kind::Start) else { return Ok(None) };
        let Some(payload) = Source::memory(0, &bytes).payload(&frame)? else { return Ok(None) };
        let mut input = Input(&payload);
        let start = Identity::parse(&mut input).and_then(|store| {
            let (stamp, region) = (fixed(&mut input)?, Extent::around(frame.position, input.byte()?.into()));
            Ok(Self { store, stamp, region, made_after: frame.commit })
        });
        Ok(start.ok())
    }
}

/// Totals over an archive's committed frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Summary {
    /// The committed length.
    pub(super) length: u64,
    /// The size of the current records' frames.
    pub(super) live: u64,
    /// The size of the start and the schemas, less those that have been counted as waste.
    pub(super) overhead: u64,
    pub(super) records: u64,
    /// Bounds on the records' ids, which spare most archives from the search for an id.
    pub(super) lowest_id: u64,
    pub(super) highest_id: u64,
    /// The wrapping sum of every head's checksum.
    pub(super) digest: u64,
}

impl Summary {
    pub(super) const EMPTY: Self = {
        let length = SIGNATURE.len() as u64;
        Self { length, live: 0, overhead: length, records: 0, lowest_id: u64::MAX, highest_id: 0, digest: 0 }
    };

    /// Counts the next frame, which ends the life of the record `replaced`.
    pub(super) fn add(&mut self, frame: &Frame, replaced: Option<&Frame>) {
        self.length = frame.end();
        self.digest = self.digest.wrapping_add(frame.check);
        if let Some(replaced) = replaced {
            self.live -= replaced.size();
            self.records -= 1;
        }
        if frame.is_record() {
            self.live += frame.size();
            self.records += 1;
            (self.lowest_id, self.highest_id) = (self.lowest_id.min(frame.id), self.highest_id.max(frame.id));
        } else if frame.kind != Kind::Deletion {
            self.overhead += frame.size();
        }
    }

    /// Counts the schemas that no record uses as waste, once they amount to something.
    pub(super) fn keep_only_schemas(&mut self, used_size: u64) {
        const NEGLIGIBLE: u64 = 1024;
        let needed = Self::EMPTY.overhead + used_size;
        if self.overhead > needed + NEGLIGIBLE {
            self.overhead = needed;
        }
    }

    pub(super) fn wasted(&self) -> u64 {
        self.length - self.live - self.overhead
    }

    pub(super) fn may_hold(&self, id: u64) -> bool {
        (self.lowest_id..=self.highest_id).contains(&id)
    }

    pub(super) fn put(&self, out: &mut Vec<u8>) {
        for number in [self.length, self.live, self.overhead, self.records, self.lowest_id, self.highest_id] {
            put_varint(out, number);
        }
        out.extend(self.digest.to_le_bytes());
    }

    pub(super) fn parse(input: &mut Input<'_>) -> Result<Self> {
        let (length, live, overhead, records) = (bounded(input)?, bounded(input)?, bounded(input)?, bounded(input)?);
        if live + overhead > length || records > live || overhead < Self::EMPTY.overhead {
            return Err(Error::damaged("an archive's sizes contradict each other"));
        }
        let (lowest_id, highest_id, digest) = (input.varint()?, input.varint()?, fixed(input)?);
        Ok(Self { length, live, overhead, records, lowest_id, highest_id, digest })
    }
}

/// Where an archive's index is in the index file. It is empty if there is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Section {
    pub(super) offset: u64,
    pub(super) len: u64,
    pub(super) hash: u64,
}

/// An entry of the catalog.
pub(super) struct Archive {
    pub(super) name: String,
    pub(super) region: Extent,
    /// Tells this file from any other that has had its name.
    pub(super) stamp: u64,
    pub(super) summary: Summary,
    pub(super) section: Section,
    /// The last committed bytes, while only the catalog is known to have them.
    pub(super) unwritten: Vec<u8>,
    /// Whether the next checkpoint has to sync the file and store its index.
    pub(super) dirty: AtomicBool,
    /// Whether the file has been seen to hold nothing that the catalog lacks.
    pub(super) is_examined: AtomicBool,
    /// Whether bytes past the committed length are a write in progress.
    pub(super) is_growing: AtomicBool,
    /// Whether maintenance should rewrite it for that reason alone.
    pub(super) has_damaged_start: AtomicBool,
    /// Whether the game has chosen the catalog over this file, which is newer.
    pub(super) is_foreign: AtomicBool,
}

/// An archive's stamp and the start of its region.
pub(super) type ArchiveId = (u64, u128);

impl Archive {
    pub(super) fn new(name: String, region: Extent, stamp: u64, summary: Summary) -> Self {
        let (section, unwritten, dirty, is_examined, is_growing, has_damaged_start, is_foreign) = Default::default();
        Self {
            name,
            region,
            stamp,
            summary,
            section,
            unwritten,
            dirty,
            is_examined,
            is_growing,
            has_damaged_start,
            is_foreign,
        }
    }

    pub(super) fn id(&self) -> ArchiveId {
        (self.stamp, self.region.start())
    }

    /// How much the file must hold.
    pub(super) fn written(&self) -> u64 {
        self.summary.length - self.unwritten.len() as u64
    }

    pub(super) fn unwritten_source(&self) -> Source<'_> {
        Source::memory(self.written(), &self.unwritten)
    }
}

/// An archive's name from its creation until just after it is committed, and again if a snapshot outlives it.
pub(super) fn temporary_name(stamp: u64) -> String {
    format!("archive-{stamp:016x}.tmp")
}

/// The inverse of [`temporary_name`].
pub(super) fn stamp_of_temporary(name: &str) -> Option<u64> {
    let digits = name.strip_prefix("archive-")?.strip_suffix(".tmp")?;
    u64::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 16)
}
