//! Borrowing a world's saved state.

use bevy_ecs::archetype::Archetype;
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::Relationship;
use bevy_ecs::resource::IsResource;

use super::registry::StoredResource;
use super::{Persist, Registry, Snapshot, in_order};
use crate::engine::{Load, Save};
use crate::error::{Error, ErrorKind, Result};
use crate::optional::ecs::{Direct, Groups, LentRows, Storing, no_such_entity};
use crate::sections::borrowed;

/// The entities that have [`Persist`], the registered resources, and the sections that the last load
/// did not know. The [module](super) has an example.
///
/// # Errors
///
/// - `InvalidValue` if the world has no `Registry`. Register a component, or add the `SavePlugin`.
/// - `Unsavable` if an entity is its own ancestor. Remove a `ChildOf`.
pub fn snapshot(world: &World) -> Result<Snapshot<'_>> {
    lend(world, persistent(world).collect(), true)
}

/// These entities alone, to be loaded with [`Mode::Beside`](super::Mode::Beside). They need not have
/// [`Persist`]. List their children too, or those stay out.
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
    lend(world, entities.into_iter().collect(), false)
}

/// A query would miss the disabled ones. A resource's entity is Bevy's own, and must never be despawned.
pub(super) fn persistent(world: &World) -> impl Iterator<Item = Entity> {
    let (marker, resource) = (world.component_id::<Persist>(), world.component_id::<IsResource>());
    let has = |archetype: &Archetype, id: Option<_>| id.is_some_and(|id| archetype.contains(id));
    let archetypes =
        world.archetypes().iter().filter(move |archetype| has(archetype, marker) && !has(archetype, resource));
    archetypes.flat_map(|archetype| archetype.entities()).map(|entity| entity.id())
}

/// The entities of one save.
pub(super) struct Chosen<'a> {
    world: &'a World,
    entities: Vec<Entity>,
    groups: Groups<&'a Archetype>,
    /// Each one's position, by its index.
    positions: Vec<Option<u32>>,
}

impl<'a> Chosen<'a> {
    fn new(world: &'a World, entities: Vec<Entity>) -> Result<Self> {
        let mut groups: Vec<_> = world.archetypes().iter().map(|archetype| (archetype, Vec::new())).collect();
        let mut positions = vec![None; world.entities().len() as usize];
        for (position, &entity) in (0..).zip(&entities) {
            let location = world.entities().get_spawned(entity).map_err(|_| no_such_entity(entity))?;
            groups[location.archetype_id.index()].1.push(position);
            positions[entity.index_u32() as usize] = Some(position);
        }
        groups.retain(|(_, positions)| !positions.is_empty());
        Ok(Self { world, entities, groups: Groups(groups), positions })
    }

    fn position(&self, entity: Entity) -> Option<u32> {
        let position = *self.positions.get(entity.index_u32() as usize)?;
        position.filter(|&position| self.entities[position as usize] == entity)
    }

    fn rows<T: Component>(&self) -> impl Iterator<Item = (u32, &'a T)> {
        let id = self.world.component_id::<T>();
        let positions = self.groups.positions(|archetype| id.is_some_and(|id| archetype.contains(id)));
        positions.into_iter().filter_map(|position| Some((position, self.world.get(self.entities[position as usize])?)))
    }
}

fn lend(world: &World, entities: Vec<Entity>, is_whole: bool) -> Result<Snapshot<'_>> {
    let (registry, chosen) = (Registry::of(world)?, Chosen::new(world, in_order(entities))?);
    let parents = chosen.rows::<ChildOf>().filter_map(|(child, of)| Some((child, chosen.position(of.0)?)));
    if let Some(position) = own_ancestor(chosen.entities.len(), parents) {
        let problem = format!("the entity {} is its own ancestor; remove a `ChildOf`", chosen.entities[position]);
        return Err(Error::new(ErrorKind::Unsavable, problem));
    }
    let sections = registry.all.iter().filter(|section| is_whole || !section.is_resource);
    let snapshot = registry.catalog.lend(&chosen.entities, is_whole);
    Ok(sections
        .fold(snapshot, |snapshot, section| (section.lend)(snapshot, &section.name, &chosen))
        .seal(registry.sections()))
}

/// A position in a cycle of children and parents, on which Bevy's walks would never end.
pub(super) fn own_ancestor(count: usize, links: impl Iterator<Item = (u32, u32)>) -> Option<usize> {
    let (mut parents, mut reached_from) = (vec![None; count], vec![None; count]);
    links.for_each(|(child, parent)| parents[child as usize] = Some(parent));
    (0..count as u32).find_map(|start| {
        let mut position = start as usize;
        while reached_from[position].is_none() {
            reached_from[position] = Some(start);
            position = parents[position]? as usize;
        }
        (reached_from[position] == Some(start)).then_some(position)
    })
}

pub(super) fn component<'a, T: Component, S: Storing<T>>(
    snapshot: Snapshot<'a>,
    name: &'a str,
    chosen: &Chosen<'a>,
) -> Snapshot<'a> {
    snapshot.with(name, LentRows::<_, S>::new(chosen.rows::<T>()))
}

/// The rows come in the order of each target's sources, which inserting them then rebuilds.
pub(super) fn relationship<'a, R: Relationship + Save + Load>(
    snapshot: Snapshot<'a>,
    name: &'a str,
    chosen: &Chosen<'a>,
) -> Snapshot<'a> {
    let mut ranks = vec![usize::MAX; chosen.entities.len()];
    let sources = chosen.rows::<R::RelationshipTarget>().flat_map(|(_, target)| target.iter());
    for (rank, position) in sources.filter_map(|source| chosen.position(source)).enumerate() {
        ranks[position as usize] = rank;
    }
    let mut rows: Vec<_> = chosen.rows::<R>().collect();
    rows.sort_by_key(|&(position, _)| ranks[position as usize]);
    snapshot.with(name, LentRows::<_, Direct>::new(rows))
}

pub(super) fn resource<'a, R: Resource, S: Storing<R>>(
    snapshot: Snapshot<'a>,
    name: &'a str,
    chosen: &Chosen<'a>,
) -> Snapshot<'a> {
    let resource = chosen.world.get_resource::<R>().map(borrowed::<R, S>);
    snapshot.with(name, resource.map_or(StoredResource::Absent, StoredResource::Present))
}
