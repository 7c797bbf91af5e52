//! Seeded worlds with every kind of link, which a load has to give back whatever was there before.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::Transform;
use fastrand::Rng;
use savegame::bevy_0_20::{Mode, Persist, SaveApp, StableName};
use savegame::{Load, Save};

use crate::{Follows, Player, load, save};

#[derive(Component, Save, Load)]
#[relationship(relationship_target = Bag)]
struct InBag(#[target] Entity);

#[derive(Component, Save, Load)]
#[relationship_target(relationship = InBag)]
struct Bag {
    #[relationship]
    #[target]
    items: Vec<Entity>,
    gold: u32,
}

#[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
struct Rope(#[entities] Vec<Entity>);

#[derive(Resource, Save, Load, Default)]
struct Births(u32);

const ROOMS: usize = 4;

/// Its observers count births, and drop loot.
fn world() -> World {
    let mut world = crate::world();
    world.save_relationship::<InBag>("in_bag").save_component::<Bag>("bag").save_component_serde::<Rope>("rope");
    world.save_resource::<Births>("births").init_resource::<Births>();
    world.add_observer(|_: On<Add<Follows>>, mut births: ResMut<Births>| births.0 += 1);
    world.add_observer(|_: On<Despawn<Rope>>, mut commands: Commands| _ = commands.spawn((Persist, Name::new("loot"))));
    world
}

fn spawn_room(world: &mut World, room: usize) -> Entity {
    let name = format!("room {room}");
    let shelf = Bag { items: Vec::new(), gold: 99 };
    world
        .spawn((StableName::new(name.clone()), Name::new(name), Transform::from_xyz(room as f32, 0.0, 0.0), shelf))
        .id()
}

fn populate(world: &mut World, mut all: Vec<Entity>, random: &mut Rng) {
    let scenery = world.spawn(Transform::from_xyz(1000.0, 0.0, 0.0)).id();
    for number in 0..random.u32(1..30) {
        let [a, b, c, d] = [(); 4].map(|()| random.choice(&all).copied().unwrap_or(scenery));
        let mut entity =
            world.spawn((Persist, Name::new(number.to_string()), Transform::from_xyz(number as f32, 0.0, 0.0)));
        for part in (0..7).filter(|_| random.u8(..3) == 0) {
            match part {
                0 => entity.insert(ChildOf(scenery)),
                1 => entity.insert(ChildOf(a)),
                2 => entity.insert(Follows(b)),
                3 if c != scenery => entity.insert(InBag(c)),
                4 => entity.insert(Rope(vec![d, a, d])),
                5 => entity.insert(Disabled),
                _ => entity.insert(Bag { items: Vec::new(), gold: number }),
            };
        }
        all.push(entity.id());
    }
    world.insert_resource(Player(random.choice(all).unwrap()));
}

/// A line for each saved entity and room, in which entities are their names. It shares no code with the library.
fn describe(world: &World) -> Vec<String> {
    let name = |entity| world.get::<Name>(entity).map(Name::as_str);
    let names = |entities: &[Entity]| entities.iter().map(|&entity| name(entity)).collect::<Vec<_>>();
    let line = |entity: EntityRef<'_>| {
        let line = std::iter::successors(Some(entity.id()), |&child| world.get::<ChildOf>(child).map(ChildOf::parent));
        let x: f32 = line.map(|entity| world.get::<Transform>(entity).unwrap().translation.x).sum();
        let links = (
            entity.get::<ChildOf>().and_then(|of| name(of.0)),
            entity.get::<Children>().map(|children| names(children)),
            entity.get::<Follows>().map(|follows| name(follows.0)),
            entity.get::<InBag>().map(|bag| name(bag.0)),
            entity.get::<Bag>().map(|bag| (names(&bag.items), bag.gold)),
            entity.get::<Rope>().map(|rope| names(&rope.0)),
        );
        format!("{:?} at {x}, {}: {links:?}", name(entity.id()), entity.contains::<Disabled>())
    };
    let mut lines: Vec<_> = world.iter_entities().filter(|entity| entity.contains::<Name>()).map(line).collect();
    lines.sort();
    lines.push(format!("{:?} after {} births", name(world.resource::<Player>().0), world.resource::<Births>().0));
    lines
}

#[test]
fn a_load_gives_the_saved_world_whenever_its_rooms_are_spawned() {
    let seeds = std::env::var("SAVEGAME_SEEDS").map_or(60, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let (mut original, mut other, mut random) = (world(), world(), Rng::with_seed(seed));
        let rooms = (0..ROOMS).map(|room| spawn_room(&mut original, room)).collect();
        populate(&mut original, rooms, &mut random);

        let early = random.usize(..=ROOMS);
        let rooms = (0..early).rev().map(|room| spawn_room(&mut other, room)).collect();
        populate(&mut other, rooms, &mut random);
        load(&mut other, Mode::Replace, &save(&original));
        if random.bool() {
            let meanwhile = save(&other);
            load(&mut other, Mode::Replace, &meanwhile);
        }
        (early..ROOMS).for_each(|room| _ = spawn_room(&mut other, room));
        assert_eq!(describe(&other), describe(&original), "seed {seed}");
    }
}

/// The file has each of the sections that only some worlds write, and a component that is stored through serde.
#[test]
fn the_second_releases_save_loads() {
    let (mut original, mut loaded) = (world(), world());
    let [room, _] = [&mut original, &mut loaded].map(|world| spawn_room(world, 3));
    let bag =
        original.spawn((Persist, Name::new("bag"), StableName::new("bag"), Transform::IDENTITY, ChildOf(room))).id();
    original.spawn((Persist, Name::new("rope"), Transform::IDENTITY, InBag(bag), Rope(vec![room, bag])));
    original.insert_resource(Player(room));

    let bytes = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/ecs/golden/bevy-0.1.1.sav")).unwrap();
    assert_eq!(load(&mut loaded, Mode::Replace, &bytes).entity_map.len(), 2);
    assert_eq!((describe(&loaded), save(&loaded)), (describe(&original), save(&original)));
}
