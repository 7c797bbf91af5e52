//! What saving and loading take from the machine, and that how they go about it never shows.

mod fixed_buffers;
mod threads;
mod window_loads;
mod window_saves;

#[global_allocator]
static ALLOCATOR: savegame_test_support::counting::Counting = savegame_test_support::counting::Counting;
