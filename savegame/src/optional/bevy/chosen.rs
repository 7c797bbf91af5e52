//! The entities of one save.

use bevy_ecs::archetype::Archetype;
use bevy_ecs::prelude::*;

use super::{Snapshot, in_order};
use crate::error::Result;
use crate::optional::ecs::{Groups, no_such_entity};

/// Adds one section to a snapshot.
pub(super) type Lend = for<'a> fn(Snapshot<'a>, &'a str, &Chosen<'a>) -> Snapshot<'a>;

pub(super) struct Chosen<'a> {
    pub(super) world: &'a World,
    pub(super) entities: Vec<Entity>,
    /// The named entities that are not saved. They follow the saved ones on the roster, in the order of their names.
    pub(super) outside: Vec<(&'a str, Entity)>,
    /// The positions of the entities that will load without their parent, and are saved in their place in the world.
    pub(super) uprooted: Vec<u32>,
    groups: Groups<&'a Archetype>,
    /// Each one's position, by its index.
    positions: Vec<Option<u32>>,
}

impl<'a> Chosen<'a> {
    pub(super) fn new(world: &'a World, entities: Vec<Entity>) -> Result<Self> {
        let entities = in_order(entities);
        let mut groups: Vec<_> = world.archetypes().iter().map(|archetype| (archetype, Vec::new())).collect();
        let mut positions = vec![None; world.entities().len() as usize];
        for (position, &entity) in (0..).zip(&entities) {
            let location = world.entities().get_spawned(entity).map_err(|_| no_such_entity(entity))?;
            groups[location.archetype_id.index()].1.push(position);
            positions[entity.index_u32() as usize] = Some(position);
        }
        groups.retain(|(_, positions)| !positions.is_empty());
        Ok(Self { world, entities, outside: Vec::new(), uprooted: Vec::new(), groups: Groups(groups), positions })
    }

    pub(super) fn position(&self, entity: Entity) -> Option<u32> {
        let position = *self.positions.get(entity.index_u32() as usize)?;
        position.filter(|&position| self.entities[position as usize] == entity)
    }

    pub(super) fn rows<T: Component>(&self) -> impl Iterator<Item = (u32, &'a T)> {
        let id = self.world.component_id::<T>();
        let positions = self.groups.positions(|archetype| id.is_some_and(|id| archetype.contains(id)));
        positions.into_iter().filter_map(|position| Some((position, self.world.get(self.entities[position as usize])?)))
    }
}
