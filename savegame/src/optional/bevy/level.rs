//! A part of a world that is saved and replaced by itself.

use std::any::{TypeId, type_name};
use std::fmt;

use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_ecs::resource::IsResource;

use super::Persist;

/// The entities that have [`Persist`] and match a query filter, disabled ones included.
///
/// Save them with [`Saves::save_level`](super::Saves::save_level) or [`snapshot`](Self::snapshot), and replace them
/// with [`Mode::Level`](super::Mode::Level). Register the filter's components, or the loaded entities will not match.
///
/// ```
/// use bevy_ecs::prelude::*;
/// use savegame::bevy_0_20::{Level, Mode, Persist, SaveApp};
/// use savegame::{Load, Loader, Save};
///
/// #[derive(Component, Save, Load)]
/// struct InCave;
///
/// let (mut world, cave) = (World::new(), Level::of::<With<InCave>>());
/// world.save_component::<InCave>("in_cave").spawn((Persist, InCave));
/// let hero = world.spawn(Persist).id();
/// let bytes = savegame::to_bytes(&cave.snapshot(&mut world)?)?;
///
/// let spawned = savegame::bevy_0_20::load(&mut world, Mode::Level(cave), &mut Loader::new(), &bytes)?;
/// assert!(spawned.entities.len() == 1 && world.get_entity(hero).is_ok());
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Level {
    pub(super) filter: TypeId,
    filter_name: &'static str,
    pub(super) entities: fn(&mut World) -> Vec<Entity>,
}

impl Level {
    /// The level that this filter chooses.
    pub fn of<F: QueryFilter + 'static>() -> Self {
        Self { filter: TypeId::of::<F>(), filter_name: type_name::<F>(), entities: matching::<F> }
    }
}

fn matching<F: QueryFilter>(world: &mut World) -> Vec<Entity> {
    // A query that is made without these sees every kind of disabled entity.
    let defaults = world.remove_resource::<DefaultQueryFilters>();
    let mut query = world.query_filtered::<Entity, (F, With<Persist>, Without<IsResource>)>();
    defaults.into_iter().for_each(|defaults| world.insert_resource(defaults));
    query.iter(world).collect()
}

impl PartialEq for Level {
    fn eq(&self, other: &Self) -> bool {
        self.filter == other.filter
    }
}

impl Eq for Level {}

impl fmt::Debug for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Level").field(&format_args!("{}", self.filter_name)).finish()
    }
}
