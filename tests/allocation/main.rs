//! Saving and loading without the heap.
