//! The number that orders a folder's saves.
//!
//! A new save's counter is above every other slot's, so a clock that goes backwards does not matter. It
//! is also at least the time, so saves from devices that have not seen each other's files compare too.

use std::cmp::Reverse;
use std::time::{SystemTime, UNIX_EPOCH};

use twox_hash::XxHash3_64;

use super::folder::{Folder, LOCK};
use super::label::Label;
use super::names::Index;
use crate::storage::Open;

/// However wrong a clock is, it leaves room to count on.
const LATEST_TIME: u64 = u64::MAX / 2;

/// What the lock file says of the last save. Its hash both names the slot and checks the counter.
fn last_save_note(stem: &str, counter: u64) -> [[u8; 8]; 2] {
    [counter, XxHash3_64::oneshot_with_seed(counter, stem.as_bytes())].map(u64::to_le_bytes)
}

impl Folder {
    /// Lets the slot keep its place in the list if its header is lost. The save is safe whether or not this works.
    pub(super) fn note_last_save(&mut self, stem: &str, counter: u64) {
        if let Some(lock) = &mut self.lock {
            let _ = lock.write_at(0, last_save_note(stem, counter).as_flattened());
        }
    }

    /// The counter of the last save that was made in this folder, if it went to this slot.
    pub(super) fn last_save_to(&self, stem: &str) -> Option<u64> {
        let mut note = [[0; 8]; 2];
        let read = match &self.lock {
            // On Windows, no other handle can read a locked file.
            Some(lock) => lock.read_at(0, note.as_flattened_mut()),
            None => self.storage.open(&self.path.join(LOCK), Open::Read).ok()?.read_at(0, note.as_flattened_mut()),
        };
        let counter = u64::from_le_bytes(note[0]);
        (read.is_ok() && note == last_save_note(stem, counter)).then_some(counter)
    }

    pub(super) fn next_counter(&mut self, index: &Index, time: Option<SystemTime>) -> u64 {
        self.keep_up_with(time);
        self.catch_up(index);
        self.counter = self.counter.saturating_add(1);
        self.counter
    }

    /// Makes the next counter at least this time.
    pub(super) fn keep_up_with(&mut self, time: Option<SystemTime>) {
        let micros = time.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default().as_micros();
        self.counter = self.counter.max((micros.min(LATEST_TIME.into()) as u64).saturating_sub(1));
    }

    /// Raises the counter to that of every save, any of which may have just come from another device.
    /// Backups count too: one can be newer than its slot's file, or be listed in place of a damaged one.
    pub(super) fn catch_up(&mut self, index: &Index) {
        let saves = index.values().flat_map(|files| files.saves.iter().map(move |&slot_file| (files, slot_file)));
        let claims = saves.filter_map(|(files, slot_file)| {
            let file = self.storage.open(&self.path_of(files, slot_file), Open::Read).ok()?;
            Some((Label::peek_counter(&*file).filter(|&claimed| claimed > self.counter)?, files, slot_file))
        });
        let mut claims: Vec<_> = claims.collect();
        claims.sort_by_key(|&(claimed, ..)| Reverse(claimed));
        // A flipped bit can claim anything, so the claim that wins is checked against its header's checksum.
        for (claimed, files, slot_file) in claims {
            if claimed > self.counter {
                self.counter = self.counter.max(self.read_header(files, slot_file).counter());
            }
        }
    }
}
