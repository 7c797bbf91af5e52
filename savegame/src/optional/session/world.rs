//! A session's entities, components and resources.

use std::any::{Any, type_name};
use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use super::registry::{Registry, Role};
use super::store::{Store, cast};
use crate::error::Result;
use crate::references::{Arena, Targeter};
use crate::sections::SyncSections;
use crate::{Load, Save};

/// An entity of a [`World`]. A field that holds one is marked `#[target]`.
pub type Entity = Targeter<World>;

pub(super) const ENTITIES: &str = "entities";
pub(super) const STATUS: &str = "session";

/// How far a session has got. It is saved, so that going back undoes it. Lock files record its name.
#[derive(Save, Load, Default)]
#[save(crate = crate)]
pub(super) struct Status {
    pub(super) frame: u64,
    pub(super) started: bool,
    /// The names of single-success systems.
    pub(super) succeeded: BTreeSet<String>,
}

/// All of a [`Session`](super::Session)'s state. It is `Save`, and `Load` with
/// [`Loader::session`](crate::Loader::session), as the root of its save.
///
/// Iteration is in the order of the entities' slots, which is the same after a load.
///
/// # Panics
///
/// Every method that takes a type panics if the session's builder did not register that type.
///
/// ```
/// use savegame::session::SessionBuilder;
/// use savegame::{Load, Save};
///
/// #[derive(Save, Load)]
/// struct Health(u8);
///
/// let mut session = SessionBuilder::new("match").component::<Health>("health").build()?;
/// let world = session.world_mut();
/// let knight = world.spawn();
/// world.insert(knight, Health(9));
/// world.iter_mut::<Health>().for_each(|(_, health)| health.0 -= 2);
/// assert_eq!(world.get::<Health>(knight).unwrap().0, 7);
/// # Ok::<(), savegame::Error>(())
/// ```
pub struct World {
    /// Every registered section has a value. A resource's is an `Option`, so that one that was
    /// removed differs from one that an older save never had.
    pub(super) sections: SyncSections,
    pub(super) registry: Arc<Registry>,
}

const COMPONENT: &str = "component";
const RESOURCE: &str = "resource";
const FILLED: &str = "every section of a world has a value of its type";

#[cold]
#[track_caller]
fn unregistered(name: &str, kind: &str) -> ! {
    panic!("`{name}` is not a {kind} of this session; register it with `SessionBuilder::{kind}`")
}

impl World {
    /// Gives each section that has no value its startup value.
    pub(super) fn new(mut sections: SyncSections, registry: Arc<Registry>) -> Result<Self> {
        let is_complete = sections.names().count() == registry.parts.len();
        for (position, part) in registry.parts.iter().enumerate() {
            if !is_complete || sections.at(position).is_none() {
                (part.start)(&mut sections, &part.name)?;
            }
        }
        Ok(Self { sections, registry })
    }

    /// Entities are removed and not forgotten, so that a handle that outlives the reset stays dead.
    pub(super) fn clear(&mut self) -> Result<()> {
        for part in self.registry.parts.iter().filter(|part| !matches!(part.role, Role::Preserved)) {
            (part.start)(&mut self.sections, &part.name)?;
        }
        self.arena_mut().clear();
        *self.status_mut() = Status { frame: self.frame(), ..Status::default() };
        Ok(())
    }

    /// Of the section `S` that holds the game's `T`.
    #[track_caller]
    fn position<T, S: Any>(&self, kind: &str) -> usize {
        let Some(position) = self.registry.position::<S>() else { unregistered(type_name::<T>(), kind) };
        position
    }

    #[track_caller]
    fn section<T, S: Any>(&self, kind: &str) -> &S {
        self.sections.at(self.position::<T, S>(kind)).and_then(<dyn Any>::downcast_ref).expect(FILLED)
    }

    #[track_caller]
    fn section_mut<T, S: Any>(&mut self, kind: &str) -> &mut S {
        let position = self.position::<T, S>(kind);
        let [section] = self.sections.at_mut([position]).expect(FILLED);
        section.downcast_mut().expect(FILLED)
    }

    #[track_caller]
    fn store<T: Any>(&self) -> &Arena<T> {
        &self.section::<T, Store<T>>(COMPONENT).0
    }

    #[track_caller]
    fn store_mut<T: Any>(&mut self) -> &mut Arena<T> {
        &mut self.section_mut::<T, Store<T>>(COMPONENT).0
    }

    fn arena(&self) -> &Arena<()> {
        self.section::<Entity, _>(RESOURCE)
    }

    fn arena_mut(&mut self) -> &mut Arena<()> {
        self.section_mut::<Entity, _>(RESOURCE)
    }

    pub(super) fn status(&self) -> &Status {
        self.section::<Status, _>(RESOURCE)
    }

    pub(super) fn status_mut(&mut self) -> &mut Status {
        self.section_mut::<Status, _>(RESOURCE)
    }

    /// How many frames have been played. A reset does not change it.
    pub fn frame(&self) -> u64 {
        self.status().frame
    }

    /// The world as the sections that it is saved as, for the lock file.
    pub fn sections(&self) -> &SyncSections {
        &self.sections
    }

    /// Adds an entity with no components.
    pub fn spawn(&mut self) -> Entity {
        cast(self.arena_mut().insert(()))
    }

    /// Removes an entity and its components, and returns whether it was alive.
    pub fn despawn(&mut self, entity: Entity) -> bool {
        for (position, functions) in self.registry.stores() {
            let [store] = self.sections.at_mut([position]).expect(FILLED);
            (functions.remove)(store, cast(entity));
        }
        self.arena_mut().remove(cast(entity)).is_some()
    }

    /// Whether the entity is alive.
    pub fn contains(&self, entity: Entity) -> bool {
        self.arena().contains(cast(entity))
    }

    /// Every entity that is alive.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.arena().keys().map(cast)
    }

    /// Gives an entity a component, in place of any of its type. Returns `false`, and drops the
    /// component, if the entity is dead.
    #[track_caller]
    pub fn insert<T: Any>(&mut self, entity: Entity, component: T) -> bool {
        let is_alive = self.contains(entity);
        let store = self.store_mut();
        if is_alive {
            store.insert_at(cast(entity), component);
        }
        is_alive
    }

    /// Takes a component from an entity.
    #[track_caller]
    pub fn remove<T: Any>(&mut self, entity: Entity) -> Option<T> {
        self.store_mut().remove_at(cast(entity))
    }

    /// An entity's component.
    #[track_caller]
    pub fn get<T: Any>(&self, entity: Entity) -> Option<&T> {
        self.store().get(cast(entity))
    }

    /// An entity's component.
    #[track_caller]
    pub fn get_mut<T: Any>(&mut self, entity: Entity) -> Option<&mut T> {
        self.store_mut().get_mut(cast(entity))
    }

    /// Every entity that has a `T`.
    #[track_caller]
    pub fn iter<T: Any>(&self) -> impl Iterator<Item = (Entity, &T)> {
        self.store::<T>().iter().map(|(owner, component)| (cast(owner), component))
    }

    /// Every entity that has a `T`.
    #[track_caller]
    pub fn iter_mut<T: Any>(&mut self) -> impl Iterator<Item = (Entity, &mut T)> {
        self.store_mut::<T>().iter_mut().map(|(owner, component)| (cast(owner), component))
    }

    /// Every entity that has both an `A` and a `B`. It panics if those are one type.
    #[track_caller]
    pub fn join_mut<A: Any, B: Any>(&mut self) -> impl Iterator<Item = (Entity, &mut A, &mut B)> {
        let positions = [self.position::<A, Store<A>>(COMPONENT), self.position::<B, Store<B>>(COMPONENT)];
        let [a, b] = self.sections.at_mut(positions).expect("`join_mut` takes two different types");
        let (Store(a), Store(b)) = a.downcast_mut::<Store<A>>().zip(b.downcast_mut::<Store<B>>()).expect(FILLED);
        let mut others = b.iter_mut().peekable();
        a.iter_mut().filter_map(move |(owner, a)| {
            while others.next_if(|&(other, _)| other < cast(owner)).is_some() {}
            others.next_if(|&(other, _)| other == cast(owner)).map(|(_, b)| (cast(owner), a, b))
        })
    }

    /// A resource, unless it is absent.
    #[track_caller]
    pub fn get_resource<T: Any>(&self) -> Option<&T> {
        self.section::<T, Option<T>>(RESOURCE).as_ref()
    }

    /// A resource, unless it is absent.
    #[track_caller]
    pub fn get_resource_mut<T: Any>(&mut self) -> Option<&mut T> {
        self.section_mut::<T, Option<T>>(RESOURCE).as_mut()
    }

    /// A resource. It panics if that is absent.
    #[track_caller]
    pub fn resource<T: Any>(&self) -> &T {
        let Some(resource) = self.get_resource() else { absent(type_name::<T>()) };
        resource
    }

    /// A resource. It panics if that is absent.
    #[track_caller]
    pub fn resource_mut<T: Any>(&mut self) -> &mut T {
        let Some(resource) = self.get_resource_mut() else { absent(type_name::<T>()) };
        resource
    }

    /// Sets a resource, and returns the one that it replaces.
    #[track_caller]
    pub fn insert_resource<T: Any>(&mut self, resource: T) -> Option<T> {
        self.section_mut::<T, Option<T>>(RESOURCE).replace(resource)
    }

    /// Takes a resource out.
    #[track_caller]
    pub fn remove_resource<T: Any>(&mut self) -> Option<T> {
        self.section_mut::<T, Option<T>>(RESOURCE).take()
    }
}

#[cold]
#[track_caller]
fn absent(name: &str) -> ! {
    panic!("the resource `{name}` is absent; ask for it with `World::get_resource`")
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (frame, entities) = (self.frame(), self.arena().len());
        f.debug_struct("World").field("frame", &frame).field("entities", &entities).finish_non_exhaustive()
    }
}
