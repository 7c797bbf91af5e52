//! The hash of a state, which does not depend on where blocks are cut or how they are stored.

use std::sync::Arc;

use twox_hash::XxHash3_128;
use twox_hash::xxhash3_128::{DEFAULT_SECRET_LENGTH, RawHasher, SecretBuffer};

use super::{Capture, Outline};
use crate::column::Chunk;
use crate::engine::{BlockSink, Rows};
use crate::error::Result;
use crate::limits::{Budget, Limits};
use crate::schema::SavePlan;

/// It keeps its buffers, so that a warm one allocates nothing.
#[derive(Default)]
pub(crate) struct Digester {
    hasher: ColumnHasher,
    /// The latest plan, and its `expansion`.
    expanded: Option<(Arc<SavePlan>, Option<Outline>)>,
}

/// Sharing columns must not change a digest. So it is that of a column for each path, unless those are over the limits.
fn expansion(plan: &SavePlan, limits: Limits) -> Option<Outline> {
    plan.has_shared_shapes.then(|| Outline::new(plan.layout.schema.unshared(), None, limits).ok())?
}

impl Digester {
    /// The digest of the blocks that `gather` gives.
    pub(crate) fn of(
        plan: &Arc<SavePlan>,
        limits: Limits,
        gather: &mut dyn FnMut(&mut dyn BlockSink) -> Result<()>,
    ) -> Result<u128> {
        let mut this = Self::default();
        let Some(expanded) = expansion(plan, limits) else {
            this.hasher.begin(plan);
            return gather(&mut this.hasher).map(|()| this.hasher.finish());
        };
        this.expanded = Some((Arc::clone(plan), Some(expanded)));
        let mut capture = Capture::new();
        capture.clear(1);
        gather(&mut capture)?;
        capture.plan = Some(Arc::clone(plan));
        this.of_capture(&capture, limits)
    }

    pub(crate) fn of_capture(&mut self, capture: &Capture, limits: Limits) -> Result<u128> {
        let plan = capture.filled_plan();
        self.expanded.take_if(|(known, _)| !Arc::ptr_eq(known, plan));
        if let (_, Some(expanded)) = self.expanded.get_or_insert_with(|| (Arc::clone(plan), expansion(plan, limits))) {
            let mut rows = Rows::new(&plan.layout.columns, Budget::new(limits), capture.source());
            self.hasher.begin(&expanded.plan);
            expanded.gather(&mut self.hasher, |writer| writer.put_values(&plan.layout, &mut rows.cursor()))?;
        } else {
            self.hasher.begin(plan);
            let mut blocks = capture.blocks().peekable();
            while let Some((chunks, _)) = blocks.next() {
                self.hasher.add(chunks, blocks.peek().is_none());
            }
        }
        Ok(self.hasher.finish())
    }
}

/// Takes blocks from `begin` to `finish`.
#[derive(Default)]
struct ColumnHasher {
    /// The schema's structure, and then the hashes of each column's values and of its text.
    summary: Vec<u8>,
    /// The latest plan, and how much of the summary is its structure.
    known: Option<(Arc<SavePlan>, usize)>,
    /// For each column's values and its text, an index into `hashers` if earlier blocks had any.
    running: Vec<Option<usize>>,
    hashers: Vec<RawHasher<&'static [u8; DEFAULT_SECRET_LENGTH]>>,
}

impl ColumnHasher {
    fn begin(&mut self, plan: &Arc<SavePlan>) {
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

    fn add(&mut self, chunks: &[Chunk], last: bool) {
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

    fn finish(&self) -> u128 {
        XxHash3_128::oneshot(&self.summary)
    }
}

impl BlockSink for ColumnHasher {
    fn accept(&mut self, chunks: &mut [Chunk], _raw_size: u64, last: bool) -> Result<()> {
        self.add(chunks, last);
        chunks.iter_mut().for_each(Chunk::clear);
        Ok(())
    }
}
