//! Saving and loading a [`hecs::World`]. Start at [`Registry`], which has an example.
//!
//! Register each component under a name of its own. Give `Registry::snapshot` to any call that saves,
//! and load with `Registry::load`. Its `Mode` replaces the world, adds copies as for a prefab, or restores the
//! exact ids.
//!
//! Mark every field that holds an entity with `#[target]`. A load gives entities new ids, and updates those
//! fields. A reference to an entity that was not saved becomes `None` in an `Option`, and `Entity::DANGLING`
//! elsewhere. As a key of a map or a set, it drops its entry.
//!
//! A load that replaces the world keeps any component or resource that nobody has registered, and later
//! snapshots include it. So a disabled mod loses no data. The registry holds that data, so use one for each
//! world, and call `Registry::discard_unclaimed` when a new game starts.

mod exact;
mod load;
mod mark;

use std::any::{Any, TypeId};
use std::fmt;

use hecs::{Archetype, Component, Entity, EntityBuilder, TypeInfo, World};
pub use load::{Mode, Spawned};

pub use super::ecs::Snapshot;
use super::ecs::{Catalog, Direct, Groups, LentRows, Rows, Storing, Through, no_such_entity, unreserved, with_roster};
use crate::engine::{Load, Save};
use crate::error::Result;
use crate::impls::adapter::Adapter;
use crate::references::ForeignId;
use crate::sections::SyncSections;

impl ForeignId for Entity {
    const NONE: Self = Self::DANGLING;

    fn to_bits(id: Self) -> u64 {
        id.to_bits().get()
    }

    fn from_bits(bits: u64) -> Self {
        Self::from_bits(bits).unwrap_or(Self::DANGLING)
    }
}

crate::foreign_id!(Entity);

/// The entities of one save.
struct Chosen<'a> {
    world: &'a World,
    entities: Vec<Entity>,
    groups: Groups<&'a Archetype>,
}

impl<'a> Chosen<'a> {
    fn new(world: &'a World, entities: Vec<Entity>) -> Self {
        let mut positions = vec![None; entities.iter().map(|entity| entity.id() as usize + 1).max().unwrap_or(0)];
        (0..).zip(&entities).for_each(|(position, entity)| positions[entity.id() as usize] = Some(position));
        let group = |archetype: &'a Archetype| {
            (archetype, archetype.ids().iter().filter_map(|&id| *positions.get(id as usize)?).collect())
        };
        Self { world, entities, groups: Groups(world.archetypes().map(group).collect()) }
    }
}

/// Adds the loaded component, if any, of the entity at this position. Positions ascend.
type Feed = Box<dyn FnMut(u32, &mut EntityBuilder)>;

/// One component's type, as functions.
struct Registered {
    name: String,
    info: TypeInfo,
    lend: for<'a> fn(Snapshot<'a>, &'a str, &Chosen<'a>) -> Snapshot<'a>,
    feed: fn(&mut SyncSections, &str) -> Option<Feed>,
}

fn lend<'a, T: Component, S: Storing<T>>(snapshot: Snapshot<'a>, name: &'a str, chosen: &Chosen<'a>) -> Snapshot<'a> {
    let row = |position: u32| Some((position, chosen.world.get::<&T>(chosen.entities[position as usize]).ok()?));
    let positions = chosen.groups.positions(|archetype| archetype.has::<T>());
    snapshot.with(name, LentRows::<_, S>::new(positions.into_iter().filter_map(row)))
}

fn feed<T: Component, S: Storing<T>>(loaded: &mut SyncSections, name: &str) -> Option<Feed> {
    let mut rows = loaded.remove::<Rows<Entity, T, S>>(name)?.0;
    rows.sort_unstable_by_key(|row| row.0);
    let mut rows = rows.into_iter().peekable();
    Some(Box::new(move |position, builder| {
        if let Some((_, component)) = rows.next_if(|row| row.0 == position) {
            builder.add(component);
        }
    }))
}

/// The components that one world saves, each under a name of its own.
///
/// ```
/// use hecs::{Entity, World};
/// use savegame::hecs_0_11::{Mode, Registry};
/// use savegame::{Load, Loader, Save};
///
/// #[derive(Save, Load)]
/// struct Follows(#[target] Entity);
///
/// let mut registry = Registry::new();
/// registry.save_component::<Follows>("follows")?;
///
/// let mut world = World::new();
/// let leader = world.spawn(());
/// world.spawn((Follows(leader),));
/// let bytes = savegame::to_bytes(&registry.snapshot(&world))?;
///
/// let copies = registry.load(&mut world, Mode::Beside, &mut Loader::new(), &bytes)?.entities;
/// assert_eq!(world.get::<&Follows>(copies[1]).unwrap().0, copies[0]);
/// # Ok::<(), savegame::Error>(())
/// ```
pub struct Registry {
    catalog: Catalog,
    components: Vec<Registered>,
    is_saved: fn(&Archetype) -> bool,
    /// The load that the unclaimed sections came from.
    last_load: usize,
}

impl Registry {
    /// A registry that saves every entity, and no component yet.
    pub fn new() -> Self {
        let mut catalog = Catalog::new::<Entity>();
        catalog.registered.register::<exact::Exact>(exact::SECTION).expect("the name is reserved");
        catalog.registered.register::<mark::Marks>(mark::SECTION).expect("the name is reserved");
        Self { catalog, components: Vec::new(), is_saved: |_| true, last_load: 0 }
    }

    /// Saves and replaces only the entities that match a query, such as `&Persistent`, and those that
    /// did not match it when a load spawned them.
    #[must_use]
    pub fn only<Q: hecs::Query>(mut self) -> Self {
        self.is_saved = Archetype::satisfies::<Q>;
        self
    }

    /// Saves a component under this name.
    ///
    /// # Errors
    ///
    /// `InvalidValue` if the name is reserved or has another type, or if the type has another name.
    pub fn save_component<T: Component + Save + Load>(&mut self, name: &str) -> Result<&mut Self> {
        self.add::<T, Direct>(name)
    }

    /// Saves another crate's component, through an adapter.
    ///
    /// # Errors
    ///
    /// As `save_component`.
    pub fn save_component_with<T: Component, A: Adapter<T> + 'static>(&mut self, name: &str) -> Result<&mut Self> {
        self.add::<T, Through<A>>(name)
    }

    /// Saves another crate's component through any [`adapter!`](crate::adapter), such as `Serde` or `As<P>`.
    ///
    /// # Errors
    ///
    /// As `save_component`.
    pub fn save_component_through<T: Component>(&mut self, name: &str, adapter: impl Storing<T>) -> Result<&mut Self> {
        self.add_through(name, adapter)
    }

    /// Claims a name for a value outside the world, which may hold entities. Save it with
    /// [`Snapshot::with`](crate::LentSections::with), and take it from [`Spawned::resources`].
    ///
    /// # Errors
    ///
    /// `InvalidValue` if the name is reserved or has another type.
    pub fn save_resource<T: Any + Save + Load + Send + Sync>(&mut self, name: &str) -> Result<&mut Self> {
        self.catalog.register_name::<T>(name).map(|()| self)
    }

    /// Does `save_resource` for a value that is stored through an [`adapter!`](crate::adapter). Save it with
    /// [`Snapshot::with_through`](crate::LentSections::with_through).
    ///
    /// # Errors
    ///
    /// As `save_resource`.
    pub fn save_resource_through<T: Any + Send + Sync>(
        &mut self,
        name: &str,
        adapter: impl Storing<T>,
    ) -> Result<&mut Self> {
        self.catalog.registered.register_through(unreserved(name)?, adapter).map(|()| self)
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

    fn add_through<T: Component, S: Storing<T>>(&mut self, name: &str, _: S) -> Result<&mut Self> {
        self.add::<T, S>(name)
    }

    fn add<T: Component, S: Storing<T>>(&mut self, name: &str) -> Result<&mut Self> {
        if self.catalog.register::<T, Rows<Entity, T, S>>(name)? {
            let (name, info) = (name.to_owned(), TypeInfo::of::<T>());
            self.components.push(Registered { name, info, lend: lend::<T, S>, feed: feed::<T, S> });
        }
        Ok(self)
    }

    /// Every registered section, to make a lock file of.
    pub fn sections(&self) -> &SyncSections {
        &self.catalog.registered
    }

    /// Forgets the sections that the last load did not know, as a new game must.
    pub fn discard_unclaimed(&mut self) {
        self.catalog.unclaimed.take_unclaimed();
    }

    /// The saved entities, and the sections that the last load did not know.
    ///
    /// # Panics
    ///
    /// As any query does, if a registered component is borrowed mutably.
    pub fn snapshot<'a>(&'a self, world: &'a World) -> Snapshot<'a> {
        self.gather(&Chosen::new(world, in_order(self.saved_entities(world))), true)
    }

    /// These entities alone, to be loaded with [`Mode::Beside`].
    ///
    /// # Errors
    ///
    /// `Unsavable` if one of them does not exist.
    pub fn prefab<'a>(&'a self, world: &'a World, entities: impl IntoIterator<Item = Entity>) -> Result<Snapshot<'a>> {
        let entities = in_order(entities.into_iter().collect());
        match entities.iter().find(|&&entity| !world.contains(entity)) {
            Some(missing) => Err(no_such_entity(missing)),
            None => Ok(self.gather(&Chosen::new(world, entities), false)),
        }
    }

    /// Every entity, with what [`Mode::Exact`] needs.
    ///
    /// # Errors
    ///
    /// - `Unsavable` if an entity has a component that is not registered. Leaving that out would change the
    ///   order of iteration.
    /// - `Unsavable` if the world has reserved entities. Call `World::flush` first.
    pub fn exact_snapshot<'a>(&'a self, world: &'a World) -> Result<Snapshot<'a>> {
        let entities: Vec<_> = world.iter().map(|entity| entity.entity()).collect();
        let exact = exact::Exact::of(self, world, &entities)?;
        let chosen = Chosen::new(world, entities);
        Ok(mark::lend(self.gather(&chosen, true), &chosen).with(exact::SECTION, exact).seal(self.sections()))
    }

    fn saved_entities(&self, world: &World) -> Vec<Entity> {
        let saved = by_archetype(world).flat_map(|(archetype, all)| {
            let (matches, is_marked) = ((self.is_saved)(archetype), archetype.has::<mark::Mark>());
            all.into_iter().filter(move |&entity| matches || is_marked && mark::is_kept(world, entity))
        });
        saved.collect()
    }

    fn name_of(&self, component: TypeId) -> Option<&str> {
        if component == TypeId::of::<mark::Mark>() {
            return Some(mark::SECTION);
        }
        self.components.iter().find(|known| known.info.id() == component).map(|known| &*known.name)
    }

    fn gather<'a>(&'a self, chosen: &Chosen<'a>, is_whole: bool) -> Snapshot<'a> {
        // Unclaimed sections belong to the whole world, and not to a prefab.
        let carried = if is_whole { &self.catalog.unclaimed } else { &self.catalog.registered };
        let snapshot =
            with_roster(carried, chosen.entities.iter().copied()).of_other_world(self.is_other_world(chosen.world));
        let snapshot =
            self.components.iter().fold(snapshot, |snapshot, known| (known.lend)(snapshot, &known.name, chosen));
        snapshot.seal(self.sections())
    }
}

/// A world iterates its archetypes in order, and only that gives an entity's generation.
fn by_archetype(world: &World) -> impl Iterator<Item = (&Archetype, Vec<Entity>)> {
    let mut all = world.iter().map(|entity| entity.entity());
    world.archetypes().map(move |archetype| (archetype, all.by_ref().take(archetype.len() as usize).collect()))
}

/// Saved and new ids are both listed in order, so that a `BTreeMap` of entities keeps its own.
fn in_order(mut entities: Vec<Entity>) -> Vec<Entity> {
    entities.sort_unstable();
    entities.dedup();
    entities
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.catalog.registered.names()).finish()
    }
}
