//! Bytes with few distinct values, several to a byte. This is the only module that names bitcode.
//!
//! Where its base is a power of two, shifts give the same bytes as its multiplications in a fraction of the time.

use super::word::{Word, narrow};
use crate::error::{Error, Result};
use crate::wire::{Input, put_count, put_sized};

/// bitcode packs bytes that span at most this many values, and copies any others.
pub(super) const STATES: u8 = 16;

/// Shorter planes are all left to bitcode.
const FEWEST_SHIFTED: usize = 256;

/// bitcode's names for two, four and eight values in a byte, counted from 0.
const PAIRS: u8 = 2;
const QUARTERS: u8 = 6;
const BITS: u8 = 10;

#[derive(Default)]
pub(super) struct SmallNumbers {
    buffer: bitcode::Buffer,
    bytes: Vec<u8>,
}

impl SmallNumbers {
    /// Packs the bytes from `start` on, in place.
    pub(super) fn pack(&mut self, bytes: &mut Vec<u8>, start: usize) {
        let values = &bytes[start..];
        let (least, most) = values.iter().fold((u8::MAX, 0), |(least, most), &byte| (least.min(byte), most.max(byte)));
        self.bytes.clear();
        let packing = match (values.len(), least, most) {
            (FEWEST_SHIFTED.., 0, ..=1) => shift_together(values, &mut self.bytes, BITS, |eight: u64| {
                (eight.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
            }),
            (FEWEST_SHIFTED.., 0, 3) => shift_together(values, &mut self.bytes, QUARTERS, |four: u32| {
                let pairs = four | four >> 6;
                (pairs | pairs >> 12) as u8
            }),
            (FEWEST_SHIFTED.., 0, 6..STATES) => {
                shift_together(values, &mut self.bytes, PAIRS, |two: u16| (two | two >> 4) as u8)
            }
            _ => {
                let packed = self.buffer.encode(values);
                bytes.truncate(start);
                return put_sized(bytes, packed);
            }
        };
        let count = self.buffer.encode(&(u8::MAX, values.len() as u64));
        bytes.truncate(start);
        put_count(bytes, count.len() + 1 + self.bytes.len());
        bytes.extend_from_slice(count);
        bytes.push(packing);
        bytes.extend_from_slice(&self.bytes);
    }

    pub(super) fn unpack(&mut self, input: &mut Input<'_>, rows: usize) -> Result<&[u8]> {
        let malformed = || Error::damaged("a packed plane is malformed");
        let packed = input.sized()?;
        // bitcode allocates by its own count, so that is checked first.
        let after_count = match rows < u8::MAX.into() {
            true => packed.strip_prefix(&[rows as u8]),
            false => packed.strip_prefix(self.buffer.encode(&(u8::MAX, rows as u64))),
        };
        let out = &mut self.bytes;
        match (rows, after_count.ok_or_else(malformed)?) {
            (FEWEST_SHIFTED.., [BITS, bytes @ ..]) if bytes.len() == rows.div_ceil(8) => {
                shift_apart(bytes, out, |byte: u64| {
                    (byte.wrapping_mul(0x8040_2010_0804_0201) >> 7 & 0x0101_0101_0101_0101).swap_bytes()
                })
            }
            (FEWEST_SHIFTED.., [QUARTERS, bytes @ ..]) if bytes.len() == rows.div_ceil(4) => {
                shift_apart(bytes, out, |byte: u32| {
                    let pairs = byte | byte << 12;
                    (pairs | pairs << 6) & 0x0303_0303
                })
            }
            (FEWEST_SHIFTED.., [PAIRS, bytes @ ..]) if bytes.len() == rows.div_ceil(2) => {
                shift_apart(bytes, out, |byte: u16| (byte | byte << 4) & 0x0f0f);
            }
            _ => *out = self.buffer.decode(packed).map_err(|_| malformed())?,
        }
        Ok(&out[..rows])
    }
}

fn shift_together<W: Word>(values: &[u8], out: &mut Vec<u8>, packing: u8, pack: impl Fn(W) -> u8) -> u8 {
    let (whole, last) = values.split_at(values.len() - values.len() % W::WIDTH);
    narrow(W::rows(whole), out, &pack);
    if !last.is_empty() {
        out.push(pack(W::truncate(last.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)))));
    }
    packing
}

fn shift_apart<W: Word>(bytes: &[u8], out: &mut Vec<u8>, unpack: impl Fn(W) -> W) {
    let rows = super::word::sized::<W>(out, bytes.len());
    rows.iter_mut().zip(bytes).for_each(|(row, &byte)| *row = unpack(W::truncate(byte.into())).row());
}

#[cfg(test)]
#[test]
fn shifts_give_and_read_the_bytes_of_bitcode() {
    let mut small = SmallNumbers::default();
    for (len, least, most) in (250..270).chain([70_000]).flat_map(|len| (0..32).map(move |n| (len, n / 16, n % 16))) {
        let values: Vec<u8> =
            (0..len).map(|row: usize| (row * row / 7 % usize::from(most + 1)) as u8 + least).collect();
        let (mut ours, mut theirs) = (values.clone(), Vec::new());
        small.pack(&mut ours, 0);
        put_sized(&mut theirs, &bitcode::encode(&values));
        assert_eq!(ours, theirs, "{len} values up to {most}");
        assert_eq!(small.unpack(&mut Input(&theirs), len).unwrap(), values);
    }
}
