//! What the game's hooks, observers and schedules see of a load, and what they can leave behind.

use std::sync::Arc;

use bevy_ecs::entity_disabling::{DefaultQueryFilters, Disabled};
use bevy_ecs::prelude::*;
use savegame::bevy_0_20::{AfterLoad, BeforeLoad, Loading, Mode, Persist, SaveApp, prefab};
use savegame::{Load, Save};

use crate::{Health, healths, load, save, world};

#[derive(Resource, Save, Load, Debug, PartialEq)]
struct Census(u32);

#[derive(Resource, Default)]
struct Log(Vec<String>);

#[test]
fn nothing_that_clearing_spawns_is_left() {
    #[derive(Component)]
    struct Smoke;

    let mut world = world();
    world.spawn((Persist, Health(3)));
    let bytes = save(&world);
    world.add_observer(|gone: On<Remove<Health>>, healths: Query<&Health>, mut commands: Commands| {
        let size = healths.get(gone.entity).unwrap().0;
        commands.spawn(Smoke);
        commands.run_system_cached(|| {});
        commands.spawn_batch((0..size.min(1) * 2).map(move |_| (Persist, Health(size - 1))));
    });
    let bystander = world.spawn(Smoke).id();
    for _ in 0..2 {
        load(&mut world, Mode::Replace, &bytes);
        assert_eq!(save(&world), bytes);
        assert_eq!(world.query_filtered::<Entity, With<Smoke>>().iter(&world).collect::<Vec<_>>(), [bystander]);
    }
}

#[test]
fn an_observer_that_always_respawns_does_not_hang_a_load() {
    let mut world = world();
    world.spawn((Persist, Health(3)));
    let bytes = save(&world);
    world.add_observer(|_: On<Remove<Health>>, mut commands: Commands| _ = commands.spawn((Persist, Health(100))));
    load(&mut world, Mode::Replace, &bytes);
    assert_eq!((healths(&mut world), save(&world)), (vec![3], bytes));
}

#[test]
fn observers_see_the_saved_resources_which_end_as_they_were_saved() {
    let mut world = world();
    world.save_resource::<Census>("census").insert_resource(Census(0));
    world.init_resource::<Log>();
    world.add_observer(|_: On<Add<Persist>>, mut census: ResMut<Census>, mut log: ResMut<Log>| {
        log.0.push(census.0.to_string());
        census.0 += 1;
    });
    world.spawn_batch([(Persist, Health(1)), (Persist, Health(2))]);
    let bytes = save(&world);
    world.insert_resource(Census(50));
    world.insert_resource(Log::default());
    load(&mut world, Mode::Replace, &bytes);
    assert_eq!((world.resource(), &world.resource::<Log>().0[..]), (&Census(2), &["2", "3"].map(String::from)[..]));

    world.add_observer(|_: On<Add<Health>>, mut commands: Commands| commands.remove_resource::<Census>());
    load(&mut world, Mode::Replace, &bytes);
    assert_eq!(world.resource::<Census>(), &Census(2));
}

#[test]
fn a_resource_that_observers_only_read_still_shares_its_objects() {
    #[derive(Resource, Save, Load)]
    struct Map(#[target] Arc<u32>);
    #[derive(Component, Save, Load)]
    struct Walks(#[target] Arc<u32>);

    let (mut world, map) = (world(), Arc::new(5));
    world.save_resource::<Map>("map").save_component::<Walks>("walks").insert_resource(Map(map.clone()));
    world.add_observer(|_: On<Add<Walks>>, map: Res<Map>| assert_eq!(*map.0, 5));
    world.spawn((Persist, Walks(map)));
    let bytes = save(&world);
    let walker = load(&mut world, Mode::Replace, &bytes).entities[0];
    assert!(Arc::ptr_eq(&world.resource::<Map>().0, &world.get::<Walks>(walker).unwrap().0));
}

#[test]
fn loading_exists_from_the_first_schedule_to_the_last() {
    let mut world = world();
    world.spawn((Persist, Health(1)));
    let bytes = save(&world);
    world.spawn((Persist, Health(2)));
    let note = |when: &'static str| {
        move |loading: Res<Loading>, healths: Query<&Health>, mut log: ResMut<Log>| {
            log.0.push(format!("{when}: {} of {}, {:?}", loading.entities.len(), healths.count(), loading.mode));
        }
    };
    world.init_resource::<Log>();
    world
        .get_resource_or_init::<Schedules>()
        .add_systems(BeforeLoad, note("before"))
        .add_systems(AfterLoad, note("after"));
    world.add_observer(|_: On<Add<Health>>, loading: Option<Res<Loading>>| assert!(loading.is_some()));

    assert!(savegame::bevy_0_20::load(&mut world, Mode::Replace, &mut savegame::Loader::new(), &bytes[1..]).is_err());
    load(&mut world, Mode::Replace, &bytes);
    assert_eq!(world.resource::<Log>().0, ["before: 0 of 2, Replace", "after: 1 of 1, Replace"]);
    assert!(!world.contains_resource::<Loading>());
}

#[test]
fn a_prefab_can_be_loaded_in_the_middle_of_a_load() {
    let mut world = world();
    let sword = world.spawn(Name::new("sword")).id();
    let sword = savegame::to_bytes(&prefab(&world, [sword]).unwrap()).unwrap();
    world.spawn((Persist, Health(1)));
    let bytes = save(&world);
    world.add_observer(move |_: On<Add<Health>>, mut commands: Commands| {
        let sword = sword.clone();
        commands.queue(move |world: &mut World| {
            load(world, Mode::Beside, &sword);
            assert_eq!(world.resource::<Loading>().mode, Mode::Replace);
        });
    });
    load(&mut world, Mode::Replace, &bytes);
    assert_eq!(world.query::<&Persist>().iter(&world).count(), 2);
}

#[test]
fn every_disabling_component_comes_last() {
    #[derive(Component, Save, Load)]
    struct Asleep;

    let mut world = world();
    let asleep = world.save_component::<Asleep>("asleep").register_component::<Asleep>();
    world.resource_mut::<DefaultQueryFilters>().register_disabling_component(asleep);
    world.spawn((Persist, Health(1), Disabled));
    world.spawn((Persist, Health(2), Asleep));
    let bytes = save(&world);
    world.init_resource::<Log>();
    world.add_observer(|on: On<Insert<Health>>, healths: Query<&Health>, mut log: ResMut<Log>| {
        log.0.extend(healths.get(on.entity).map(|health| health.0.to_string()));
    });
    load(&mut world, Mode::Replace, &bytes);
    assert_eq!(world.resource::<Log>().0, ["1", "2"]);
    assert_eq!((healths(&mut world), save(&world)), (vec![0; 0], bytes));
}
