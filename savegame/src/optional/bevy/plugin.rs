//! The plugin, and the systems that serve its requests.

use std::sync::Mutex;

use bevy_app::{App, AppExit, First, Last, MainScheduleOrder, Plugin};
use bevy_ecs::message::MessageUpdateSystems;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;

use super::saves::{finish_everything, finish_tasks, start_requests};
use super::{LoadFinished, Registry, SaveCommands, SaveFinished, Saves};
use crate::slots::{Details, Slots};
use crate::storage::lock;

/// Adds [`Saves`], and the systems that serve its requests.
///
/// ```
/// use bevy_app::App;
/// use savegame::bevy_0_20::{Persist, SavePlugin, Saves};
/// use savegame::slots::{Details, Slots};
///
/// # let folder = tempfile::tempdir()?;
/// let mut app = App::new();
/// app.add_plugins(SavePlugin::new(Slots::open(folder.path())?));
/// app.world_mut().spawn(Persist);
/// app.world_mut().resource_mut::<Saves>().save("Before the boss", Details::new());
/// while app.world().resource::<Saves>().is_busy() {
///     app.update();
/// }
/// assert_eq!(app.world().resource::<Saves>().slots().list()?.len(), 1);
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Debug)]
pub struct SavePlugin {
    slots: Mutex<Option<Slots>>,
    on_exit: fn(&World) -> Option<Details>,
}

impl SavePlugin {
    /// Saves to these slots, with their saver's and loader's settings.
    pub fn new(slots: Slots) -> Self {
        Self { slots: Mutex::new(Some(slots)), on_exit: |_| None }
    }

    /// Autosaves at the end of the frame that writes an `AppExit`, with the details that this function gives.
    ///
    /// Return `None` when no game is being played, so that quitting from the menu does not save an empty world.
    #[must_use]
    pub fn autosave_on_exit(self, details: fn(&World) -> Option<Details>) -> Self {
        Self { on_exit: details, ..self }
    }
}

impl Plugin for SavePlugin {
    fn build(&self, app: &mut App) {
        let (slots, on_exit) = (lock(&self.slots).take().expect("a plugin is built once"), self.on_exit);
        // An `AppExit` stays for two frames in a game that goes on updating.
        let end_frame = move |world: &mut World, mut was_exiting: Local<bool>| {
            let is_exiting = is_exiting(world);
            if !std::mem::replace(&mut *was_exiting, is_exiting)
                && is_exiting
                && let Some(details) = on_exit(world)
            {
                world.commands().autosave_game(details);
                world.flush();
            }
            serve_requests(world);
        };
        app.init_resource::<Registry>()
            .insert_resource(Saves::new(slots))
            .add_message::<SaveFinished>()
            .add_message::<LoadFinished>()
            .add_systems(First, finish_tasks.in_set(SaveSystems).after(MessageUpdateSystems))
            .add_systems(Last, serve_requests.in_set(SaveSystems))
            .add_systems(EndOfFrame, end_frame);
        if let Some(mut order) = app.world_mut().get_resource_mut::<MainScheduleOrder>() {
            order.labels.push(EndOfFrame.intern());
        }
    }
}

/// The plugin's systems. In `First` a finished load enters the world, and in `Last` a save copies it.
/// A request that is made later in `Last` is served after that schedule.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct SaveSystems;

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct EndOfFrame;

fn is_exiting(world: &World) -> bool {
    world.get_resource::<Messages<AppExit>>().is_some_and(|exits| !exits.is_empty())
}

fn serve_requests(world: &mut World) {
    if is_exiting(world) { finish_everything(world) } else { start_requests(world, false) }
}
