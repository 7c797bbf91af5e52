//! A registered component: how it is borrowed for a save, and when and how a load inserts it.

use std::any::TypeId;
use std::sync::Arc;

use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::{Relationship, RelationshipAccessor, RelationshipHookMode, RelationshipSourceCollection};

use super::Snapshot;
use super::chosen::{Chosen, Lend};
use crate::engine::{Load, Save, Walker};
use crate::impls::store_as::LoadAs;
use crate::optional::ecs::{Direct, LentRows, Rows, Storing};
use crate::sections::SyncSections;

/// Visits the references in one value.
pub(super) type Walk<'w> = &'w mut dyn FnMut(&mut Walker<'_>);

/// Walks a value that is in the world, to change its references.
pub(super) type Relink = fn(&mut World, Entity, &mut Walker<'_>);

type Sources<R> = <<R as Relationship>::RelationshipTarget as RelationshipTarget>::Collection;
type Release = Box<dyn FnOnce(&mut World)>;
type Insert = fn(&mut World, &mut SyncSections, &str, &[Entity]);
type WalkLoaded = fn(&mut SyncSections, &str, &mut dyn FnMut(u32, Walk<'_>));

/// One component's type, as functions.
#[derive(Clone)]
pub(super) struct SavedComponent {
    pub(super) name: Arc<str>,
    pub(super) type_id: TypeId,
    pub(super) role: Role,
    pub(super) related: Option<Related>,
    register: fn(&mut World) -> ComponentId,
    pub(super) lend: Lend,
    pub(super) insert: Insert,
    pub(super) walk_loaded: WalkLoaded,
    pub(super) relink: Relink,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    BuiltIn,
    Game,
    /// Only old saves have it, and a migration takes it away.
    Old,
}

/// What is known of a component that was registered as a relationship.
#[derive(Clone, Copy)]
pub(super) struct Related {
    pub(super) sources: fn(&World, Entity) -> Vec<Entity>,
    pub(super) remove: fn(&mut EntityWorldMut<'_>),
    /// Keeps the targets of these sources from being removed when they become empty, until the result is called.
    pub(super) hold_targets: fn(&mut World, &[Entity]) -> Release,
    /// Whether the sources are despawned with their target.
    pub(super) is_linked: bool,
    /// The other side, if it holds nothing but its sources.
    pub(super) plain_target: Option<TypeId>,
}

impl SavedComponent {
    pub(super) fn of<T: Component, S: Storing<T>>(name: &str, role: Role) -> Self {
        Self {
            name: name.into(),
            type_id: TypeId::of::<T>(),
            role,
            related: None,
            register: World::register_component::<T>,
            lend: lend::<T, S>,
            insert: |world, loaded, name, entities| {
                if let Some(rows) = loaded.remove::<Rows<Entity, T, S>>(name) {
                    insert(world, rows.0, entities);
                }
            },
            walk_loaded: |loaded, name, visit| {
                for (position, value) in
                    loaded.get_mut::<Rows<Entity, T, S>>(name).into_iter().flat_map(|rows| &mut rows.0)
                {
                    visit(*position, &mut |walker| S::Codec::walk(value, walker));
                }
            },
            relink: |world, entity, walker| {
                let relink = |value: &mut T| walker.run(&mut |walker| S::Codec::walk(value, walker));
                // The entity may have gone since the load.
                let _ = world.modify_component(entity, relink);
            },
        }
    }

    pub(super) fn lent_by(self, lend: Lend) -> Self {
        Self { lend, ..self }
    }

    pub(super) fn relationship<R: Relationship + Save + Load>(name: &str, role: Role) -> Self {
        let is_plain = size_of::<R::RelationshipTarget>() == size_of::<Sources<R>>();
        let related = Related {
            sources: |world, target| sources::<R>(world, target).collect(),
            remove: |source| _ = source.remove::<R>(),
            hold_targets: hold_targets::<R>,
            is_linked: R::RelationshipTarget::LINKED_SPAWN,
            plain_target: is_plain.then(TypeId::of::<R::RelationshipTarget>),
        };
        let (lend, insert) = (lend_relationship::<R>, insert_relationship::<R>);
        Self { related: Some(related), lend, insert, ..Self::of::<R, Direct>(name, role) }
    }
}

/// When a component is inserted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Turn {
    /// First, so that the game's observers find an entity in its place.
    BuiltIn,
    /// By how many components it requires. A required one then comes first, and is never inserted as its default.
    Game { requires: usize, side: Side },
    /// Last, since it hides its entity from the queries of observers.
    Disabling,
}

/// Orders the two sides of a relationship, if both are registered.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Side {
    /// Also a source that was registered as a plain component. The saved target then replaces the one that it builds.
    Alone,
    Target,
    /// It fills the saved target's collection anew.
    Source,
}

pub(super) fn in_turns<'c>(world: &mut World, components: &'c [SavedComponent]) -> Vec<(Turn, &'c SavedComponent)> {
    let ids: Vec<_> = components.iter().map(|component| (component.register)(world)).collect();
    let requires = |id| world.get_required_components_by_id(id).map_or(0, |required| required.iter_ids().count());
    let filters = world.get_resource::<DefaultQueryFilters>();
    let turn = |id: ComponentId, component: &SavedComponent| {
        if filters.is_some_and(|filters| filters.disabling_ids().any(|disabling| disabling == id)) {
            return Turn::Disabling;
        }
        let other = accessor(world, id).map(|accessor| accessor.counterpart_id()).filter(|other| ids.contains(other));
        let side = match other {
            _ if component.role == Role::BuiltIn => return Turn::BuiltIn,
            Some(_) if component.related.is_some() => Side::Source,
            Some(_) if is_target(world, id) => Side::Target,
            _ => Side::Alone,
        };
        Turn::Game { requires: requires(id).max(other.map_or(0, requires)), side }
    };
    let mut turns: Vec<_> =
        ids.iter().zip(components).map(|(&id, component)| (turn(id, component), component)).collect();
    turns.sort_by_key(|&(turn, component)| (turn, &component.name));
    turns
}

fn accessor(world: &World, id: ComponentId) -> Option<RelationshipAccessor> {
    world.components().get_info(id)?.relationship_accessor().copied()
}

fn is_target(world: &World, id: ComponentId) -> bool {
    matches!(accessor(world, id), Some(RelationshipAccessor::RelationshipTarget { .. }))
}

fn sources<R: Relationship>(world: &World, target: Entity) -> impl Iterator<Item = Entity> {
    world.get::<R::RelationshipTarget>(target).into_iter().flat_map(RelationshipTarget::iter)
}

/// Each target lists itself meanwhile, so that Bevy never sees it empty.
fn hold_targets<R: Relationship>(world: &mut World, leaving: &[Entity]) -> Release {
    let mut targets =
        super::in_order(leaving.iter().filter_map(|&source| Some(world.get::<R>(source)?.get())).collect());
    let leaving: EntityHashSet = leaving.iter().copied().collect();
    targets.retain(|&target| !leaving.contains(&target) && sources::<R>(world, target).all(|source| source != target));
    let change = move |world: &mut World, change: fn(&mut Sources<R>, Entity) -> bool| {
        for &target in &targets {
            if let Some(mut sources) = world.get_mut::<R::RelationshipTarget>(target) {
                change(sources.collection_mut_risky(), target);
            }
        }
    };
    change(world, Sources::<R>::add);
    Box::new(move |world| change(world, Sources::<R>::remove))
}

pub(super) fn lend<'a, T: Component, S: Storing<T>>(
    snapshot: Snapshot<'a>,
    name: &'a str,
    chosen: &Chosen<'a>,
) -> Snapshot<'a> {
    snapshot.with(name, LentRows::<_, S>::new(chosen.rows::<T>()))
}

/// The rows come in the order of each target's sources, which inserting them then rebuilds.
fn lend_relationship<'a, R: Relationship + Save + Load>(
    snapshot: Snapshot<'a>,
    name: &'a str,
    chosen: &Chosen<'a>,
) -> Snapshot<'a> {
    let mut ranks = vec![usize::MAX; chosen.entities.len()];
    let of_saved = chosen.rows::<R::RelationshipTarget>().flat_map(|(_, target)| target.iter());
    let of_named = chosen.outside.iter().flat_map(|&(_, target)| sources::<R>(chosen.world, target));
    for (rank, position) in of_saved.chain(of_named).filter_map(|source| chosen.position(source)).enumerate() {
        ranks[position as usize] = rank;
    }
    let mut rows: Vec<_> = chosen.rows::<R>().collect();
    rows.sort_by_key(|&(position, _)| ranks[position as usize]);
    snapshot.with(name, LentRows::<_, Direct>::new(rows))
}

/// Passes over an entity that one of the game's observers has despawned, and the rows that a disabled mod has for
/// one that is outside the save by now.
fn insert<T: Component>(world: &mut World, rows: Vec<(u32, T)>, entities: &[Entity]) {
    let rows = rows.into_iter().filter_map(|(position, value)| Some((*entities.get(position as usize)?, value)));
    let id = world.register_component::<T>();
    if !is_target(world, id) {
        let _ = world.try_insert_batch(rows);
        return;
    }
    // Sources build their target by commands, and replacing it would otherwise remove them.
    world.flush();
    for (entity, value) in rows {
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.insert_with_relationship_hook_mode(value, RelationshipHookMode::Skip);
        }
    }
}

fn insert_relationship<R: Relationship + Save + Load>(
    world: &mut World,
    loaded: &mut SyncSections,
    name: &str,
    entities: &[Entity],
) {
    let Some(mut rows) = loaded.remove::<Rows<Entity, R, Direct>>(name) else { return };
    forget_saved_sources::<R>(world, entities);
    rows.0.retain(|(_, relationship)| relationship.get() != Entity::PLACEHOLDER);
    insert(world, rows.0, entities);
    // The other side is built by commands.
    world.flush();
}

/// A target that was saved too lists sources that do not have their component yet, or were not saved.
fn forget_saved_sources<R: Relationship>(world: &mut World, entities: &[Entity]) {
    world.flush();
    if super::entities_with::<R::RelationshipTarget>(world).next().is_none() {
        return;
    }
    for &target in entities {
        let is_source = |&source: &Entity| world.get::<R>(source).is_some_and(|source| source.get() == target);
        let real: Vec<_> = sources::<R>(world, target).filter(is_source).collect();
        if let Some(mut target) = world.get_mut::<R::RelationshipTarget>(target) {
            target.collection_mut_risky().clear();
            target.collection_mut_risky().extend_from_iter(real);
        }
    }
}
