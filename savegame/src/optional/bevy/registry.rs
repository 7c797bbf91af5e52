//! Which components and resources are saved, and under what names.

use std::fmt;
use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::Relationship;
use bevy_ecs::resource::IsResource;
use bevy_transform::components::Transform;

use super::save::Chosen;
use super::{Snapshot, load, save};
use crate::context::LoadReport;
use crate::error::{Error, Result};
use crate::impls::adapter::Adapter;
use crate::optional::ecs::{Catalog, Direct, Rows, Storing, Through};
use crate::sections::{Stored, SyncSections};
use crate::{Load, Save};

pub(super) const CHILD_OF: &str = "bevy.child_of";

/// A resource's section, which tells one that the world lacked from one that the save predates.
#[derive(Save, Load)]
#[save(crate = crate)]
pub(super) enum StoredResource<T> {
    Absent,
    Present(T),
}

/// When a section is inserted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Turn {
    /// First, so that the game's observers find an entity in its place.
    BuiltIn,
    /// By how many components it requires. A required one then comes first, and is never inserted as its default.
    Component(usize),
    /// Last, so that whatever observers do to a resource, it ends as it was saved.
    Resource,
}

/// One section's type, as functions.
#[derive(Clone)]
pub(super) struct Registered {
    pub(super) name: Arc<str>,
    pub(super) is_resource: bool,
    pub(super) turn: fn(&mut World) -> Turn,
    pub(super) lend: Lend,
    pub(super) insert: Insert,
}

type Lend = for<'a> fn(Snapshot<'a>, &'a str, &Chosen<'a>) -> Snapshot<'a>;
type Insert = fn(&mut World, &mut SyncSections, &str, &[Entity]);

fn component_turn<T: Component>(world: &mut World) -> Turn {
    let id = world.register_component::<T>();
    Turn::Component(world.get_required_components_by_id(id).map_or(0, |required| required.iter_ids().count()))
}

/// The resource that holds what [`SaveApp`] has registered.
#[derive(Resource)]
pub struct Registry {
    pub(super) catalog: Catalog,
    pub(super) all: Vec<Registered>,
    /// The report of the load that began this game.
    pub(super) continued: Option<LoadReport>,
}

impl Registry {
    /// Every registered section, to make a lock file of.
    pub fn sections(&self) -> &SyncSections {
        &self.catalog.registered
    }

    /// Forgets the sections and the content migrations that the last load did not know, as a new game must.
    pub fn discard_unclaimed(&mut self) {
        self.continued = None;
        self.catalog.unclaimed.take_unclaimed();
    }

    /// Loads an old save's component or resource `old` as `new`.
    ///
    /// # Errors
    ///
    /// As [`Sections::renamed`](crate::Sections::renamed), and if a name is reserved.
    pub fn renamed(&mut self, old: &str, new: &str) -> Result<&mut Self> {
        self.catalog.renamed(old, new).map(|()| self)
    }

    /// Drops an old save's component or resource of this name.
    ///
    /// # Errors
    ///
    /// As [`Sections::retire`](crate::Sections::retire), and if the name is reserved.
    pub fn retire(&mut self, name: &str) -> Result<&mut Self> {
        self.catalog.retire(name).map(|()| self)
    }

    pub(super) fn of(world: &World) -> Result<&Self> {
        let fix = "register a component, add the `SavePlugin`, or call `init_resource::<Registry>()`";
        world.get_resource().ok_or_else(|| Error::invalid(format_args!("this world has no `Registry`; {fix}")))
    }

    fn add<T: Component, S: Storing<T>>(&mut self, name: &str, lend: Lend, insert: Insert) -> Result<()> {
        if self.catalog.register::<T, Rows<Entity, T, S>>(name)? {
            self.all.push(Registered {
                name: name.into(),
                is_resource: false,
                turn: component_turn::<T>,
                lend,
                insert,
            });
        }
        Ok(())
    }

    fn component<T: Component, S: Storing<T>>(&mut self, name: &str) -> Result<()> {
        self.add::<T, S>(name, save::component::<T, S>, load::component::<T, S>)
    }

    fn relationship<R: Relationship + Save + Load>(&mut self, name: &str) -> Result<()> {
        self.add::<R, Direct>(name, save::relationship::<R>, load::relationship::<R>)
    }

    fn component_through<T: Component, S: Storing<T>>(&mut self, name: &str, _: S) -> Result<()> {
        self.component::<T, S>(name)
    }

    fn resource<R: Resource + Save + Load>(&mut self, name: &str) -> Result<()> {
        self.add_resource::<R, R>(name, save::resource::<R, Direct>, load::resource::<R>)
    }

    fn resource_through<R: Resource, S: Storing<R>>(&mut self, name: &str, _: S) -> Result<()> {
        self.add_resource::<R, Stored<R, S>>(name, save::resource::<R, S>, load::resource_through::<R, S>)
    }

    /// The section holds the resource as a `T`.
    fn add_resource<R: Resource, T: Save + Load + Send + Sync>(
        &mut self,
        name: &str,
        lend: Lend,
        insert: Insert,
    ) -> Result<()> {
        if self.catalog.register::<R, StoredResource<T>>(name)? {
            self.all.push(Registered { name: name.into(), is_resource: true, turn: |_| Turn::Resource, lend, insert });
        }
        Ok(())
    }
}

/// Saves `Name`, `Transform`, `ChildOf` and `Disabled`.
impl Default for Registry {
    fn default() -> Self {
        let mut registry = Self { catalog: Catalog::new::<Entity>(), all: Vec::new(), continued: None };
        let registered = [
            registry.component::<Disabled, Direct>("bevy.disabled"),
            registry.component::<Name, Direct>("bevy.name"),
            registry.component::<Transform, Direct>("bevy.transform"),
            registry.relationship::<ChildOf>(CHILD_OF),
        ];
        registered.into_iter().collect::<Result<()>>().expect("the names and the types differ");
        registry.all.iter_mut().for_each(|built_in| built_in.turn = |_| Turn::BuiltIn);
        registry
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.catalog.registered.names()).finish()
    }
}

mod sealed {
    pub trait Sealed {
        fn world_to_save(&mut self) -> &mut super::World;
    }

    impl Sealed for super::App {
        fn world_to_save(&mut self) -> &mut super::World {
            self.world_mut()
        }
    }

    impl Sealed for super::World {
        fn world_to_save(&mut self) -> &mut super::World {
            self
        }
    }
}

#[track_caller]
fn register<A: SaveApp + ?Sized>(app: &mut A, add: impl FnOnce(&mut Registry) -> Result<()>) -> &mut A {
    if let Err(error) = add(&mut app.world_to_save().get_resource_or_init::<Registry>()) {
        panic!("{error}");
    }
    app
}

/// A resource is a component too, but of an entity that is never saved.
#[track_caller]
fn refuse_resource<T: Component>(world: &mut World) {
    let (id, marker) = (world.register_component::<T>(), world.register_component::<IsResource>());
    let required = world.get_required_components_by_id(id);
    let is_resource = required.is_some_and(|required| required.iter_ids().any(|id| id == marker));
    assert!(!is_resource, "`{}` is a resource; register it with `save_resource`", std::any::type_name::<T>());
}

/// Registers what an `App` or a `World` saves, each under a name of its own.
///
/// The [module](super) has an example.
///
/// # Panics
///
/// Each method panics if the name has another type, or the type another name, or if a name is both registered and
/// renamed or retired. Those for components panic if the type is a resource.
pub trait SaveApp: sealed::Sealed {
    /// Saves a component of each entity that has [`Persist`](super::Persist).
    #[track_caller]
    fn save_component<T: Component + Save + Load>(&mut self, name: &str) -> &mut Self {
        refuse_resource::<T>(self.world_to_save());
        register(self, |registry| registry.component::<T, Direct>(name))
    }

    /// Saves another crate's component, through an adapter.
    #[track_caller]
    fn save_component_with<T: Component, A: Adapter<T> + 'static>(&mut self, name: &str) -> &mut Self {
        refuse_resource::<T>(self.world_to_save());
        register(self, |registry| registry.component::<T, Through<A>>(name))
    }

    /// Saves another crate's component through any [`adapter!`](crate::adapter), such as `Serde` or `As<P>`.
    #[track_caller]
    fn save_component_through<T: Component>(&mut self, name: &str, adapter: impl Storing<T>) -> &mut Self {
        refuse_resource::<T>(self.world_to_save());
        register(self, |registry| registry.component_through(name, adapter))
    }

    /// Saves a relationship, and the order of each target's sources. Do not register its other side.
    #[track_caller]
    fn save_relationship<R: Relationship + Save + Load>(&mut self, name: &str) -> &mut Self {
        register(self, |registry| registry.relationship::<R>(name))
    }

    /// Saves a resource, or that the world lacks it.
    #[track_caller]
    fn save_resource<R: Resource + Save + Load>(&mut self, name: &str) -> &mut Self {
        register(self, |registry| registry.resource::<R>(name))
    }

    /// Saves another crate's resource through an [`adapter!`](crate::adapter).
    #[track_caller]
    fn save_resource_through<R: Resource>(&mut self, name: &str, adapter: impl Storing<R>) -> &mut Self {
        register(self, |registry| registry.resource_through(name, adapter))
    }

    /// Does [`Registry::renamed`].
    #[track_caller]
    fn renamed_section(&mut self, old: &str, new: &str) -> &mut Self {
        register(self, |registry| registry.renamed(old, new).map(drop))
    }

    /// Does [`Registry::retire`].
    #[track_caller]
    fn retire_section(&mut self, name: &str) -> &mut Self {
        register(self, |registry| registry.retire(name).map(drop))
    }
}

impl SaveApp for App {}
impl SaveApp for World {}
