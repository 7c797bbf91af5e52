//! Saving and loading a Bevy world.
//!
//! Register components and resources through [`SaveApp`], and mark entities with [`Persist`]. Then
//! either add the [`SavePlugin`] and make requests of [`Saves`], or call [`snapshot`] and [`load`].
//!
//! ```
//! use bevy_app::App;
//! use bevy_ecs::prelude::*;
//! use savegame::bevy_0_20::{Mode, Persist, SaveApp};
//! use savegame::{Load, Loader, Save};
//!
//! #[derive(Component, Save, Load)]
//! struct Follows(#[target] Entity);
//!
//! let mut app = App::new();
//! let world = app.save_component::<Follows>("follows").world_mut();
//! let leader = world.spawn(Persist).id();
//! world.spawn((Persist, Follows(leader)));
//! let bytes = savegame::to_bytes(&savegame::bevy_0_20::snapshot(world)?)?;
//!
//! let new = savegame::bevy_0_20::load(world, Mode::Replace, &mut Loader::new(), &bytes)?.entities;
//! assert_eq!(world.get::<Follows>(new[1]).unwrap().0, new[0]);
//! # Ok::<(), savegame::Error>(())
//! ```
//!
//! # What is saved
//!
//! A child needs its own [`Persist`]. `Name`, `Transform`, `Disabled` and `ChildOf` are registered already. A
//! load does not keep entity ids or the order of queries.
//!
//! Mark every field that holds an entity with `#[target]`. A load gives entities new ids, and updates those
//! fields. A reference to an entity that was not saved becomes `None` in an `Option`, and `Entity::PLACEHOLDER`
//! elsewhere. As a key of a map or a set, it drops its entry.
//!
//! Components are inserted one type at a time, so a hook or an observer may not see all of its entity's yet. Do
//! work that needs the whole world after `LoadFinished`.
//!
//! # Mods
//!
//! A `Mode::Replace` load keeps any component or resource that nobody has registered, and later snapshots
//! include it. So a disabled mod loses no data. Register a mod's types before loading. The plugin also passes
//! the load's report to `Saver::continuing`, so that no migration runs twice. Call
//! `Registry::discard_unclaimed` when a new game starts, to forget both.

mod load;
mod plugin;
mod registry;
mod save;
mod types;

use std::cmp::Reverse;

use bevy_ecs::component::Component;
use bevy_ecs::entity::Entity;
pub use load::{Mode, Spawned, load};
pub use plugin::{LoadFinished, SaveFinished, SavePlugin, SaveSystems, Saves};
pub use registry::{Registry, SaveApp};
pub use save::{prefab, snapshot};

pub use super::ecs::Snapshot;

/// Marks an entity to be saved, and to be replaced by a load. Every loaded entity has it.
///
/// A component can bring it along with `#[require(Persist)]`.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Persist;

/// Saved and new ids are both listed in order, so that a `BTreeMap` of entities keeps its own.
/// Bevy's entities descend as they are spawned.
fn in_order(mut entities: Vec<Entity>) -> Vec<Entity> {
    entities.sort_by_key(|&entity| Reverse(entity));
    entities.dedup();
    entities
}
