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
//! The other modules are behind features. The manual is in the repository's `docs` folder.

#![warn(missing_docs)]

// Each module may use only those before it.
mod error;

mod limits;

mod hints;

mod wire;

pub mod storage;

mod schema;

mod column;

mod context;

mod codec;

pub mod content;
mod target;

mod file;

pub mod inspect;

mod sections;

mod ext;
#[cfg(feature = "objects")]
pub mod objects;
#[cfg(feature = "regions")]
pub mod regions;
#[cfg(feature = "session")]
pub mod session;
#[cfg(feature = "slots")]
pub mod slots;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use codec::adapter::{Adapter, As, Remapper};
pub use codec::helpers::{LoadHelper, SaveHelper};
#[cfg(feature = "serde")]
pub use codec::serde_bridge::Serde;
pub use codec::{Load, Save};
pub use context::{Dangling, LoadContext, LoadReport, Migrated, SaveContext, Stage, Version};
pub use error::{Error, ErrorKind, Result};
#[cfg(feature = "bevy-0_20")]
pub use ext::bevy as bevy_0_20;
#[cfg(feature = "hecs-0_11")]
pub use ext::hecs as hecs_0_11;
pub use file::{Capture, Compression, Header, Loader, Progress, Saver, digest, from_bytes, load, save, to_bytes};
pub use inspect::lock::{assert_legacy_locked, assert_locked};
pub use limits::Limits;
pub use savegame_derive::{Load, Save};
pub use sections::{LentSections, Sections, SyncSections};
pub use target::{Arena, Remap, Targeter};

/// The iterators of an [`Arena`].
pub mod arena {
    pub use crate::target::{IntoIter, Iter, IterMut};
}

/// Ids that something else hands out, such as an ECS's entities. Start at [`ForeignId`](foreign::ForeignId).
pub mod foreign {
    pub use crate::target::{Allocator, Foreign, ForeignId, Roster};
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

    pub use typeid::of as type_id;

    pub use crate::codec::adapter::{Adapter, LoadAs, Marked, Same, SaveAs, Unmarked};
    pub use crate::codec::batch::{BatchLayout, RowMut, Unbatched, without_batching};
    pub use crate::codec::checks::*;
    pub use crate::codec::derived::*;
    pub use crate::codec::derived_batching::{Derived, DerivedLoad, DerivedSave};
    pub use crate::codec::helpers::*;
    pub use crate::codec::probe::{NotLoaded, Probe};
    pub use crate::codec::read_from::{NextField, ReadFrom};
    pub use crate::codec::serde_bridge::{DeserializeOwned, Serde, Serialize};
    pub use crate::codec::upgrade::Upgrade;
    pub use crate::codec::walk::{Skipped, Unwalkable};
    pub use crate::codec::{Load, Reader, Refs, Save, Walker, Writer};
    pub use crate::context::LoadContext;
    pub use crate::error::Result;
    pub use crate::schema::{
        ABSENT, Absence, Expected, ExpectedBody, ExpectedField, ExpectedRecord, ExpectedType, Handle, Name, Saved,
        SavedBody, SavedRecord, SavedType, VariantName,
    };
}
