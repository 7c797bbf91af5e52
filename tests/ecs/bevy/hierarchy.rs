use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use bevy_transform::prelude::{GlobalTransform, Transform};
use savegame::bevy_0_20::{Mode, Persist, SaveApp};
use savegame::foreign::Roster;
use savegame::{Load, Loader, Save, Sections};
use savegame_test_support::assert_mentions;

use crate::{Health, Player, load, save, world};

fn names<T: RelationshipTarget>(world: &World, target: Entity) -> Vec<&str> {
    world.get::<T>(target).unwrap().iter().map(|source| world.get::<Name>(source).unwrap().as_str()).collect()
}

#[test]
fn transforms_names_and_the_order_of_children_need_no_registration() {
    let mut world = world();
    let place = Transform::from_xyz(1.0, 2.0, 3.0).looking_at([0.0; 3].into(), Transform::IDENTITY.up());
    let ship = world.spawn((Persist, place)).id();
    let [a, b, c] = ["a", "b", "c"].map(|name| world.spawn((Persist, Name::new(name))).id());
    let glow = world.spawn(Name::new("unsaved")).id();
    world.entity_mut(ship).add_children(&[c, glow, a, b]);

    let spawned = load_own_save(&mut world);
    let ship = spawned.entities[0];
    assert_eq!((names::<Children>(&world, ship), world.get(ship)), (vec!["c", "a", "b"], Some(&place)));
    assert!(world.entity(ship).contains::<GlobalTransform>() && world.get_entity(glow).is_err());
    assert!(spawned.report.is_empty());
}

fn load_own_save(world: &mut World) -> savegame::bevy_0_20::Spawned {
    let bytes = save(world);
    load(world, Mode::Replace, &bytes)
}

#[test]
fn the_child_of_an_unsaved_parent_is_reported_and_becomes_a_root() {
    let mut world = world();
    let level = world.spawn_empty().id();
    world.spawn((Persist, ChildOf(level)));
    let spawned = load_own_save(&mut world);
    assert!(!world.entity(spawned.entities[0]).contains::<ChildOf>());
    assert!(spawned.report.dangling[0].path.starts_with("bevy.child_of"));
}

#[test]
fn such_a_child_keeps_its_place_in_the_world_but_not_in_a_prefab() {
    let mut world = world();
    let turned = Transform::from_xyz(100.0, 0.0, 0.0).looking_to(Transform::IDENTITY.left(), Transform::IDENTITY.up());
    let keep = world.spawn(turned).id();
    let room = world.spawn((ChildOf(keep), Transform::from_scale([2.0; 3].into()))).id();
    let local = Transform::from_xyz(1.0, 0.0, 0.0);
    let chest = world.spawn((Persist, ChildOf(room), local, children![(Persist, local)])).id();
    let prefab = savegame::to_bytes(&savegame::bevy_0_20::prefab(&world, [chest]).unwrap()).unwrap();

    let [chest, coin] = load_own_save(&mut world).entities[..] else { panic!() };
    let place = world.get::<Transform>(chest).unwrap();
    assert!(place.translation.abs_diff_eq([100.0, 0.0, -2.0].into(), 1e-4), "{place:?}");
    assert_eq!((place.rotation, place.scale.x, world.get(coin)), (turned.rotation, 2.0, Some(&local)));
    let copy = load(&mut world, Mode::Beside, &prefab).entities[0];
    assert_eq!(world.get(copy), Some(&local));
}

#[test]
fn both_sides_of_a_relationship_are_kept_however_they_are_registered() {
    #[derive(Component, Save, Load)]
    #[relationship(relationship_target = Stock)]
    struct SoldAt(#[target] Entity);

    #[derive(Component, Save, Load)]
    #[relationship_target(relationship = SoldAt)]
    #[require(Health)]
    struct Stock {
        #[relationship]
        #[target]
        goods: Vec<Entity>,
        till: u32,
    }

    for (is_relationship, other_side) in [(true, "a"), (true, "z"), (false, "a"), (false, "z")] {
        let mut world = world();
        world.save_component::<Stock>(other_side);
        match is_relationship {
            true => world.save_relationship::<SoldAt>("sold_at"),
            false => world.save_component::<SoldAt>("sold_at"),
        };
        let [shop, _] = [50, 7].map(|till| world.spawn((Persist, Stock { goods: Vec::new(), till })).id());
        let [a, b] = ["a", "b"].map(|name| world.spawn((Persist, Name::new(name))).id());
        world.entity_mut(shop).add_related::<SoldAt>(&[b, a]);
        if is_relationship {
            world.spawn(SoldAt(shop));
        }
        let [shop, sold_out, a, _] = load_own_save(&mut world).entities[..] else { panic!() };
        assert_eq!([shop, sold_out].map(|shop| world.get::<Stock>(shop).unwrap().till), [50, 7]);
        assert_eq!((names::<Stock>(&world, shop), world.get::<SoldAt>(a).unwrap().0), (vec!["b", "a"], shop));
    }
}

#[test]
fn the_games_own_relationship_keeps_its_order() {
    #[derive(Component, Save, Load)]
    #[relationship(relationship_target = Queue)]
    struct WaitsAt(#[target] Entity);

    #[derive(Component)]
    #[relationship_target(relationship = WaitsAt)]
    struct Queue(Vec<Entity>);

    let mut world = world();
    let shop = world.save_relationship::<WaitsAt>("waits_at").spawn(Persist).id();
    let [a, b, c] = ["a", "b", "c"].map(|name| world.spawn((Persist, Name::new(name))).id());
    world.entity_mut(shop).add_related::<WaitsAt>(&[b, c, a]);
    let shop = load_own_save(&mut world).entities[0];
    assert_eq!(names::<Queue>(&world, shop), ["b", "c", "a"]);
}

#[test]
fn a_cycle_of_parents_is_neither_saved_nor_loaded() {
    let mut world = world();
    let [a, b] = [(); 2].map(|()| world.spawn(Persist).id());
    let sections = Sections::new();
    let forged = sections.lend().with("#entities", Roster::<Entity>::new([a, b]));
    let bytes = savegame::to_bytes(&forged.with("bevy.child_of", BTreeMap::from([(a, b), (b, a)]))).unwrap();
    let error = savegame::bevy_0_20::load(&mut world, Mode::Replace, &mut Loader::new(), &bytes).unwrap_err();
    assert_mentions(&error, &["bevy.child_of", "own ancestor"]);

    world.entity_mut(a).insert(ChildOf(b));
    world.entity_mut(b).insert(ChildOf(a));
    assert_mentions(&savegame::bevy_0_20::snapshot(&world).unwrap_err(), &["own ancestor"]);
}

#[test]
fn the_first_releases_save_loads() {
    let mut world = world();
    let bytes = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/ecs/golden/bevy.sav")).unwrap();
    assert!(load(&mut world, Mode::Replace, &bytes).report.is_empty());
    let ship = world.resource::<Player>().0;
    assert_eq!((world.get(ship), world.get(ship)), (Some(&Health(7)), Some(&Transform::from_xyz(1.0, 2.0, 3.0))));
    assert_eq!(names::<Children>(&world, ship), ["b", "a"]);
    let stored = savegame::inspect::SaveFile::from_bytes(bytes, savegame::Limits::default()).unwrap().digest().unwrap();
    assert_eq!(savegame::digest(&savegame::bevy_0_20::snapshot(&world).unwrap()).unwrap(), stored);
}
