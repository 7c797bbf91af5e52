//! Maps and sets, and those of adapters. A set has the shape of a sequence.

mod codec;
mod filling;
mod loading;
mod saving;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, Hash};

#[allow(unused_imports, reason = "features use them")]
pub(crate) use codec::{map_and_set, map_codec, set_codec};
pub(super) use filling::Filling;
pub(crate) use loading::load;
pub(super) use loading::{MERGE, load_into};
pub(crate) use saving::{save, saved};

use crate::engine::{FixedHasher, Walker};

/// A map, or a set as a map to `()`, as saving sees it.
pub trait Entries {
    /// The key.
    type Key;
    /// The value.
    type Value;
    /// Whether equal collections can iterate in different orders.
    const UNORDERED: bool;

    /// Every entry.
    fn entries(&self) -> impl ExactSizeIterator<Item = (&Self::Key, &Self::Value)>;
}

/// The same, as loading and remapping see it.
pub trait Table: Entries + Sized {
    /// Whether it has no values, so that keeping one of two equal keys loses nothing.
    const IS_SET: bool = false;

    /// Whether it keeps its keys in order, and is quicker to build from entries that are.
    const IS_SORTED: bool = false;

    /// An empty collection with room for `capacity` entries.
    fn with_room(capacity: usize) -> Self;
    /// Returns `false` if the key was already there.
    fn add(&mut self, key: Self::Key, value: Self::Value) -> bool;
    /// Whether `from_ascending` would keep `key` apart from `last`, and after it.
    fn ascends(_last: &Self::Key, _key: &Self::Key) -> bool {
        false
    }
    /// The collection of entries whose keys ascend.
    fn from_ascending(entries: Vec<(Self::Key, Self::Value)>) -> Self {
        let mut table = Self::with_room(entries.len());
        entries.into_iter().for_each(|(key, value)| _ = table.add(key, value));
        table
    }
    /// Empties the collection, in its own order.
    fn take_entries(&mut self) -> Vec<(Self::Key, Self::Value)>;
    /// The same, in an order that every run of the game has.
    fn take_in_fixed_order(&mut self) -> Vec<(Self::Key, Self::Value)> {
        self.take_entries()
    }
    /// Visits every value.
    fn each_value(&mut self, visit: impl FnMut(&mut Self::Value));
}

type Entry<M> = (<M as Entries>::Key, <M as Entries>::Value);

/// Puts a hash table's entries in an order that does not depend on its hasher's seed.
pub(crate) fn by_fixed_hash<K: Hash, V>(mut entries: Vec<(K, V)>) -> Vec<(K, V)> {
    entries.sort_by_cached_key(|(key, _)| BuildHasherDefault::<FixedHasher>::new().hash_one(key));
    entries
}

/// Inserting into a B-tree calls only `cmp`. Collecting one also calls `<` and `==`, and a game's key can have those disagree.
fn ascends_by_every_comparison<K: Ord>(last: &K, key: &K) -> bool {
    key.cmp(last).is_gt() && !key.lt(last) && last != key
}

pub(crate) fn walk<M: Table>(
    map: &mut M,
    walker: &mut Walker<'_>,
    walk_key: Option<fn(&mut M::Key, &mut Walker<'_>)>,
    walk_value: Option<fn(&mut M::Value, &mut Walker<'_>)>,
) {
    // A key holds no arena, and rebuilding a hash map for nothing would change its order.
    if let Some(walk_key) = walk_key.filter(|_| !walker.is_sweeping()) {
        for (mut key, value) in map.take_entries() {
            if walker.keeps_key(|walker| walk_key(&mut key, walker)) {
                map.add(key, value);
            }
        }
    }
    if let Some(walk_value) = walk_value {
        map.each_value(|value| walk_value(value, walker));
    }
}

map_and_set!(
    HashMap, HashSet, S;
    keys: [Hash + Eq], unordered: true,
    new: |capacity| Self::with_capacity_and_hasher(capacity, S::default()), drain: |table| table.drain(),
    order: by_fixed_hash
);
map_and_set!(
    BTreeMap, BTreeSet;
    keys: [Ord], unordered: false,
    new: |_| Self::new(), drain: |tree| std::mem::take(tree).into_iter(),
    ascends: ascends_by_every_comparison
);
