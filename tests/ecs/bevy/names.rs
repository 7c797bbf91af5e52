//! References to entities that a save does not hold.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::Transform;
use savegame::bevy_0_20::{Loading, Mode, Persist, SaveApp, StableName, snapshot};
use savegame::foreign::Roster;
use savegame::{Load, Loader, Save, Sections};
use savegame_test_support::assert_mentions;

use crate::{Follows, Health, Player, load, save, world};

const AT_100: Transform = Transform::from_xyz(100.0, 0.0, 0.0);
const AT_1: Transform = Transform::from_xyz(1.0, 0.0, 0.0);

fn spawn_room(world: &mut World) -> Entity {
    let keep = world.spawn((StableName::new("keep"), AT_100)).id();
    world.spawn((StableName::new("keep/cellar"), AT_100, ChildOf(keep))).id()
}

/// Two chests in an authored room, which a guard and the resource refer to.
fn furnished() -> World {
    let mut world = world();
    let room = spawn_room(&mut world);
    let chests = [1, 2].map(|health| world.spawn((Persist, Health(health), AT_1)).id());
    world.entity_mut(room).add_children(&[chests[1], chests[0]]);
    world.spawn((Persist, Follows(room)));
    world.insert_resource(Player(room));
    world
}

fn assert_furnished(world: &World, room: Entity, loaded: &[Entity]) {
    assert_eq!(world.get::<Children>(room).unwrap()[..], [loaded[1], loaded[0]]);
    assert_eq!((world.get(loaded[2]), world.resource()), (Some(&Follows(room)), &Player(room)));
    assert_eq!(world.get(loaded[0]), Some(&AT_1));
}

#[test]
fn references_find_the_entity_of_that_name() {
    let (bytes, mut world) = (save(&furnished()), world());
    world.spawn_batch([Health(9), Health(9)]);
    let room = spawn_room(&mut world);
    world.add_observer(move |on: On<Add<Follows>>, all: Query<&Follows>| {
        assert_eq!(all.get(on.entity).unwrap().0, room)
    });
    load(&mut world, Mode::Replace, &bytes);
    let count = world.entity_count();
    let spawned = load(&mut world, Mode::Replace, &bytes);
    assert_furnished(&world, room, &spawned.entities);
    assert!(spawned.report.is_empty() && spawned.awaited.is_empty());
    assert_eq!((save(&world), world.entity_count()), (bytes, count));
}

#[test]
fn references_wait_for_a_level_that_spawns_later_and_survive_saves_meanwhile() {
    let (bytes, mut world) = (save(&furnished()), world());
    assert_eq!(load(&mut world, Mode::Replace, &bytes).awaited, ["keep/cellar"]);
    let meanwhile = save(&world);
    let spawned = load(&mut world, Mode::Replace, &meanwhile);
    let stand_in = world.get::<ChildOf>(spawned.entities[0]).unwrap().parent();
    assert_eq!(world.get::<Transform>(stand_in).unwrap().translation.x, 200.0);
    let lamp = world.spawn(ChildOf(stand_in)).id();

    world.add_observer(|_: On<Insert<Follows>>, loading: Option<Res<Loading>>| assert!(loading.is_some()));
    let room = spawn_room(&mut world);
    assert_eq!(world.entity_mut(lamp).take(), Some(ChildOf(room)));
    assert_furnished(&world, room, &spawned.entities);
    assert!(world.get_entity(stand_in).is_err());
    assert_eq!(save(&world), bytes);
}

#[test]
fn every_kind_of_field_finds_a_named_entity() {
    #[derive(Save, Load)]
    struct Route(#[target] Vec<Entity>);
    #[derive(Component, Save, Load)]
    #[component(immutable)]
    struct Plans {
        #[target]
        visits: EntityHashMap<Option<Entity>>,
        #[target]
        route: Arc<Route>,
    }

    let [mut old, mut early, mut late] = [(); 3].map(|()| world());
    [&mut old, &mut early, &mut late].into_iter().for_each(|world| _ = world.save_component::<Plans>("plans"));
    let room = spawn_room(&mut old);
    old.spawn((Persist, Plans { visits: [(room, Some(room))].into(), route: Arc::new(Route(vec![room])) }));
    let rooms = [spawn_room(&mut early)];
    let planners = [&mut early, &mut late].map(|world| load(world, Mode::Replace, &save(&old)).entities[0]);
    let rooms = [rooms[0], spawn_room(&mut late)];
    for ((world, planner), room) in [early, late].iter().zip(planners).zip(rooms) {
        let plans = world.get::<Plans>(planner).unwrap();
        assert_eq!((plans.visits.get(&room), &plans.route.0[..]), (Some(&Some(room)), &[room][..]));
    }
}

#[test]
fn a_disabled_mods_references_keep_their_names() {
    let mut base = World::new();
    base.save_component::<Health>("health");
    load(&mut base, Mode::Replace, &save(&furnished()));
    spawn_room(&mut base);

    let mut modded = world();
    let room = spawn_room(&mut modded);
    let spawned = load(&mut modded, Mode::Replace, &save(&base));
    assert_furnished(&modded, room, &spawned.entities);
}

#[test]
fn two_unsaved_entities_of_one_name_are_refused_but_copies_of_a_saved_one_are_not() {
    let mut world = world();
    world.spawn_batch([(Persist, StableName::new("door")), (Persist, StableName::new("door"))]);
    let bytes = save(&world);
    let door = load(&mut world, Mode::Replace, &bytes).entities[1];
    assert_eq!(world.get(door), Some(&StableName::new("door")));
    world.spawn_batch([StableName::new("wall"), StableName::new("wall")]);
    assert_mentions(&snapshot(&world).unwrap_err(), &["`StableName` `wall`", "rename one"]);
}

#[test]
fn forged_lists_are_refused() {
    #[derive(Save)]
    struct Outside {
        name: String,
        place: Option<Transform>,
    }

    let mut world = world();
    let [a, b] = [(); 2].map(|()| world.spawn(Persist).id());
    let sections = Sections::new();
    let roster = || sections.lend().with("#entities", Roster::<Entity>::new([a, b]));
    let outside = BTreeMap::from([(a, Outside { name: "first".into(), place: None })]);
    for (forged, name) in
        [(roster().with("#outside", outside), "#outside"), (roster().with("#ids", vec![7u64]), "#ids")]
    {
        let bytes = savegame::to_bytes(&forged).unwrap();
        let error = savegame::bevy_0_20::load(&mut world, Mode::Replace, &mut Loader::new(), &bytes).unwrap_err();
        assert_mentions(&error, &[name]);
        assert!(world.get_entity(a).is_ok());
    }
}
