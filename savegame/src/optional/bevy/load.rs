//! Loading a world: everything that can fail, on any thread, and only then the changes.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex};

use bevy_ecs::prelude::*;
use bevy_ecs::relationship::Relationship;

use super::registry::{CHILD_OF, StoredResource};
use super::save::{own_ancestor, persistent};
use super::{Persist, Registry, in_order};
use crate::context::LoadReport;
use crate::engine::{Load, Save};
use crate::error::{Error, Result};
use crate::file::{Lending, Loader};
use crate::optional::ecs::{Direct, Rows, Storing, drop_unclaimed, take_entities};
use crate::references::Allocator;
use crate::sections::{Stored, SyncSections};
use crate::storage::lock;

/// What a load does with the entities that are already there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Despawns those that have [`Persist`], with their children, and sets the saved resources.
    Replace,
    /// Leaves them, and the resources, as for a prefab.
    Beside,
}

/// What a load has put in a world.
#[derive(Debug)]
#[non_exhaustive]
pub struct Spawned {
    /// The new entities.
    pub entities: Vec<Entity>,
    /// What the load migrated, dropped or cleared.
    pub report: LoadReport,
}

/// Loads a save into the world. The [module](super) has an example.
///
/// # Errors
///
/// Any error of the loader, or `Mismatch` if the save is not of an ECS world. The world is left as it was.
pub fn load(world: &mut World, mode: Mode, loader: &mut Loader, bytes: &[u8]) -> Result<Spawned> {
    Lending::to(world).load(mode, loader, bytes)
}

impl Lending<'_, &mut World> {
    /// Does [`bevy_0_20::load`](load).
    pub fn load(&mut self, mode: Mode, loader: &mut Loader, bytes: &[u8]) -> Result<Spawned> {
        let incoming = Incoming::prepare(self.to, mode, loader);
        incoming.finish(self.to, loader.load_bytes(bytes, &self.loans))
    }
}

/// A load that has begun, and the ids that are set aside for it.
pub(super) struct Incoming {
    mode: Mode,
    reserved: Arc<Mutex<Vec<Entity>>>,
}

impl Incoming {
    pub(super) fn prepare(world: &mut World, mode: Mode, loader: &mut Loader) -> Self {
        let reserved = Arc::new(Mutex::new(Vec::new()));
        let (ids, shared) = (world.entity_allocator().build_remote_allocator(), Arc::clone(&reserved));
        // A slot that falls back to a backup asks again.
        let allocator = Allocator::new(move |count| {
            let mut reserved = lock(&shared);
            let more = count.saturating_sub(reserved.len());
            reserved.extend((0..more).map(|_| ids.alloc()));
            in_order(reserved[..count].to_vec())
        });
        world.get_resource_or_init::<Registry>().catalog.prepare(loader, allocator);
        Self { mode, reserved }
    }

    pub(super) fn finish(self, world: &mut World, loaded: Result<(SyncSections, LoadReport)>) -> Result<Spawned> {
        let checked = loaded.and_then(|(mut sections, report)| {
            let entities = take_entities::<Entity>(&mut sections)?;
            check_hierarchy(&sections, &entities)?;
            Ok((sections, Spawned { entities, report }))
        });
        let reserved = std::mem::take(&mut *lock(&self.reserved));
        let used = checked.as_ref().map_or(0, |(_, spawned)| spawned.entities.len());
        world.entity_allocator_mut().free_many(&reserved[used..]);
        let (sections, mut spawned) = checked?;
        apply(world, self.mode, sections, &mut spawned);
        Ok(spawned)
    }
}

fn check_hierarchy(sections: &SyncSections, entities: &[Entity]) -> Result<()> {
    let position = |entity| entities.binary_search_by_key(&Reverse(entity), |&entity| Reverse(entity)).ok();
    let rows = sections.get::<Rows<Entity, ChildOf, Direct>>(CHILD_OF).into_iter().flat_map(|rows| &rows.0);
    match own_ancestor(entities.len(), rows.filter_map(|(child, of)| Some((*child, position(of.0)? as u32)))) {
        Some(_) => Err(Error::damaged("an entity is its own ancestor").in_field(CHILD_OF)),
        None => Ok(()),
    }
}

fn apply(world: &mut World, mode: Mode, mut loaded: SyncSections, spawned: &mut Spawned) {
    let mut registry = world.get_resource_or_init::<Registry>();
    let mut sections = registry.all.clone();
    if mode == Mode::Replace {
        registry.catalog.unclaimed = loaded.take_unclaimed();
        registry.continued = Some(spawned.report.clone());
        for entity in persistent(world).collect::<Vec<_>>() {
            // It may have gone with its parent.
            let _ = world.try_despawn(entity);
        }
    } else {
        drop_unclaimed(&mut loaded, &mut spawned.report);
        sections.retain(|section| !section.is_resource);
    }
    // All exist before any hook can follow a reference to one.
    for &entity in &spawned.entities {
        world.spawn_at(entity, Persist).expect("the id was reserved for this load");
    }
    sections.sort_by_cached_key(|section| ((section.turn)(world), Arc::clone(&section.name)));
    for section in sections {
        (section.insert)(world, &mut loaded, &section.name, &spawned.entities);
    }
    world.flush();
}

fn insert<T: Component>(world: &mut World, rows: Vec<(u32, T)>, entities: &[Entity]) {
    // This passes over an entity that one of the game's observers has despawned.
    let _ = world.try_insert_batch(rows.into_iter().map(|(position, value)| (entities[position as usize], value)));
}

pub(super) fn component<T: Component, S: Storing<T>>(
    world: &mut World,
    loaded: &mut SyncSections,
    name: &str,
    entities: &[Entity],
) {
    if let Some(rows) = loaded.remove::<Rows<Entity, T, S>>(name) {
        insert(world, rows.0, entities);
    }
}

pub(super) fn relationship<R: Relationship + Save + Load>(
    world: &mut World,
    loaded: &mut SyncSections,
    name: &str,
    entities: &[Entity],
) {
    if let Some(mut rows) = loaded.remove::<Rows<Entity, R, Direct>>(name) {
        rows.0.retain(|(_, relationship)| relationship.get() != Entity::PLACEHOLDER);
        insert(world, rows.0, entities);
        // The other side is built by commands.
        world.flush();
    }
}

pub(super) fn resource<R: Resource>(world: &mut World, loaded: &mut SyncSections, name: &str, _: &[Entity]) {
    set_resource(world, loaded.remove(name), |resource: R| resource);
}

pub(super) fn resource_through<R: Resource, S: Storing<R>>(
    world: &mut World,
    loaded: &mut SyncSections,
    name: &str,
    _: &[Entity],
) {
    set_resource(world, loaded.remove(name), |stored: Stored<R, S>| stored.0);
}

fn set_resource<T, R: Resource>(world: &mut World, stored: Option<StoredResource<T>>, unwrap: fn(T) -> R) {
    world.flush();
    match stored {
        Some(StoredResource::Present(resource)) => world.insert_resource(unwrap(resource)),
        Some(StoredResource::Absent) => drop(world.remove_resource::<R>()),
        None => {}
    }
}
