//! What the fuzz targets share.

use savegame_test_support::counting::Counting;

pub mod harness;

#[global_allocator]
static ALLOCATOR: Counting = Counting;
