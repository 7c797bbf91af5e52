//! What a system can reach besides its own world.

use std::any::{Any, type_name};
use std::fmt;

use super::{Session, World};

/// A game's shared resources, one of each type.
#[derive(Default)]
pub(super) struct Shared(Vec<Box<dyn Any>>);

impl Shared {
    pub(super) fn insert<T: Any>(&mut self, value: T) {
        self.0.retain(|other| !other.is::<T>());
        self.0.push(Box::new(value));
    }

    pub(super) fn get<T: Any>(&self) -> Option<&T> {
        self.0.iter().find_map(|value| value.downcast_ref())
    }

    pub(super) fn get_mut<T: Any>(&mut self) -> Option<&mut T> {
        self.0.iter_mut().find_map(|value| value.downcast_mut())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    value: &'a dyn Any,
    type_name: &'static str,
}

impl<'a> Input<'a> {
    pub(super) fn of<I: Any>(value: &'a I) -> Self {
        Self { value, type_name: type_name::<I>() }
    }
}

/// What a system can reach besides its own world.
///
/// None of it is saved or rolled back, so a session that is must not let shared resources or other
/// sessions decide its state.
pub struct Context<'a> {
    input: Input<'a>,
    shared: &'a mut Shared,
    /// The sessions before this one, and those after it.
    others: [&'a [Session]; 2],
    pub(super) reset: Option<Reset>,
}

impl<'a> Context<'a> {
    pub(super) fn new(input: Input<'a>, shared: &'a mut Shared, others: [&'a [Session]; 2]) -> Self {
        Self { input, shared, others, reset: None }
    }

    /// What this frame is being played with.
    ///
    /// # Panics
    ///
    /// If `advance` was given another type.
    #[track_caller]
    pub fn input<I: Any>(&self) -> &'a I {
        let Some(input) = self.input.value.downcast_ref() else {
            panic!(
                "a system wants a `{}` as its input, and `advance` got a `{}`",
                type_name::<I>(),
                self.input.type_name
            )
        };
        input
    }

    /// The world of another of the game's sessions.
    pub fn session(&self, name: &str) -> Option<&'a World> {
        self.others.into_iter().flatten().find(|session| session.name() == name).map(Session::world)
    }

    /// One of the game's shared resources.
    pub fn shared<T: Any>(&self) -> Option<&T> {
        self.shared.get()
    }

    /// One of the game's shared resources.
    pub fn shared_mut<T: Any>(&mut self) -> Option<&mut T> {
        self.shared.get_mut()
    }

    /// Asks for a reset at the end of this frame. All of a frame's requests make one reset.
    pub fn reset(&mut self) -> &mut Reset {
        self.reset.get_or_insert_with(|| Reset { overrides: Vec::new() })
    }
}

impl fmt::Debug for Context<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("reset", &self.reset).finish_non_exhaustive()
    }
}

type Override = Box<dyn FnOnce(&mut World)>;

/// A reset that is due at the end of the frame.
///
/// It removes every entity, returns each resource that is not preserved to its startup value,
/// applies the overrides in order, and runs the startup systems. It panics at an override of a
/// type that is not one of the session's resources.
///
/// ```
/// use savegame::session::{Phase, SessionBuilder};
///
/// let mut session = SessionBuilder::new("match")
///     .resource("round", 1u32)
///     .resource("hint", "Press A".to_owned())
///     .system(Phase::Last, |world, cx| {
///         cx.reset().with(world.resource::<u32>() + 1).without::<String>();
///     })
///     .build()?;
/// session.advance(&())?;
/// assert_eq!((session.world().resource::<u32>(), session.world().get_resource::<String>()), (&2, None));
/// # Ok::<(), savegame::Error>(())
/// ```
pub struct Reset {
    overrides: Vec<Override>,
}

impl Reset {
    /// Gives a resource this value after the reset, whatever it would have had.
    pub fn with<T: Any>(&mut self, resource: T) -> &mut Self {
        self.overrides.push(Box::new(|world| drop(world.insert_resource(resource))));
        self
    }

    /// Makes a resource absent after the reset.
    pub fn without<T: Any>(&mut self) -> &mut Self {
        self.overrides.push(Box::new(|world| drop(world.remove_resource::<T>())));
        self
    }

    pub(super) fn apply(self, world: &mut World) {
        self.overrides.into_iter().for_each(|apply| apply(world));
    }
}

impl fmt::Debug for Reset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reset").field("overrides", &self.overrides.len()).finish()
    }
}
