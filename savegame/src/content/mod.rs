//! Stable ids for a game's items, recipes and tiles, and what happens when mods change them.
//!
//! A game names its content at start-up, in a [`ContentBuilder`], and gives the [`Content`] to its
//! [`Saver`](crate::Saver) and [`Loader`](crate::Loader). Saves then carry the names, and each
//! [`Id`] is renumbered while it is decoded.
//!
//! ```
//! use savegame::content::{Content, ContentKind, Id};
//! use savegame::{Loader, Saver};
//!
//! struct Item;
//!
//! impl ContentKind for Item {
//!     const NAME: &str = "item";
//! }
//!
//! let mut old = Content::builder();
//! let inventory = vec![old.register::<Item>("plate")];
//! let bytes = Saver::new().content(&old.build()?).to_bytes(&inventory)?;
//!
//! let mut new = Content::builder();
//! new.register::<Item>("gear");
//! let iron_plate = new.register::<Item>("iron-plate");
//! new.add_mod("base", (1, 1, 0)).add_renames::<Item>("base", "1.1", &[("plate", "iron-plate")]);
//!
//! let (inventory, _) = Loader::new().content(&new.build()?).from_bytes::<Vec<Id<Item>>>(&bytes)?;
//! assert_eq!(inventory, [iron_plate]);
//! # Ok::<(), savegame::Error>(())
//! ```

mod builder;
mod changes;
mod context;
mod foreign;
mod id;
#[cfg(feature = "json")]
mod json;
mod kept;
mod migration;
mod old_names;
mod prune;
mod registry;
mod stored;
mod translation;

pub use builder::{ContentBuilder, Missing};
pub use changes::{ContentChanges, ModChange};
pub(crate) use foreign::{ForeignIds, no_content};
pub use id::{ContentKind, Id};
pub use prune::Prune;
pub use registry::Content;
pub(crate) use stored::{Carried, StoredContent};
pub(crate) use translation::Translation;

pub use crate::context::{Affected, Outcome};
