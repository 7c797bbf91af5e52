//! Archives for worlds that are too big for memory, and so save only what changed.
//!
//! A [`Store`] is a folder of records. Each has an id, which is unique across the world, and a key,
//! which says where it is. A [`Dictionary`] groups nearby keys into one archive file.
//!
//! ```
//! use savegame::regions::{Store, Xy};
//! use savegame::{Load, Save};
//!
//! #[derive(Save, Load)]
//! struct Chunk { blocks: Vec<u8> }
//!
//! # let temporary = tempfile::tempdir()?;
//! # let folder = temporary.path();
//! let store = Store::open(folder, Xy::new())?;
//! store.transaction(|tx| {
//!     tx.save((-3, 7), 1, &Chunk { blocks: vec![0; 4096] })?;
//!     tx.save_bytes((-3, 7), 2, b"a sign")
//! })?;
//!
//! let chunk: Option<Chunk> = store.load((-3, 7), 1)?;
//! assert_eq!(chunk.unwrap().blocks.len(), 4096);
//! assert_eq!(store.list((-3, 7))?, [1, 2]);
//! store.maintain()?;
//! # Ok::<(), savegame::Error>(())
//! ```
//!
//! # Running a store
//!
//! - A transaction is all or nothing, and is on the disk when it returns. Threads can share a store.
//! - Archives only grow until you call `Store::maintain`, so call it now and then.
//! - `Options` sets the saver and the loader. In a large world, set `Options::max_index_memory` too.
//! - For a quicksave or a backup, take a `Store::snapshot` and copy it to another folder.
//!
//! # Cloud sync
//!
//! Sync `*.sav`, `store.catalog` and `store.index` together, with their deletions, while the store is closed.
//! Do not sync `store.lock`, `*.tmp` or `*.kept`. Two devices' changes to one store cannot be merged.
//!
//! # Damage
//!
//! A record that is not there as last saved fails with `Damaged`, and never loads as an older version.
//! `Store::take_problems` names the file. If the right file is gone for good, `Store::mend_archive` repairs one
//! archive, and `Store::salvage` copies what is left into a new store. `Survey` checks a store without the
//! game's types.

// Keys and regions.
mod dictionary;
mod planets;
mod xy;

// The stored formats.
mod archive;
mod catalog;
mod frame;
mod index;

// Reading.
mod examine;
mod folder;
mod forgiving;
mod handles;
mod index_cache;
mod lock;
mod problem;
mod shared;
mod wreck;

// Writing.
mod append;
mod checkpoint;
mod commit;
mod index_file;
mod journal;
mod maintenance;
mod recovery;
mod replaced;
mod tidy;
mod writer;

// What games and tools call.
mod mend;
mod open_archives;
mod options;
#[cfg(feature = "cli")]
pub(crate) mod rescue;
mod salvage;
mod snapshot;
mod store;
mod survey;
mod transaction;

pub use dictionary::{Dictionary, Extent};
pub use maintenance::{Maintained, Maintenance};
pub use options::Options;
pub use planets::{PlanetKey, Planets};
pub use problem::{Problem, ProblemKind};
pub use snapshot::Snapshot;
pub use store::Store;
pub use survey::{ArchiveInfo, RecordInfo, Survey};
pub use transaction::Transaction;
pub use wreck::Salvaged;
pub use xy::Xy;
