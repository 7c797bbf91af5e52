//! What the fuzz targets share.

use savegame_test_support::counting::Counting;

pub mod harness;
#[allow(dead_code)]
#[path = "../format/reader/mod.rs"]
mod reader;

#[global_allocator]
static ALLOCATOR: Counting = Counting;
