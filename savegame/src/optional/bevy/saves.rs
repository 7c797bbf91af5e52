//! Requests to save and load slots, which are served in order and in the background.

use std::collections::VecDeque;
use std::fmt;

use bevy_ecs::prelude::*;

use super::load::{Incoming, decode_again};
use super::{Level, Mode, Registry, Spawned, loading, snapshot};
use crate::error::{Error, ErrorKind, Result};
use crate::file::Progress;
use crate::sections::SyncSections;
use crate::slots::{Copied, Details, Loaded, Saved, Slots, Task, warn};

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
    /// The slot is `None` for an autosave.
    Save(Option<String>, State),
    Load {
        slot: String,
        mode: Mode,
        is_cancelled: bool,
    },
}

/// What a save is of.
enum State {
    /// The world or a level, as it will be at the end of the frame.
    Live(Option<Level>, Details),
    Copied(Result<Box<Copied>>),
}

struct RunningLoad {
    slot: String,
    mode: Mode,
    is_cancelled: bool,
    incoming: Incoming,
    /// It also gives the file.
    task: Task<(Loaded<SyncSections>, Vec<u8>)>,
}

/// The resource that takes requests to save and to load, and serves them in order.
///
/// A frame that writes an `AppExit` ends by waiting for them all. A failure then goes to standard error too.
#[derive(Resource)]
pub struct Saves {
    slots: Slots,
    waiting: VecDeque<Request>,
    saving: VecDeque<(Option<String>, Task<Saved>)>,
    loading: Option<RunningLoad>,
}

impl Saves {
    pub(super) fn new(slots: Slots) -> Self {
        Self { slots, waiting: VecDeque::new(), saving: VecDeque::new(), loading: None }
    }

    /// Saves a [`snapshot`] at the end of this frame, or after any load that was asked for before.
    /// A [`SaveFinished`] follows.
    ///
    /// If the world will have changed by then, as after `OnExit`, use [`SaveCommands`](super::SaveCommands).
    pub fn save(&mut self, slot: impl Into<String>, details: Details) {
        self.ask_to_save(Some(slot.into()), State::Live(None, details));
    }

    /// The same for the next autosave. It waits for any save in flight. If another autosave is asked for meanwhile,
    /// that takes its place, and one message follows for both.
    pub fn autosave(&mut self, details: Details) {
        self.ask_to_save(None, State::Live(None, details));
    }

    /// Does [`save`](Self::save) for one level.
    pub fn save_level(&mut self, slot: impl Into<String>, level: Level, details: Details) {
        self.ask_to_save(Some(slot.into()), State::Live(Some(level), details));
    }

    /// Loads a slot while the game plays on, and applies it at the start of a frame. A [`LoadFinished`] follows.
    pub fn load(&mut self, slot: impl Into<String>, mode: Mode) {
        self.waiting.push_back(Request::Load { slot: slot.into(), mode, is_cancelled: false });
    }

    /// Cancels the unfinished requests for a slot, or for `None` the autosaves. Their messages follow, with
    /// [`ErrorKind::Cancelled`].
    ///
    /// A cancelled load never changes the world. A save that has begun to replace its slot finishes instead.
    pub fn cancel<'s>(&mut self, slot: impl Into<Option<&'s str>>) {
        let wanted = slot.into();
        for request in &mut self.waiting {
            match request {
                Request::Save(slot, state) if slot.as_deref() == wanted => *state = State::Copied(Err(cancelled())),
                Request::Load { slot, is_cancelled, .. } => *is_cancelled |= Some(slot.as_str()) == wanted,
                Request::Save(..) => {}
            }
        }
        self.saving.iter().filter(|(slot, _)| slot.as_deref() == wanted).for_each(|(_, task)| task.cancel());
        if let Some(load) = self.loading.as_mut().filter(|load| Some(load.slot.as_str()) == wanted) {
            load.is_cancelled = true;
            load.task.cancel();
        }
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

    /// The slots, to manage them. A call on them does not wait for a load that has been asked for, or for a save that has
    /// yet to copy the world. So delete or rename such a slot after its message.
    pub fn slots_mut(&mut self) -> &mut Slots {
        while self.loading.is_none()
            && let Some(Request::Save(slot, State::Copied(Ok(copied)))) =
                self.waiting.pop_front_if(|request| matches!(request, Request::Save(_, State::Copied(Ok(_)))))
        {
            self.start_save(slot, *copied);
        }
        &mut self.slots
    }

    fn ask_to_save(&mut self, slot: Option<String>, state: State) {
        let is_sound = |state: &State| !matches!(state, State::Copied(Err(_)));
        if slot.is_none() && is_sound(&state) {
            self.waiting.pop_back_if(|last| matches!(last, Request::Save(None, earlier) if is_sound(earlier)));
        }
        self.waiting.push_back(Request::Save(slot, state));
    }

    /// Starts the first request, and says whether it could.
    fn start_next(&mut self, world: &mut World, is_exiting: bool) -> bool {
        if self.loading.is_some() {
            return false;
        }
        // These must not see a later frame, even if they have to wait.
        for request in &mut self.waiting {
            let Request::Save(_, state) = request else { break };
            if let State::Live(level, details) = state {
                *state = State::Copied(copy(&mut self.slots, world, *level, std::mem::take(details)));
            }
        }
        let (is_saving, is_last) = (!self.saving.is_empty(), self.waiting.len() == 1);
        let must_wait = |request: &Request| match request {
            // So autosaves never pile up.
            Request::Save(slot, _) => is_saving && is_last && slot.is_none(),
            // Setting up the loader would block until the saves in flight have ended.
            Request::Load { is_cancelled, .. } => is_saving && !is_cancelled,
        };
        match self.waiting.pop_front_if(|request| !must_wait(request)) {
            Some(Request::Save(slot, State::Copied(Ok(copied)))) => self.start_save(slot, *copied),
            Some(Request::Save(slot, State::Copied(Err(error)))) => {
                if is_exiting {
                    warn_of_failure(slot.as_deref(), &error);
                }
                world.write_message(SaveFinished { slot, result: Err(error) });
            }
            Some(Request::Save(_, State::Live(..))) => unreachable!("it was copied above"),
            Some(Request::Load { slot, mode, is_cancelled: true }) => {
                world.write_message(LoadFinished {
                    slot,
                    mode,
                    result: Err(cancelled()),
                    recovered: None,
                    conflict: None,
                });
            }
            Some(Request::Load { slot, mode, is_cancelled }) => {
                let incoming = Incoming::prepare(world, mode, self.slots.loader_mut());
                let task = self.slots.start_load_as(&slot, |loaded, file| (loaded, file));
                self.loading = Some(RunningLoad { slot, mode, is_cancelled, incoming, task });
            }
            None => return false,
        }
        true
    }

    fn start_save(&mut self, slot: Option<String>, copied: Copied) {
        let task = self.slots.start_copied(slot.as_deref(), copied);
        self.saving.push_back((slot, task));
    }

    /// Starts each save that has its copy, out of turn, since no later frame will. The others are lost, and reported.
    fn start_last_saves(&mut self) {
        for request in std::mem::take(&mut self.waiting) {
            match request {
                Request::Save(slot, State::Copied(Ok(copied))) => self.start_save(slot, *copied),
                Request::Save(slot, State::Copied(Err(error))) => warn_of_failure(slot.as_deref(), &error),
                Request::Save(slot, State::Live(..)) => {
                    warn_of_failure(slot.as_deref(), &Error::custom("the game ended before the world could be copied"));
                }
                Request::Load { .. } => {}
            }
        }
    }
}

/// Finishes the saves that have their copy, and reports the others on standard error.
impl Drop for Saves {
    fn drop(&mut self) {
        self.start_last_saves();
    }
}

impl fmt::Debug for Saves {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Saves").field("slots", &self.slots).field("is_busy", &self.is_busy()).finish()
    }
}

fn cancelled() -> Error {
    Error::new(ErrorKind::Cancelled, "cancelled")
}

/// For what no later frame could show.
fn warn_of_failure(slot: Option<&str>, error: &Error) {
    let save = slot.map_or("an autosave".to_owned(), |slot| format!("the save of `{slot}`"));
    if error.kind() != ErrorKind::Cancelled {
        warn(format_args!("{save} failed: {error}"));
    }
}

fn copy(slots: &mut Slots, world: &mut World, level: Option<Level>, details: Details) -> Result<Box<Copied>> {
    slots.saver_mut().set_continuing(world.get_resource_or_init::<Registry>().continued.as_ref());
    let snapshot = match level {
        Some(level) => level.snapshot(world),
        None => snapshot(world),
    };
    slots.copy_state(&snapshot?, details).map(Box::new)
}

/// Asks for a save of the world as it is now. In the middle of a load, it is of the loaded world.
pub(super) fn save_now(world: &mut World, slot: Option<String>, level: Option<Level>, details: Details) {
    assert!(world.contains_resource::<Saves>(), "this world has no `Saves`; add the `SavePlugin`");
    world.resource_scope(|world, mut saves: Mut<'_, Saves>| {
        let state = match loading::is_partial(world) {
            true => State::Live(level, details),
            false => State::Copied(copy(&mut saves.slots, world, level, details)),
        };
        saves.ask_to_save(slot, state);
    });
}

pub(super) fn start_requests(world: &mut World, is_exiting: bool) {
    if world.get_resource::<Saves>().is_some_and(|saves| !saves.waiting.is_empty()) {
        world.resource_scope(|world, mut saves: Mut<'_, Saves>| while saves.start_next(world, is_exiting) {});
    }
}

/// `Saves` stays in the world meanwhile, since the game's observers may use it.
pub(super) fn finish_tasks(world: &mut World) {
    while let Some(mut saves) = world.get_resource_mut::<Saves>()
        && let Some(result) = saves.saving.front_mut().and_then(|(_, task)| task.poll())
        && let Some((slot, _)) = saves.saving.pop_front()
    {
        world.write_message(SaveFinished { slot, result });
    }
    if let Some(mut saves) = world.get_resource_mut::<Saves>()
        && let Some(loaded) = saves.loading.as_mut().and_then(|load| load.task.poll())
        && let Some(load) = saves.loading.take()
    {
        let finished = finish_load(world, load, loaded);
        world.write_message(finished);
    }
}

fn finish_load(world: &mut World, load: RunningLoad, loaded: Result<(Loaded<SyncSections>, Vec<u8>)>) -> LoadFinished {
    let RunningLoad { slot, mode, is_cancelled, incoming, task } = load;
    let (loaded, file, recovered, conflict) = match if is_cancelled { Err(cancelled()) } else { loaded } {
        Ok((loaded, file)) => (Ok((loaded.value, loaded.report)), file, loaded.recovered, loaded.conflict),
        Err(error) => (Err(error), Vec::new(), None, None),
    };
    let result = incoming.finish(world, loaded, &mut |world, claims, ids| {
        let mut saves = world.get_resource_mut::<Saves>().ok_or_else(|| Error::invalid("`Saves` has been removed"))?;
        decode_again(saves.slots.loader_mut(), &file, &[], claims, ids)
    });
    if result.is_err() {
        task.disown();
    }
    LoadFinished { slot, mode, result, recovered, conflict }
}

pub(super) fn finish_everything(world: &mut World) {
    while world.get_resource::<Saves>().is_some_and(Saves::is_busy) {
        start_requests(world, true);
        if let Err(error) = world.resource_mut::<Saves>().slots.flush()
            && error.kind() != ErrorKind::WouldBlock
        {
            warn(error);
        }
        finish_tasks(world);
        // A browser cannot wait. It finishes what has been started, for as long as the page stays.
        if let Some(mut saves) = world.get_resource_mut::<Saves>()
            && (!saves.saving.is_empty() || saves.loading.is_some())
        {
            saves.start_last_saves();
            return saves.slots.warn_if_unfinished_fail();
        }
    }
}
