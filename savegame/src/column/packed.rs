//! A block's packed bytes, and what the compressor should know of them.

use crate::error::Result;
use crate::wire::Input;

/// How a packed block is best cut for compression.
#[derive(Default)]
pub(crate) struct Hints {
    /// Stretches of alike bytes, in order.
    pub(crate) stretches: Vec<Stretch>,
    /// How many bytes at the end are noise.
    pub(crate) noise: usize,
}

pub(crate) struct Stretch {
    pub(crate) end: usize,
    /// Whether it is the upper bytes of noisy numbers, which are lopsided but seldom repeat.
    pub(crate) is_shuffled: bool,
}

/// Planes of noise go to the block's end, last first, so that the other bytes are compressed
/// together and a reader needs no offset to find them.
#[derive(Default)]
pub(super) struct Packed {
    pub(super) bytes: Vec<u8>,
    pub(super) hints: Hints,
    noise: Vec<u8>,
    noise_starts: Vec<usize>,
}

impl Packed {
    pub(super) fn mark_break(&mut self) {
        self.end_stretch(false);
    }

    pub(super) fn end_stretch(&mut self, is_shuffled: bool) {
        self.hints.stretches.push(Stretch { end: self.bytes.len(), is_shuffled });
    }

    /// The buffer to append a plane of noise to.
    pub(super) fn start_noise(&mut self) -> &mut Vec<u8> {
        self.noise_starts.push(self.noise.len());
        &mut self.noise
    }

    pub(super) fn finish(&mut self) {
        self.hints.noise = self.noise.len();
        self.bytes.reserve(self.noise.len());
        while let Some(start) = self.noise_starts.pop() {
            self.bytes.extend_from_slice(&self.noise[start..]);
            self.noise.truncate(start);
        }
    }
}

pub(super) fn take_from_end<'a>(input: &mut Input<'a>, len: usize) -> Result<&'a [u8]> {
    let mut end = *input;
    let rest = end.take(input.0.len().saturating_sub(len))?;
    let taken = end.take(len)?;
    input.0 = rest;
    Ok(taken)
}
