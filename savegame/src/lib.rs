//! Game saves that survive every update, keep their references and resume deterministically.
//!
//! Derive [`Save`](derive@Save) and [`Load`](derive@Load), and say in attributes what changed in
//! which version. An old save then loads into today's struct:
//!
//! ```
//! use savegame::{Load, Save};
//!
//! #[derive(Save)]
//! struct FirstRelease { hp: u8 }
//!
//! #[derive(Save, Load)]
//! struct Player {
//!     #[until(2, name = "hp", ty = u8)]
//!     health: u32,
//!     #[since(2, default = 50)]
//!     mana: u32,
//! }
//!
//! let old_save = savegame::to_bytes(&FirstRelease { hp: 20 })?;
//! let player: Player = savegame::from_bytes(&old_save)?;
//! assert_eq!((player.health, player.mana), (20, 50));
//! # Ok::<(), savegame::Error>(())
//! ```
//!
//! New users should start with the [`guide`].
//!
//! | For | See |
//! |---|---|
//! | Files and bytes | [`save`], [`load`], [`to_bytes`], [`from_bytes`], [`digest`]; with settings, [`Saver`] and [`Loader`] |
//! | Catching a break before it ships | [`assert_locked`], [`assert_legacy_locked`] |
//! | References | [`Arena`] and [`Targeter`]; `Rc`, `Arc` and `Weak` work as they are |
//! | The entities of an ECS | [`foreign`]; the modules `bevy_0_20` and `hecs_0_11` |
//! | Other crates' types | [`Adapter`], [`As`] |
//! | Rebuilding what is not saved | [`LoadContext`], [`Stage`], [`SaveHelper`] |
//! | Item ids and mods | [`content`], [`Sections`] |
//! | Seeing inside a save, and testing determinism | [`inspect`] |
//!
//! # Features
//!
//! Only `zstd` is on by default.
//!
//! | Feature | Adds |
//! |---|---|
//! | `zstd` | Faster and tighter compression, which needs a C compiler. Without it, zstd is written and read in Rust |
//! | `serde` | `#[save(serde)]`, for types that implement only serde's traits, and `SerdeAround`, for their containers of your own types |
//! | `dynamic` | `#[savegame::dynamic]`, for trait objects such as `Box<dyn Effect>` |
//! | `json` | Content renames from JSON files |
//! | `slots` | The module `slots`: save menus, backups, autosave and background saving |
//! | `browser` | Slots in a browser's IndexedDB, and there the module `browser`: downloading and picking files |
//! | `parallel` | The adapter `Parallel`, which copies a long collection on several threads for a background save |
//! | `regions` | The module `regions`: archives for streamed worlds |
//! | `objects` | The module `objects`: references that survive unloading |
//! | `session`, `ggrs-0_13` | The module `session`: world reset and rollback |
//! | `bevy-0_20`, `hecs-0_11` | The modules `bevy_0_20` and `hecs_0_11`: saving an ECS world |
//! | `bevy_state-0_20`, `bevy_reflect-0_20` | Bevy's states, and components that have only `Reflect` |
//! | `glam-0_33`, `glam-0_34`, `indexmap`, `smallvec`, `arrayvec-0_7`, `uuid`, `enum-map` | `Save` and `Load` for those crates' types |
//! | `bevy_asset-0_20`, `bevy_color-0_20`, `bevy_curve-0_20`, `bevy_math-0_20`, `bevy_shape-0_20`, `bevy_time-0_20` | The same for those crates of Bevy |
//! | `bitflags` | The adapter `Bits`, for that crate's flags |
//! | `cli` | The `savegame` command, which inspects and compares saves |

#![warn(missing_docs)]
#![cfg_attr(docsrs, feature(doc_cfg))]
// The core has no gates for the subsystems above it, so only a build with all of them can tell what is unused.
#![cfg_attr(
    not(all(
        feature = "bevy_reflect-0_20",
        feature = "bevy_state-0_20",
        feature = "cli",
        feature = "hecs-0_11",
        feature = "objects",
        feature = "parallel",
        feature = "session",
        feature = "zstd"
    )),
    allow(dead_code, unused_imports)
)]

// The manual's own tests run its code, so it is left out of this crate's.
#[cfg(all(doc, not(doctest)))]
#[cfg_attr(docsrs, doc(auto_cfg = false))]
pub mod guide;

// Each module may use only those before it.
mod error;

mod limits;

mod hints;

mod wire;

pub mod storage;

mod schema;

mod column;

mod context;

mod engine;

mod impls;

mod references;

pub mod content;

mod file;

mod sections;

pub mod inspect;

mod optional;

pub use context::{Dangling, LoadContext, LoadReport, Migrated, Occurrences, SaveContext, Stage, Version};
pub use engine::{Load, Save};
pub use error::{Error, ErrorKind, Result};
pub use file::{
    Capture, Compression, Header, Lending, Loader, Progress, Saver, digest, from_bytes, load, save, to_bytes,
};
pub use impls::adapter::{Adapter, Remapper};
pub use impls::as_proxy::As;
pub use impls::helpers::{LoadHelper, SaveHelper};
#[cfg(feature = "serde")]
pub use impls::serde_bridge::{Serde, SerdeAround, SerdeInOrder};
pub use inspect::lock::{assert_legacy_locked, assert_locked};
pub use limits::Limits;
#[cfg(feature = "bevy-0_20")]
pub use optional::bevy as bevy_0_20;
#[cfg(all(feature = "browser", target_family = "wasm", target_os = "unknown"))]
pub use optional::browser;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use optional::cli;
#[cfg(feature = "hecs-0_11")]
pub use optional::hecs as hecs_0_11;
#[cfg(feature = "objects")]
pub use optional::objects;
#[cfg(feature = "parallel")]
pub use optional::parallel::Parallel;
#[cfg(feature = "regions")]
pub use optional::regions;
#[cfg(feature = "session")]
pub use optional::session;
#[cfg(feature = "slots")]
pub use optional::slots;
#[cfg(feature = "bitflags")]
pub use optional::types::bitflags::Bits;
pub use references::{Arena, Remap, Targeter};
#[cfg(feature = "dynamic")]
pub use savegame_derive::dynamic;
pub use savegame_derive::{Load, Save};
pub use sections::{LentSections, Sections, Storing, SyncSections};

/// The iterators of an [`Arena`].
pub mod arena {
    pub use crate::references::{IntoIter, Iter, IterMut};
}

/// Ids that something else hands out, such as an ECS's entities. Start at [`ForeignId`](foreign::ForeignId).
pub mod foreign {
    pub use crate::references::{Allocator, Foreign, ForeignId, Roster};
}

/// What derived code uses. It is no part of the API.
#[doc(hidden)]
pub mod __private {
    pub use std::any::type_name;
    pub use std::cmp::{Eq, Ord};
    pub use std::default::Default;
    pub use std::hash::{BuildHasher, Hash};
    pub use std::marker::Sized;
    pub use std::option::Option::{self, None, Some};
    pub use std::primitive::{bool, u32};
    pub use std::result::Result::{Err, Ok};

    #[cfg(feature = "serde")]
    pub use serde;
    pub use typeid::of as type_id;

    pub use crate::__serde_element as serde_element;
    pub use crate::context::LoadContext;
    pub use crate::engine::batch::{BatchLayout, RowMut, Unbatched, without_batching};
    pub use crate::engine::dropping::dropped_variant;
    pub use crate::engine::walk::{Skipped, Unwalkable};
    pub use crate::engine::{ByValue, Load, Pointee, Reader, Refs, Save, Walker, Writer};
    pub use crate::error::Result;
    pub use crate::impls::checks::*;
    pub use crate::impls::custom::Custom;
    pub use crate::impls::custom::*;
    pub use crate::impls::derived::*;
    pub use crate::impls::derived_batching::{Derived, DerivedLoad, DerivedSave};
    pub use crate::impls::helpers::*;
    pub use crate::impls::merging::*;
    pub use crate::impls::moving::{MaybeClone, NotClone};
    pub use crate::impls::own_history::{NotLoaded, OwnHistory};
    pub use crate::impls::read_from::{NextField, ReadFrom};
    pub use crate::impls::serde_bridge::{DeserializeOwned, Serde, Serialize};
    #[cfg(feature = "serde")]
    pub use crate::impls::serde_bridge::{LoadedElement, LoadedKinds, Reaching, SavedElement, SavedKinds};
    pub use crate::impls::store_as::{Adapted, LoadAs, Marked, Same, SaveAs, Unmarked};
    pub use crate::impls::upgrade::Upgrade;
    #[cfg(feature = "dynamic")]
    pub use crate::optional::dynamic;
    #[cfg(feature = "serde")]
    pub use crate::optional::serde_element::{deserialize_element, serialize_element};
    pub use crate::schema::{
        ABSENT, Absence, Expected, ExpectedBody, ExpectedField, ExpectedRecord, ExpectedType, Handle, Name, Saved,
        SavedBody, SavedRecord, SavedType, VariantName,
    };
    pub use crate::schema::{Handover, MovedField, RemovedField, Routing, identify};
    pub use crate::sections::Chosen;
}
