//! The impls of a map and a set that have std's methods, and those of their adapters.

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
                    <KA::Batching as SaveBatching<K>>::prefetch,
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
                $crate::impls::maps::save(
                    set,
                    writer,
                    lengths,
                    A::saved,
                    <A::Batching as SaveBatching<T>>::prefetch,
                    |key, writer| writer.one::<T, A::Batching>(key, keys),
                    |(), _| Ok(()),
                )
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
        $(, ascends: $ascends:path)?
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

            $(const IS_SORTED: bool = true;

            fn ascends(last: &K, key: &K) -> bool {
                $ascends(last, key)
            }

            fn from_ascending(entries: Vec<(K, V)>) -> Self {
                Self::from_iter(entries)
            })?

            fn each_value(&mut self, visit: impl FnMut(&mut V)) {
                self.values_mut().for_each(visit);
            }
        }

        #[diagnostic::do_not_recommend]
        impl<K: $($key_bounds)*, V $(, $S: BuildHasher + Default)?> $crate::impls::merging::Mergeable for $Map<K, V $(, $S)?> {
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

            $(const IS_SORTED: bool = true;

            fn ascends(last: &K, key: &K) -> bool {
                $ascends(last, key)
            }

            fn from_ascending(entries: Vec<(K, ())>) -> Self {
                entries.into_iter().map(|(key, ())| key).collect()
            })?

            fn each_value(&mut self, _visit: impl FnMut(&mut ())) {}
        }

        const _: () = {
            use $crate::impls::store_as::{Adapted, LoadAs, Same, SaveAs};
            use $crate::engine::{Reader, Refs, SaveBatching, Walker, Writer};
            use $crate::error::Result;
            use $crate::schema::entries::{MapEntry, SequenceEntry};
            use $crate::schema::{Expected, Handle, Saved};

            $crate::impls::maps::map_codec!($Map $(, $S)?);
            $crate::impls::maps::set_codec!($Set $(, $S)?);
        };
    };
}

pub(crate) use {map_and_set, map_codec, set_codec};
