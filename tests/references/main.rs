//! Arenas and shared pointers.

mod arena;
mod remap;
