//! The codecs of a chunk of strings.

use std::hint::select_unpredictable;

use super::codes::{self, RAW};
use super::integers::word_at;
use super::numbers::Numbers;
use super::packed::Packed;
use super::word::{Word, sized};
use super::{Chunk, Span};
use crate::error::{Error, Result};
use crate::schema::Element;
use crate::wire::{Input, put_count};

const PLAIN: u8 = 0;
const DICTIONARY: u8 = 1;

const COUNTS: Element = Element::Unsigned(4);
const FEWEST_DICTIONARY_ROWS: usize = 32;
const SLOTS: usize = 1 << 12;

/// Buffers for packing and unpacking.
#[derive(Default)]
pub(super) struct Texts {
    /// The distinct strings, in order of first use.
    entries: Vec<Span>,
    /// While packing, the key of each entry.
    keys: Vec<Key>,
    /// A hash table of entry numbers plus one. A collision replaces the older entry, which costs a
    /// repeated string at worst, so no input can make packing slow.
    slots: Vec<u32>,
    lengths: Vec<u8>,
    indices: Vec<u8>,
}

pub(super) fn put_raw(chunk: &Chunk, out: &mut Vec<u8>) {
    out.extend([PLAIN, RAW]);
    out.extend_from_slice(&chunk.values);
    out.extend_from_slice(&chunk.text);
}

/// The first, middle and last eight bytes of a string, and its length. Nothing here branches on the length, which
/// is hard to predict.
#[derive(Clone, Copy)]
struct Key([u64; 3], u64);

impl Key {
    /// Strings this short are equal if their keys are.
    const WHOLE: u32 = 24;

    #[inline]
    fn of(text: &[u8], Span { start, len }: Span) -> Self {
        let (start, last) = (start as usize, len.saturating_sub(8) as usize);
        let mask = select_unpredictable(len < 8, (1 << (len % 8 * 8)) - 1, u64::MAX);
        let word = |offset| word_at(text, start + offset) & mask;
        Self([word(0), word(last / 2), word(last)], len.into())
    }

    /// Cheap, and the same on every platform.
    #[inline]
    fn slot(self) -> usize {
        let Self([head, middle, tail], len) = self;
        let mix = |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        // A short string's bytes, most significant first, after a 1.
        let short = (head << 8 | 1).swap_bytes() >> (56 - len % 8 * 8);
        let hash = select_unpredictable(len < 8, mix(0, short), mix(mix(mix(len, head), middle), tail));
        (hash >> (u64::BITS - SLOTS.ilog2())) as usize
    }

    #[inline]
    fn matches(self, Self(words, len): Self) -> bool {
        (self.0[0] ^ words[0]) | (self.0[1] ^ words[1]) | (self.0[2] ^ words[2]) | (self.1 ^ len) == 0
    }
}

impl Texts {
    pub(super) fn pack(&mut self, numbers: &mut Numbers, chunk: &Chunk, out: &mut Packed) {
        if !self.index(chunk) {
            out.bytes.push(PLAIN);
            numbers.pack(COUNTS, &chunk.values, out);
            out.bytes.extend_from_slice(&chunk.text);
            return out.mark_break();
        }
        out.bytes.push(DICTIONARY);
        put_count(&mut out.bytes, self.entries.len());
        self.lengths.clear();
        self.lengths.extend(self.entries.iter().flat_map(|entry| entry.len.to_le_bytes()));
        numbers.pack(COUNTS, &self.lengths, out);
        self.entries.iter().for_each(|entry| out.bytes.extend_from_slice(&chunk.text[entry.range()]));
        out.mark_break();
        numbers.pack(COUNTS, &self.indices, out);
    }

    /// Builds a dictionary, and gives up as soon as too few strings repeat.
    fn index(&mut self, chunk: &Chunk) -> bool {
        let lengths = u32::rows(&chunk.values);
        if lengths.len() < FEWEST_DICTIONARY_ROWS {
            return false;
        }
        self.entries.clear();
        self.keys.clear();
        self.slots.clear();
        self.slots.resize(SLOTS, 0);
        let indices = u32::rows_mut(sized(&mut self.indices, chunk.values.len()));
        let (text, slots, mut start) = (&chunk.text[..], &mut self.slots[..SLOTS], 0);
        for (row, (len, index)) in lengths.iter().map(u32::read).zip(indices).enumerate() {
            let span = Span { start, len };
            let key = Key::of(text, span);
            start += len;
            let slot = &mut slots[key.slot()];
            let entry = (*slot as usize).wrapping_sub(1);
            let is_known = self.keys.get(entry).is_some_and(|known| known.matches(key))
                && (len <= Key::WHOLE || text[self.entries[entry].range()] == text[span.range()]);
            if !is_known {
                if self.entries.len() > 256 + row / 2 {
                    return false;
                }
                self.entries.push(span);
                self.keys.push(key);
                *slot = self.entries.len() as u32;
            }
            *index = (*slot - 1).row();
        }
        self.entries.len() <= lengths.len() / 2
    }

    /// Returns the strings' total length. The caller has checked `rows` against the limits.
    pub(super) fn unpack(
        &mut self,
        numbers: &mut Numbers,
        rows: usize,
        input: &mut Input<'_>,
        out: &mut Chunk,
    ) -> Result<u64> {
        let codec = input.byte()?;
        let stored = match codec {
            PLAIN => rows,
            DICTIONARY => input.number()?,
            _ => return Err(codes::unknown()),
        };
        if stored > rows {
            return Err(Error::damaged("a dictionary is larger than its column"));
        }
        numbers.unpack(COUNTS, stored, input, &mut self.lengths)?;
        let lengths = u32::rows(&self.lengths).iter().map(u32::read);
        let total: u64 = lengths.clone().map(u64::from).sum();
        let text = u32::try_from(total).map_err(|_| Error::damaged("a column's strings are too long"))?;
        let stored_text = input.take(text as usize)?;
        out.text.clear();
        out.text.reserve_exact(stored_text.len());
        out.text.extend_from_slice(stored_text);
        let spans = lengths.scan(0, |start, len| Some(Span { start: std::mem::replace(start, *start + len), len }));
        let targets = u64::rows_mut(sized(&mut out.values, rows * Span::WIDTH));
        if codec == PLAIN {
            targets.iter_mut().zip(spans).for_each(|(target, span)| *target = span.to_bytes());
            return Ok(total);
        }
        self.entries.clear();
        self.entries.reserve_exact(stored);
        self.entries.extend(spans);
        numbers.unpack(COUNTS, rows, input, &mut self.indices)?;
        let mut total = 0;
        for (target, index) in targets.iter_mut().zip(u32::rows(&self.indices)) {
            let entry = self.entries.get(u32::read(index) as usize);
            let entry = entry.ok_or_else(|| Error::damaged("a string is not in its dictionary"))?;
            total += u64::from(entry.len);
            *target = entry.to_bytes();
        }
        match u64::from(text) <= total {
            true => Ok(total),
            false => Err(Error::damaged("a dictionary is larger than its column")),
        }
    }
}
