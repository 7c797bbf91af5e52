//! Removing the entities that a load replaces.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::resource::IsResource;
use bevy_ecs::system::SystemIdMarker;

use super::hierarchy::place_in_world;
use super::registry::Kinds;
use super::{Level, Mode, Persist, entities_with, stand_ins};

/// A slime that splits when it dies needs a few. An observer that respawns the hero would need them for ever.
const MOST_ROUNDS: usize = 8;

pub(super) fn clear_world(world: &mut World, kinds: &Kinds) {
    clear(world, kinds, entities_with::<Persist>(world).collect(), Mode::Replace);
}

pub(super) fn clear_level(world: &mut World, kinds: &Kinds, level: Level) {
    let entities = (level.entities)(world);
    free_outsiders(world, kinds, &entities);
    clear(world, kinds, entities, Mode::Level(level));
}

fn clear(world: &mut World, kinds: &Kinds, entities: Vec<Entity>, mode: Mode) {
    // An inventory that stays would otherwise lose its other fields with its last item.
    let with_fields = kinds
        .components
        .iter()
        .filter_map(|component| component.related)
        .filter(|related| related.plain_target.is_none());
    let held: Vec<_> = with_fields.map(|related| (related.hold_targets)(world, &entities)).collect();
    despawn(world, entities);
    held.into_iter().for_each(|release| release(world));
    let stand_ins = stand_ins::take_unneeded(world, mode);
    despawn(world, stand_ins);
}

/// Unlinks the saved entities that would be despawned with a level, and are not part of it.
fn free_outsiders(world: &mut World, kinds: &Kinds, level: &[Entity]) {
    let linked =
        || kinds.components.iter().filter_map(|component| component.related).filter(|related| related.is_linked);
    let (mut doomed, mut waiting) = (level.iter().copied().collect::<EntityHashSet>(), level.to_vec());
    while let Some(target) = waiting.pop() {
        for related in linked() {
            for source in (related.sources)(world, target) {
                if world.get::<Persist>(source).is_none() {
                    waiting.extend(doomed.insert(source).then_some(source));
                } else if !doomed.contains(&source) {
                    let (place, mut source) = (place_in_world(world, source), world.entity_mut(source));
                    let had_parent = source.contains::<ChildOf>();
                    (related.remove)(&mut source);
                    if let Some(place) =
                        place.filter(|_| had_parent && source.is_spawned() && !source.contains::<ChildOf>())
                    {
                        source.insert(place);
                    }
                }
            }
        }
    }
}

/// Also despawns what the game's hooks and observers spawn meanwhile, such as an enemy's loot.
fn despawn(world: &mut World, mut entities: Vec<Entity>) {
    for _ in 0..MOST_ROUNDS {
        if entities.is_empty() {
            return;
        }
        let before = world.increment_change_tick();
        for entity in entities {
            // It may have gone with its parent.
            let _ = world.try_despawn(entity);
        }
        world.flush();
        let now = world.change_tick();
        let is_bevys_own = |entity: &EntityRef<'_>| {
            entity.contains::<IsResource>() || entity.contains::<SystemIdMarker>() || entity.contains::<Observer>()
        };
        let spawned = world.iter_entities().filter(|entity| entity.spawn_tick().is_newer_than(before, now));
        entities = spawned.filter(|entity| !is_bevys_own(entity)).map(|entity| entity.id()).collect();
    }
    // Nothing despawns these without another taking their place, so they are hidden from queries and saves.
    for entity in entities {
        world.commands().entity(entity).try_insert(Disabled).try_remove::<Persist>();
    }
    world.flush();
}
