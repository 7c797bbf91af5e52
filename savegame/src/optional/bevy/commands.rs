//! Saves that copy the world when their command is applied.

use bevy_ecs::prelude::*;

use super::Level;
use super::saves::save_now;
use crate::slots::Details;

mod sealed {
    pub trait Sealed {}

    impl Sealed for super::Commands<'_, '_> {}
}

/// Saves the world as it is when the command is applied, and not at the end of the frame as [`Saves`](super::Saves) does.
///
/// Use it when the world is about to change, as in `OnExit`. The file is written in the background, in its turn among
/// the requests, and a [`SaveFinished`](super::SaveFinished) follows. A command that is applied in the middle of a load
/// saves the loaded world.
///
/// ```
/// use bevy_ecs::prelude::*;
/// use savegame::bevy_0_20::SaveCommands;
/// use savegame::slots::Details;
///
/// fn on_leaving_the_game(mut commands: Commands) {
///     commands.save_game("campaign", Details::new());
/// }
/// ```
///
/// # Panics
///
/// Each command panics if the [`SavePlugin`](super::SavePlugin) has not been added.
pub trait SaveCommands: sealed::Sealed {
    /// Saves the world to a slot.
    fn save_game(&mut self, slot: impl Into<String>, details: Details);

    /// Saves the world as the next autosave.
    fn autosave_game(&mut self, details: Details);

    /// Saves one level to a slot.
    fn save_level(&mut self, slot: impl Into<String>, level: Level, details: Details);
}

impl SaveCommands for Commands<'_, '_> {
    fn save_game(&mut self, slot: impl Into<String>, details: Details) {
        let slot = slot.into();
        self.queue(|world: &mut World| save_now(world, Some(slot), None, details));
    }

    fn autosave_game(&mut self, details: Details) {
        self.queue(|world: &mut World| save_now(world, None, None, details));
    }

    fn save_level(&mut self, slot: impl Into<String>, level: Level, details: Details) {
        let slot = slot.into();
        self.queue(move |world: &mut World| save_now(world, Some(slot), Some(level), details));
    }
}
