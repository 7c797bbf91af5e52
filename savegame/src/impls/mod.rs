//! `Save` and `Load` for std's types, adapters, the serde bridge, and what derived code calls.

pub(crate) mod adapter;
mod arrays;
pub(crate) mod as_proxy;
pub(crate) mod cells;
pub(crate) mod checks;
pub(crate) mod containers;
pub(crate) mod custom;
pub(crate) mod derived;
pub(crate) mod derived_batching;
pub(crate) mod helpers;
pub(crate) mod maps;
pub(crate) mod merging;
pub(crate) mod moving;
pub(crate) mod numbers;
mod options;
pub(crate) mod own_history;
pub(crate) mod pointers;
pub(crate) mod proxies;
pub(crate) mod read_from;
pub(crate) mod sequences;
#[cfg_attr(not(feature = "serde"), path = "serde_bridge/absent.rs")]
pub(crate) mod serde_bridge;
pub(crate) mod shared_pointers;
mod std_types;
pub(crate) mod store_as;
mod text;
mod tuples;
pub(crate) mod upgrade;
