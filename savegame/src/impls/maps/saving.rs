//! Saving the entries of any map or set.

use super::{Entries, Entry};
use crate::engine::Writer;
use crate::engine::graph::Sameness;
use crate::error::Result;
use crate::hints::prefetch;
use crate::schema::{Name, Saved};

/// How many entries ahead memory is fetched, for each pointer that is followed to reach it.
const AHEAD: usize = 8;

pub(crate) fn saved<M: Entries>(shape: fn() -> Saved) -> Saved {
    if M::UNORDERED { Saved::Named(Name::Hashed, shape) } else { shape() }
}

/// Keys have the shape `key_type`, and `prefetch_key` starts to fetch what one has on the heap.
pub(crate) fn save<'w, M: Entries>(
    map: &M,
    writer: &mut Writer<'w>,
    lengths: u32,
    key_type: fn() -> Saved,
    prefetch_key: impl Fn(&M::Key),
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
    let try_key = |entry: usize, writer: &mut Writer<'w>| {
        if let Some((later, _)) = entries.get(entry + AHEAD) {
            prefetch_key(later);
        }
        save_key(entries[entry].0, writer)
    };
    if is_checked {
        writer.check_distinct(len, lengths, Sameness::Value, &try_key)?;
    }
    if is_sorted {
        let order =
            writer.sort_entries(len, lengths, [&try_key, &|entry, writer| save_value(entries[entry].1, writer)])?;
        // The order is not that of memory, so each step to an entry would miss the cache.
        return writer.save_in_order(&order, &|position, writer| {
            if let Some(coming) = order.entries.get(position..=position + 3 * AHEAD) {
                prefetch_ends(&entries[coming[3 * AHEAD]]);
                let (key, value) = entries[coming[2 * AHEAD]];
                prefetch_ends(key);
                prefetch_ends(value);
                prefetch_key(entries[coming[AHEAD]].0);
            }
            let (key, value) = entries[order.entries[position]];
            save_key(key, writer)?;
            save_value(value, writer)
        });
    }
    writer.each(map.entries(), |(key, value), writer| {
        save_key(key, writer)?;
        save_value(value, writer)
    })
}

/// Fetches the first and the last byte, since even a small value can lie in two lines of the cache.
#[inline(always)]
fn prefetch_ends<T>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    prefetch(start);
    prefetch(start.wrapping_add(size_of::<T>().saturating_sub(1)));
}
