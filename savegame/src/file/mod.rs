//! The file: its header, frames and compression, and the two types that write and read it.

mod capture;
mod compression;
mod decode;
mod digest;
mod encode;
mod frame;
mod header;
mod legacy;
mod load_order;
mod loader;
mod names;
mod output;
#[cfg(feature = "regions")]
mod preamble;
mod progress;
mod saver;
#[cfg(feature = "slots")]
mod sealed;
mod shorthand;
mod untyped;
mod workers;
#[cfg(feature = "cli")]
mod workshop;

pub use capture::Capture;
pub use compression::Compression;
#[cfg(feature = "session")]
pub(crate) use digest::CaptureDigester;
pub use header::Header;
pub use loader::Loader;
#[cfg(feature = "regions")]
pub(crate) use preamble::split_preamble;
pub use progress::Progress;
pub use saver::Saver;
#[cfg(feature = "slots")]
pub(crate) use sealed::Sealed;
pub use shorthand::{digest, from_bytes, load, save, to_bytes};
pub(crate) use untyped::{Outline, Rows, Untyped};
#[cfg(feature = "cli")]
pub(crate) use {
    header::{CONTENT, GAME, METADATA, SLOT},
    workshop::{ColumnSize, damaged_parts},
};
