//! The hash of a state, which does not depend on where blocks are cut or how they are stored.

use std::sync::Arc;

use twox_hash::XxHash3_128;
use twox_hash::xxhash3_128::{DEFAULT_SECRET_LENGTH, RawHasher, SecretBuffer};

use crate::column::Chunk;
use crate::engine::BlockSink;
use crate::error::Result;
use crate::schema::SavePlan;

/// Takes blocks from `begin` to `finish`. It keeps its buffers, so that a warm one allocates nothing.
#[derive(Default)]
pub(crate) struct Digester {
    /// The schema's structure, and then the hashes of each column's values and of its text.
    summary: Vec<u8>,
    /// The latest plan, and how much of the summary is its structure.
    known: Option<(Arc<SavePlan>, usize)>,
    /// For each column's values and its text, an index into `hashers` if earlier blocks had any.
    running: Vec<Option<usize>>,
    hashers: Vec<RawHasher<&'static [u8; DEFAULT_SECRET_LENGTH]>>,
}

impl Digester {
    pub(crate) fn begin(&mut self, plan: &Arc<SavePlan>) {
        match &self.known {
            Some((known, structure)) if Arc::ptr_eq(known, plan) => self.summary.truncate(*structure),
            _ => {
                self.summary.clear();
                plan.put_structure(&mut self.summary);
                self.known = Some((Arc::clone(plan), self.summary.len()));
            }
        }
        self.running.clear();
        self.running.resize(2 * plan.layout.columns.len(), None);
        self.hashers.clear();
    }

    pub(crate) fn add(&mut self, chunks: &[Chunk], last: bool) {
        let pieces = chunks.iter().flat_map(|chunk| [&chunk.values, &chunk.text]);
        for (running, bytes) in self.running.iter_mut().zip(pieces) {
            if running.is_none() && !last && !bytes.is_empty() {
                *running = Some(self.hashers.len());
                self.hashers.push(RawHasher::new(SecretBuffer::default()));
            }
            if let Some(index) = *running {
                self.hashers[index].write(bytes);
            }
            if last {
                let hash = match *running {
                    Some(index) => Some(self.hashers[index].finish_128()),
                    None => (!bytes.is_empty()).then(|| XxHash3_128::oneshot(bytes)),
                };
                self.summary.push(hash.is_some().into());
                hash.into_iter().for_each(|hash| self.summary.extend(hash.to_le_bytes()));
            }
        }
    }

    pub(crate) fn finish(&self) -> u128 {
        XxHash3_128::oneshot(&self.summary)
    }
}

impl BlockSink for Digester {
    fn accept(&mut self, chunks: &mut [Chunk], _raw_size: u64, last: bool) -> Result<()> {
        self.add(chunks, last);
        chunks.iter_mut().for_each(Chunk::clear);
        Ok(())
    }
}
