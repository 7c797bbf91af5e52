use std::path::Path;
use std::sync::mpsc::{Sender, channel};

use bevy_app::{App, AppExit, Last, Update};
use bevy_ecs::prelude::*;
use savegame::bevy_0_20::{
    LoadFinished, Mode, Persist, Registry, SaveApp, SaveCommands, SaveFinished, SavePlugin, SaveSystems, Saves,
};
use savegame::content::Content;
use savegame::slots::{Details, Slots};
use savegame::{ErrorKind, Load, LoadContext, Loader, Result, Saver, SyncSections};

use crate::levels::{InCave, cave};
use crate::{Follows, Health, healths, register};

pub fn empty_app(folder: &Path) -> App {
    let mut app = App::new();
    register(app.add_plugins(SavePlugin::new(Slots::open(folder).unwrap())));
    app
}

fn app(folder: &Path) -> App {
    let mut app = empty_app(folder);
    app.world_mut().spawn((Persist, Health(1)));
    app
}

pub fn saves(app: &mut App) -> Mut<'_, Saves> {
    app.world_mut().resource_mut()
}

pub fn settle(app: &mut App) -> (Vec<SaveFinished>, Vec<LoadFinished>) {
    let mut finished = (Vec::new(), Vec::new());
    while saves(app).is_busy() {
        app.update();
        finished.0.extend(app.world_mut().resource_mut::<Messages<SaveFinished>>().drain());
        finished.1.extend(app.world_mut().resource_mut::<Messages<LoadFinished>>().drain());
        std::thread::yield_now();
    }
    finished
}

#[test]
fn requests_are_served_in_order() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = app(folder.path());
    let mut requests = saves(&mut app);
    requests.save("one", Details::new());
    requests.load("one", Mode::Beside);
    requests.autosave(Details::new());
    requests.load("one", Mode::Beside);
    requests.load("autosave-1", Mode::Replace);
    let (saved, loaded) = settle(&mut app);
    assert_eq!(
        saved.iter().map(|save| &*save.result.as_ref().unwrap().name).collect::<Vec<_>>(),
        ["one", "autosave-1"]
    );
    assert_eq!(loaded.iter().map(|load| load.result.as_ref().unwrap().entities.len()).collect::<Vec<_>>(), [1, 1, 2]);
    assert_eq!(healths(app.world_mut()), [1, 1]);
}

#[test]
fn entities_spawned_during_a_load_never_take_its_ids() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = app(folder.path());
    for _ in 0..5000 {
        let mut entity = app.world_mut().spawn(Persist);
        entity.insert(Follows(entity.id()));
    }
    app.add_systems(Update, |mut commands: Commands, sparks: Query<Entity, With<Name>>| {
        sparks.iter().for_each(|spark| commands.entity(spark).despawn());
        commands.spawn_batch(vec![Name::new("spark"); 200]);
    });
    saves(&mut app).save("crowd", Details::new());
    saves(&mut app).load("crowd", Mode::Replace);
    assert!(settle(&mut app).1[0].result.is_ok());
    let world = app.world_mut();
    let mut followers = world.query_filtered::<(Entity, &Follows), Without<Name>>();
    assert_eq!(followers.iter(world).filter(|(entity, follows)| follows.0 == *entity).count(), 5000);
}

#[test]
fn failures_and_fallbacks_come_as_messages() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = app(folder.path());
    saves(&mut app).save("hero", Details::new());
    app.update();
    app.world_mut().spawn((Persist, Health(2)));
    saves(&mut app).save("hero", Details::new());
    saves(&mut app).save("", Details::new());
    saves(&mut app).load("nobody", Mode::Replace);
    let (saved, loaded) = settle(&mut app);
    assert_eq!(saved.iter().map(|save| save.result.is_ok()).collect::<Vec<_>>(), [true, true, false]);
    assert_eq!(loaded[0].result.as_ref().unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(healths(app.world_mut()), [1, 2]);

    std::fs::write(folder.path().join("hero.sav"), [0; 64]).unwrap();
    saves(&mut app).load("hero", Mode::Replace);
    assert!(settle(&mut app).1[0].recovered.is_some());
    assert_eq!(healths(app.world_mut()), [1]);
}

#[test]
fn a_load_of_another_slots_file_reports_the_conflict() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = app(folder.path());
    saves(&mut app).save("hero", Details::new());
    settle(&mut app);
    std::fs::copy(folder.path().join("hero.sav"), folder.path().join("mage.sav")).unwrap();
    saves(&mut app).load("hero", Mode::Replace);
    saves(&mut app).load("mage", Mode::Replace);
    let loaded = settle(&mut app).1;
    assert!(loaded[0].conflict.is_none());
    assert_eq!(loaded[1].conflict.as_ref().unwrap().kind(), ErrorKind::Stale);
}

#[test]
fn the_frame_that_exits_finishes_every_request() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = app(folder.path());
    app.add_systems(Update, |mut saves: ResMut<Saves>, mut exit: MessageWriter<AppExit>| {
        saves.save("first", Details::new());
        saves.load("first", Mode::Replace);
        saves.save("last", Details::new());
        exit.write(AppExit::Success);
    });
    app.update();
    assert!(!saves(&mut app).is_busy() && folder.path().join("last.sav").exists());
}

#[test]
fn a_loaded_game_remembers_the_migrations_that_this_build_lacks() {
    let folder = tempfile::tempdir().unwrap();
    let with_mod = |version: u32| {
        let mut content = Content::builder();
        content.add_mod("coins", version);
        if version == 2 {
            content.add_migration::<SyncSections>("coins", "to-cents", |_, _| Ok(()));
        }
        let content = content.build().unwrap();
        let slots = Slots::open(folder.path()).unwrap();
        let slots = slots.saver(Saver::new().content(&content)).loader(Loader::new().content(&content));
        let mut app = App::new();
        register(app.add_plugins(SavePlugin::new(slots)));
        app
    };
    let save = |app: &mut App, slot: &str| {
        saves(app).save(slot, Details::new());
        assert!(settle(app).0[0].result.is_ok());
    };
    let migrations_run = |app: &mut App, slot: &str| {
        saves(app).load(slot, Mode::Replace);
        settle(app).1.remove(0).result.unwrap().report.content_migrations.len()
    };
    save(&mut with_mod(2), "old game");

    let mut downgraded = with_mod(1);
    assert_eq!(migrations_run(&mut downgraded, "old game"), 0);
    save(&mut downgraded, "old game");
    downgraded.world_mut().resource_mut::<Registry>().discard_unclaimed();
    save(&mut downgraded, "new game");
    drop(downgraded);

    let mut upgraded = with_mod(2);
    assert_eq!((migrations_run(&mut upgraded, "old game"), migrations_run(&mut upgraded, "new game")), (0, 1));
}

fn set_health(app: &mut App, health: u32) {
    let world = app.world_mut();
    world.query::<&mut Health>().single_mut(world).unwrap().0 = health;
}

/// Each slot's name and healths, by name.
fn stored(folder: &Path) -> Vec<(String, Vec<u32>)> {
    let mut app = empty_app(folder);
    let mut names: Vec<_> = saves(&mut app).slots().list().unwrap().iter().map(|slot| slot.name().to_owned()).collect();
    names.sort();
    let healths = |name: String| {
        saves(&mut app).load(&name, Mode::Replace);
        assert!(settle(&mut app).1[0].result.is_ok());
        (name, healths(app.world_mut()))
    };
    names.into_iter().map(healths).collect()
}

fn slots<const N: usize>(expected: [(&str, u32); N]) -> Vec<(String, Vec<u32>)> {
    expected.map(|(name, health)| (name.to_owned(), vec![health])).into()
}

/// Keeps the background thread busy until the sender is dropped.
fn block_the_worker(app: &mut App) -> Sender<()> {
    #[derive(Load)]
    #[save(transparent, on_load = Self::wait)]
    struct Gate(u8);

    impl Gate {
        fn wait(&mut self, cx: &mut LoadContext) -> Result<()> {
            self.0 += u8::from(cx.get::<std::sync::mpsc::Receiver<()>>()?.recv().is_err());
            Ok(())
        }
    }

    let ((sender, receiver), mut saves) = (channel(), saves(app));
    let slots = saves.slots_mut();
    slots.save("gate", &0u8, Details::new()).unwrap();
    *slots.loader_mut() = Loader::new().context(receiver);
    drop(slots.start_load::<Gate>("gate"));
    sender
}

fn open_the_gate(app: &mut App, gate: Sender<()>) {
    drop(gate);
    saves(app).slots_mut().delete("gate").unwrap();
}

#[test]
fn the_latest_autosave_waits_for_the_one_in_flight_with_its_own_frames_world() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = app(folder.path());
    let gate = block_the_worker(&mut app);
    for health in 2..10 {
        set_health(&mut app, health);
        saves(&mut app).autosave(Details::new());
        app.update();
    }
    set_health(&mut app, 99);
    app.update();
    open_the_gate(&mut app, gate);
    app.world_mut().write_message(AppExit::Success);
    app.update();
    drop(app);
    assert_eq!(stored(folder.path()), slots([("autosave-1", 2), ("autosave-2", 9)]));
}

#[test]
fn a_request_after_the_plugins_systems_is_served_on_exit() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = app(folder.path());
    let quit = |mut saves: ResMut<Saves>, mut exit: MessageWriter<AppExit>| {
        exit.write(AppExit::Success);
        saves.save("late", Details::new());
    };
    app.add_systems(Last, quit.after(SaveSystems)).update();
    assert!(!saves(&mut app).is_busy() && folder.path().join("late.sav").exists());
}

#[test]
fn the_setting_autosaves_once_on_exit_if_the_game_wants() {
    let if_alive = |world: &World| {
        world.iter_entities().any(|entity| entity.get::<Health>().is_some_and(|health| health.0 > 0)).then(Details::new)
    };
    let folder = tempfile::tempdir().unwrap();
    for health in [5, 0] {
        let plugin = SavePlugin::new(Slots::open(folder.path()).unwrap());
        let mut app = App::new();
        register(app.add_plugins(plugin.autosave_on_exit(if_alive)));
        app.world_mut().spawn((Persist, Health(health)));
        app.update();
        app.world_mut().write_message(AppExit::Success);
        app.update();
        app.update();
    }
    assert_eq!(stored(folder.path()), slots([("autosave-1", 5)]));
}

#[test]
fn a_command_copies_at_once_and_is_written_in_its_turn_even_after_the_last_frame() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = app(folder.path());
    let save_now = |app: &mut App, slot: &str, health| {
        set_health(app, health);
        app.world_mut().commands().save_game(slot, Details::new());
        app.world_mut().flush();
    };
    save_now(&mut app, "hero", 2);
    saves(&mut app).load("hero", Mode::Replace);
    save_now(&mut app, "hero", 3);
    settle(&mut app);
    assert_eq!(healths(app.world_mut()), [2]);
    save_now(&mut app, "last", 4);
    drop(app);
    assert_eq!(stored(folder.path()), slots([("hero", 3), ("last", 4)]));
}

#[test]
fn cancelled_requests_say_so_and_change_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = app(folder.path());
    saves(&mut app).save("hero", Details::new());
    settle(&mut app);
    set_health(&mut app, 2);
    let gate = block_the_worker(&mut app);
    saves(&mut app).save("hero", Details::new());
    app.update();
    saves(&mut app).load("hero", Mode::Replace);
    saves(&mut app).save("hero", Details::new());
    saves(&mut app).save("other", Details::new());
    saves(&mut app).cancel("hero");
    open_the_gate(&mut app, gate);
    let (saved, loaded) = settle(&mut app);
    let cancelled = Some(ErrorKind::Cancelled);
    let mut failures: Vec<_> =
        saved.iter().map(|save| (save.slot.as_deref(), save.result.as_ref().err().map(|error| error.kind()))).collect();
    failures.sort_by_key(|failure| failure.0);
    assert_eq!(failures, [(Some("hero"), cancelled), (Some("hero"), cancelled), (Some("other"), None)]);
    assert_eq!(loaded[0].result.as_ref().unwrap_err().kind(), ErrorKind::Cancelled);

    // This one has been decoded by the time that it is cancelled.
    saves(&mut app).load("hero", Mode::Replace);
    app.update();
    saves(&mut app).slots_mut().flush().unwrap();
    saves(&mut app).cancel("hero");
    assert!(settle(&mut app).1[0].result.is_err());
    assert_eq!(healths(app.world_mut()), [2]);
    drop(app);
    assert_eq!(stored(folder.path()), slots([("hero", 1), ("other", 2)]));
}

#[test]
fn a_cancelled_load_does_not_count_as_having_seen_another_devices_save() {
    let (folder, device) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let [mut ours, mut theirs] = [app(folder.path()), app(device.path())];
    for app in [&mut ours, &mut theirs] {
        saves(app).save("hero", Details::new());
        settle(app);
        set_health(app, 5);
    }
    saves(&mut theirs).save("hero", Details::new());
    settle(&mut theirs);
    std::fs::copy(device.path().join("hero.sav"), folder.path().join("hero.sav")).unwrap();
    saves(&mut ours).load("hero", Mode::Replace);
    ours.update();
    saves(&mut ours).slots_mut().flush().unwrap();
    saves(&mut ours).cancel("hero");
    saves(&mut ours).save("hero", Details::new());
    assert!(settle(&mut ours).0.remove(0).result.unwrap().conflict.is_some());
}

#[test]
fn a_level_goes_through_its_own_slot() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = app(folder.path());
    let troll = app.save_component::<InCave>("in_cave").world_mut().spawn((InCave, Health(10))).id();
    saves(&mut app).save_level("cave", cave(), Details::new());
    settle(&mut app);
    app.world_mut().commands().save_level("left", cave(), Details::new());
    app.world_mut().flush();
    app.world_mut().entity_mut(troll).insert(Health(11));
    for slot in ["cave", "left"] {
        saves(&mut app).load(slot, Mode::Level(cave()));
        assert!(settle(&mut app).1[0].result.is_ok());
        assert_eq!(healths(app.world_mut()), [1, 10]);
    }
}

#[test]
fn managing_slots_does_not_overtake_a_save_that_has_its_copy() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = app(folder.path());
    app.world_mut().commands().save_game("draft", Details::new());
    app.world_mut().flush();
    saves(&mut app).slots_mut().rename("draft", "final").unwrap();
    assert!(settle(&mut app).0[0].result.is_ok());
    drop(app);
    assert_eq!(stored(folder.path()), slots([("final", 1)]));
}
