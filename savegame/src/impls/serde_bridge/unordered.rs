//! Telling a hash table from a collection whose order matters, and sorting one that holds elements.
//!
//! serde has no way to say so, but a collection hands itself to `collect_seq` or `collect_map`,
//! which reveals its type. Whatever is not recognised keeps its order, so that nothing is lost.

use super::failure::Outcome;
use super::receiver::{Count, Receiver, unsteady};
use super::ser::Builder;
use crate::limits::Budget;

const HASH_TABLES: [&str; 3] = ["std::collections::hash::", "hashbrown::map::", "hashbrown::set::"];

/// Iterators that treat each item alone, so that their order is as arbitrary as their source's.
const ITEM_BY_ITEM: [&str; 5] = ["Map", "Filter", "FilterMap", "Cloned", "Copied"];

/// Whether `Items` is a `BTreeMap` or a `BTreeSet`.
pub(super) fn is_sorted<Items>() -> bool {
    let name = std::any::type_name::<Items>().trim_start_matches('&');
    ["map::BTreeMap<", "set::BTreeSet<"]
        .iter()
        .any(|tree| name.strip_prefix("alloc::collections::btree::").is_some_and(|rest| rest.starts_with(tree)))
}

/// Whether `Items` is a hash map or set, or iterates over one.
pub(super) fn is_unordered<Items>() -> bool {
    let mut name = std::any::type_name::<Items>();
    loop {
        name = name.trim_start_matches('&').trim_start_matches("mut ");
        let adapter = name.strip_prefix("core::iter::").and_then(|rest| rest.split_once('<'));
        match adapter {
            Some((path, source)) if path.rsplit("::").next().is_some_and(|last| ITEM_BY_ITEM.contains(&last)) => {
                name = source;
            }
            _ => return HASH_TABLES.iter().any(|module| name.starts_with(module)),
        }
    }
}

/// Sorts a hash table's parts, and only then gives `receiver` their elements, by building each part that has any again.
pub(super) fn sort_with_elements<Item, Part: Ord>(
    items: impl Iterator<Item = Item>,
    budget: &mut Budget,
    receiver: &mut dyn Receiver,
    build: impl Fn(Builder<'_>, usize, &Item) -> Outcome<Part>,
) -> Outcome<Vec<Part>> {
    let (before, mut entries) = (budget.clone(), Vec::new());
    for (index, item) in items.enumerate() {
        let mut count = Count(0);
        let part = build(Builder { budget, keeps_order: false, receiver: Some(&mut count) }, index, &item)?;
        entries.push((part, count.0, index, item));
    }
    entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    for alike in entries.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike[0].1 > 0) {
        receiver.receive_alike(alike.len(), alike.len() * alike[0].1, &|position, receiver| {
            let ((part, _, index, item), budget) = (&alike[position], &mut before.clone());
            let again = build(Builder { budget, keeps_order: false, receiver: Some(receiver) }, *index, item)?;
            if again == *part { Ok(()) } else { Err(unsteady()) }
        })?;
    }
    Ok(entries.into_iter().map(|(part, ..)| part).collect())
}
