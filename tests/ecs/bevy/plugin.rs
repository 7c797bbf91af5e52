use std::path::Path;

use bevy_app::{App, AppExit, Update};
use bevy_ecs::prelude::*;
use savegame::bevy_0_20::{LoadFinished, Mode, Persist, Registry, SaveFinished, SavePlugin, Saves};
use savegame::content::Content;
use savegame::slots::{Details, Slots};
use savegame::{ErrorKind, Loader, Saver, SyncSections};

use crate::{Follows, Health, healths, register};

fn app(folder: &Path) -> App {
    let mut app = App::new();
    register(app.add_plugins(SavePlugin::new(Slots::open(folder).unwrap())));
    app.world_mut().spawn((Persist, Health(1)));
    app
}

fn saves(app: &mut App) -> Mut<'_, Saves> {
    app.world_mut().resource_mut()
}

fn settle(app: &mut App) -> (Vec<SaveFinished>, Vec<LoadFinished>) {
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
