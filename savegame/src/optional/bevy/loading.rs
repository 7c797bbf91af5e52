//! What a game sees of a load that is changing its world.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;

use super::Mode;

/// The resource that exists while a load changes the world, from [`BeforeLoad`] to [`AfterLoad`].
///
/// Hooks and observers run during a load too. One that is part of play, and gives a new hero a sword, should check for this.
///
/// ```
/// use bevy_ecs::prelude::*;
/// use savegame::bevy_0_20::{Loading, Persist};
///
/// #[derive(Component)]
/// struct Hero;
///
/// fn arm(hero: On<Add<Hero>>, loading: Option<Res<Loading>>, mut commands: Commands) {
///     if loading.is_none() {
///         commands.spawn((Persist, Name::new("sword"), ChildOf(hero.entity)));
///     }
/// }
/// # World::new().add_observer(arm);
/// ```
#[derive(Resource, Debug)]
pub struct Loading {
    /// What the load does with the entities that were there.
    pub mode: Mode,
    /// The new entities, once they are spawned.
    pub entities: Vec<Entity>,
    /// Whether the world is neither the old game nor the new one, and so must not be saved.
    pub(super) is_partial: bool,
}

/// The schedule that runs when a load has been decoded and checked, before it changes anything. It runs for every [`Mode`].
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct BeforeLoad;

/// The schedule that runs when all of a load is in the world. Rebuild here what you do not save. It runs for every [`Mode`].
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct AfterLoad;

/// A schedule or an observer may load a prefab in the middle of another load.
pub(super) fn while_loading<T>(world: &mut World, mode: Mode, change: impl FnOnce(&mut World) -> T) -> T {
    world.flush();
    let outer = world.remove_resource::<Loading>();
    let is_partial = outer.as_ref().is_some_and(|outer| outer.is_partial);
    world.insert_resource(Loading { mode, entities: Vec::new(), is_partial });
    let result = change(world);
    world.flush();
    match outer {
        Some(outer) => world.insert_resource(outer),
        None => drop(world.remove_resource::<Loading>()),
    }
    result
}

pub(super) fn update(world: &mut World, change: impl FnOnce(&mut Loading)) {
    if let Some(mut loading) = world.get_resource_mut::<Loading>() {
        change(&mut loading);
    }
}

pub(super) fn is_partial(world: &World) -> bool {
    world.get_resource::<Loading>().is_some_and(|loading| loading.is_partial)
}
