//! The checksummed frames that follow the header.

use twox_hash::XxHash3_64;

use super::compression::{Compression, Compressor, Decompressor};
use super::header::too_new;
use crate::column::Hints;
use crate::error::{Error, Result};
use crate::wire::{Input, put_count, put_varint};

const ZSTD: u8 = 0x80;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FrameKind {
    Schema = 1,
    Block = 2,
    LastBlock = 3,
}

/// Each checksum is seeded with the one before, so frames cannot be reordered or swapped in.
fn checksum(previous: u64, head: &[u8], payload: &[u8]) -> u64 {
    XxHash3_64::oneshot_with_seed(XxHash3_64::oneshot_with_seed(previous, head), payload)
}

/// A frame being built. Its buffers are reused.
#[derive(Default)]
pub(crate) struct FrameEncoder {
    /// What the frame is to hold. Fill it before `seal`.
    pub(crate) content: Vec<u8>,
    head: Vec<u8>,
    compressed: Vec<u8>,
    is_compressed: bool,
    compressor: Compressor,
}

impl FrameEncoder {
    pub(super) fn with_capacity(size: usize) -> Self {
        Self { content: Vec::with_capacity(size), compressed: Vec::with_capacity(size), ..Self::default() }
    }

    pub(crate) fn seal(
        &mut self,
        kind: FrameKind,
        raw_size: u64,
        compression: Compression,
        hints: &Hints,
    ) -> Result<()> {
        self.is_compressed = self.compressor.compress(compression, &self.content, hints, &mut self.compressed)?;
        self.put_head(kind, raw_size);
        Ok(())
    }

    /// Seals content that has been compressed before.
    pub(crate) fn seal_compressed(&mut self, kind: FrameKind, raw_size: u64, compressed: &[u8]) {
        compressed.clone_into(&mut self.compressed);
        self.is_compressed = true;
        self.put_head(kind, raw_size);
    }

    pub(crate) fn compressed(&self) -> Option<&[u8]> {
        self.is_compressed.then_some(&self.compressed)
    }

    fn put_head(&mut self, kind: FrameKind, raw_size: u64) {
        self.head.clear();
        self.head.push(kind as u8 | if self.is_compressed { ZSTD } else { 0 });
        put_varint(&mut self.head, raw_size);
        put_count(&mut self.head, self.content.len());
        if self.is_compressed {
            put_count(&mut self.head, self.compressed.len());
        }
    }

    /// Writes the sealed frame, and moves the chain of checksums on.
    pub(crate) fn write(&self, chain: &mut u64, mut write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let payload = if self.is_compressed { &self.compressed } else { &self.content };
        *chain = checksum(*chain, &self.head, payload);
        write(&self.head)?;
        write(payload)?;
        write(&chain.to_le_bytes())
    }
}

/// A stored frame.
#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    pub(crate) kind: FrameKind,
    /// The size of a block's values once unpacked.
    pub(crate) raw_size: u64,
    /// The size of the content once decompressed.
    pub(crate) size: u64,
    pub(crate) is_compressed: bool,
    /// Its whole length in the file.
    pub(crate) len: usize,
    payload: &'a [u8],
}

impl<'a> Frame<'a> {
    /// Checks the frame's checksum if there is a `chain`.
    pub(crate) fn parse(input: &mut Input<'a>, chain: Option<&mut u64>) -> Result<Self> {
        let start = input.0;
        let (tag, raw_size, size) = (input.byte()?, input.varint()?, input.varint()?);
        let is_compressed = tag & ZSTD != 0;
        let stored = if is_compressed { input.varint()? } else { size };
        let head = &start[..start.len() - input.0.len()];
        let payload = input.take(stored.try_into().unwrap_or(usize::MAX))?;
        let stored_checksum = u64::from_le_bytes(input.array()?);
        if let Some(chain) = chain {
            *chain = checksum(*chain, head, payload);
            if *chain != stored_checksum {
                return Err(Error::damaged("a checksum is wrong"));
            }
        }
        let kinds = [FrameKind::Schema, FrameKind::Block, FrameKind::LastBlock];
        let kind = kinds.into_iter().find(|&kind| kind as u8 == tag & !ZSTD);
        let kind = kind.ok_or_else(|| too_new(format_args!("a frame of kind {}", tag & !ZSTD)))?;
        Ok(Self { kind, raw_size, size, is_compressed, len: start.len() - input.0.len(), payload })
    }
}

/// Rewrites the checksums of `frames`, for them to follow a header whose checksum is `chain`.
pub(crate) fn rechain(mut frames: &mut [u8], mut chain: u64) -> Result<()> {
    while !frames.is_empty() {
        let (size, payload_size) =
            Frame::parse(&mut Input(frames), None).map(|frame| (frame.len, frame.payload.len()))?;
        let (frame, rest) = frames.split_at_mut(size);
        let (content, stored) = frame.split_at_mut(size - size_of::<u64>());
        let (head, payload) = content.split_at(content.len() - payload_size);
        chain = checksum(chain, head, payload);
        stored.copy_from_slice(&chain.to_le_bytes());
        frames = rest;
    }
    Ok(())
}

/// Buffers for opening frames.
#[derive(Default)]
pub(crate) struct FrameDecoder {
    content: Vec<u8>,
    decompressor: Decompressor,
}

impl FrameDecoder {
    /// The caller has checked the frame's size against the limits.
    pub(crate) fn open<'a>(&'a mut self, frame: &Frame<'a>) -> Result<&'a [u8]> {
        if !frame.is_compressed {
            return Ok(frame.payload);
        }
        let size = isize::try_from(frame.size).map_err(|_| Error::damaged("a frame is too large for this platform"))?;
        self.decompressor.decompress(frame.payload, size as usize, &mut self.content)?;
        Ok(&self.content)
    }
}
