//! Objects with one location, and references that survive unloading.
//!
//! [`Objects`] owns a game's items and knows where each one is: at a [`Place`], inside another
//! object, or out of the world as a [`Detached`]. Regions of the world are unloaded to any storage
//! and loaded again, and a [`SafeRef`] follows its object through all of it.
//!
//! ```
//! use savegame::objects::{Objects, Place, Region, SafeRef, Status};
//! use savegame::{Load, Save};
//!
//! #[derive(Save, Load, Clone, PartialEq, Eq, PartialOrd, Ord)]
//! struct Tile(i32);
//!
//! impl Place for Tile {
//!     type Region = i32;
//!
//!     fn region(&self) -> Option<i32> {
//!         Some(self.0.div_euclid(16))
//!     }
//! }
//!
//! #[derive(Save, Load)]
//! struct World {
//!     items: Objects<String, Tile>,
//!     #[target]
//!     quest: SafeRef<String>,
//! }
//!
//! let mut items = Objects::new();
//! items.load(Region::new(2))?;
//! let crown = items.spawn("crown".to_owned());
//! let quest = items.safe_ref(&crown)?;
//! items.place(crown, Tile(40))?;
//!
//! let region_file = items.unload(&2, |region| savegame::to_bytes(region))?;
//! let world_file = savegame::to_bytes(&World { items, quest })?;
//!
//! let World { mut items, quest } = savegame::from_bytes(&world_file)?;
//! assert_eq!(items.status(quest), Status::Unloaded);
//! items.load(savegame::from_bytes(&region_file)?)?;
//! assert_eq!(items[quest], "crown");
//! # Ok::<(), savegame::Error>(())
//! ```
//!
//! # Saving
//!
//! [`Objects`] also holds the *ledger*, which records what is in the unloaded regions. It expects each region
//! exactly as it was last unloaded, so store the two together with `Objects::unload_together`. In a large
//! world, `Remaining::save_pages` writes only the parts of the ledger that changed. If a player mixes old and
//! new files, `Objects::load` fails with `Stale`, and `Objects::restore` accepts the region anyway.
//!
//! Save a [`SafeRef`] in the same file or transaction as the ledger, or inside an object. A `CacheRef` is
//! quicker, but cannot be saved. Call `Objects::end_turn` once a turn or frame, to free what was destroyed or
//! unloaded.
//!
//! # Calls that can lose an object
//!
//! - Dropping a [`Detached`] destroys its object.
//! - A `Refused` may hold the object that could not be placed, and `?` drops it. Take it back with
//!   `Refused::into_object`, or use `Objects::attempt_detach`, which puts it back for you.
//! - `Objects::unload` inside a transaction loses the region if the transaction then fails. Run the transaction
//!   inside `Objects::unload_together`.

mod codec;
mod convert;
mod detached;
mod key;
mod ledger;
mod load_pages;
mod moves;
mod pages;
mod place;
mod queries;
mod refs;
mod refused;
mod save_pages;
mod stacks;
mod stamp;
mod stored;
mod streaming;
mod tree;
mod unloading;
mod world;

pub use detached::Detached;
pub use load_pages::LedgerPage;
pub use place::{Location, Place};
pub use refs::{CacheRef, Reference, SafeRef, Status};
pub use refused::{Reason, Refused};
pub use save_pages::ChangedPage;
pub use stacks::Stack;
pub use streaming::Region;
pub use unloading::{Remaining, Unloading};
pub use world::Objects;
