//! What saving and loading take from the machine, and that how they go about it never shows.

mod batches;
mod fixed_buffers;
mod staging;
mod threads;

#[global_allocator]
static ALLOCATOR: savegame_test_support::counting::Counting = savegame_test_support::counting::Counting;
