//! A reader that follows `docs/format.md` and shares no code with the library. It panics on a bad file.

mod chunks;
mod schema;
mod values;

use savegame_test_support::raw::{File, Frame, take_sized, take_varint, varint};
use twox_hash::XxHash3_128;

use chunks::Column;
use schema::Place;

pub struct Save {
    places: Vec<Place>,
    columns: Vec<Column>,
}

impl Save {
    pub fn read(bytes: &[u8]) -> Self {
        let file = File::parse(bytes);
        assert!(file.format <= 2 && file.to_bytes() == bytes, "a checksum is wrong");
        let (places, types) = schema::places(&content(&file.frames[0]));
        let mut columns: Vec<Column> = types.into_iter().map(Column::new).collect();
        for block in &file.frames[1..] {
            assert_eq!(chunks::read_block(&content(block), &mut columns), block.raw_size);
        }
        Self { places, columns }
    }

    /// The value, much as `Debug` would print it.
    pub fn text(&self) -> String {
        values::text(&self.places, &self.columns)
    }

    /// The codec that each chunk starts with, by column.
    pub fn codecs(&self) -> impl Iterator<Item = (bool, u8)> {
        self.columns.iter().flat_map(|column| column.codecs.iter().map(|&codec| (column.is_text(), codec)))
    }

    pub fn digest(&self) -> u128 {
        let mut bytes = Vec::new();
        for place in &self.places {
            bytes.extend(&place.shape.digested);
            bytes.extend(place.children.iter().flat_map(|&child| varint(child as u64)));
        }
        for column in &self.columns {
            let rows = column.rows.iter().flat_map(|row| row.to_le_bytes().into_iter().take(column.kind.width()));
            for part in [&rows.collect::<Vec<u8>>(), &column.text] {
                bytes.push(u8::from(!part.is_empty()));
                if !part.is_empty() {
                    bytes.extend(XxHash3_128::oneshot(part).to_le_bytes());
                }
            }
        }
        XxHash3_128::oneshot(&bytes)
    }
}

fn content(frame: &Frame) -> Vec<u8> {
    if !frame.is_compressed() {
        return frame.payload.clone();
    }
    let mut content = Vec::with_capacity(frame.size as usize);
    assert_eq!(zstd_safe::decompress(&mut content, &frame.payload), Ok(frame.size as usize));
    content
}

struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    fn take(&mut self, len: usize) -> &'a [u8] {
        self.0.split_off(..len).unwrap()
    }

    fn take_last(&mut self, len: usize) -> &'a [u8] {
        self.0.split_off(self.0.len() - len..).unwrap()
    }

    fn byte(&mut self) -> u8 {
        self.take(1)[0]
    }

    fn fixed(&mut self, width: usize) -> u64 {
        self.take(width).iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
    }

    fn varint(&mut self) -> u64 {
        take_varint(&mut self.0).unwrap()
    }

    fn count(&mut self) -> usize {
        self.varint() as usize
    }

    fn sized(&mut self) -> &'a [u8] {
        take_sized(&mut self.0).unwrap()
    }
}
