//! Telling a hash table from a collection whose order matters.
//!
//! serde has no way to say so, but a collection hands itself to `collect_seq` or `collect_map`,
//! which reveals its type. Whatever is not recognised keeps its order, so that nothing is lost.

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
