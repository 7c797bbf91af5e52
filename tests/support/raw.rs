//! Takes files apart and builds them, sharing no code with the library.
//!
//! Checksums are always recomputed, so a malformed file reaches the code behind them.

use savegame::{Compression, Save, Saver};
use twox_hash::XxHash3_64;

pub const SIGNATURE: &[u8; 8] = b"\x89SAV\r\n\x1a\n";

pub const SCHEMA: u8 = 1;
pub const BLOCK: u8 = 2;
pub const LAST_BLOCK: u8 = 3;
/// The bit of a frame's tag that says that it is compressed.
pub const ZSTD: u8 = 0x80;

pub fn varint(mut value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value > 127 {
        bytes.push((value % 128) as u8 + 128);
        value /= 128;
    }
    bytes.push(value as u8);
    bytes
}

/// The bytes, after their length.
pub fn sized(bytes: &[u8]) -> Vec<u8> {
    [&varint(bytes.len() as u64), bytes].concat()
}

pub fn take_varint(input: &mut &[u8]) -> Option<u64> {
    let len = input.iter().take(10).position(|&byte| byte < 128)? + 1;
    Some(input.split_off(..len)?.iter().rev().fold(0, |value, &byte| value << 7 | u64::from(byte & 127)))
}

pub fn take_sized<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = take_varint(input)?.try_into().ok()?;
    input.split_off(..len)
}

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub tag: u8,
    /// What a block claims that its values take, unpacked.
    pub raw_size: u64,
    /// What a compressed payload claims to inflate to. Other frames ignore it.
    pub size: u64,
    pub payload: Vec<u8>,
}

impl Frame {
    pub fn new(tag: u8, raw_size: u64, payload: Vec<u8>) -> Self {
        Self { tag, raw_size, size: payload.len() as u64, payload }
    }

    pub fn kind(&self) -> u8 {
        self.tag & !ZSTD
    }

    pub fn is_block(&self) -> bool {
        matches!(self.kind(), BLOCK | LAST_BLOCK)
    }

    pub fn is_compressed(&self) -> bool {
        self.tag & ZSTD != 0
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct File {
    pub format: u8,
    pub sections: Vec<u8>,
    pub frames: Vec<Frame>,
}

impl File {
    /// A file with an empty header and one block.
    pub fn new(schema: Vec<u8>, block: Block) -> Self {
        Self { format: 1, sections: Vec::new(), frames: vec![Frame::new(SCHEMA, 0, schema)] }.with_blocks([block])
    }

    /// The value's save, neither packed nor compressed.
    pub fn of(value: &(impl Save + ?Sized)) -> Self {
        Self::parse(&Saver::new().packing(false).compression(Compression::None).to_bytes(value).unwrap())
    }

    /// Splits a well-formed file, without looking at its checksums.
    #[track_caller]
    pub fn parse(bytes: &[u8]) -> Self {
        Self::split(bytes).expect("the file should be well framed")
    }

    fn split(bytes: &[u8]) -> Option<Self> {
        let input = &mut bytes.strip_prefix(SIGNATURE)?;
        let (format, sections) = (*input.split_off_first()?, take_sized(input)?.to_vec());
        input.split_off(..8)?;
        let mut frames = Vec::new();
        while let Some(&tag) = input.split_off_first() {
            let raw_size = take_varint(input)?;
            let inflated = if tag & ZSTD == 0 { None } else { Some(take_varint(input)?) };
            let frame = Frame::new(tag, raw_size, take_sized(input)?.to_vec());
            frames.push(Frame { size: inflated.unwrap_or(frame.size), ..frame });
            input.split_off(..8)?;
        }
        Some(Self { format, sections, frames })
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Frame> {
        self.frames.iter().filter(|frame| frame.is_block())
    }

    pub fn schema(&mut self) -> &mut Frame {
        self.frames.iter_mut().find(|frame| frame.kind() == SCHEMA).unwrap()
    }

    pub fn last_block(&mut self) -> &mut Frame {
        self.frames.iter_mut().find(|frame| frame.kind() == LAST_BLOCK).unwrap()
    }

    /// The same header and schema, with other values.
    pub fn with_blocks(mut self, blocks: impl IntoIterator<Item = Block>) -> Self {
        self.frames.retain(|frame| !frame.is_block());
        self.frames.extend(blocks.into_iter().map(|block| Frame::new(BLOCK, block.raw_size, block.content)));
        self.frames.last_mut().unwrap().tag = LAST_BLOCK;
        self
    }

    pub fn with_section(mut self, tag: u64, content: &[u8]) -> Self {
        self.sections.extend([varint(tag), sized(content)].concat());
        self
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [&SIGNATURE[..], &[self.format], &sized(&self.sections)].concat();
        let mut checksum = XxHash3_64::oneshot(&bytes);
        bytes.extend(checksum.to_le_bytes());
        for frame in &self.frames {
            let inflated = if frame.is_compressed() { varint(frame.size) } else { Vec::new() };
            let head = [vec![frame.tag], varint(frame.raw_size), inflated, varint(frame.payload.len() as u64)].concat();
            for part in [&head, &frame.payload] {
                checksum = XxHash3_64::oneshot_with_seed(checksum, part);
                bytes.extend_from_slice(part);
            }
            bytes.extend(checksum.to_le_bytes());
        }
        bytes
    }
}

/// A block's chunks, added in the order of their columns.
#[derive(Clone, Default)]
pub struct Block {
    raw_size: u64,
    content: Vec<u8>,
    next_column: u64,
}

impl Block {
    pub fn new() -> Self {
        Self::default()
    }

    /// `packed` starts with the codec, and claims to unpack to `raw_size` bytes.
    pub fn chunk(mut self, column: u64, rows: u64, raw_size: u64, packed: &[u8]) -> Self {
        self.content.extend([&varint(column - self.next_column), &varint(rows), packed].concat());
        Self { raw_size: self.raw_size.saturating_add(raw_size), next_column: column + 1, ..self }
    }

    /// Numbers of `width` bytes, as they are.
    pub fn numbers(self, column: u64, width: usize, values: &[u64]) -> Self {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes().into_iter().take(width));
        let packed: Vec<u8> = [0].into_iter().chain(bytes).collect();
        self.chunk(column, values.len() as u64, (values.len() * width) as u64, &packed)
    }

    /// One number of `width` bytes, `rows` times.
    pub fn constant(self, column: u64, width: u64, rows: u64, value: u64) -> Self {
        self.chunk(column, rows, rows.saturating_mul(width), &[vec![1], varint(value)].concat())
    }

    /// Strings, as they are, which need not be UTF-8.
    pub fn strings(self, column: u64, strings: &[&[u8]]) -> Self {
        let lengths: Vec<u8> = strings.iter().flat_map(|string| (string.len() as u32).to_le_bytes()).collect();
        let packed = [vec![0, 0], lengths, strings.concat()].concat();
        self.chunk(column, strings.len() as u64, packed.len() as u64 - 2, &packed)
    }

    /// One string `rows` times, from a dictionary.
    pub fn repeated(self, column: u64, rows: u64, string: &[u8]) -> Self {
        let len = string.len() as u64;
        let packed = [&[1, 1, 1], &*varint(len), string, &[1, 0]].concat();
        self.chunk(column, rows, rows.saturating_mul(4 + len), &packed)
    }
}

/// A zstd frame of `blocks` times 128 KiB of zeros, four bytes for each, which does not say its size.
pub fn zstd_bomb(blocks: usize, window_log: u8) -> Vec<u8> {
    let mut frame = vec![0x28, 0xb5, 0x2f, 0xfd, 0, (window_log - 10) << 3];
    for left in (0..blocks).rev() {
        // From the lowest bit: whether it is the last, the kind (one repeated byte), the size.
        let head = u32::from(left == 0) | 1 << 1 | (128 << 10) << 3;
        frame.extend(head.to_le_bytes());
    }
    frame
}
