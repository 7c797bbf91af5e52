//! Names that the game lacks, held so that the next save can write them back.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::stored::KeptName;

#[derive(Default)]
struct Names {
    list: Vec<KeptName>,
    indices: HashMap<KeptName, usize>,
}

#[derive(Default)]
struct State {
    kinds: BTreeMap<String, Names>,
    revision: u64,
    /// Counts every request, so that a failed load can tell whether another has come after it.
    requests: u64,
}

#[derive(Default)]
pub(super) struct Kept(Mutex<State>);

impl Kept {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn revision(&self) -> u64 {
        self.state().revision
    }

    pub(super) fn name(&self, kind: &str, index: usize) -> Option<String> {
        Some(self.state().kinds.get(kind)?.list.get(index)?.name.clone())
    }

    pub(super) fn all(&self) -> Vec<(String, Vec<KeptName>)> {
        let state = self.state();
        let kinds = state.kinds.iter().filter(|(_, names)| !names.list.is_empty());
        kinds.map(|(kind, names)| (kind.clone(), names.list.clone())).collect()
    }

    pub(super) fn begin(&self) -> Keeping<'_> {
        Keeping { kept: self, added: Vec::new(), requests: self.state().requests }
    }
}

/// The names that one load adds. They go again unless it succeeds.
pub(crate) struct Keeping<'a> {
    kept: &'a Kept,
    added: Vec<String>,
    /// What the count is if no other load has asked for a name since this one began.
    requests: u64,
}

impl Keeping<'_> {
    /// The name's index among the kept names of its kind.
    pub(super) fn keep(&mut self, kind: &str, name: KeptName) -> usize {
        let state = &mut *self.kept.state();
        state.requests += 1;
        self.requests += 1;
        let Names { list, indices } = state.kinds.entry(kind.to_owned()).or_default();
        *indices.entry(name).or_insert_with_key(|name| {
            state.revision += 1;
            self.added.push(kind.to_owned());
            list.push(name.clone());
            list.len() - 1
        })
    }

    pub(crate) fn commit(mut self) {
        self.added.clear();
    }
}

impl Drop for Keeping<'_> {
    fn drop(&mut self) {
        let state = &mut *self.kept.state();
        if state.requests != self.requests {
            return;
        }
        for kind in self.added.drain(..) {
            let names = state.kinds.entry(kind).or_default();
            names.list.pop().and_then(|name| names.indices.remove(&name));
            state.revision += 1;
        }
    }
}
