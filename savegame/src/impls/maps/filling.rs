//! Filling a map with loaded entries. A B-tree's are usually stored in order, and it is then built from them all at once.

use super::{Entry, Table};
use crate::engine::Reader;
use crate::error::Result;
use crate::schema::Kind;

/// With fewer entries, building at once gains little, and takes more memory than they were charged.
const FEWEST: usize = 32;

/// Building at once puts more copies of an entry on the stack.
const LARGEST: usize = 1024;

/// A map that is being loaded.
pub(in crate::impls) struct Filling<M: Table> {
    /// All the entries, for as long as each key has come after the one before.
    ascending: Option<Vec<Entry<M>>>,
    table: M,
}

impl<M: Table> Filling<M> {
    const BUILDS_AT_ONCE: bool = M::IS_SORTED && size_of::<Entry<M>>() <= LARGEST;

    /// `lengths` is the map's own column.
    #[inline]
    pub(in crate::impls) fn new(reader: &Reader<'_>, lengths: u32, capacity: usize) -> Self {
        let waits = Self::BUILDS_AT_ONCE && capacity >= FEWEST && !has_pointers_in_keys(reader, lengths);
        Self { ascending: waits.then(|| reader.vec_for(capacity)), table: M::with_room(capacity) }
    }

    /// Returns whether the key is new. Unless that is certain, it leaves the entry and the answer to `insert`.
    #[inline]
    pub(in crate::impls) fn add(
        &mut self,
        key: M::Key,
        value: M::Value,
        insert: impl FnOnce(&mut M, M::Key, M::Value) -> Result<bool>,
    ) -> Result<bool> {
        if Self::BUILDS_AT_ONCE
            && let Some(entries) = &mut self.ascending
        {
            if entries.len() < entries.capacity() && entries.last().is_none_or(|(last, _)| M::ascends(last, &key)) {
                entries.push((key, value));
                return Ok(true);
            }
            self.build();
        }
        insert(&mut self.table, key, value)
    }

    #[inline]
    pub(in crate::impls) fn finish(mut self) -> M {
        if Self::BUILDS_AT_ONCE {
            self.build();
        }
        self.table
    }

    #[inline(never)]
    fn build(&mut self) {
        if let Some(entries) = self.ascending.take() {
            self.table = M::from_ascending(entries);
        }
    }
}

/// A hook could change such keys while they wait, and their `==` could follow a cycle.
fn has_pointers_in_keys(reader: &Reader<'_>, lengths: u32) -> bool {
    let layout = &reader.plan.layout;
    let is_pointer = |column| matches!(layout.shape(layout.owner(column)).kind, Kind::Strong(_) | Kind::Weak(_));
    !layout.tables().is_empty() && layout.reach(layout.children(layout.owner(lengths))[0]).any(is_pointer)
}
