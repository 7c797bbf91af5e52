use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::Transform;
use savegame::bevy_0_20::{Level, Mode, Persist, SaveApp, StableName};
use savegame::{ErrorKind, Load, Loader, Save};

use crate::{Follows, Health, Player, healths, load, save};

#[derive(Component, Save, Load)]
#[require(Persist)]
pub struct InCave;

pub fn cave() -> Level {
    Level::of::<With<InCave>>()
}

fn world() -> World {
    let mut world = crate::world();
    world.save_component::<InCave>("in_cave");
    world
}

fn save_cave(world: &mut World) -> Vec<u8> {
    savegame::to_bytes(&cave().snapshot(world).unwrap()).unwrap()
}

#[test]
fn only_the_level_is_replaced_and_it_still_refers_to_named_entities_outside() {
    let mut world = world();
    let hero = world.spawn((Persist, StableName::new("hero"), Health(1))).id();
    let pet = world.spawn((Persist, Health(2))).id();
    world.spawn((InCave, Health(10), Follows(hero)));
    world.spawn((InCave, Follows(pet), Disabled));
    let bytes = save_cave(&mut world);
    world.spawn((InCave, Health(11)));
    world.insert_resource(Player(hero));

    let spawned = load(&mut world, Mode::Level(cave()), &bytes);
    let [troll, bat] = spawned.entities[..] else { panic!("{spawned:?}") };
    assert_eq!((healths(&mut world), world.resource()), (vec![1, 2, 10], &Player(hero)));
    assert_eq!((world.get(troll), world.get(bat)), (Some(&Follows(hero)), Some(&Follows(Entity::PLACEHOLDER))));
    assert_eq!(world.query_filtered::<&InCave, Allow<Disabled>>().iter(&world).count(), 2);
}

#[test]
fn a_saved_child_of_the_level_stays_where_it_is() {
    let mut world = world();
    let boat = world.spawn((InCave, Transform::from_xyz(5.0, 0.0, 0.0))).id();
    let deck = world.spawn((ChildOf(boat), Transform::from_xyz(0.0, 1.0, 0.0))).id();
    let hero = world.spawn((Persist, ChildOf(deck), Transform::from_xyz(1.0, 0.0, 0.0))).id();
    let hat = world.spawn(ChildOf(hero)).id();
    let bytes = save_cave(&mut world);
    load(&mut world, Mode::Level(cave()), &bytes);
    assert_eq!((world.get(hero), world.get(hat)), (Some(&Transform::from_xyz(6.0, 1.0, 0.0)), Some(&ChildOf(hero))));
    assert!(world.get_entity(deck).is_err());
}

#[test]
fn a_target_outside_the_level_keeps_its_fields_when_its_only_source_is_replaced() {
    #[derive(Component, Save, Load)]
    #[relationship(relationship_target = Steed)]
    struct Carries(#[target] Entity);

    #[derive(Component)]
    #[relationship_target(relationship = Carries)]
    struct Steed {
        #[relationship]
        horse: Entity,
        skill: u32,
    }

    let mut world = world();
    let rider = world.save_relationship::<Carries>("carries").spawn((Persist, StableName::new("rider"))).id();
    world.spawn((InCave, Carries(rider)));
    world.get_mut::<Steed>(rider).unwrap().skill = 12;
    let bytes = save_cave(&mut world);
    let horse = load(&mut world, Mode::Level(cave()), &bytes).entities[0];
    assert_eq!(world.get::<Steed>(rider).map(|steed| (steed.horse, steed.skill)), Some((horse, 12)));
}

#[test]
fn a_level_and_a_whole_game_are_not_taken_for_each_other() {
    let mut world = world();
    world.spawn((Persist, Health(1)));
    for (mode, bytes) in [(Mode::Replace, save_cave(&mut world)), (Mode::Level(cave()), save(&world))] {
        let error = savegame::bevy_0_20::load(&mut world, mode, &mut Loader::new(), &bytes).unwrap_err();
        assert_eq!((error.kind(), healths(&mut world)), (ErrorKind::Mismatch, vec![1]));
    }
}

#[test]
fn a_level_keeps_a_disabled_mods_data() {
    let (mut modded, mut base) = (world(), World::new());
    modded.spawn((InCave, Health(4)));
    load(base.save_component::<InCave>("in_cave"), Mode::Level(cave()), &save_cave(&mut modded));
    load(&mut modded, Mode::Level(cave()), &save_cave(&mut base));
    assert_eq!(healths(&mut modded), [4]);
}

#[test]
fn reloading_a_level_does_not_pile_up_stand_ins() {
    let mut world = world();
    let shrine = world.spawn(StableName::new("shrine")).id();
    world.spawn((InCave, Follows(shrine)));
    let bytes = save_cave(&mut world);
    world.despawn(shrine);
    let counts = [(); 3].map(|()| (load(&mut world, Mode::Level(cave()), &bytes).awaited.len(), world.entity_count()));
    assert_eq!([counts[1], counts[2]], [(1, counts[0].1); 2]);
}
