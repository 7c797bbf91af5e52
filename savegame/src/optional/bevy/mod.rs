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
//! An entity that is not saved can have a [`StableName`]. References to it then load.
//!
//! Components are inserted one type at a time, so a hook or an observer may not see all of its entity's yet. The resource
//! [`Loading`] exists meanwhile. Do work that needs the whole world in the schedule [`AfterLoad`].
//!
//! In a test, [`unregistered`] lists the components that a save would lose.
//!
//! # Mods
//!
//! A `Mode::Replace` load keeps any component or resource that nobody has registered, and later snapshots
//! include it. So a disabled mod loses no data. Register a mod's types before loading. The plugin also passes
//! the load's report to `Saver::continuing`, so that no migration runs twice. Call
//! `Registry::discard_unclaimed` when a new game starts, to forget both.

mod app;
mod apply;
mod chosen;
mod clear;
mod commands;
mod components;
mod hierarchy;
mod level;
mod load;
mod loading;
#[cfg(feature = "serde")]
mod mapped;
mod names;
mod plugin;
#[cfg(feature = "bevy_reflect-0_20")]
mod reflect;
mod registry;
mod resources;
mod saves;
mod snapshot;
mod stand_ins;
#[cfg(feature = "bevy_state-0_20")]
mod states;
mod types;
mod unregistered;

use std::cmp::Reverse;

pub use app::SaveApp;
use bevy_ecs::archetype::Archetype;
use bevy_ecs::prelude::*;
use bevy_ecs::resource::IsResource;
pub use commands::SaveCommands;
pub use level::Level;
pub use load::{Mode, Spawned, load};
pub use loading::{AfterLoad, BeforeLoad, Loading};
pub use names::StableName;
pub use plugin::{SavePlugin, SaveSystems};
pub use registry::Registry;
pub use saves::{LoadFinished, SaveFinished, Saves};
pub use snapshot::{prefab, snapshot};
pub use unregistered::{Unregistered, unregistered};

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

/// A query would miss the disabled ones. A resource's entity is Bevy's own, and must never be despawned.
fn archetypes_with<T: Component>(world: &World) -> impl Iterator<Item = &Archetype> {
    let (marker, resource) = (world.component_id::<T>(), world.component_id::<IsResource>());
    let has = |archetype: &Archetype, id: Option<_>| id.is_some_and(|id| archetype.contains(id));
    world.archetypes().iter().filter(move |archetype| has(archetype, marker) && !has(archetype, resource))
}

fn entities_with<T: Component>(world: &World) -> impl Iterator<Item = Entity> {
    archetypes_with::<T>(world).flat_map(|archetype| archetype.entities()).map(|entity| entity.id())
}
