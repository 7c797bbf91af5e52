use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_state::app::StatesPlugin;
use bevy_state::prelude::*;
use savegame::bevy_0_20::{Mode, Persist, SaveApp, SaveCommands, StableName};
use savegame::slots::Details;
use savegame::{Load, Save};

use crate::plugin::{saves, settle};
use crate::{Follows, Health, healths, load, save};

#[derive(States, Save, Load, Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
enum Screen {
    #[default]
    Menu,
    Playing,
}

#[derive(SubStates, Save, Load, Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
#[source(Screen = Screen::Playing)]
enum Turn {
    #[default]
    Intro,
    Ours,
    Theirs,
}

#[derive(Resource, Save, Load)]
struct Floor(u32);

/// Entering the game spawns the current floor, and begins a new game on it without asking whether one is being loaded.
fn game(folder: &std::path::Path) -> App {
    let begin = |mut commands: Commands, mut floor: ResMut<Floor>, mut turn: ResMut<NextState<Turn>>| {
        let stairs =
            commands.spawn((StableName::new(format!("stairs {}", floor.0)), DespawnOnExit(Screen::Playing))).id();
        commands.spawn((Persist, Health(100), Follows(stairs), DespawnOnExit(Screen::Playing)));
        floor.0 = 1;
        turn.set(Turn::Ours);
    };
    let mut app = crate::plugin::empty_app(folder);
    app.save_state::<Screen>("screen").add_plugins(StatesPlugin).init_state::<Screen>().add_sub_state::<Turn>();
    app.save_state::<Turn>("turn").save_resource::<Floor>("floor").insert_resource(Floor(1));
    app.add_systems(OnEnter(Screen::Playing), begin).update();
    app
}

fn go<S: bevy_state::state::FreelyMutableState>(app: &mut App, state: S) {
    app.world_mut().resource_mut::<NextState<S>>().set(state);
    app.update();
    app.update();
}

/// The hero is wounded on floor 7, on the enemy's turn.
fn played(folder: &std::path::Path) -> App {
    let mut app = game(folder);
    app.insert_resource(Floor(7));
    go(&mut app, Screen::Playing);
    go(&mut app, Turn::Theirs);
    let world = app.insert_resource(Floor(7)).world_mut();
    world.query::<&mut Health>().single_mut(world).unwrap().0 = 9;
    app
}

fn assert_played(app: &mut App) {
    app.update();
    app.update();
    let world = app.world_mut();
    assert_eq!(
        (world.resource::<State<Screen>>().get(), world.resource::<State<Turn>>().get()),
        (&Screen::Playing, &Turn::Theirs)
    );
    let stairs = world.query::<&Follows>().single(world).unwrap().0;
    assert_eq!(world.get(stairs), Some(&StableName::new("stairs 7")));
    assert_eq!((healths(world), world.resource::<Floor>().0), (vec![9], 7));
}

#[test]
fn a_load_from_the_menu_enters_the_saved_states_and_nothing_undoes_it() {
    let folder = tempfile::tempdir().unwrap();
    let bytes = save(played(folder.path()).world());
    let mut app = game(folder.path());
    assert!(load(app.world_mut(), Mode::Replace, &bytes).awaited.is_empty());
    assert_played(&mut app);
    assert_eq!(save(app.world()), bytes);

    go(&mut app, Turn::Ours);
    app.world_mut().resource_mut::<NextState<Screen>>().set(Screen::Menu);
    load(app.world_mut(), Mode::Replace, &bytes);
    assert_played(&mut app);

    go(&mut app, Screen::Menu);
    assert_eq!(healths(app.world_mut()), [0; 0]);
}

#[test]
fn a_save_on_leaving_has_the_game_and_the_states_that_are_left() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = played(folder.path());
    app.add_systems(OnExit(Screen::Playing), |mut commands: Commands| commands.save_game("left", Details::new()));
    go(&mut app, Screen::Menu);
    saves(&mut app).load("left", Mode::Replace);
    assert!(settle(&mut app).1[0].result.is_ok());
    assert_played(&mut app);
}

#[test]
fn saves_during_a_loads_transition_are_of_whole_games() {
    let folder = tempfile::tempdir().unwrap();
    let in_the_menu = save(game(folder.path()).world());
    let mut app = played(folder.path());
    let playing = save(app.world());
    app.add_systems(OnExit(Screen::Playing), |mut commands: Commands| commands.save_game("exit", Details::new()));
    app.add_systems(OnEnter(Screen::Playing), |mut commands: Commands| commands.save_game("enter", Details::new()));
    load(app.world_mut(), Mode::Replace, &in_the_menu);
    assert!(!app.world().contains_resource::<State<Turn>>());
    load(app.world_mut(), Mode::Replace, &playing);
    assert_eq!(settle(&mut app).0.len(), 2);
    for slot in ["exit", "enter"] {
        saves(&mut app).load(slot, Mode::Replace);
        settle(&mut app);
        assert_played(&mut app);
    }
}

#[test]
fn a_save_that_predates_a_state_says_so_and_can_have_a_default() {
    let folder = tempfile::tempdir().unwrap();
    let (mut app, old) = (game(folder.path()), save(&crate::world()));
    let report = load(app.world_mut(), Mode::Replace, &old).report;
    assert_eq!(report.inherited, ["floor", "screen", "turn"]);
    let report = load(app.resource_default(|_| State::new(Screen::Playing)).world_mut(), Mode::Replace, &old).report;
    assert_eq!((&report.defaulted[0][..], app.world().resource::<State<Screen>>().get()), ("screen", &Screen::Playing));
}

#[test]
fn a_load_inside_a_transition_is_refused_and_its_advice_works() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = played(folder.path());
    let bytes = save(app.world());
    saves(&mut app).save("game", Details::new());
    app.add_systems(OnEnter(Screen::Menu), move |world: &mut World| {
        let refused = savegame::bevy_0_20::load(world, Mode::Replace, &mut savegame::Loader::new(), &bytes);
        savegame_test_support::assert_mentions(&refused.unwrap_err(), &["`OnEnter`", "`Saves::load`"]);
        world.resource_mut::<savegame::bevy_0_20::Saves>().load("game", Mode::Replace);
    });
    settle(&mut app);
    app.world_mut().resource_mut::<NextState<Screen>>().set(Screen::Menu);
    app.update();
    assert_eq!(settle(&mut app).1.len(), 1);
    assert_played(&mut app);
}

#[test]
fn a_sub_state_that_cannot_be_entered_is_reported() {
    let (folder, other) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let mut app = crate::plugin::empty_app(other.path());
    app.add_plugins(StatesPlugin).init_state::<Screen>().add_sub_state::<Turn>().save_state::<Turn>("turn").update();
    assert_eq!(load(app.world_mut(), Mode::Replace, &save(played(folder.path()).world())).report.dropped, ["turn"]);
}
