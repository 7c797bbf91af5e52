//! Telling a hash table from a collection whose order matters, and a map or a set from a list.
//!
//! serde has no way to say so, but a collection hands itself to `collect_seq` or `collect_map`,
//! which reveals its type. Whatever is not recognised keeps its order and its repeated keys, so that nothing is lost.

use std::any::type_name;

const HASH_TABLES: [&str; 3] = ["std::collections::hash::", "hashbrown::map::", "hashbrown::set::"];
const B_TREES: &str = "alloc::collections::btree::";
const INDEX_MAPS: &str = "indexmap::";

/// Iterators that treat each item alone, so that their order is as arbitrary as their source's.
const ITEM_BY_ITEM: [&str; 5] = ["Map", "Filter", "FilterMap", "Cloned", "Copied"];

/// What a collection's type says about its items.
#[derive(Clone, Copy, Default)]
pub(super) struct Source {
    /// Whether it is a hash map or set, or iterates over one.
    pub(super) is_unordered: bool,
    /// Whether it is a map that holds each key once, or a set. An iterator over one is neither.
    pub(super) is_map: bool,
    pub(super) is_set: bool,
    pub(super) is_b_tree: bool,
}

impl Source {
    /// For a vector or a slice, this compiles to a constant.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn of<Items>() -> Self {
        let name = type_name::<Items>();
        if name.starts_with("&alloc::vec::") || name.starts_with("&[") { Self::default() } else { Self::named(name) }
    }

    fn named(name: &str) -> Self {
        let name = referent(name);
        let path = name.split_once('<').map_or(name, |(path, _)| path);
        let (is_unordered, is_b_tree) = (is_unordered(name), path.starts_with(B_TREES));
        let is_known = is_b_tree || path.starts_with(INDEX_MAPS) || is_hash_table(path);
        let is_any = |names: [&str; 3]| is_known && names.iter().any(|name| path.ends_with(name));
        let is_map = is_any(["::HashMap", "::BTreeMap", "::IndexMap"]);
        Self { is_unordered, is_map, is_set: is_any(["::HashSet", "::BTreeSet", "::IndexSet"]), is_b_tree }
    }
}

fn referent(name: &str) -> &str {
    name.trim_start_matches('&').trim_start_matches("mut ")
}

fn is_hash_table(name: &str) -> bool {
    HASH_TABLES.iter().any(|module| name.starts_with(module))
}

fn is_unordered(mut name: &str) -> bool {
    while let Some((path, source)) = name.strip_prefix("core::iter::").and_then(|rest| rest.split_once('<'))
        && path.rsplit("::").next().is_some_and(|last| ITEM_BY_ITEM.contains(&last))
    {
        name = referent(source);
    }
    is_hash_table(name)
}

/// Whether `T` is an `Rc`, an `Arc` or a `Weak` of anything but text. This compiles to a constant.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn is_shared_pointer<T: ?Sized>() -> bool {
    let name = type_name::<T>();
    (name.starts_with("alloc::rc::") || name.starts_with("alloc::sync::")) && !name.ends_with("<str>")
}
