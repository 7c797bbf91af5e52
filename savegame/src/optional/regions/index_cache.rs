//! The indexes that are in memory, and which of them go when there are too many.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::archive::ArchiveId;
use super::index::{Index, Log};
use super::problem::Problem;

enum Cached {
    /// It can be read again.
    Stored(Arc<Index>),
    /// It has changes that only the next checkpoint stores, and so has to stay.
    Changed(Arc<Index>),
    /// What is left of an index that was dropped: its ids' [`short_hash`]es, in order. Every new id is
    /// looked for in every archive that might have it, which would otherwise read them all again.
    Ids(Box<[u32]>),
    /// Neither the section nor the archive tells what is current.
    Lost(Problem),
}

fn short_hash(id: u64) -> u32 {
    (id.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

impl Cached {
    fn memory(&self) -> usize {
        match self {
            Self::Stored(index) | Self::Changed(index) => index.memory(),
            Self::Ids(ids) => size_of_val(&**ids),
            Self::Lost(_) => 0,
        }
    }
}

pub(super) struct IndexCache {
    /// Each with when it was last used.
    entries: HashMap<ArchiveId, (Cached, u64)>,
    clock: u64,
    memory: usize,
    most_memory: usize,
}

impl IndexCache {
    pub(super) fn new(most_memory: usize) -> Self {
        Self { entries: HashMap::new(), clock: 0, memory: 0, most_memory }
    }

    pub(super) fn get(&mut self, archive: ArchiveId) -> Option<Result<Arc<Index>, Problem>> {
        let (cached, used) = self.entries.get_mut(&archive)?;
        match cached {
            Cached::Stored(index) | Cached::Changed(index) => {
                self.clock += 1;
                *used = self.clock;
                Some(Ok(Arc::clone(index)))
            }
            Cached::Ids(_) => None,
            Cached::Lost(problem) => Some(Err(problem.clone())),
        }
    }

    /// Whether the archive is known not to have this record.
    pub(super) fn rules_out(&self, archive: ArchiveId, id: u64) -> bool {
        match self.entries.get(&archive) {
            Some((Cached::Stored(index) | Cached::Changed(index), _)) => index.record(id).is_none(),
            Some((Cached::Ids(ids), _)) => ids.binary_search(&short_hash(id)).is_err(),
            Some((Cached::Lost(_), _)) | None => false,
        }
    }

    pub(super) fn insert_stored(&mut self, archive: ArchiveId, index: Arc<Index>) {
        self.insert(archive, Cached::Stored(index));
    }

    pub(super) fn insert_changed(&mut self, archive: ArchiveId, index: Arc<Index>) {
        self.insert(archive, Cached::Changed(index));
    }

    pub(super) fn insert_lost(&mut self, archive: ArchiveId, problem: Problem) {
        self.insert(archive, Cached::Lost(problem));
    }

    /// Takes an index out, so that the caller's reference is the only one and a change copies nothing.
    pub(super) fn remove(&mut self, archive: ArchiveId) -> Option<Arc<Index>> {
        let (cached, _) = self.entries.remove(&archive)?;
        self.memory -= cached.memory();
        match cached {
            Cached::Stored(index) | Cached::Changed(index) => Some(index),
            Cached::Ids(_) | Cached::Lost(_) => None,
        }
    }

    /// Notes that a checkpoint has stored the index as it is.
    pub(super) fn mark_stored(&mut self, archive: ArchiveId, log: Option<Box<Log>>) {
        if let Some(mut index) = self.remove(archive) {
            Arc::make_mut(&mut index).log = log;
            self.insert_stored(archive, index);
        }
    }

    pub(super) fn keep_only(&mut self, archives: &HashSet<ArchiveId>) {
        let gone = self.entries.extract_if(|archive, _| !archives.contains(archive));
        self.memory -= gone.map(|(_, (cached, _))| cached.memory()).sum::<usize>();
    }

    pub(super) fn changed(&self) -> impl Iterator<Item = (ArchiveId, &Arc<Index>)> {
        self.entries.iter().filter_map(|(&archive, (cached, _))| match cached {
            Cached::Changed(index) => Some((archive, index)),
            _ => None,
        })
    }

    /// Whether only storing the changed indexes would bring it back under its limit.
    pub(super) fn wants_checkpoint(&self) -> bool {
        self.memory > self.most_memory && self.changed().nth(1).is_some()
    }

    fn insert(&mut self, archive: ArchiveId, cached: Cached) {
        self.remove(archive);
        self.clock += 1;
        self.memory += cached.memory();
        self.entries.insert(archive, (cached, self.clock));
        while self.memory > self.most_memory && self.drop_oldest() {}
    }

    /// The index in use stays. What is left of the others goes only if that alone is over the limit.
    fn drop_oldest(&mut self) -> bool {
        let ids = self.entries.values().filter(|(cached, _)| matches!(cached, Cached::Ids(_)));
        let has_too_many_ids = ids.map(|(cached, _)| cached.memory()).sum::<usize>() > self.most_memory;
        let droppable = self.entries.iter().filter_map(|(&archive, (cached, used))| match cached {
            Cached::Stored(_) if *used < self.clock => Some((false, *used, archive)),
            Cached::Ids(_) if has_too_many_ids => Some((true, *used, archive)),
            _ => None,
        });
        let Some((_, used, archive)) = droppable.min() else { return false };
        if let Some(index) = self.remove(archive) {
            let mut ids: Box<[u32]> = index.ids().map(short_hash).collect();
            ids.sort_unstable();
            let cached = Cached::Ids(ids);
            self.memory += cached.memory();
            self.entries.insert(archive, (cached, used));
        }
        true
    }
}
