//! Puts right the checksums in a store's files, however malformed the rest is, so that a test
//! reaches the code behind them. It follows `docs/archive-format.md`, and shares no code with the library.

use std::ops::Range;

use twox_hash::XxHash3_64;

const SCHEMA: u8 = 0xa2;
const TYPED: u8 = 0xa4;
const TRANSACTION: u8 = 0xa7;

/// Where each frame ends, and its head's checksum.
pub type Sealed = Vec<(u64, u64)>;

struct Cursor<'a> {
    bytes: &'a mut [u8],
    at: usize,
}

impl Cursor<'_> {
    fn take(&mut self, len: u64) -> Option<Range<usize>> {
        let end = self.at.checked_add(len.try_into().ok()?).filter(|&end| end <= self.bytes.len())?;
        Some(std::mem::replace(&mut self.at, end)..end)
    }

    fn byte(&mut self) -> Option<u8> {
        self.take(1).map(|range| self.bytes[range.start])
    }

    fn varint(&mut self) -> Option<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        None
    }

    /// The last of so many varints.
    fn varints(&mut self, count: usize) -> Option<u64> {
        (0..count).try_fold(0, |_, _| self.varint())
    }

    fn sized(&mut self) -> Option<Range<usize>> {
        self.varint().and_then(|len| self.take(len))
    }

    fn set(&mut self, range: Range<usize>, value: u64) {
        self.bytes[range].copy_from_slice(&value.to_le_bytes());
    }

    /// Seals the frame here as if it were at `offset`, and returns its head's checksum.
    fn frame(&mut self, offset: u64, is_in_index: bool) -> Option<u64> {
        let (check, kind, len) = (self.take(8)?, self.byte()?, self.varints(5)?);
        self.take(if kind == TYPED { 8 } else { 0 })?;
        let hash = self.take(8)?;
        if !is_in_index || kind == SCHEMA {
            let payload = self.take(len)?;
            if kind == TRANSACTION {
                Cursor { bytes: &mut self.bytes[payload.clone()], at: 0 }.transaction();
            }
            self.set(hash.clone(), XxHash3_64::oneshot(&self.bytes[payload]));
        }
        let value = XxHash3_64::oneshot_with_seed(offset, &self.bytes[check.end..hash.end]);
        self.set(check, value);
        Some(value)
    }

    /// Returns the archive's length, and where its digest is.
    fn totals(&mut self) -> Option<(u64, Range<usize>)> {
        let length = self.varint()?;
        self.varints(5).and_then(|_| Some((length, self.take(8)?)))
    }

    fn last_frames(&mut self, length: u64) -> Option<()> {
        let frames = self.sized()?;
        seal_frames(&mut self.bytes[frames.clone()], length.wrapping_sub(frames.len() as u64));
        Some(())
    }

    fn transaction(&mut self) -> Option<()> {
        loop {
            let (length, _) = self.varints(2).and_then(|_| self.totals())?;
            self.last_frames(length)?;
        }
    }

    /// Starts at the catalog's first byte.
    fn table(&mut self, index: &mut [u8], archives: &[Sealed]) -> Option<()> {
        // The signature and the frame's head, then the store's identity.
        self.take(8 + 9).and_then(|_| self.varints(5)).and_then(|_| self.take(8 + 9)).and_then(|_| self.sized())?;
        for number in 0..self.varint()? {
            self.sized().and_then(|_| self.take(8)).and_then(|_| self.varints(2)).and_then(|_| self.byte())?;
            let (length, digest) = self.totals()?;
            let frames = archives.get(number as usize).into_iter().flatten().filter(|(end, _)| *end <= length);
            self.set(digest, frames.fold(0, |sum, (_, check)| check.wrapping_add(sum)));

            let (offset, len, hash) = (self.varint()? as usize, self.varint()? as usize, self.take(8)?);
            if let Some(bytes) = index.get_mut(offset..).and_then(|rest| rest.get_mut(..len)) {
                let mut section = Cursor { bytes, at: 0 };
                while section.varint().and_then(|offset| section.frame(offset, true)).is_some() {}
                self.set(hash, XxHash3_64::oneshot(section.bytes));
            }
            self.last_frames(length)?;
        }
        Some(())
    }
}

/// Seals frames, the first of which is at `offset` of its file, for as long as they can be told apart.
pub fn seal_frames(bytes: &mut [u8], offset: u64) -> Sealed {
    let (mut cursor, mut sealed) = (Cursor { bytes, at: 0 }, Sealed::new());
    while let Some(check) = cursor.frame(offset.wrapping_add(cursor.at as u64), false) {
        sealed.push((offset.wrapping_add(cursor.at as u64), check));
    }
    sealed
}

/// Makes a catalog from its start up to the end of its first table, and its journal. It seals the index too.
pub fn seal_catalog(mut start: Vec<u8>, journal: &[u8], index: &mut [u8], archives: &[Sealed]) -> Vec<u8> {
    Cursor { bytes: &mut start, at: 0 }.table(index, archives);
    let mut catalog = [&start[..], start.get(8..).unwrap_or_default(), journal].concat();
    seal_frames(catalog.get_mut(8..).unwrap_or_default(), 8);
    catalog
}
