//! Which components, resources and states are saved, and under what names.

use std::any::{Any, TypeId, type_name};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use bevy_ecs::component::ComponentId;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use super::chosen::Lend;
use super::components::{Role, SavedComponent};
use super::names::Outside;
use super::resources::{SavedResource, StoredResource};
use super::stand_ins::Awaited;
use super::{StableName, hierarchy, names};
use crate::context::LoadReport;
use crate::error::{Error, Result};
use crate::optional::ecs::{Catalog, Direct, ROSTER, Rows, Storing};
use crate::sections::SyncSections;
use crate::{Load, Save};

pub(super) const CHILD_OF: &str = "bevy.child_of";

// These are written only by a world that uses them, and are no part of a game's lock file.
pub(super) const IDS: &str = "#ids";
pub(super) const LEVEL: &str = "#level";
const NAMES: &str = "#names";
pub(super) const OUTSIDE: &str = "#outside";

/// Runs between leaving the old states and entering the new ones.
pub(super) type Between = Box<dyn FnOnce(&mut World) + Send + Sync>;

/// Says whether the world is in a state that was asked for.
pub(super) type IsReached = Box<dyn Fn(&World) -> bool>;

type MakeState = Arc<dyn Fn(&mut World) -> Box<dyn Any> + Send + Sync>;

/// One state's type, as functions.
#[derive(Clone)]
pub(super) struct SavedState {
    pub(super) name: Arc<str>,
    /// Of the `State<S>`.
    pub(super) type_id: TypeId,
    /// Makes the `State<S>` for a save that predates it.
    pub(super) default: Option<MakeState>,
    pub(super) lend: Lend,
    /// Fails in the middle of a transition, where a load could not make one.
    pub(super) check: fn(&World) -> Result<()>,
    /// Asks for the loaded state, if that is another.
    pub(super) request: fn(&Self, &mut World, &mut SyncSections) -> Option<IsReached>,
    /// Makes the requested changes of every state.
    pub(super) transition: fn(&mut World, Between),
    /// Forgets any change that was asked for meanwhile.
    pub(super) settle: fn(&mut World),
}

/// Takes an old component from every entity that has it, and says whether any did.
type Migration = Arc<dyn Fn(&mut World) -> bool + Send + Sync>;

/// The registered types. A load has a copy, since the game's observers may use the registry.
#[derive(Clone, Default)]
pub(super) struct Kinds {
    pub(super) components: Vec<SavedComponent>,
    /// By name.
    pub(super) resources: Vec<SavedResource>,
    pub(super) states: Vec<SavedState>,
    pub(super) migrations: Vec<Migration>,
}

impl Kinds {
    /// One migration may insert what another takes, in whichever order they were registered.
    pub(super) fn migrate(&self, world: &mut World) {
        for _ in 0..self.migrations.len() {
            if self.migrations.iter().filter(|migrate| migrate(world)).count() == 0 {
                return;
            }
        }
    }
}

/// The resource that holds what [`SaveApp`](super::SaveApp) has registered.
#[derive(Resource)]
pub struct Registry {
    pub(super) catalog: Catalog,
    pub(super) kinds: Kinds,
    pub(super) rebuilt: BTreeSet<ComponentId>,
    pub(super) saves_ids: bool,
    /// The report of the load that began this game.
    pub(super) continued: Option<LoadReport>,
    /// From the last load of each level, by its filter.
    pub(super) unclaimed_of_levels: BTreeMap<TypeId, SyncSections>,
    pub(super) awaited: Awaited,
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
        self.unclaimed_of_levels.clear();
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

    /// What a loader has to claim for the wanted ones of the game's sections. It drops the others.
    pub(super) fn claims(world: &mut World, is_wanted: impl Fn(&str) -> bool) -> SyncSections {
        let registry = world.get_resource_or_init::<Self>();
        let mut claims = registry.sections().registrations(|name| name == ROSTER || is_wanted(name));
        let own = [
            claims.register::<Vec<u64>>(IDS),
            claims.register::<()>(LEVEL),
            claims.register::<Rows<Entity, StableName, Direct>>(NAMES),
            claims.register::<Rows<Entity, Outside, Direct>>(OUTSIDE),
        ];
        own.into_iter().collect::<Result<()>>().expect("a game cannot use these names");
        claims
    }

    pub(super) fn each_unclaimed(&mut self, visit: impl FnMut(&mut SyncSections)) {
        self.unclaimed_of_levels.values_mut().chain([&mut self.catalog.unclaimed]).for_each(visit);
    }

    /// Says whether the component is new.
    pub(super) fn add_component<T: Component, S: Storing<T>>(&mut self, component: SavedComponent) -> Result<bool> {
        if TypeId::of::<T>() == TypeId::of::<StableName>() {
            return Err(Error::invalid("`StableName` is already saved; do not register it"));
        }
        let is_new = self.catalog.register::<T, Rows<Entity, T, S>>(&component.name)?;
        self.kinds.components.extend(is_new.then_some(component));
        Ok(is_new)
    }

    /// The section holds the resource as a `T`.
    pub(super) fn add_resource<R: Resource, T: Save + Load + Send + Sync>(
        &mut self,
        resource: SavedResource,
    ) -> Result<()> {
        if self.catalog.register::<R, StoredResource<T>>(&resource.name)? {
            let index = self.kinds.resources.partition_point(|other| other.name < resource.name);
            self.kinds.resources.insert(index, resource);
        }
        Ok(())
    }

    pub(super) fn set_default<R: Resource>(
        &mut self,
        make: impl Fn(&mut World) -> R + Send + Sync + 'static,
    ) -> Result<()> {
        if let Some(state) = self.kinds.states.iter_mut().find(|state| state.type_id == TypeId::of::<R>()) {
            state.default = Some(Arc::new(move |world| Box::new(make(world))));
            return Ok(());
        }
        let resource = self.kinds.resources.iter_mut().find(|resource| resource.type_id == TypeId::of::<R>());
        let unknown =
            || Error::invalid(format_args!("`{}` is not saved; call `save_resource` first", type_name::<R>()));
        resource.ok_or_else(unknown)?.default = Some(Arc::new(move |world| {
            let resource = make(world);
            world.insert_resource(resource);
        }));
        Ok(())
    }
}

/// Saves `Name`, `Transform`, `ChildOf`, `Disabled` and `StableName`.
impl Default for Registry {
    fn default() -> Self {
        fn built_in<T: Component + Save + Load>(name: &str) -> SavedComponent {
            SavedComponent::of::<T, Direct>(name, Role::BuiltIn)
        }
        let mut registry = Self {
            catalog: Catalog::new::<Entity>(),
            kinds: Kinds::default(),
            rebuilt: BTreeSet::new(),
            saves_ids: false,
            continued: None,
            unclaimed_of_levels: BTreeMap::new(),
            awaited: Awaited::default(),
        };
        let transform = built_in::<Transform>("bevy.transform").lent_by(hierarchy::lend_transforms);
        let added = [
            registry.add_component::<Disabled, Direct>(built_in::<Disabled>("bevy.disabled")),
            registry.add_component::<Name, Direct>(built_in::<Name>("bevy.name")),
            registry.add_component::<Transform, Direct>(transform),
            registry.add_component::<ChildOf, Direct>(SavedComponent::relationship::<ChildOf>(CHILD_OF, Role::BuiltIn)),
        ];
        added.into_iter().collect::<Result<Vec<_>>>().expect("the names and the types differ");
        registry.kinds.components.push(built_in::<StableName>(NAMES).lent_by(names::lend_names));
        registry
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.catalog.registered.names()).finish()
    }
}
