//! Entities that hold the place of a named one, until the game spawns it.

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::BTreeMap;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;

use super::components::{Relink, Role, Walk};
use super::loading::while_loading;
use super::registry::Kinds;
use super::{Mode, Registry, StableName};
use crate::engine::Walker;
use crate::sections::SyncSections;

/// A component or a resource that referred to a stand-in when it was loaded.
pub(super) type Holder = (Entity, Relink);

pub(super) struct StandIn {
    pub(super) entity: Entity,
    pub(super) holders: Vec<Holder>,
    /// Of the load that spawned it.
    pub(super) mode: Mode,
}

/// The stand-ins for each name.
#[derive(Default)]
pub(super) struct Awaited(pub(super) BTreeMap<String, Vec<StandIn>>);

impl Awaited {
    pub(super) fn stand_ins(&self) -> impl Iterator<Item = (&str, Entity)> {
        self.0.iter().flat_map(|(name, all)| all.iter().map(move |stand_in| (name.as_str(), stand_in.entity)))
    }
}

/// Finds what refers to each stand-in, among the values that have yet to enter the world.
pub(super) fn find_holders(
    kinds: &Kinds,
    loaded: &mut SyncSections,
    entities: &[Entity],
    stand_ins: impl Iterator<Item = Entity>,
) -> EntityHashMap<Vec<Holder>> {
    let holders = RefCell::new(stand_ins.map(|stand_in| (stand_in, Vec::new())).collect::<EntityHashMap<_>>());
    if holders.borrow().is_empty() {
        return holders.into_inner();
    }
    let search = |holder: Entity, relinks: &[Relink], walk: Walk<'_>| {
        let seen = RefCell::new(Vec::new());
        let note = |bits| {
            seen.borrow_mut().push(Entity::from_bits(bits));
            Some(bits)
        };
        Walker::remapping(TypeId::of::<Entity>(), &note).run(walk);
        for entity in super::in_order(seen.into_inner()) {
            if let Some(holders) = holders.borrow_mut().get_mut(&entity) {
                holders.extend(relinks.iter().map(|&relink| (holder, relink)));
            }
        }
    };
    // A migration may put an old component's references into any of these.
    let todays = kinds.components.iter().filter(|component| component.role == Role::Game);
    let todays: Vec<_> = todays.map(|component| component.relink).collect();
    for component in &kinds.components {
        let relinks = if component.role == Role::Old { &todays[..] } else { &[component.relink] };
        (component.walk_loaded)(loaded, &component.name, &mut |position, walk| {
            entities.get(position as usize).into_iter().for_each(|&holder| search(holder, relinks, walk));
        });
    }
    for resource in &kinds.resources {
        (resource.walk_loaded)(loaded, &resource.name, &mut |walk| {
            search(Entity::PLACEHOLDER, &[resource.relink], walk)
        });
    }
    holders.into_inner()
}

pub(super) fn on_named(mut world: DeferredWorld<'_>, hook: HookContext) {
    let name = world.get::<StableName>(hook.entity).zip(world.get_resource::<Registry>());
    if name.is_some_and(|(name, registry)| registry.awaited.0.contains_key(name.as_str())) {
        world.commands().queue(move |world: &mut World| take_over(world, hook.entity));
    }
}

/// Points whatever waits for this entity's name at it.
pub(super) fn take_over(world: &mut World, real: Entity) {
    let Some(name) = world.get::<StableName>(real).cloned() else { return };
    let mut registry = world.get_resource_or_init::<Registry>();
    let stand_ins = registry.awaited.0.remove(name.as_str()).unwrap_or_default();
    let relationships = registry.kinds.components.iter().filter_map(|each| Some((each.related?.sources, each.relink)));
    let relationships: Vec<_> = relationships.collect();
    for StandIn { entity, holders, mode } in stand_ins.into_iter().filter(|stand_in| stand_in.entity != real) {
        let replace = |bits| Some(if bits == entity.to_bits() { real.to_bits() } else { bits });
        let relink = |world: &mut World, (holder, relink): Holder| {
            relink(world, holder, &mut Walker::remapping(TypeId::of::<Entity>(), &replace));
        };
        while_loading(world, mode, |world| {
            holders.into_iter().for_each(|holder| relink(world, holder));
            // Those that the game has added since, which could be despawned with the stand-in.
            for &(sources, relink_source) in &relationships {
                sources(world, entity).into_iter().for_each(|source| relink(world, (source, relink_source)));
            }
            let _ = world.try_despawn(entity);
        });
        let mut registry = world.resource_mut::<Registry>();
        registry.each_unclaimed(|sections| sections.replace_unclaimed_entity(entity.to_bits(), real.to_bits()));
    }
}

/// Takes out the stand-ins that a load in this mode leaves nothing waiting for.
pub(super) fn take_unneeded(world: &mut World, mode: Mode) -> Vec<Entity> {
    let mut awaited = std::mem::take(&mut world.resource_mut::<Registry>().awaited);
    let is_gone = |&(holder, _): &Holder| holder != Entity::PLACEHOLDER && world.get_entity(holder).is_err();
    let is_unneeded = |stand_in: &mut StandIn| {
        let has_children = world.get::<Children>(stand_in.entity).is_some();
        mode == Mode::Replace || (!has_children && !stand_in.holders.is_empty() && stand_in.holders.iter().all(is_gone))
    };
    let unneeded = awaited.0.values_mut().flat_map(|all| all.extract_if(.., is_unneeded));
    let unneeded = unneeded.map(|stand_in| stand_in.entity).collect();
    awaited.0.retain(|_, all| !all.is_empty());
    world.resource_mut::<Registry>().awaited = awaited;
    unneeded
}
