//! The check for components that a save would lose.

use std::any::TypeId;
use std::collections::BTreeMap;

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_transform::components::{GlobalTransform, TransformTreeChanged};

use super::components::Role;
use super::{Persist, Registry, archetypes_with};

/// A component that a saved entity has, and that a load would not bring back.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unregistered {
    /// Its type's name, which Bevy knows only with its feature `debug`.
    pub name: String,
    /// Its id in this world.
    pub component: ComponentId,
    /// One of the entities that have it.
    pub entity: Entity,
}

/// Lists the components of saved entities that are neither registered nor declared as
/// [`rebuilt`](super::SaveApp::rebuilt). Call it in a test, after playing for a while.
///
/// ```
/// use bevy_ecs::prelude::*;
/// use savegame::bevy_0_20::{Persist, SaveApp, unregistered};
///
/// #[derive(Component)]
/// struct Glow;
///
/// let mut world = World::new();
/// world.spawn((Persist, Glow));
/// assert_eq!(unregistered(&world).len(), 1);
/// assert_eq!(unregistered(world.rebuilt::<Glow>()), []);
/// ```
pub fn unregistered(world: &World) -> Vec<Unregistered> {
    let built_in = Registry::default();
    let registry = world.get_resource().unwrap_or(&built_in);
    let saved = registry.kinds.components.iter().filter(|component| component.role != Role::Old);
    let saved = saved.flat_map(|saved| [Some(saved.type_id), saved.related.and_then(|related| related.plain_target)]);
    let mut known: Vec<_> = saved.flatten().collect();
    known.extend([TypeId::of::<Persist>(), TypeId::of::<GlobalTransform>(), TypeId::of::<TransformTreeChanged>()]);

    let mut found = BTreeMap::new();
    for archetype in archetypes_with::<Persist>(world) {
        let Some(entity) = archetype.entities().first().map(|entity| entity.id()) else { continue };
        for (component, info) in
            archetype.iter_components().filter_map(|id| Some((id, world.components().get_info(id)?)))
        {
            if !registry.rebuilt.contains(&component) && !info.type_id().is_some_and(|id| known.contains(&id)) {
                found.entry(component).or_insert_with(|| Unregistered {
                    name: info.name().to_string(),
                    component,
                    entity,
                });
            }
        }
    }
    found.into_values().collect()
}
