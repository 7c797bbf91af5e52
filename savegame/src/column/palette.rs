//! The palette codec: up to 256 distinct values, and a byte for each row that picks one.

use super::codes::PALETTE;
use super::integers::Integers;
use super::numbers::Numbers;
use super::packed::Packed;
use super::word::{Word, sized, with_width};
use crate::error::{Error, Result};
use crate::wire::{Input, put_count};

const MOST_ENTRIES: usize = 256;
const SLOT_BITS: u32 = 12;

impl Numbers {
    /// Writes nothing, and returns `false`, if there turn out to be too many values. They are wider than a byte.
    pub(super) fn pack_palette(&mut self, rows: Integers<'_>, out: &mut Packed) -> bool {
        let places = sized(&mut self.places, rows.len());
        let mut palette = Palette::starting_with(rows.get(0));
        let is_placed = match rows.width {
            2 => palette.place::<u16>(rows.bytes, places),
            4 => palette.place::<u32>(rows.bytes, places),
            _ => palette.place::<u64>(rows.bytes, places),
        };
        if is_placed.is_none() {
            return false;
        }
        out.bytes.push(PALETTE);
        put_count(&mut out.bytes, palette.len);
        self.values.clear();
        for entry in &palette.entries[..palette.len] {
            self.values.extend_from_slice(&entry.to_le_bytes()[..rows.width]);
        }
        self.flat.pack(Integers { bytes: &self.values, ..rows }, out);
        self.flat.pack(Integers::new(&self.places, 1, false), out);
        true
    }

    pub(super) fn unpack_palette(
        &mut self,
        count: usize,
        width: usize,
        input: &mut Input<'_>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let len: usize = input.number()?;
        if len > MOST_ENTRIES.min(count) {
            return Err(Error::damaged("a palette is too large"));
        }
        self.flat.unpack(len, width, input, &mut self.values)?;
        self.flat.unpack(count, 1, input, &mut self.places)?;
        if usize::from(self.places.iter().fold(0, |most, &place| most.max(place))) >= len {
            return Err(Error::damaged("a number is not in its palette"));
        }
        let rows = sized(out, count * width);
        with_width!(width, look_up(&self.values, &self.places, rows));
        Ok(())
    }
}

fn look_up<W: Word>(values: &[u8], places: &[u8], rows: &mut [u8]) {
    let mut entries = [W::ZERO.row(); MOST_ENTRIES];
    entries[..values.len() / W::WIDTH].copy_from_slice(W::rows(values));
    let ((rows, last_rows), (places, last_places)) =
        (W::rows_mut(rows).as_chunks_mut::<16>(), places.as_chunks::<16>());
    let entry = |place: u8| entries[usize::from(place)];
    for (rows, places) in rows.iter_mut().zip(places) {
        match *places == [places[0]; 16] {
            true => *rows = [entry(places[0]); 16],
            false => rows.iter_mut().zip(places).for_each(|(row, &place)| *row = entry(place)),
        }
    }
    last_rows.iter_mut().zip(last_places).for_each(|(row, &place)| *row = entry(place));
}

/// The distinct values so far, in order of first use.
struct Palette {
    entries: [u64; MOST_ENTRIES],
    len: usize,
    /// For each hash, the entry that last had it.
    slots: [u8; 1 << SLOT_BITS],
    is_used: [bool; 1 << SLOT_BITS],
}

impl Palette {
    #[inline]
    fn starting_with(first: u64) -> Self {
        let mut palette = Self { entries: [first; _], len: 1, slots: [0; _], is_used: [false; _] };
        palette.is_used[first.hash(SLOT_BITS)] = true;
        palette
    }

    /// Finds each row's entry, unless there are too many.
    fn place<W: Word>(&mut self, values: &[u8], places: &mut [u8]) -> Option<()> {
        for (places, rows) in places.chunks_mut(16).zip(W::rows(values).chunks(16)) {
            let first = W::read(&rows[0]);
            if let (Ok(places), Ok(rows)) = (<&mut [_; 16]>::try_from(&mut *places), <&[_; 16]>::try_from(rows))
                && rows.iter().fold(W::ZERO, |any, row| any | (W::read(row) ^ first)) == W::ZERO
            {
                *places = [self.pick(first.widen())?; 16];
                continue;
            }
            for (place, row) in places.iter_mut().zip(rows) {
                *place = self.pick(W::read(row).widen())?;
            }
        }
        Some(())
    }

    #[inline]
    fn pick(&mut self, value: u64) -> Option<u8> {
        let entry = self.slots[value.hash(SLOT_BITS)];
        if self.entries[usize::from(entry)] == value { Some(entry) } else { self.find_or_add(value) }
    }

    #[cold]
    #[inline(never)]
    fn find_or_add(&mut self, value: u64) -> Option<u8> {
        let hash = value.hash(SLOT_BITS);
        let known = if std::mem::replace(&mut self.is_used[hash], true) { &self.entries[..self.len] } else { &[] };
        let index = known.iter().position(|&entry| entry == value).unwrap_or(self.len);
        *self.entries.get_mut(index)? = value;
        (self.len, self.slots[hash]) = (self.len.max(index + 1), index as u8);
        Some(index as u8)
    }
}
