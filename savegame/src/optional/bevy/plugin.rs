//! Requests to save and load slots, which are served in the background.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Mutex;

use bevy_app::{App, AppExit, First, Last, Plugin};
use bevy_ecs::message::MessageUpdateSystems;
use bevy_ecs::prelude::*;

use super::load::Incoming;
use super::{Mode, Registry, Spawned, snapshot};
use crate::error::{Error, Result};
use crate::file::Progress;
use crate::sections::SyncSections;
use crate::slots::{Details, Loaded, Saved, Slots, Task};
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
pub struct SavePlugin(Mutex<Option<Slots>>);

impl SavePlugin {
    /// Saves to these slots, with their saver's and loader's settings.
    pub fn new(slots: Slots) -> Self {
        Self(Mutex::new(Some(slots)))
    }
}

impl Plugin for SavePlugin {
    fn build(&self, app: &mut App) {
        let slots = lock(&self.0).take().expect("a plugin is built once");
        app.init_resource::<Registry>()
            .insert_resource(Saves { slots, waiting: VecDeque::new(), saving: VecDeque::new(), loading: None })
            .add_message::<SaveFinished>()
            .add_message::<LoadFinished>()
            .add_systems(First, finish_tasks.in_set(SaveSystems).after(MessageUpdateSystems))
            .add_systems(Last, serve_requests.in_set(SaveSystems));
    }
}

/// The plugin's systems. In `First` a finished load enters the world, and in `Last` a save copies it.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct SaveSystems;

/// The message that a save has reached the disk, or failed.
#[derive(Message, Debug)]
#[non_exhaustive]
pub struct SaveFinished {
    /// The slot that was asked for, or `None` for an autosave.
    pub slot: Option<String>,
    /// What was saved, or why not.
    pub result: Result<Saved>,
}

/// The message that a load is in the world, or has failed and left it as it was.
#[derive(Message, Debug)]
#[non_exhaustive]
pub struct LoadFinished {
    /// The slot that was asked for.
    pub slot: String,
    /// The mode that was asked for.
    pub mode: Mode,
    /// What was spawned, or why nothing was.
    pub result: Result<Spawned>,
    /// Set if a backup was loaded: what was wrong with the slot's own file. Tell the player.
    pub recovered: Option<Error>,
    /// Set if the file may not be the slot's latest save, as [`Loaded::conflict`] is. Tell the player.
    pub conflict: Option<Error>,
}

enum Request {
    Save(Option<String>, Details),
    Load(String, Mode),
}

struct Loading {
    slot: String,
    mode: Mode,
    incoming: Incoming,
    task: Task<Loaded<SyncSections>>,
}

/// The resource that takes requests to save and to load, and serves them in order.
///
/// A frame that writes an `AppExit` ends by waiting for them all.
#[derive(Resource)]
pub struct Saves {
    slots: Slots,
    waiting: VecDeque<Request>,
    saving: VecDeque<(Option<String>, Task<Saved>)>,
    loading: Option<Loading>,
}

impl Saves {
    /// Saves a [`snapshot`] at the end of this frame, or after any load that was asked for before.
    /// A [`SaveFinished`] follows.
    pub fn save(&mut self, slot: impl Into<String>, details: Details) {
        self.waiting.push_back(Request::Save(Some(slot.into()), details));
    }

    /// The same for the next autosave. It is skipped, with no message, while another save is in flight.
    pub fn autosave(&mut self, details: Details) {
        self.waiting.push_back(Request::Save(None, details));
    }

    /// Loads a slot while the game plays on, and applies it at the start of a frame. A [`LoadFinished`] follows.
    pub fn load(&mut self, slot: impl Into<String>, mode: Mode) {
        self.waiting.push_back(Request::Load(slot.into(), mode));
    }

    /// Whether any request has yet to finish.
    pub fn is_busy(&self) -> bool {
        !self.waiting.is_empty() || !self.saving.is_empty() || self.loading.is_some()
    }

    /// How far the save or the load that is running has come.
    pub fn progress(&self) -> Option<Progress> {
        let saving = self.saving.front().map(|(_, task)| task.progress());
        saving.or_else(|| self.loading.as_ref().map(|loading| loading.task.progress()))
    }

    /// The slots, to list them.
    pub fn slots(&self) -> &Slots {
        &self.slots
    }

    /// The slots, to manage them.
    pub fn slots_mut(&mut self) -> &mut Slots {
        &mut self.slots
    }

    fn start_requests(&mut self, world: &mut World) {
        // Setting up the loader would block until the saves in flight have ended.
        let can_load = |saves: &Self| saves.saving.is_empty();
        while self.loading.is_none()
            && self.waiting.front().is_some_and(|request| matches!(request, Request::Save(..)) || can_load(self))
        {
            match self.waiting.pop_front().expect("checked above") {
                Request::Save(slot, details) => self.start_save(world, slot, details),
                Request::Load(slot, mode) => {
                    let incoming = Incoming::prepare(world, mode, self.slots.loader_mut());
                    self.loading = Some(Loading { task: self.slots.start_load(&slot), slot, mode, incoming });
                }
            }
        }
    }

    fn start_save(&mut self, world: &mut World, slot: Option<String>, details: Details) {
        self.slots.saver_mut().set_continuing(world.get_resource_or_init::<Registry>().continued.as_ref());
        let started = snapshot(world).and_then(|snapshot| match &slot {
            Some(slot) => self.slots.start_save(slot, &snapshot, details).map(Some),
            None => self.slots.start_autosave(&snapshot, details),
        });
        match started {
            Ok(task) => self.saving.extend(task.map(|task| (slot, task))),
            Err(error) => {
                world.write_message(SaveFinished { slot, result: Err(error) });
            }
        }
    }
}

impl fmt::Debug for Saves {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Saves").field("slots", &self.slots).field("is_busy", &self.is_busy()).finish()
    }
}

/// `Saves` stays in the world meanwhile, since the game's observers may use it.
fn finish_tasks(world: &mut World) {
    while let Some(mut saves) = world.get_resource_mut::<Saves>()
        && let Some(result) = saves.saving.front_mut().and_then(|(_, task)| task.poll())
        && let Some((slot, _)) = saves.saving.pop_front()
    {
        world.write_message(SaveFinished { slot, result });
    }
    if let Some(mut saves) = world.get_resource_mut::<Saves>()
        && let Some(mut loaded) = saves.loading.as_mut().and_then(|loading| loading.task.poll())
        && let Some(Loading { slot, mode, incoming, .. }) = saves.loading.take()
    {
        let recovered = loaded.as_mut().ok().and_then(|loaded| loaded.recovered.take());
        let conflict = loaded.as_mut().ok().and_then(|loaded| loaded.conflict.take());
        let result = incoming.finish(world, loaded.map(|loaded| (loaded.value, loaded.report)));
        world.write_message(LoadFinished { slot, mode, result, recovered, conflict });
    }
}

fn serve_requests(world: &mut World) {
    let is_exiting = world.get_resource::<Messages<AppExit>>().is_some_and(|exits| !exits.is_empty());
    while world.get_resource::<Saves>().is_some_and(Saves::is_busy) {
        world.resource_scope(|world, mut saves: Mut<Saves>| saves.start_requests(world));
        if !is_exiting {
            return;
        }
        // No later frame would show a failure.
        if let Err(error) = world.resource_mut::<Saves>().slots.flush() {
            eprintln!("savegame: {error}");
        }
        finish_tasks(world);
    }
}
