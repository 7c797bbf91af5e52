//! The digest of a capture, in one pass and with no allocation.

use std::sync::Arc;

use twox_hash::XxHash3_128;
use twox_hash::xxhash3_128::{RawHasher, SecretBuffer};

use super::put_hash;
use crate::file::Capture;
use crate::schema::SavePlan;

#[derive(Default)]
pub(crate) struct CaptureDigester {
    /// The latest plan, and how much of the summary is its structure.
    known: Option<(Arc<SavePlan>, usize)>,
    summary: Vec<u8>,
}

impl CaptureDigester {
    pub(crate) fn digest(&mut self, capture: &Capture) -> u128 {
        let plan = capture.plan.as_ref().expect("the capture has been filled");
        match &self.known {
            Some((known, structure)) if Arc::ptr_eq(known, plan) => self.summary.truncate(*structure),
            _ => {
                self.summary.clear();
                plan.put_structure(&mut self.summary);
                self.known = Some((Arc::clone(plan), self.summary.len()));
            }
        }
        for column in 0..plan.layout.columns.len() {
            let chunks = capture.blocks().iter().map(|(chunks, _)| &chunks[column]);
            put_hash(&mut self.summary, hash(chunks.clone().map(|chunk| &chunk.values[..])));
            put_hash(&mut self.summary, hash(chunks.map(|chunk| &chunk.text[..])));
        }
        XxHash3_128::oneshot(&self.summary)
    }
}

fn hash<'a>(pieces: impl Iterator<Item = &'a [u8]>) -> Option<u128> {
    let mut pieces = pieces.filter(|piece| !piece.is_empty());
    let first = pieces.next()?;
    let Some(second) = pieces.next() else { return Some(XxHash3_128::oneshot(first)) };
    let mut hasher = RawHasher::new(SecretBuffer::default());
    [first, second].into_iter().chain(pieces).for_each(|piece| hasher.write(piece));
    Some(hasher.finish_128())
}
