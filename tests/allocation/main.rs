//! What saving and loading take from the machine, and that how they go about it never shows.

mod fixed_buffers;
mod threads;

#[global_allocator]
static ALLOCATOR: savegame_test_support::counting::Counting = savegame_test_support::counting::Counting;
