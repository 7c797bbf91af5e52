//! Saving Bevy's states, and making a loaded game's transitions.

use std::any::TypeId;

use bevy_ecs::prelude::*;
use bevy_state::state::{
    FreelyMutableState, NextState, State, StateTransition, StateTransitionSystems, States,
    setup_state_transitions_in_world,
};
use bevy_state::state_scoped::{
    DespawnOnEnter, DespawnOnExit, DisableOnEnter, DisableOnExit, EnableOnEnter, EnableOnExit,
};

use super::chosen::Chosen;
use super::registry::{Between, IsReached, SavedState};
use super::resources::StoredResource;
use super::types::wrappers;
use super::{Registry, Snapshot};
use crate::engine::{Load, Save};
use crate::error::{Error, Result};
use crate::sections::SyncSections;

wrappers! {
    [S: States] DespawnOnExit<S> as S, |scope| scope.0, Self;
    [S: States] DespawnOnEnter<S> as S, |scope| scope.0, Self;
    [S: States] DisableOnExit<S> as S, |scope| scope.0, Self;
    [S: States] DisableOnEnter<S> as S, |scope| scope.0, Self;
    [S: States] EnableOnExit<S> as S, |scope| scope.0, Self;
    [S: States] EnableOnEnter<S> as S, |scope| scope.0, Self;
}

/// Bevy sets a new state before it runs `OnExit`, while the world still belongs to the old one.
#[derive(Resource)]
enum Leaving<S: States> {
    Nothing,
    State(Option<S>),
}

/// What a load has to do in the middle of its transition.
#[derive(Resource, Default)]
struct Pending(Option<Between>);

pub(super) fn watch<S: States>(world: &mut World) {
    use StateTransitionSystems::{DependentTransitions, ExitSchedules, TransitionSchedules};

    if world.contains_resource::<Leaving<S>>() {
        return;
    }
    // Otherwise a `StatesPlugin` that is added later would take the schedule for its own.
    setup_state_transitions_in_world(world);
    let is_first = !world.contains_resource::<Pending>();
    world.init_resource::<Pending>();
    world.insert_resource(Leaving::<S>::Nothing);
    let note = |state: Option<Res<State<S>>>, mut leaving: ResMut<Leaving<S>>| {
        *leaving = Leaving::State(state.map(|state| state.get().clone()));
    };
    let forget = |mut leaving: ResMut<Leaving<S>>| *leaving = Leaving::Nothing;
    let mut schedules = world.resource_mut::<Schedules>();
    schedules.add_systems(StateTransition, note.before(DependentTransitions));
    schedules.add_systems(StateTransition, forget.after(ExitSchedules).before(run_pending));
    if is_first {
        schedules.add_systems(StateTransition, run_pending.after(ExitSchedules).before(TransitionSchedules));
    }
}

fn run_pending(world: &mut World) {
    if let Some(between) = world.resource_mut::<Pending>().0.take() {
        between(world);
    }
}

pub(super) fn add<S: FreelyMutableState + Save + Load>(registry: &mut Registry, name: &str) -> Result<()> {
    if registry.catalog.register::<State<S>, StoredResource<S>>(name)? {
        let (lend, request, settle) = (lend::<S>, request::<S>, settle::<S>);
        registry.kinds.states.push(SavedState {
            name: name.into(),
            type_id: TypeId::of::<State<S>>(),
            default: None,
            check,
            lend,
            request,
            transition,
            settle,
        });
    }
    Ok(())
}

fn lend<'a, S: States + Save>(snapshot: Snapshot<'a>, name: &'a str, chosen: &Chosen<'a>) -> Snapshot<'a> {
    let state = match chosen.world.get_resource::<Leaving<S>>() {
        Some(Leaving::State(old)) => old.as_ref(),
        _ => chosen.world.get_resource::<State<S>>().map(State::get),
    };
    snapshot.with(name, state.map_or(StoredResource::Absent, StoredResource::Present))
}

/// A sub-state that the save lacks goes when its source changes.
fn request<S: FreelyMutableState>(
    saved: &SavedState,
    world: &mut World,
    loaded: &mut SyncSections,
) -> Option<IsReached> {
    let default =
        || Some(StoredResource::Present(saved.default.as_ref()?(world).downcast::<State<S>>().ok()?.get().clone()));
    let stored = loaded.remove::<StoredResource<S>>(&saved.name).or_else(default)?;
    settle::<S>(world);
    let StoredResource::Present(state) = stored else { return None };
    let wanted = state.clone();
    let is_reached = move |world: &World| world.get_resource::<State<S>>().is_some_and(|now| *now == wanted);
    if is_reached(world) {
        return None;
    }
    match world.get_resource_mut::<NextState<S>>() {
        Some(mut next) => *next = NextState::PendingIfDifferent(state),
        None => world.insert_resource(State::new(state)),
    }
    Some(Box::new(is_reached))
}

/// A schedule is out of the world while it runs.
fn check(world: &World) -> Result<()> {
    match world.resource::<Schedules>().contains(StateTransition) {
        true => Ok(()),
        false => {
            Err(Error::invalid("a load cannot set the saved states in `OnEnter` or `OnExit`; call `Saves::load` there"))
        }
    }
}

fn transition(world: &mut World, between: Between) {
    world.resource_mut::<Pending>().0 = Some(between);
    world.run_schedule(StateTransition);
}

fn settle<S: FreelyMutableState>(world: &mut World) {
    if let Some(mut next) = world.get_resource_mut::<NextState<S>>() {
        next.reset();
    }
}
