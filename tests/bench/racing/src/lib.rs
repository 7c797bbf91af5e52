//! What the benchmarks share: timing in turns, and codecs behind one interface.

mod codec;
mod race;

pub use codec::{Bitcode, Codec, Savegame, Zstd};
pub use race::{Timing, Work, race, timed};
