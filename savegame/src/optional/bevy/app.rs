//! The calls that register what a game saves.

use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::Relationship;
use bevy_ecs::resource::IsResource;

use super::components::{Role, SavedComponent};
#[cfg(feature = "serde")]
use super::mapped::{BySerde, Mapping};
#[cfg(feature = "bevy_reflect-0_20")]
use super::reflect::{self, ByReflection};
use super::resources::SavedResource;
use super::{Registry, entities_with, in_order};
use crate::error::Result;
use crate::impls::adapter::Adapter;
use crate::optional::ecs::{Direct, Storing, Through};
use crate::sections::Stored;
use crate::{Load, Save};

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
fn register<A: SaveApp + ?Sized, T>(app: &mut A, add: impl FnOnce(&mut Registry) -> Result<T>) -> &mut A {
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

#[track_caller]
fn component<'a, A: SaveApp + ?Sized, T: Component, S: Storing<T>>(app: &'a mut A, name: &str, _: S) -> &'a mut A {
    refuse_resource::<T>(app.world_to_save());
    register(app, |registry| registry.add_component::<T, S>(SavedComponent::of::<T, S>(name, Role::Game)))
}

#[track_caller]
fn resource<'a, A: SaveApp + ?Sized, R: Resource, S: Storing<R>>(app: &'a mut A, name: &str, _: S) -> &'a mut A {
    register(app, |registry| registry.add_resource::<R, Stored<R, S>>(SavedResource::through::<R, S>(name)))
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
        component::<_, T, _>(self, name, Direct::by(()))
    }

    /// Saves another crate's component, through an adapter.
    #[track_caller]
    fn save_component_with<T: Component, A: Adapter<T> + 'static>(&mut self, name: &str) -> &mut Self {
        component::<_, T, _>(self, name, Through::<A>::by(()))
    }

    /// Saves another crate's component through any [`adapter!`](crate::adapter), such as `As<P>`.
    ///
    /// `adapter!(Serde)` does not map entities. `save_component_serde` does.
    #[track_caller]
    fn save_component_through<T: Component>(&mut self, name: &str, adapter: impl Storing<T>) -> &mut Self {
        component::<_, T, _>(self, name, adapter)
    }

    /// Saves another crate's component through serde. Its entities are mapped by `Component::map_entities`, which
    /// visits the fields that have `#[entities]`.
    #[cfg(feature = "serde")]
    #[track_caller]
    fn save_component_serde<T>(&mut self, name: &str) -> &mut Self
    where
        T: Component + Clone + serde::Serialize + serde::de::DeserializeOwned,
    {
        component::<_, T, _>(self, name, Mapping::<BySerde>::by(()))
    }

    /// Does the same for a component that has only `Reflect`, and adds its type to the `AppTypeRegistry`.
    #[cfg(feature = "bevy_reflect-0_20")]
    #[track_caller]
    fn save_component_reflect<T>(&mut self, name: &str) -> &mut Self
    where
        T: Component + bevy_reflect::FromReflect + bevy_reflect::GetTypeRegistration,
    {
        refuse_resource::<T>(self.world_to_save());
        reflect::register_type::<T>(self.world_to_save());
        let component = SavedComponent::of::<T, Mapping<ByReflection>>(name, Role::Game);
        let component = component.lent_by(reflect::lend_component::<T>);
        register(self, |registry| registry.add_component::<T, Mapping<ByReflection>>(component))
    }

    /// Saves a relationship, and the order of each target's sources. If the other side has fields of its own,
    /// register that as a component too.
    #[track_caller]
    fn save_relationship<R: Relationship + Save + Load>(&mut self, name: &str) -> &mut Self {
        let relationship = SavedComponent::relationship::<R>(name, Role::Game);
        register(self, |registry| registry.add_component::<R, Direct>(relationship))
    }

    /// Saves a resource, or that the world lacks it.
    #[track_caller]
    fn save_resource<R: Resource + Save + Load>(&mut self, name: &str) -> &mut Self {
        register(self, |registry| registry.add_resource::<R, R>(SavedResource::direct::<R>(name)))
    }

    /// Saves another crate's resource through an [`adapter!`](crate::adapter).
    #[track_caller]
    fn save_resource_through<R: Resource>(&mut self, name: &str, adapter: impl Storing<R>) -> &mut Self {
        resource::<_, R, _>(self, name, adapter)
    }

    /// Does [`save_component_serde`](Self::save_component_serde) for a resource. Deriving `MapEntities` lets its fields have
    /// `#[entities]`.
    #[cfg(feature = "serde")]
    #[track_caller]
    fn save_resource_serde<R>(&mut self, name: &str) -> &mut Self
    where
        R: Resource + Clone + serde::Serialize + serde::de::DeserializeOwned,
    {
        resource::<_, R, _>(self, name, Mapping::<BySerde>::by(()))
    }

    /// Does [`save_component_reflect`](Self::save_component_reflect) for a resource.
    #[cfg(feature = "bevy_reflect-0_20")]
    #[track_caller]
    fn save_resource_reflect<R>(&mut self, name: &str) -> &mut Self
    where
        R: Resource + bevy_reflect::FromReflect + bevy_reflect::GetTypeRegistration,
    {
        reflect::register_type::<R>(self.world_to_save());
        let mut resource = SavedResource::through::<R, Mapping<ByReflection>>(name);
        resource.lend = reflect::lend_resource::<R>;
        register(self, |registry| registry.add_resource::<R, Stored<R, Mapping<ByReflection>>>(resource))
    }

    /// Gives a registered resource its value for the saves that predate it. Without one, such a save keeps the running
    /// game's value, and lists it in [`LoadReport::inherited`](crate::LoadReport::inherited).
    ///
    /// `R::from_world` gives its default. For a state, return a `State<S>`.
    #[track_caller]
    fn resource_default<R: Resource>(&mut self, make: impl Fn(&mut World) -> R + Send + Sync + 'static) -> &mut Self {
        register(self, |registry| registry.set_default(make))
    }

    /// Saves a state or a sub-state, and the `DespawnOnExit<S>` of each saved entity as `NAME.despawn_on_exit`.
    ///
    /// A load makes the transition before it spawns anything, so `DespawnOnExit` does not undo it. A save that is made
    /// in `OnExit` has the state that is being left.
    #[cfg(feature = "bevy_state-0_20")]
    #[track_caller]
    fn save_state<S: bevy_state::state::FreelyMutableState + Save + Load>(&mut self, name: &str) -> &mut Self {
        super::states::watch::<S>(self.world_to_save());
        register(self, |registry| super::states::add::<S>(registry, name))
            .save_component::<bevy_state::state_scoped::DespawnOnExit<S>>(&format!("{name}.despawn_on_exit"))
    }

    /// Saves each entity's id, so that [`Spawned::entity_map`](super::Spawned::entity_map) can tell what it became.
    /// Equal worlds with other ids then have other digests.
    fn save_entity_ids(&mut self) -> &mut Self {
        self.world_to_save().get_resource_or_init::<Registry>().saves_ids = true;
        self
    }

    /// Loads a component that only old saves have, and gives it to `migrate` with its entity.
    ///
    /// Migrations run when the entity has all its other components. One may insert the `Old` of another.
    ///
    /// ```
    /// use bevy_ecs::prelude::*;
    /// use savegame::bevy_0_20::SaveApp;
    /// use savegame::{Load, Save};
    ///
    /// #[derive(Component, Save, Load)]
    /// struct Stats { health: u32, mana: u32 }
    /// # #[derive(Component)] struct Health(u32);
    /// # #[derive(Component)] struct Mana(u32);
    ///
    /// World::new().migrate_component("stats", |old: Stats, entity| {
    ///     entity.insert((Health(old.health), Mana(old.mana)));
    /// });
    /// ```
    #[track_caller]
    fn migrate_component<Old: Component + Save + Load>(
        &mut self,
        name: &str,
        migrate: impl Fn(Old, &mut EntityWorldMut<'_>) + Send + Sync + 'static,
    ) -> &mut Self {
        let migrate_all = move |world: &mut World| {
            let entities = in_order(entities_with::<Old>(world).collect());
            for &entity in &entities {
                let Ok(mut entity) = world.get_entity_mut(entity) else { continue };
                entity.take::<Old>().into_iter().for_each(|old| migrate(old, &mut entity));
            }
            world.flush();
            !entities.is_empty()
        };
        refuse_resource::<Old>(self.world_to_save());
        let old = SavedComponent::of::<Old, Direct>(name, Role::Old).lent_by(|snapshot, _, _| snapshot);
        register(self, |registry| {
            let is_known = |known: &SavedComponent| known.name == old.name && known.role != Role::Old;
            if registry.kinds.components.iter().any(is_known) {
                return Err(crate::Error::invalid(format_args!(
                    "`{name}` is both saved and migrated; keep one of the two"
                )));
            }
            registry.add_component::<Old, Direct>(old)?;
            registry.kinds.migrations.push(Arc::new(migrate_all));
            Ok(())
        })
    }

    /// Does [`Registry::renamed`].
    #[track_caller]
    fn renamed(&mut self, old: &str, new: &str) -> &mut Self {
        register(self, |registry| registry.renamed(old, new).map(drop))
    }

    /// Does [`Registry::retire`].
    #[track_caller]
    fn retire(&mut self, name: &str) -> &mut Self {
        register(self, |registry| registry.retire(name).map(drop))
    }

    /// Tells [`unregistered`](super::unregistered) that the game rebuilds these components, and those that they require.
    fn rebuilt<B: Bundle>(&mut self) -> &mut Self {
        let world = self.world_to_save();
        let ids = world.register_bundle::<B>().contributed_components().to_vec();
        world.get_resource_or_init::<Registry>().rebuilt.extend(ids);
        self
    }
}

impl SaveApp for App {}
impl SaveApp for World {}
