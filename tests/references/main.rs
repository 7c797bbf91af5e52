//! Arenas and shared pointers.
