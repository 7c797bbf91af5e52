//! `IndexMap` and `IndexSet`, which keep their order.

use std::hash::{BuildHasher, Hash};

use indexmap::{IndexMap, IndexSet};

use crate::impls::maps::{Entries, Table, map_and_set};
use crate::impls::upgrade::upgrade_map_and_set;

map_and_set!(
    IndexMap, IndexSet, S;
    keys: [Hash + Eq], unordered: false,
    new: |capacity| Self::with_capacity_and_hasher(capacity, S::default()), drain: |table| table.drain(..)
);

upgrade_map_and_set!(IndexMap, IndexSet, S, Hasher; keys: Hash + Eq);
