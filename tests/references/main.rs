//! Arenas and shared pointers.

mod arena;
mod cells;
mod cycles;
mod key_order;
mod keys;
mod remap;
mod shared;
mod shared_history;
mod trait_objects;
