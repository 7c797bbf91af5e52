//! The checksummed frames that archives and the catalog are made of.

use std::borrow::Cow;
use std::io;

use twox_hash::XxHash3_64;

use crate::error::{Error, ErrorKind, Result};
use crate::storage::StorageFile;
use crate::wire::{Input, put_varint};

/// The format's version, which starts the payload of an archive's first frame and of the table.
pub(super) const VERSION: u8 = 1;

/// The most that a frame holds.
pub(super) const LARGEST_PAYLOAD: usize = 1 << 30;

/// Stored sizes and counters stay below this, so that adding a few of them cannot overflow.
pub(super) const LARGEST_NUMBER: u64 = 1 << 56;

/// Three checksums, the kind and five varints.
const LONGEST_HEAD: usize = 3 * 8 + 1 + 5 * 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    Start = 0xa1,
    Schema = 0xa2,
    #[default]
    Bytes = 0xa3,
    Typed = 0xa4,
    Deletion = 0xa5,
    Table = 0xa6,
    Transaction = 0xa7,
}

impl Kind {
    fn from_byte(byte: u8) -> Option<Self> {
        use Kind::*;
        [Start, Schema, Bytes, Typed, Deletion, Table, Transaction].get(usize::from(byte.wrapping_sub(0xa1))).copied()
    }
}

/// A frame's head, and where it is in its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Frame {
    pub(super) kind: Kind,
    /// The number of the transaction that wrote it.
    pub(super) commit: u64,
    pub(super) id: u64,
    pub(super) position: u128,
    /// For a typed record, the `hash` of its schema's frame.
    pub(super) schema: u64,
    pub(super) len: u32,
    /// The payload's checksum.
    pub(super) hash: u64,
    pub(super) offset: u64,
    pub(super) head_len: u8,
    /// The head's checksum.
    pub(super) check: u64,
}

pub(super) fn hash(bytes: &[u8]) -> u64 {
    XxHash3_64::oneshot(bytes)
}

impl Frame {
    /// A frame that has no place yet. The caller has checked the payload's size.
    pub(super) fn holding(kind: Kind, payload: &[u8]) -> Self {
        Self { kind, len: payload.len() as u32, hash: hash(payload), ..Self::default() }
    }

    pub(super) fn is_record(&self) -> bool {
        matches!(self.kind, Kind::Bytes | Kind::Typed)
    }

    pub(super) fn size(&self) -> u64 {
        u64::from(self.head_len) + u64::from(self.len)
    }

    pub(super) fn payload_offset(&self) -> u64 {
        self.offset + u64::from(self.head_len)
    }

    pub(super) fn end(&self) -> u64 {
        self.offset + self.size()
    }

    /// Appends the head that this frame has at `offset` of a file, and returns the frame so placed.
    ///
    /// The offset seeds the checksum, so a record that holds a copy of an archive has no frames in it.
    pub(super) fn put_head(self, offset: u64, out: &mut Vec<u8>) -> Self {
        let start = out.len();
        out.extend([0; 8]);
        out.push(self.kind as u8);
        put_varint(out, self.commit);
        put_varint(out, self.id);
        put_position(out, self.position);
        put_varint(out, self.len.into());
        if self.kind == Kind::Typed {
            out.extend(self.schema.to_le_bytes());
        }
        out.extend(self.hash.to_le_bytes());
        let check = XxHash3_64::oneshot_with_seed(offset, &out[start + 8..]);
        out[start..start + 8].copy_from_slice(&check.to_le_bytes());
        Self { offset, head_len: (out.len() - start) as u8, check, ..self }
    }

    /// Appends the whole frame to `out`, whose first byte is at `base` of a file.
    pub(super) fn put(self, base: u64, payload: &[u8], out: &mut Vec<u8>) -> Self {
        let placed = self.put_head(base + out.len() as u64, out);
        out.extend_from_slice(payload);
        placed
    }

    /// The head at the start of `bytes`, if there is a sound one for this offset.
    pub(super) fn parse(bytes: &[u8], offset: u64) -> Option<Self> {
        let kind = Kind::from_byte(*bytes.get(8)?)?;
        let (check, mut input) = (fixed(&mut Input(bytes)).ok()?, Input(&bytes[9..]));
        let mut fields = || -> Result<Self> {
            let (commit, id, position) = (bounded(&mut input)?, input.varint()?, position(&mut input)?);
            let len = input.number()?;
            let schema = if kind == Kind::Typed { fixed(&mut input)? } else { 0 };
            let hash = fixed(&mut input)?;
            let head_len = (bytes.len() - input.0.len()) as u8;
            Ok(Self { kind, commit, id, position, schema, len, hash, offset, head_len, check })
        };
        let frame = fields().ok().filter(|frame| frame.len as usize <= LARGEST_PAYLOAD)?;
        (XxHash3_64::oneshot_with_seed(offset, &bytes[8..frame.head_len.into()]) == check).then_some(frame)
    }
}

pub(super) fn put_position(out: &mut Vec<u8>, position: u128) {
    put_varint(out, (position >> 64) as u64);
    put_varint(out, position as u64);
}

pub(super) fn position(input: &mut Input<'_>) -> Result<u128> {
    Ok(u128::from(input.varint()?) << 64 | u128::from(input.varint()?))
}

pub(super) fn fixed(input: &mut Input<'_>) -> Result<u64> {
    input.array().map(u64::from_le_bytes)
}

pub(super) fn bounded(input: &mut Input<'_>) -> Result<u64> {
    Some(input.varint()?).filter(|&value| value < LARGEST_NUMBER).ok_or_else(|| Error::damaged("a number is too large"))
}

pub(super) fn check_version(input: &mut Input<'_>) -> Result<()> {
    match input.byte()? {
        VERSION => Ok(()),
        0 => Err(Error::damaged("there is no format version 0")),
        version => Err(Error::new(
            ErrorKind::TooNew,
            format_args!("the store has format version {version}, which this build does not know; update the game"),
        )),
    }
}

/// Enough to tell a file from its older and newer copies without reading it all.
#[derive(Clone, Copy)]
pub(super) struct Fingerprint {
    pub(super) len: u64,
    /// A frame from the last write.
    pub(super) recent: Option<Frame>,
}

impl Fingerprint {
    pub(super) fn matches(&self, file: &dyn StorageFile) -> io::Result<bool> {
        if file.size()? != self.len {
            return Ok(false);
        }
        let Some(frame) = self.recent.filter(|frame| frame.end() <= self.len) else { return Ok(true) };
        let mut check = [0; 8];
        file.read_at(frame.offset, &mut check).map(|()| u64::from_le_bytes(check) == frame.check)
    }
}

/// A file's bytes, of which those from `split` on are in memory.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    file: Option<&'a dyn StorageFile>,
    split: u64,
    rest: &'a [u8],
}

impl<'a> Source<'a> {
    pub(super) fn file(file: &'a dyn StorageFile, len: u64) -> Self {
        Self { file: Some(file), split: len, rest: &[] }
    }

    /// Bytes that belong at `offset` of some file.
    pub(super) fn memory(offset: u64, bytes: &'a [u8]) -> Self {
        Self { file: None, split: offset, rest: bytes }
    }

    pub(super) fn end(&self) -> u64 {
        self.split + self.rest.len() as u64
    }

    /// `None` if the bytes are not all there.
    pub(super) fn read(&self, offset: u64, len: usize) -> Result<Option<Cow<'a, [u8]>>> {
        if offset + len as u64 > self.end() {
            return Ok(None);
        }
        if let Some(start) = offset.checked_sub(self.split) {
            return Ok(Some(self.rest[start as usize..][..len].into()));
        }
        let Some(file) = self.file else { return Ok(None) };
        let mut bytes = vec![0; len];
        match file.read_at(offset, &mut bytes) {
            Ok(()) => Ok(Some(bytes.into())),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(None),
            Err(error) => Err(Error::io("read the store", error)),
        }
    }

    /// `None` if the payload is missing or its checksum is wrong.
    pub(super) fn payload(&self, frame: &Frame) -> Result<Option<Cow<'a, [u8]>>> {
        Ok(self.read(frame.payload_offset(), frame.len as usize)?.filter(|bytes| hash(bytes) == frame.hash))
    }

    /// The sound heads from `offset` on. A frame that does not start where the last ended follows damage.
    pub(super) fn frames(self, offset: u64) -> Frames<'a> {
        Frames { source: self, offset, window: Cow::Borrowed(&[]), window_offset: offset }
    }
}

pub(super) struct Frames<'a> {
    source: Source<'a>,
    offset: u64,
    window: Cow<'a, [u8]>,
    window_offset: u64,
}

impl Frames<'_> {
    const WINDOW: u64 = 16 << 10;

    /// The frame's payload may be damaged, or run past the end.
    pub(super) fn next(&mut self) -> Result<Option<Frame>> {
        let end = self.source.end();
        while self.offset < end {
            if end.min(self.offset + LONGEST_HEAD as u64) > self.window_offset + self.window.len() as u64 {
                let Some(window) = self.source.read(self.offset, Self::WINDOW.min(end - self.offset) as usize)? else {
                    break;
                };
                (self.window, self.window_offset) = (window, self.offset);
            }
            match Frame::parse(&self.window[(self.offset - self.window_offset) as usize..], self.offset) {
                Some(frame) => {
                    self.offset = frame.end();
                    return Ok(Some(frame));
                }
                None => self.offset += 1,
            }
        }
        Ok(None)
    }
}
