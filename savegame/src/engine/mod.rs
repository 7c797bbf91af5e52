//! The two traits, and the machinery that moves any type's values to and from columns.

pub(crate) mod batch;
pub(crate) mod graph;
mod keys;
mod lookahead;
mod reader;
mod rearrange;
mod spare_capacity;
mod stack;
mod streams;
mod traits;
pub(crate) mod walk;
mod writer;

pub use batch::{LoadBatching, SaveBatching, Unbatched};
pub use reader::Reader;
pub(crate) use reader::flag;
pub(crate) use stack::OnStack;
pub(crate) use streams::{BlockSource, Inbox, Streams};
pub use traits::{Load, RuntimeRoot, Save};
pub use walk::{Refs, Walker};
pub use writer::Writer;
pub(crate) use writer::{BlockSink, Columns};
