//! The palette codec: up to 256 distinct values, and a byte for each row that picks one.

use super::codes::PALETTE;
use super::numbers::Numbers;
use super::packed::Packed;
use super::word::{Word, sized};
use crate::error::{Error, Result};
use crate::wire::{Input, put_count};

const MOST_ENTRIES: usize = 256;
const SLOT_BITS: u32 = 12;

impl Numbers {
    /// Writes nothing, and returns `false`, if there turn out to be too many values.
    pub(super) fn pack_palette<W: Word>(&mut self, rows: &[W::Row], sign: W, out: &mut Packed) -> bool {
        // For each hash, the entry that last had it.
        let mut slots = [0u8; 1 << SLOT_BITS];
        let (mut entries, mut len) = ([W::read(&rows[0]); MOST_ENTRIES], 1);
        let mut is_used = [false; 1 << SLOT_BITS];
        is_used[entries[0].hash(SLOT_BITS)] = true;
        let mut pick = |value: W| {
            let hash = value.hash(SLOT_BITS);
            let slot = &mut slots[hash];
            if entries[usize::from(*slot)] != value {
                let may_be_known = std::mem::replace(&mut is_used[hash], true);
                *slot = find_or_add(&mut entries, &mut len, value, may_be_known)?;
            }
            Some(*slot)
        };
        let places = sized::<u8>(&mut self.places, rows.len());
        for (places, rows) in places.chunks_mut(16).zip(rows.chunks(16)) {
            let first = W::read(&rows[0]);
            if let (Ok(places), Ok(rows)) = (<&mut [_; 16]>::try_from(&mut *places), <&[_; 16]>::try_from(rows))
                && rows.iter().fold(W::ZERO, |any, row| any | (W::read(row) ^ first)) == W::ZERO
            {
                let Some(entry) = pick(first) else { return false };
                *places = [[entry]; 16];
                continue;
            }
            for (place, row) in places.iter_mut().zip(rows) {
                let Some(entry) = pick(W::read(row)) else { return false };
                *place = [entry];
            }
        }
        out.bytes.push(PALETTE);
        put_count(&mut out.bytes, len);
        let entries = entries.map(W::row);
        self.flat.pack(bytemuck::cast_slice(&entries[..len]), sign, out);
        self.flat.pack(&self.places, 0u8, out);
        true
    }

    pub(super) fn unpack_palette<W: Word>(
        &mut self,
        count: usize,
        input: &mut Input<'_>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let len: usize = input.number()?;
        if len > MOST_ENTRIES.min(count) {
            return Err(Error::damaged("a palette is too large"));
        }
        self.flat.unpack::<W>(len, input, &mut self.values)?;
        self.flat.unpack::<u8>(count, input, &mut self.places)?;
        if usize::from(self.places.iter().fold(0, |most, &place| most.max(place))) >= len {
            return Err(Error::damaged("a number is not in its palette"));
        }
        let mut entries = [W::ZERO.row(); MOST_ENTRIES];
        entries[..len].copy_from_slice(W::rows(&self.values));
        let (rows, last_rows) = sized::<W>(out, count).as_chunks_mut::<16>();
        let (places, last_places) = self.places.as_chunks::<16>();
        let entry = |place: u8| entries[usize::from(place)];
        for (rows, places) in rows.iter_mut().zip(places) {
            match *places == [places[0]; 16] {
                true => *rows = [entry(places[0]); 16],
                false => rows.iter_mut().zip(places).for_each(|(row, &place)| *row = entry(place)),
            }
        }
        last_rows.iter_mut().zip(last_places).for_each(|(row, &place)| *row = entry(place));
        Ok(())
    }
}

#[cold]
fn find_or_add<W: Word>(entries: &mut [W; MOST_ENTRIES], len: &mut usize, value: W, may_be_known: bool) -> Option<u8> {
    let known = if may_be_known { &entries[..*len] } else { &[] };
    let index = known.iter().position(|&entry| entry == value).unwrap_or(*len);
    *entries.get_mut(index)? = value;
    *len = (*len).max(index + 1);
    Some(index as u8)
}
