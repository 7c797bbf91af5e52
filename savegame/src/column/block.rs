//! A block: the next chunk of every column that has rows.

use super::numbers::Numbers;
use super::packed::{Hints, Packed};
use super::text::{self, Texts};
use super::{Chunk, flat};
use crate::error::{Error, Result};
use crate::schema::Element;
use crate::wire::{Input, put_count};

/// The size of a block's values before packing, which is what the limits count.
pub(crate) fn raw_size(chunks: &[Chunk]) -> u64 {
    chunks.iter().map(|chunk| (chunk.values.len() + chunk.text.len()) as u64).sum()
}

#[derive(Default)]
pub(crate) struct Packer {
    numbers: Numbers,
    texts: Texts,
    out: Packed,
}

impl Packer {
    /// Replaces `bytes` with the block. Unless `tightly`, its values are copied as they are.
    pub(crate) fn pack(&mut self, elements: &[Element], chunks: &[Chunk], tightly: bool, bytes: &mut Vec<u8>) {
        let out = &mut self.out;
        out.bytes = std::mem::take(bytes);
        out.bytes.clear();
        out.hints.stretches.clear();
        let mut next_column = 0;
        for (column, (&element, chunk)) in elements.iter().zip(chunks).enumerate() {
            if chunk.values.is_empty() {
                continue;
            }
            put_count(&mut out.bytes, column - next_column);
            put_count(&mut out.bytes, chunk.values.len() / element.width());
            next_column = column + 1;
            match (element, tightly) {
                (Element::Text, true) => self.texts.pack(&mut self.numbers, chunk, out),
                (Element::Text, false) => text::put_raw(chunk, &mut out.bytes),
                (_, true) => self.numbers.pack(element, &chunk.values, out),
                (_, false) => flat::put_raw(&chunk.values, &mut out.bytes),
            }
        }
        out.finish();
        *bytes = std::mem::take(&mut out.bytes);
    }

    /// For the last block.
    pub(crate) fn hints(&self) -> &Hints {
        &self.out.hints
    }
}

#[derive(Default)]
pub(crate) struct Unpacker {
    numbers: Numbers,
    texts: Texts,
}

impl Unpacker {
    /// `raw_size` is what the block claims, already checked against the limits. It is held to that.
    pub(crate) fn open<'a>(&'a mut self, elements: &'a [Element], packed: &'a [u8], raw_size: u64) -> BlockReader<'a> {
        BlockReader { buffers: self, elements, input: Input(packed), raw_left: raw_size, next_column: 0 }
    }
}

/// Alternate `next_column` and `unpack` until there is no column left.
pub(crate) struct BlockReader<'a> {
    buffers: &'a mut Unpacker,
    elements: &'a [Element],
    input: Input<'a>,
    raw_left: u64,
    next_column: usize,
}

impl<'a> BlockReader<'a> {
    pub(crate) fn next_column(&mut self) -> Result<Option<usize>> {
        if self.input.is_empty() {
            return if self.raw_left == 0 { Ok(None) } else { Err(wrong_size()) };
        }
        let column = self.next_column.saturating_add(self.input.number()?);
        if column >= self.elements.len() {
            return Err(Error::damaged("a block has a column that the schema lacks"));
        }
        self.next_column = column + 1;
        Ok(Some(column))
    }

    pub(crate) fn unpack(&mut self, out: &mut Chunk) -> Result<()> {
        let element = self.elements[self.next_column - 1];
        let rows: u32 = self.input.number()?;
        self.account(u64::from(rows) * element.width() as u64)?;
        // No buffer for these rows, at eight bytes each, may overflow on a 32-bit platform.
        if rows == 0 || u64::from(rows) * 8 > isize::MAX as u64 {
            return Err(Error::damaged("a chunk has an impossible number of rows"));
        }
        let Unpacker { numbers, texts } = self.buffers;
        if element != Element::Text {
            return numbers.unpack(element, rows as usize, &mut self.input, &mut out.values);
        }
        let text = texts.unpack(numbers, rows as usize, &mut self.input, out)?;
        self.account(text)
    }

    /// The packed bytes that are left, and what they unpack to.
    pub(crate) fn unread(&self) -> (&'a [u8], u64) {
        (self.input.0, self.raw_left)
    }

    fn account(&mut self, bytes: u64) -> Result<()> {
        self.raw_left = self.raw_left.checked_sub(bytes).ok_or_else(wrong_size)?;
        Ok(())
    }
}

fn wrong_size() -> Error {
    Error::damaged("a block is not the size that it claims")
}
