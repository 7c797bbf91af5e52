//! Keys that a rename or a migration has made equal.

use std::collections::BTreeSet;

use super::derived::{explain, in_field};
use super::maps::{self, Entries, Filling, Table};
use super::store_as::Same;
use super::upgrade::{Allows, Each, First, Second, Upgrade};
use crate::context::MergeSite;
use crate::engine::{Load, OnStack, Reader};
use crate::error::Result;
use crate::schema::entries::MapEntry;
use crate::schema::{Difference, Handle, Kind, PlaceId};

/// A map's entries, whose keys may be equal.
pub type EntryList<M> = Vec<(<M as Entries>::Key, <M as Entries>::Value)>;

/// A map whose values can be merged.
#[diagnostic::on_unimplemented(
    message = "`merge` goes on a map, and `{Self}` is not one",
    note = "a set needs no `merge`; for a map inside another container, put it on a `#[save(transparent)]` struct around the map"
)]
pub trait Mergeable: Table {
    /// Adds an entry. If the key is there already, it returns that entry's value and the new one.
    fn add_new(&mut self, key: Self::Key, value: Self::Value) -> Option<(&mut Self::Value, Self::Value)>;
}

/// An adapter that loads a map's keys and values one by one.
#[diagnostic::on_unimplemented(
    message = "`merge` cannot reach the entries behind the adapter `{Self}`",
    note = "give the keys and the values adapters of their own, as in `HashMap<_, ByName>`, or merge in the adapter"
)]
#[allow(missing_docs)]
pub trait EntryAdapter<K, V, Kind> {
    fn key(reader: &mut Reader<'_>, at: Handle) -> Result<K>;
    fn value(reader: &mut Reader<'_>, at: Handle) -> Result<V>;
}

#[diagnostic::do_not_recommend]
impl<K: Load, V: Load> EntryAdapter<K, V, Same> for Same {
    fn key(reader: &mut Reader<'_>, at: Handle) -> Result<K> {
        reader.one::<K, K::__Batching>(at)
    }

    fn value(reader: &mut Reader<'_>, at: Handle) -> Result<V> {
        reader.one::<V, V::__Batching>(at)
    }
}

/// `add` returns whether the key is new, and has merged the entry if not.
fn load_into<K, V, A: EntryAdapter<K, V, Kind>, Kind, C, Whole>(
    reader: &mut Reader<'_>,
    at: Handle,
    collection: (impl FnOnce(&Reader<'_>, u32, usize) -> C, impl FnOnce(C) -> Whole),
    add: impl FnMut(&mut C, K, V) -> Result<bool>,
) -> Result<Whole> {
    let MapEntry { lengths, key, value } = reader.entry(at);
    let parts = (
        |reader: &mut Reader<'_>| in_field(A::key(reader, key), "key"),
        |reader: &mut Reader<'_>| A::value(reader, value),
    );
    maps::load_into(reader, lengths, parts, collection, add, |reader| {
        reader.context.history.note_merged(MergeSite::Stored(reader.plan.layout.owner(lengths)), 1);
        Ok(())
    })
}

fn add<M: Mergeable>(
    map: &mut M,
    (key, value): (M::Key, M::Value),
    merge: impl FnOnce(&mut M::Value, M::Value) -> Result<()>,
) -> Result<bool> {
    map.add_new(key, value).map_or(Ok(true), |(total, more)| merge(total, more).map(|()| false))
}

/// Loads a map, and merges each entry into the first that has its key.
pub fn load_merging<M: Mergeable, A: EntryAdapter<M::Key, M::Value, Kind>, Kind>(
    reader: &mut Reader<'_>,
    at: Handle,
    mut merge: impl FnMut(&mut M::Value, M::Value) -> Result<()>,
) -> Result<M> {
    load_into::<_, _, A, _, _, _>(reader, at, (Filling::new, Filling::finish), |map, key, value| {
        map.add(key, value, |map, key, value| add(map, (key, value), &mut merge))
    })
}

/// Loads an older map's entries into a list, and returns an empty map.
pub fn load_entries<M: Mergeable, A: EntryAdapter<M::Key, M::Value, Kind>, Kind>(
    reader: &mut Reader<'_>,
    at: Handle,
    list: &mut EntryList<M>,
) -> Result<M> {
    let new = |_: &Reader<'_>, _, capacity| Vec::with_capacity(capacity);
    *list = load_into::<_, _, A, _, _, _>(reader, at, (new, |list| list), |list, key, value| {
        list.push((key, value));
        Ok(true)
    })?;
    Ok(M::with_room(0))
}

/// Converts the entries of an old map, and those in its list, for the attribute `origin`.
pub fn convert_entries<Old, New: Entries, Tree: Allows<Each>, KeyImpl, ValueImpl>(
    mut old: Old,
    list: &mut EntryList<Old>,
    _: Tree,
    reader: &mut Reader<'_>,
    field: &'static str,
    origin: &'static str,
) -> Result<EntryList<New>>
where
    Old: Table<Key: Upgrade<New::Key, First<Tree>, KeyImpl>, Value: Upgrade<New::Value, Second<Tree>, ValueImpl>>,
{
    list.extend(old.take_in_fixed_order());
    reader.budget.spend_on::<(New::Key, New::Value)>(list.len())?;
    let converted = reader.with_stack_for::<(Old::Key, Old::Value, New::Key, New::Value), _>(|reader| {
        let mut new = Vec::with_capacity(list.len());
        for (key, value) in std::mem::take(list) {
            let key = key.convert(reader).map_err(|error| error.under("[].key"))?;
            new.push((key, value.convert(reader).map_err(|error| error.under("[]"))?));
        }
        Ok(new)
    });
    converted.map_err(|error| explain(error, field, origin))
}

/// Makes the map for `owner`'s `field`, and merges each entry into the first that has its key.
pub fn merge_entries<M: Mergeable>(
    list: EntryList<M>,
    reader: &mut Reader<'_>,
    owner: &'static str,
    field: &'static str,
    mut merge: impl FnMut(&mut M::Value, M::Value) -> Result<()>,
) -> Result<M> {
    reader.budget.spend_on::<(M::Key, M::Value)>(list.len())?;
    reader.budget.spend_on_nodes::<(M::Key, M::Value)>(list.len())?;
    let map = reader.with_stack_for::<(M::Key, M::Value), _>(|reader| {
        let mut map = M::with_room(list.len());
        for entry in list {
            let is_new = add(&mut map, entry, &mut merge).map_err(|error| error.under("[]"))?;
            reader.context.history.merged_in_conversion += u64::from(!is_new);
        }
        Ok(map)
    });
    reader.end_conversion(owner, field);
    in_field(map, field)
}

impl Reader<'_> {
    /// Reports the keys that converting this field has merged.
    #[inline]
    pub(super) fn end_conversion(&mut self, owner: &'static str, field: &'static str) {
        if let count @ 1.. = std::mem::take(&mut self.context.history.merged_in_conversion) {
            self.context.history.note_merged(MergeSite::Converted(owner, field), count);
        }
    }

    /// Reports a key that the set with this column of lengths has twice, unless no rename or migration explains it.
    #[cold]
    pub(super) fn merges_keys(&mut self, lengths: u32) -> bool {
        let set = self.plan.layout.owner(lengths);
        let may_merge = self.context.history.merged.contains_key(&MergeSite::Stored(set)) || self.has_changed(set);
        if may_merge {
            self.context.history.note_merged(MergeSite::Stored(set), 1);
        }
        may_merge
    }

    /// Whether anything inside this place loads as another value than was saved.
    fn has_changed(&self, place: PlaceId) -> bool {
        let (layout, differences) = (&self.plan.layout, &self.plan.differences);
        let (mut inside, mut waiting) = (BTreeSet::new(), vec![place]);
        while let Some(place) = waiting.pop() {
            match layout.shape(place).kind {
                _ if !inside.insert(place) => {}
                Kind::Id if self.context.ids.joins_ids(layout.own_columns(place).start) => return true,
                Kind::Strong(table) => waiting.push(layout.tables()[table as usize]),
                _ => waiting.extend(layout.children(place)),
            }
        }
        differences
            .iter()
            .any(|(place, change)| inside.contains(place) && !matches!(change, Difference::Defaulted { .. }))
    }
}
