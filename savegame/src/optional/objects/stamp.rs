//! Telling stored regions apart. Counters repeat after a return to an older save; hashes do not.

use std::hash::Hasher;

use twox_hash::XxHash3_64;

use super::stored::Stamp;
use crate::column::Chunk;
use crate::context::SaveContext;
use crate::engine::{BlockSink, Columns, Save, Writer};
use crate::error::Result;
use crate::schema::{PlanCache, Schema};

/// How many of its stamps a region remembers.
pub(super) const STAMPS_KEPT: usize = 4;

/// No hash is below this. An object's stamp that is, and is not 0, says that its id is inherited: it was
/// issued for a stack that this object has absorbed.
const LOWEST_HASH: u64 = 1 << 32;

/// The stamp of an object that has inherited its id, until it is next unloaded.
pub(super) const INHERITED: u64 = 1;

pub(super) fn is_inherited(own: u64) -> bool {
    (INHERITED..LOWEST_HASH).contains(&own)
}

/// An object's stamp once it has been unloaded with `stamp`.
pub(super) fn of_unloaded(own: u64, stamp: Stamp) -> u64 {
    match own {
        0 => stamp.hash,
        INHERITED => (stamp.hash % LOWEST_HASH).max(INHERITED + 1),
        _ => own,
    }
}

/// A region's stamps once it has another, newest first.
pub(super) fn after(earlier: &[Stamp], stamp: Stamp) -> Vec<Stamp> {
    [stamp].into_iter().chain(earlier.iter().copied()).take(STAMPS_KEPT).collect()
}

/// The last id that had been issued while two copies of a region are known to have been one.
pub(super) fn last_shared_id(ours: &[Stamp], theirs: &[Stamp]) -> u64 {
    ours.iter().take(STAMPS_KEPT).find(|stamp| theirs.contains(stamp)).map_or(0, |stamp| stamp.last_id)
}

/// Makes the stamp that follows another.
pub(super) struct Stamper {
    hasher: XxHash3_64,
    last_id: u64,
}

impl Stamper {
    pub(super) fn new(previous: Stamp, last_id: u64) -> Self {
        let mut hasher = XxHash3_64::new();
        hasher.write([previous.hash, last_id].map(u64::to_le_bytes).as_flattened());
        Self { hasher, last_id }
    }

    /// Hashes a value as it is saved, with the context and limits of the save in progress.
    pub(super) fn add<V: Save>(&mut self, value: &V, save: &mut Writer<'_>) -> Result<()> {
        let (limits, context) =
            (save.budget.limits, SaveContext { user: &mut *save.context.user, loans: save.context.loans });
        let (mut plans, mut columns) = (PlanCache::default(), Columns::default());
        let plan = plans.for_saving(typeid::of::<V>(), &[], limits, || Schema::of(V::__saved))?;
        let mut writer = Writer::new(plan, &mut columns, limits, &[], self, context);
        value.__save(&mut writer, plan.root)?;
        writer.finish()
    }

    pub(super) fn finish(self) -> Stamp {
        Stamp { hash: self.hasher.finish().max(LOWEST_HASH), last_id: self.last_id }
    }
}

impl BlockSink for Stamper {
    fn accept(&mut self, chunks: &mut [Chunk], _raw_size: u64, _last: bool) -> Result<()> {
        for chunk in chunks {
            for bytes in [&chunk.values, &chunk.text] {
                self.hasher.write(&(bytes.len() as u64).to_le_bytes());
                self.hasher.write(bytes);
            }
            chunk.clear();
        }
        Ok(())
    }
}
