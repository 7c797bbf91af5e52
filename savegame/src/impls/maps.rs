//! Maps and sets, and those of adapters. A set has the shape of a sequence.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use crate::engine::graph::Sameness;
use crate::engine::{OnStack, Reader, Walker, Writer};
use crate::error::{Error, Result};
use crate::schema::{Name, Saved};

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

    /// An empty collection with room for `capacity` entries.
    fn with_room(capacity: usize) -> Self;
    /// Returns `false` if the key was already there.
    fn add(&mut self, key: Self::Key, value: Self::Value) -> bool;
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

pub(crate) fn saved<M: Entries>(shape: fn() -> Saved) -> Saved {
    if M::UNORDERED { Saved::Named(Name::Hashed, shape) } else { shape() }
}

/// Keys have the shape `key_type`.
pub(crate) fn save<'w, M: Entries>(
    map: &M,
    writer: &mut Writer<'w>,
    lengths: u32,
    key_type: fn() -> Saved,
    save_key: impl Fn(&M::Key, &mut Writer<'w>) -> Result<()>,
    save_value: impl Fn(&M::Value, &mut Writer<'w>) -> Result<()>,
) -> Result<()> {
    let len = map.entries().len();
    writer.put_len::<Entry<M>>(lengths, len)?;
    writer.budget.spend_on_nodes::<Entry<M>>(len)?;
    // Sorting finds a hash map's equal keys, unless the ids of shared objects tell them apart.
    let is_checked =
        len > 1 && (!M::UNORDERED || !writer.plan.tables.is_empty()) && writer.key_types.may_collide(lengths, key_type);
    let is_sorted = len > 1 && M::UNORDERED;
    let entries: Vec<_> = if is_checked || is_sorted { map.entries().collect() } else { Vec::new() };
    let key = |entry: usize, writer: &mut Writer<'w>| save_key(entries[entry].0, writer);
    if is_checked {
        writer.check_distinct(&mut (0..len), lengths, Sameness::Value, &key)?;
    }
    if is_sorted {
        return writer.save_sorted(len, lengths, [&key, &|entry, writer| save_value(entries[entry].1, writer)]);
    }
    writer.each(map.entries(), |(key, value), writer| {
        save_key(key, writer)?;
        save_value(value, writer)
    })
}

pub(crate) fn load<'r, M: Table>(
    reader: &mut Reader<'r>,
    lengths: u32,
    load_key: impl Fn(&mut Reader<'r>) -> Result<M::Key>,
    load_value: impl Fn(&mut Reader<'r>) -> Result<M::Value>,
) -> Result<M> {
    let add = |map: &mut M, key, value| Ok(map.add(key, value));
    load_into(reader, lengths, (load_key, load_value), M::with_room, add, |reader| {
        if M::IS_SET && reader.merges_keys(lengths) { Ok(()) } else { Err(duplicate_key(M::IS_SET)) }
    })
}

/// `add` returns whether the key is new. If not, `on_duplicate` is called, unless a dead `Weak` explains that.
#[inline]
pub(super) fn load_into<'r, K, V, C>(
    reader: &mut Reader<'r>,
    lengths: u32,
    (load_key, load_value): (impl Fn(&mut Reader<'r>) -> Result<K>, impl Fn(&mut Reader<'r>) -> Result<V>),
    new: impl FnOnce(usize) -> C,
    mut add: impl FnMut(&mut C, K, V) -> Result<bool>,
    on_duplicate: impl Fn(&mut Reader<'r>) -> Result<()>,
) -> Result<C> {
    let len = reader.take_len::<(K, V)>(lengths)?;
    reader.budget.spend_on_nodes::<(K, V)>(len)?;
    reader.with_stack_for::<(K, V), _>(|reader| {
        let mut map = new(reader.capacity(len));
        let before = reader.context.removed_ids;
        for index in 0..len {
            let (cleared, here) = (reader.context.cleared_entities, |error: Error| error.in_element(index));
            let (key, dead) = reader.key(lengths, &load_key).map_err(here)?;
            let is_key_whole = reader.context.cleared_entities == cleared;
            let value = load_value(reader).map_err(here)?;
            if reader.context.drops_value(before) || !is_key_whole {
                continue;
            }
            if dead.is_some_and(|dead| dead.is_compared) || !add(&mut map, key, value).map_err(here)? {
                match dead {
                    Some(dead) => reader.report_dropped_entry(dead),
                    None => on_duplicate(reader).map_err(here)?,
                }
            }
        }
        Ok(map)
    })
}

pub(super) const MERGE: &str = "write `#[save(merge = |total, more| ...)]` on the map's field to join the values";

#[cold]
fn duplicate_key(is_set: bool) -> Error {
    let error = Error::invalid("this key is already in the collection");
    let error = if is_set {
        error
    } else {
        error.followed_by(MERGE).followed_by(
            "if `Missing::Replace` made two keys equal, choose `Missing::Remove` or `Missing::Keep`; if a rename did, \
             register both names in its place, and merge the entries in `add_migration`",
        )
    };
    error.followed_by(
        "if a type changed, keep a copy of the old one, and merge them in \
         `#[until(N, ty = OldCollection, convert = |old| ...)]` on the field",
    )
}

/// Puts a hash table's entries in an order that does not depend on its hasher's seed.
fn by_fixed_hash<K: Hash, V>(mut entries: Vec<(K, V)>) -> Vec<(K, V)> {
    entries.sort_by_cached_key(|(key, _)| BuildHasherDefault::<DefaultHasher>::new().hash_one(key));
    entries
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

/// Implements the codec for a map that has `Entries` and `Table`, and for its adapter: the same
/// map with adapters for its key and value. `$S` is its hasher, if it has one.
macro_rules! map_codec {
    ($Map:ident $(, $S:ident)?) => {
        impl<K, V, KA, VA, KK, VK, By $(, $S)?> SaveAs<$Map<K, V $(, $S)?>, (KK, VK), By> for $Map<KA, VA>
        where
            KA: SaveAs<K, KK, By>,
            VA: SaveAs<V, VK, By>,
        {
            const REFS: Refs = KA::REFS.and(VA::REFS);
            type Batching = Adapted<Self, (KK, VK), By>;

            fn saved() -> Saved {
                $crate::impls::maps::saved::<$Map<K, V $(, $S)?>>(|| Saved::Map(KA::saved, VA::saved))
            }

            fn save(map: &$Map<K, V $(, $S)?>, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                let MapEntry { lengths, key: keys, value: values } = writer.entry(at);
                $crate::impls::maps::save(
                    map,
                    writer,
                    lengths,
                    KA::saved,
                    |key, writer| writer.one::<K, KA::Batching>(key, keys).map_err(|error| error.in_field("key")),
                    |value, writer| writer.one::<V, VA::Batching>(value, values),
                )
            }
        }

        impl<K, V, KA, VA, KK, VK, Mark $(, $S)?> LoadAs<$Map<K, V $(, $S)?>, (KK, VK), Mark> for $Map<KA, VA>
        where
            $Map<K, V $(, $S)?>: Table<Key = K, Value = V>,
            KA: LoadAs<K, KK, Mark>,
            VA: LoadAs<V, VK, Mark>,
        {
            const REFS: Refs = KA::REFS.and(VA::REFS);
            type Batching = Adapted<Self, (KK, VK), Mark>;

            fn expected() -> Expected {
                Expected::Map(KA::expected, VA::expected)
            }

            fn load(reader: &mut Reader<'_>, at: Handle) -> Result<$Map<K, V $(, $S)?>> {
                let MapEntry { lengths, key: keys, value: values } = reader.entry(at);
                $crate::impls::maps::load(
                    reader,
                    lengths,
                    |reader| reader.one::<K, KA::Batching>(keys).map_err(|error| error.in_field("key")),
                    |reader| reader.one::<V, VA::Batching>(values),
                )
            }

            fn walk(map: &mut $Map<K, V $(, $S)?>, walker: &mut Walker<'_>) {
                $crate::impls::maps::walk(map, walker, KA::REFS.any().then_some(KA::walk), VA::REFS.any().then_some(VA::walk));
            }

            fn walk_shared(map: &$Map<K, V $(, $S)?>, walker: &mut Walker<'_>) {
                for (key, value) in map.iter().filter(|_| KA::REFS.and(VA::REFS).any()) {
                    KA::walk_shared(key, walker);
                    VA::walk_shared(value, walker);
                }
            }
        }

        #[diagnostic::do_not_recommend]
        impl<K, V, KA, VA, KK, VK> $crate::impls::merging::EntryAdapter<K, V, (KK, VK)> for $Map<KA, VA>
        where
            KA: LoadAs<K, KK, $crate::impls::store_as::Unmarked>,
            VA: LoadAs<V, VK, $crate::impls::store_as::Unmarked>,
        {
            fn key(reader: &mut Reader<'_>, at: Handle) -> Result<K> {
                reader.one::<K, KA::Batching>(at)
            }

            fn value(reader: &mut Reader<'_>, at: Handle) -> Result<V> {
                reader.one::<V, VA::Batching>(at)
            }
        }

        $crate::impls::containers::through_adapter!([K, V] [$($S)?] $Map<K, V $(, $S)?> as $Map<Same, Same>, (Same, Same), Table<Key = K, Value = V>);
    };
}

/// The same for a set.
macro_rules! set_codec {
    ($Set:ident $(, $S:ident)?) => {
        impl<T, A: SaveAs<T, K, By>, K, By $(, $S)?> SaveAs<$Set<T $(, $S)?>, [K; 1], By> for $Set<A> {
            const REFS: Refs = A::REFS;
            type Batching = Adapted<Self, [K; 1], By>;

            fn saved() -> Saved {
                $crate::impls::maps::saved::<$Set<T $(, $S)?>>(|| Saved::Seq(A::saved))
            }

            fn save(set: &$Set<T $(, $S)?>, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                let SequenceEntry { lengths, element: keys } = writer.entry(at);
                $crate::impls::maps::save(set, writer, lengths, A::saved, |key, writer| writer.one::<T, A::Batching>(key, keys), |(), _| Ok(()))
            }
        }

        impl<T, A: LoadAs<T, K, Mark>, K, Mark $(, $S)?> LoadAs<$Set<T $(, $S)?>, [K; 1], Mark> for $Set<A>
        where
            $Set<T $(, $S)?>: Table<Key = T, Value = ()>,
        {
            const REFS: Refs = A::REFS;
            type Batching = Adapted<Self, [K; 1], Mark>;

            fn expected() -> Expected {
                Expected::Named($crate::schema::Name::Limit($crate::schema::Limit::Distinct), || Expected::Seq(A::expected))
            }

            fn load(reader: &mut Reader<'_>, at: Handle) -> Result<$Set<T $(, $S)?>> {
                let SequenceEntry { lengths, element: keys } = reader.entry(at);
                $crate::impls::maps::load(reader, lengths, |reader| reader.one::<T, A::Batching>(keys), |_| Ok(()))
            }

            fn walk(set: &mut $Set<T $(, $S)?>, walker: &mut Walker<'_>) {
                $crate::impls::maps::walk(set, walker, A::REFS.any().then_some(A::walk), None);
            }

            fn walk_shared(set: &$Set<T $(, $S)?>, walker: &mut Walker<'_>) {
                set.iter().filter(|_| A::REFS.any()).for_each(|key| A::walk_shared(key, walker));
            }
        }

        $crate::impls::containers::through_adapter!([T] [$($S)?] $Set<T $(, $S)?> as $Set<Same>, [Same; 1], Table<Key = T, Value = ()>);
    };
}

/// Implements `Entries`, `Table` and the codec for a map and a set with std's methods.
macro_rules! map_and_set {
    (
        $Map:ident, $Set:ident $(, $S:ident)?;
        keys: [$($key_bounds:tt)*], unordered: $unordered:literal,
        new: |$capacity:pat_param| $new:expr, drain: |$this:ident| $drain:expr $(, order: $order:path)?
    ) => {
        impl<K, V $(, $S)?> Entries for $Map<K, V $(, $S)?> {
            type Key = K;
            type Value = V;
            const UNORDERED: bool = $unordered;

            fn entries(&self) -> impl ExactSizeIterator<Item = (&K, &V)> {
                self.iter()
            }
        }

        impl<K: $($key_bounds)*, V $(, $S: BuildHasher + Default)?> Table for $Map<K, V $(, $S)?> {
            fn with_room($capacity: usize) -> Self {
                $new
            }

            fn add(&mut self, key: K, value: V) -> bool {
                self.insert(key, value).is_none()
            }

            fn take_entries(&mut self) -> Vec<(K, V)> {
                let $this = self;
                $drain.collect()
            }

            $(fn take_in_fixed_order(&mut self) -> Vec<(K, V)> {
                $order(self.take_entries())
            })?

            fn each_value(&mut self, visit: impl FnMut(&mut V)) {
                self.values_mut().for_each(visit);
            }
        }

        #[diagnostic::do_not_recommend]
        impl<K: $($key_bounds)*, V $(, $S: BuildHasher + Default)?> $crate::impls::merging::Mergeable for $Map<K, V $(, $S)?> {
            fn empty(capacity: usize) -> Self {
                Self::with_room(capacity)
            }

            fn add_new(&mut self, key: K, value: V) -> Option<(&mut V, V)> {
                let mut more = Some(value);
                let total = self.entry(key).or_insert_with(|| more.take().expect("it is taken only here"));
                Some((total, more?))
            }
        }

        impl<K $(, $S)?> Entries for $Set<K $(, $S)?> {
            type Key = K;
            type Value = ();
            const UNORDERED: bool = $unordered;

            fn entries(&self) -> impl ExactSizeIterator<Item = (&K, &())> {
                self.iter().map(|key| (key, &()))
            }
        }

        impl<K: $($key_bounds)* $(, $S: BuildHasher + Default)?> Table for $Set<K $(, $S)?> {
            const IS_SET: bool = true;

            fn with_room($capacity: usize) -> Self {
                $new
            }

            fn add(&mut self, key: K, (): ()) -> bool {
                self.insert(key)
            }

            fn take_entries(&mut self) -> Vec<(K, ())> {
                let $this = self;
                $drain.map(|key| (key, ())).collect()
            }

            $(fn take_in_fixed_order(&mut self) -> Vec<(K, ())> {
                $order(self.take_entries())
            })?

            fn each_value(&mut self, _visit: impl FnMut(&mut ())) {}
        }

        const _: () = {
            use $crate::impls::store_as::{Adapted, LoadAs, Same, SaveAs};
            use $crate::engine::{Reader, Refs, Walker, Writer};
            use $crate::error::Result;
            use $crate::schema::entries::{MapEntry, SequenceEntry};
            use $crate::schema::{Expected, Handle, Saved};

            $crate::impls::maps::map_codec!($Map $(, $S)?);
            $crate::impls::maps::set_codec!($Set $(, $S)?);
        };
    };
}

#[allow(unused_imports)]
pub(crate) use {map_and_set, map_codec, set_codec};

map_and_set!(
    HashMap, HashSet, S;
    keys: [Hash + Eq], unordered: true,
    new: |capacity| Self::with_capacity_and_hasher(capacity, S::default()), drain: |table| table.drain(),
    order: by_fixed_hash
);
map_and_set!(
    BTreeMap, BTreeSet;
    keys: [Ord], unordered: false,
    new: |_| Self::new(), drain: |tree| std::mem::take(tree).into_iter()
);
