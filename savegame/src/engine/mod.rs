//! The two traits, and the machinery that moves any type's values to and from columns.

pub(crate) mod batch;
pub(crate) mod dropping;
mod fork;
pub(crate) mod graph;
mod hasher;
mod keys;
mod lookahead;
mod node;
mod reader;
mod rearrange;
mod spare_capacity;
pub(crate) mod stack;
pub(crate) mod streams;
mod traits;
pub(crate) mod traversal;
pub(crate) mod walk;
mod writer;

pub use batch::{LoadBatching, SaveBatching, Unbatched};
pub(crate) use hasher::{AddressMap, FixedHasher};
pub(crate) use node::{Node, Role};
pub use reader::Reader;
pub(crate) use reader::{character, check_target};
pub(crate) use stack::{OnStack, holding};
pub(crate) use streams::{BlockSource, Inbox, Rows, Streams};
pub(crate) use traits::by_value;
pub use traits::{ByValue, Load, Pointee, RuntimeRoot, Save, Sharing};
pub(crate) use traversal::Traversal;
pub use walk::{Refs, Walker};
pub use writer::Writer;
pub(crate) use writer::{BLOCK_BYTES, BlockSink, Columns, RunSink};
