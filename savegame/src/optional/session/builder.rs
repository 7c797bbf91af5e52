//! Putting a session together.

use std::fmt;
use std::sync::Arc;

use super::registry::{Registry, Role};
use super::schedule::Schedule;
use super::store::{Store, StoreFns};
use super::world::{ENTITIES, STATUS, Status};
use super::{Context, Entity, Phase, Session, World};
use crate::engine::{Load, Save};
use crate::error::{Error, Result};
use crate::references::Arena;
use crate::sections::SyncSections;

/// Collects a [`Session`]'s types, startup values and systems.
///
/// It has no world: whatever a session starts with goes through here, and so is there again after
/// a reset. Names are those of the save's sections, and `entities` and `session` are taken.
///
/// ```
/// use savegame::session::{Phase, SessionBuilder};
///
/// fn timer(builder: SessionBuilder) -> SessionBuilder {
///     builder.resource("time_left", 60u32).system(Phase::Update, |world, _| *world.resource_mut::<u32>() -= 1)
/// }
///
/// let mut session = SessionBuilder::new("match").plugin(timer).build()?;
/// session.advance(&())?;
/// assert_eq!(*session.world().resource::<u32>(), 59);
/// # Ok::<(), savegame::Error>(())
/// ```
#[must_use = "a session does not exist until `build` is called"]
pub struct SessionBuilder {
    pub(super) name: String,
    registry: Registry,
    /// These have only their old names until `build`.
    sections: SyncSections,
    schedule: Schedule,
    /// The first mistake, which `build` reports.
    mistake: Option<Error>,
}

impl SessionBuilder {
    /// Begins a session with this name.
    pub fn new(name: impl Into<String>) -> Self {
        let (registry, sections, schedule) = Default::default();
        Self { name: name.into(), registry, sections, schedule, mistake: None }
            .part::<Entity, _>(ENTITIES, Role::Preserved, Arena::<()>::new)
            .part::<Session, _>(STATUS, Role::Preserved, Status::default)
    }

    fn part<T, S: Save + Load + Send + Sync>(
        mut self,
        name: &str,
        role: Role,
        start: impl Fn() -> S + Send + Sync + 'static,
    ) -> Self {
        let added = self.registry.add::<T, S>(name, role, start);
        self.mistake = self.mistake.or(added.err());
        self
    }

    /// Lets a plugin add to the session.
    pub fn plugin(self, plugin: impl FnOnce(Self) -> Self) -> Self {
        plugin(self)
    }

    /// Registers a type of component. Several plugins may register one, under one name.
    pub fn component<T: Save + Load + Send + Sync>(self, name: &str) -> Self {
        self.part::<T, _>(name, Role::Components(StoreFns::of::<T>()), || Store::<T>(Arena::new()))
    }

    /// Registers a resource that has this value at first and after each reset. A later call for
    /// the same name and type replaces an earlier one.
    pub fn resource<T: Save + Load + Clone + Send + Sync>(self, name: &str, value: T) -> Self {
        self.part::<T, _>(name, Role::Resource, move || Some(value.clone()))
    }

    /// Registers a resource that a reset leaves alone, such as a clock or a random generator.
    pub fn preserved_resource<T: Save + Load + Clone + Send + Sync>(self, name: &str, value: T) -> Self {
        self.part::<T, _>(name, Role::Preserved, move || Some(value.clone()))
    }

    /// Registers a resource that is absent at first and after each reset.
    pub fn optional_resource<T: Save + Load + Send + Sync>(self, name: &str) -> Self {
        self.part::<T, _>(name, Role::Resource, || None::<T>)
    }

    /// Loads an old save's component or resource `old` as `new`, as [`Sections::renamed`](crate::Sections::renamed) does.
    pub fn renamed(mut self, old: &str, new: &str) -> Self {
        self.mistake = self.mistake.or(self.sections.renamed(old, new).err());
        self
    }

    /// Drops an old save's component or resource of this name, as [`Sections::retire`](crate::Sections::retire) does.
    pub fn retire(mut self, name: &str) -> Self {
        self.mistake = self.mistake.or(self.sections.retire(name).err());
        self
    }

    /// Adds a system that runs before the first frame, and again after each reset.
    pub fn startup_system(mut self, system: impl Fn(&mut World, &mut Context<'_>) + Send + Sync + 'static) -> Self {
        self.schedule.startup.push(Box::new(system));
        self
    }

    /// Adds a system that runs in every frame, after those that its phase already has.
    pub fn system(
        mut self,
        phase: Phase,
        system: impl Fn(&mut World, &mut Context<'_>) + Send + Sync + 'static,
    ) -> Self {
        let position = self.schedule.phased.partition_point(|(earlier, _)| *earlier <= phase);
        self.schedule.phased.insert(position, (phase, Box::new(system)));
        self
    }

    /// Adds a system that runs at the start of every frame until it returns `true`, and likewise
    /// after each reset. Saves record its success under `name`.
    pub fn single_success_system(
        mut self,
        name: &str,
        system: impl Fn(&mut World, &mut Context<'_>) -> bool + Send + Sync + 'static,
    ) -> Self {
        if self.schedule.single_success.iter().any(|(other, _)| other == name) {
            let message = format_args!("two single-success systems are named `{name}`; rename one");
            self.mistake = self.mistake.or(Some(Error::invalid(message)));
        }
        self.schedule.single_success.push((name.to_owned(), Box::new(system)));
        self
    }

    /// Finishes the session, whose world then has its startup resources.
    ///
    /// # Errors
    ///
    /// `InvalidValue` if two types have one name, one type has two, or a name that is renamed or retired is in use.
    pub fn build(self) -> Result<Session> {
        let world = self.mistake.map_or_else(|| World::new(self.sections, Arc::new(self.registry)), Err);
        let world = world.map_err(|mistake| mistake.while_doing(format_args!("in the session `{}`", self.name)))?;
        Ok(Session::new(self.name, self.schedule, world))
    }
}

impl fmt::Debug for SessionBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SessionBuilder").field("name", &self.name).finish_non_exhaustive()
    }
}
