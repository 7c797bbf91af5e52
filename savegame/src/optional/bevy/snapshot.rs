//! Borrowing a world's saved state.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;

use super::chosen::Chosen;
use super::hierarchy::own_ancestor;
use super::registry::{IDS, LEVEL};
use super::{Level, Persist, Registry, Snapshot, entities_with, names};
use crate::error::{Error, ErrorKind, Result};
use crate::optional::ecs::with_roster;

/// The entities that have [`Persist`], the registered resources, and the sections that the last load
/// did not know. The [module](super) has an example.
///
/// # Errors
///
/// - `InvalidValue` if the world has no `Registry`. Register a component, or add the `SavePlugin`.
/// - `Unsavable` if an entity is its own ancestor, or two that are not saved have the same
///   [`StableName`](super::StableName).
pub fn snapshot(world: &World) -> Result<Snapshot<'_>> {
    lend(world, entities_with::<Persist>(world).collect(), Extent::World)
}

/// These entities alone, to be loaded with [`Mode::Beside`](super::Mode::Beside). They need not have
/// `Persist`. List their children too, or those stay out. Each keeps its local `Transform`, and references to
/// other entities are cleared, named or not.
///
/// ```
/// use bevy_ecs::prelude::*;
/// use savegame::bevy_0_20::{Mode, Registry};
///
/// let mut world = World::new();
/// world.init_resource::<Registry>();
/// let tent = world.spawn(Name::new("tent")).id();
/// let bytes = savegame::to_bytes(&savegame::bevy_0_20::prefab(&world, [tent])?)?;
///
/// savegame::bevy_0_20::load(&mut world, Mode::Beside, &mut savegame::Loader::new(), &bytes)?;
/// assert_eq!(world.query::<&Name>().iter(&world).count(), 2);
/// # Ok::<(), savegame::Error>(())
/// ```
///
/// # Errors
///
/// `Unsavable` if one of them does not exist. Otherwise as `snapshot`.
pub fn prefab(world: &World, entities: impl IntoIterator<Item = Entity>) -> Result<Snapshot<'_>> {
    lend(world, entities.into_iter().collect(), Extent::Prefab)
}

impl Level {
    /// This level's entities, with no resources. [`Level`] has an example.
    ///
    /// # Errors
    ///
    /// As [`snapshot`].
    pub fn snapshot(self, world: &mut World) -> Result<Snapshot<'_>> {
        let entities = (self.entities)(world);
        lend(world, entities, Extent::Level(self))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    World,
    Level(Level),
    Prefab,
}

fn lend(world: &World, entities: Vec<Entity>, extent: Extent) -> Result<Snapshot<'_>> {
    let (registry, mut chosen) = (Registry::of(world)?, Chosen::new(world, entities)?);
    let strays = check_parents(&chosen)?;
    if extent != Extent::Prefab {
        chosen.outside = names::outside(&chosen, &registry.awaited)?;
        let named: EntityHashSet = chosen.outside.iter().map(|&(_, entity)| entity).collect();
        chosen.uprooted =
            strays.iter().filter(|(_, parent)| !named.contains(parent)).map(|&(child, _)| child).collect();
    }
    let carried = match extent {
        Extent::World => &registry.catalog.unclaimed,
        Extent::Level(level) => registry.unclaimed_of_levels.get(&level.filter).unwrap_or(&registry.catalog.unclaimed),
        Extent::Prefab => registry.sections(),
    };
    let roster = chosen.entities.iter().copied().chain(chosen.outside.iter().map(|&(_, entity)| entity));
    let mut snapshot = names::lend_outside(with_roster(carried, roster), &chosen, &strays);
    for component in &registry.kinds.components {
        snapshot = (component.lend)(snapshot, &component.name, &chosen);
    }
    if registry.saves_ids {
        snapshot = snapshot.with(IDS, chosen.entities.iter().map(|entity| entity.to_bits()).collect::<Vec<_>>());
    }
    match extent {
        Extent::World => {
            let resources = registry.kinds.resources.iter().map(|resource| (&resource.name, resource.lend));
            for (name, lend) in resources.chain(registry.kinds.states.iter().map(|state| (&state.name, state.lend))) {
                snapshot = lend(snapshot, name, &chosen);
            }
        }
        Extent::Level(_) => snapshot = snapshot.with(LEVEL, ()),
        Extent::Prefab => {}
    }
    Ok(snapshot.seal(registry.sections()))
}

/// Returns the position of each entity whose parent is not saved, and that parent.
fn check_parents(chosen: &Chosen<'_>) -> Result<Vec<(u32, Entity)>> {
    let mut strays = Vec::new();
    let links = chosen.rows::<ChildOf>().filter_map(|(child, of)| {
        let parent = chosen.position(of.0);
        strays.extend(parent.is_none().then_some((child, of.0)));
        Some((child, parent?))
    });
    if let Some(position) = own_ancestor(chosen.entities.len(), links) {
        let problem = format!("the entity {} is its own ancestor; remove a `ChildOf`", chosen.entities[position]);
        return Err(Error::new(ErrorKind::Unsavable, problem));
    }
    Ok(strays)
}
