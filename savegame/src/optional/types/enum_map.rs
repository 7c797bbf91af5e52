//! `EnumMap`, which is stored as a map, so that its values follow their keys when the enum changes.

use std::collections::BTreeMap;

use enum_map::{Enum, EnumMap};

use crate::engine::{Load, Reader, Refs, Save, Unbatched, Walker, Writer, by_value};
use crate::error::Result;
use crate::impls::maps;
use crate::impls::store_as::{Adapted, LoadAs, Same, SaveAs};
use crate::schema::entries::MapEntry;
use crate::schema::{Expected, Handle, Saved};

/// Lets `EnumMap<_, A>` be written as an adapter.
impl Enum for Same {
    type Array<V> = [V; 1];

    fn from_usize(_: usize) -> Self {
        Self
    }

    fn into_usize(self) -> usize {
        0
    }
}

impl<K: Enum + Save, V, A: SaveAs<V, Kind, By>, Kind, By> SaveAs<EnumMap<K, V>, [Kind; 1], By> for EnumMap<Same, A> {
    const REFS: Refs = A::REFS;
    type Batching = Adapted<Self, [Kind; 1], By>;

    fn saved() -> Saved {
        Saved::Map(K::__saved, A::saved)
    }

    fn save(map: &EnumMap<K, V>, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        let MapEntry { lengths, key: keys, value: values } = writer.entry(at);
        // A load gathers the entries by their keys' numbers first.
        writer.put_len::<(usize, V)>(lengths, map.len())?;
        writer.budget.spend_on_nodes::<(usize, V)>(map.len())?;
        writer.each(map, |(key, value), writer| {
            writer.one::<K, K::__Batching>(&key, keys).map_err(|error| error.in_field("key"))?;
            writer.one::<V, A::Batching>(value, values)
        })
    }
}

impl<K: Enum + Load, V: Default, A: LoadAs<V, Kind, Mark>, Kind, Mark> LoadAs<EnumMap<K, V>, [Kind; 1], Mark>
    for EnumMap<Same, A>
{
    const REFS: Refs = A::REFS;
    type Batching = Adapted<Self, [Kind; 1], Mark>;

    fn expected() -> Expected {
        Expected::Map(K::__expected, A::expected)
    }

    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<EnumMap<K, V>> {
        let MapEntry { lengths, key: keys, value: values } = reader.entry(at);
        let mut stored: BTreeMap<usize, V> = maps::load(
            reader,
            lengths,
            |reader| reader.one::<K, K::__Batching>(keys).map(K::into_usize).map_err(|error| error.in_field("key")),
            |reader| reader.one::<V, A::Batching>(values),
        )?;
        Ok(EnumMap::from_fn(|key: K| stored.remove(&key.into_usize()).unwrap_or_default()))
    }

    fn walk(map: &mut EnumMap<K, V>, walker: &mut Walker<'_>) {
        map.values_mut().filter(|_| A::REFS.any()).for_each(|value| A::walk(value, walker));
    }

    fn walk_shared(map: &EnumMap<K, V>, walker: &mut Walker<'_>) {
        map.values().filter(|_| A::REFS.any()).for_each(|value| A::walk_shared(value, walker));
    }
}

impl<K: Enum + Save, V: Save> Save for EnumMap<K, V> {
    const __REFS: Refs = V::__REFS;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        Saved::Map(K::__saved, V::__saved)
    }

    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        <EnumMap<Same, Same> as SaveAs<Self, [Same; 1], ()>>::save(self, writer, at)
    }
}

by_value!([K: Enum, V] EnumMap<K, V>);

impl<K: Enum + Load, V: Load + Default> Load for EnumMap<K, V> {
    const __REFS: Refs = V::__REFS;
    type __Batching = Unbatched;

    fn __expected() -> Expected {
        Expected::Map(K::__expected, V::__expected)
    }

    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        <EnumMap<Same, Same> as LoadAs<Self, [Same; 1], ()>>::load(reader, at)
    }

    fn __walk(&mut self, walker: &mut Walker<'_>) {
        <EnumMap<Same, Same> as LoadAs<Self, [Same; 1], ()>>::walk(self, walker);
    }

    fn __walk_shared(&self, walker: &mut Walker<'_>) {
        <EnumMap<Same, Same> as LoadAs<Self, [Same; 1], ()>>::walk_shared(self, walker);
    }
}
