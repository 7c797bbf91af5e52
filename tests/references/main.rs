//! Arenas and shared pointers.

mod arena;
mod cells;
mod remap;
mod shared;
mod shared_history;
