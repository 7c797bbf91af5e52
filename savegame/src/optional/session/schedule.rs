//! A session's systems, and the order of a frame.

use std::any::Any;
use std::fmt;

use super::context::{Input, Shared};
use super::{Context, Snapshots, World};
use crate::error::{Error, Result};
use crate::file::Loader;

/// The parts of a frame, in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// Before everything else, such as to move a clock on.
    First,
    /// Preparation, such as applying input.
    PreUpdate,
    /// Most of a game's rules.
    Update,
    /// Consequences, such as collisions.
    PostUpdate,
    /// After everything else, such as to end a round.
    Last,
}

type System<Outcome = ()> = Box<dyn Fn(&mut World, &mut Context<'_>) -> Outcome + Send + Sync>;

#[derive(Default)]
pub(super) struct Schedule {
    pub(super) startup: Vec<System>,
    pub(super) single_success: Vec<(String, System<bool>)>,
    /// By phase.
    pub(super) phased: Vec<(Phase, System)>,
}

/// A [`World`] and the systems that play it, which cannot change. [`SessionBuilder`](super::SessionBuilder) makes one.
pub struct Session {
    name: String,
    schedule: Schedule,
    world: World,
    is_paused: bool,
}

impl Session {
    pub(super) fn new(name: String, schedule: Schedule, world: World) -> Self {
        Self { name, schedule, world, is_paused: false }
    }

    /// The name that its builder was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its state.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Its state. Assign a loaded or restored world to this.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Whether [`Game::advance`](super::Game::advance) passes it over.
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// Sets whether [`Game::advance`](super::Game::advance) passes it over. This is not saved.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    /// An empty ring for `capacity` frames of its world. It panics if that is 0.
    #[track_caller]
    pub fn snapshots(&self, capacity: usize) -> Snapshots<World> {
        Snapshots::new(capacity).loader(Loader::new().session(self))
    }

    /// Plays one frame by itself, with no other session and no shared resource in sight.
    ///
    /// A frame is startup if that has not run, the single-success systems, each [`Phase`], and any reset.
    ///
    /// # Errors
    ///
    /// `InvalidValue` if a startup system asks for a reset.
    pub fn advance<I: Any>(&mut self, input: &I) -> Result<()> {
        self.play(&mut Context::new(Input::of(input), &mut Shared::default(), [&[], &[]]))
    }

    pub(super) fn start(&mut self, cx: &mut Context<'_>) -> Result<()> {
        if self.world.status().started {
            return Ok(());
        }
        self.schedule.startup.iter().for_each(|system| system(&mut self.world, cx));
        self.world.status_mut().started = true;
        match cx.reset.take() {
            None => Ok(()),
            Some(_) => Err(Error::invalid(format_args!(
                "a startup system of `{}` asked for a reset, which would run it again; ask from another system",
                self.name
            ))),
        }
    }

    pub(super) fn play(&mut self, cx: &mut Context<'_>) -> Result<()> {
        self.start(cx)?;
        let world = &mut self.world;
        for (name, system) in &self.schedule.single_success {
            if !world.status().succeeded.contains(name) && system(world, cx) {
                world.status_mut().succeeded.insert(name.clone());
            }
        }
        self.schedule.phased.iter().for_each(|(_, system)| system(world, cx));
        world.status_mut().frame = world.frame().wrapping_add(1);

        let Some(reset) = cx.reset.take() else { return Ok(()) };
        world.clear()?;
        reset.apply(world);
        self.start(cx)
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("name", &self.name).field("world", &self.world).finish_non_exhaustive()
    }
}
