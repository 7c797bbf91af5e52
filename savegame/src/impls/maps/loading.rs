//! Loading the entries of any map or set.

use super::Table;
use super::filling::Filling;
use crate::engine::{OnStack, Reader};
use crate::error::{Error, Result};

pub(crate) fn load<'r, M: Table>(
    reader: &mut Reader<'r>,
    lengths: u32,
    load_key: impl Fn(&mut Reader<'r>) -> Result<M::Key>,
    load_value: impl Fn(&mut Reader<'r>) -> Result<M::Value>,
) -> Result<M> {
    let add = |map: &mut Filling<M>, key, value| map.add(key, value, |map, key, value| Ok(map.add(key, value)));
    load_into(reader, lengths, (load_key, load_value), (Filling::new, Filling::finish), add, |reader| {
        if M::IS_SET && reader.merges_keys(lengths) { Ok(()) } else { Err(duplicate_key(M::IS_SET)) }
    })
}

/// `new` gets `lengths`, and how many entries to make room for.
/// `add` returns whether the key is new. If not, `on_duplicate` is called, unless a dead `Weak` explains that.
#[inline]
pub(in crate::impls) fn load_into<'r, K, V, C, Whole>(
    reader: &mut Reader<'r>,
    lengths: u32,
    (load_key, load_value): (impl Fn(&mut Reader<'r>) -> Result<K>, impl Fn(&mut Reader<'r>) -> Result<V>),
    (new, finish): (impl FnOnce(&Reader<'r>, u32, usize) -> C, impl FnOnce(C) -> Whole),
    mut add: impl FnMut(&mut C, K, V) -> Result<bool>,
    on_duplicate: impl Fn(&mut Reader<'r>) -> Result<()>,
) -> Result<Whole> {
    let len = reader.take_len::<(K, V)>(lengths)?;
    reader.budget.spend_on_nodes::<(K, V)>(len)?;
    reader.with_stack_for::<(K, V), _>(|reader| {
        let mut map = new(reader, lengths, reader.capacity(len));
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
        Ok(finish(map))
    })
}

pub(in crate::impls) const MERGE: &str =
    "write `#[save(merge = |total, more| ...)]` on the map's field to join the values";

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
