//! A registered resource: how it is borrowed for a save, and set by a load.

use std::any::TypeId;
use std::sync::Arc;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;

use super::Snapshot;
use super::chosen::{Chosen, Lend};
use super::components::{Relink, Walk};
use crate::impls::store_as::LoadAs;
use crate::optional::ecs::{Direct, Storing};
use crate::sections::{Stored, SyncSections, borrowed};
use crate::{Load, Save};

/// A resource's section, which tells one that the world lacked from one that the save predates.
#[derive(Save, Load)]
#[save(crate = crate)]
pub(super) enum StoredResource<T> {
    Absent,
    Present(T),
}

type WalkLoaded = fn(&mut SyncSections, &str, &mut dyn FnMut(Walk<'_>));
type Change = Arc<dyn Fn(&mut World) + Send + Sync>;

/// One resource's type, as functions.
#[derive(Clone)]
pub(super) struct SavedResource {
    pub(super) name: Arc<str>,
    pub(super) type_id: TypeId,
    /// Inserts the value for a save that predates the resource.
    pub(super) default: Option<Change>,
    pub(super) lend: Lend,
    /// Moves the loaded value into the world.
    set: fn(&mut World, &mut SyncSections, &str),
    changed_at: fn(&World) -> Option<Tick>,
    pub(super) walk_loaded: WalkLoaded,
    pub(super) relink: Relink,
}

impl SavedResource {
    pub(super) fn direct<R: Resource + Save + Load>(name: &str) -> Self {
        Self::of::<R, Direct, R>(name, |world, loaded, name| set(world, loaded.remove(name), |resource: R| resource))
    }

    pub(super) fn through<R: Resource, S: Storing<R>>(name: &str) -> Self {
        let unwrap = |world: &mut World, loaded: &mut SyncSections, name: &str| {
            set(world, loaded.remove(name), |stored: Stored<R, S>| stored.0);
        };
        Self::of::<R, S, Stored<R, S>>(name, unwrap)
    }

    /// The section holds the resource as a `T`.
    fn of<R: Resource, S: Storing<R>, T: Load>(name: &str, set: fn(&mut World, &mut SyncSections, &str)) -> Self {
        Self {
            name: name.into(),
            type_id: TypeId::of::<R>(),
            default: None,
            lend: lend::<R, S>,
            set,
            changed_at: |world| Some(world.get_resource_change_ticks::<R>()?.changed),
            walk_loaded: |loaded, name, visit| {
                if let Some(StoredResource::<T>::Present(value)) = loaded.get_mut(name) {
                    visit(&mut |walker| value.__walk(walker));
                }
            },
            relink: |world, _, walker| {
                let _ = world.modify_resource(|value: &mut R| walker.run(&mut |walker| S::Codec::walk(value, walker)));
            },
        }
    }
}

pub(super) fn lend<'a, R: Resource, S: Storing<R>>(
    snapshot: Snapshot<'a>,
    name: &'a str,
    chosen: &Chosen<'a>,
) -> Snapshot<'a> {
    let resource = chosen.world.get_resource::<R>().map(borrowed::<R, S>);
    snapshot.with(name, resource.map_or(StoredResource::Absent, StoredResource::Present))
}

fn set<T, R: Resource>(world: &mut World, stored: Option<StoredResource<T>>, unwrap: fn(T) -> R) {
    match stored {
        Some(StoredResource::Present(resource)) => world.insert_resource(unwrap(resource)),
        Some(StoredResource::Absent) | None => drop(world.remove_resource::<R>()),
    }
}

/// A resource that has its saved value, for as long as its change tick stays the same.
pub(super) struct Stamp<'r>(pub(super) &'r SavedResource, Option<Tick>);

impl Stamp<'_> {
    pub(super) fn is_stale(&self, world: &World) -> bool {
        (self.0.changed_at)(world) != self.1
    }
}

/// Gives each resource its loaded value, or else its default.
pub(super) fn set_all<'r>(
    world: &mut World,
    resources: impl IntoIterator<Item = &'r SavedResource>,
    loaded: &mut SyncSections,
) -> Vec<Stamp<'r>> {
    let mut stamps = Vec::new();
    for resource in resources {
        if loaded.has_value(&resource.name) {
            (resource.set)(world, loaded, &resource.name);
            stamps.push(Stamp(resource, (resource.changed_at)(world)));
            world.increment_change_tick();
        } else if let Some(insert_default) = &resource.default {
            insert_default(world);
        }
        world.flush();
    }
    stamps
}
