//! The file: its header, frames and compression, and the two types that write and read it.

mod capture;
mod compression;
pub(crate) mod decode;
pub(crate) mod digest;
pub(crate) mod encode;
pub(crate) mod frame;
pub(crate) mod header;
mod legacy;
mod lending;
mod load_order;
mod loader;
#[cfg(not(feature = "zstd"))]
mod matcher;
mod names;
mod output;
mod progress;
mod saver;
mod shorthand;
mod untyped;
mod workers;

pub use capture::Capture;
pub use compression::Compression;
pub(crate) use decode::Blocks;
pub use header::Header;
pub use lending::Lending;
pub use loader::Loader;
pub use progress::Progress;
pub use saver::Saver;
pub use shorthand::{digest, from_bytes, load, save, to_bytes};
pub(crate) use untyped::{Outline, Untyped};
