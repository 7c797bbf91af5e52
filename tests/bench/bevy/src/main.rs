//! Saves and loads a Bevy world of 100,000 entities, beside Bevy's own `DynamicWorld` in postcard.
//!
//! `cargo run --release --manifest-path tests/bench/Cargo.toml -p bevy`

use std::any::TypeId;
use std::time::{Duration, Instant};

use bevy_asset::{AssetPath, LoadFromPath, UntypedHandle};
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use bevy_transform::prelude::Transform;
use bevy_world_serialization::DynamicWorld;
use bevy_world_serialization::serde::{DynamicWorldSerializer, WorldDeserializer};
use savegame::bevy_0_20::{Mode, Persist, SaveApp};
use savegame::{Compression, Load, Loader, Save, Saver};
use serde::de::DeserializeSeed;

const ENTITIES: usize = 100_000;
const ROUNDS: usize = 7;

#[derive(Component, Reflect, Save, Load)]
#[reflect(Component)]
struct Health {
    current: u32,
    most: u32,
}

#[derive(Component, Reflect, Save, Load)]
#[reflect(Component)]
struct Velocity {
    x: f32,
    z: f32,
}

#[derive(Component, Reflect, Save, Load)]
#[reflect(Component)]
struct Hunts {
    #[target]
    #[entities]
    prey: Entity,
}

#[derive(Component, Reflect, Save, Load)]
#[reflect(Component)]
struct Inventory {
    items: Vec<u16>,
}

/// Both sides save the same components. Neither saves `GlobalTransform` or the marker.
fn empty_world() -> World {
    let mut world = World::new();
    world.save_component::<Health>("health").save_component::<Velocity>("velocity");
    world.save_component::<Hunts>("hunts").save_component::<Inventory>("inventory");
    let types = AppTypeRegistry::default();
    types.write().register::<(Health, Velocity, Hunts, Inventory, Transform, Name, ChildOf, Children)>();
    world.insert_resource(types);
    world
}

/// A quarter each of scenery, creatures, hunters with an inventory, and the things that those carry.
fn full_world() -> World {
    let (mut world, mut random) = (empty_world(), fastrand::Rng::with_seed(1));
    let mut all: Vec<Entity> = Vec::new();
    for index in 0..ENTITIES {
        let mut place = Transform::from_xyz(random.f32() * 1000.0, random.f32() * 20.0, random.f32() * 1000.0);
        place.rotate_y(random.f32() * std::f32::consts::TAU);
        let mut entity = world.spawn((Persist, place));
        if matches!(index % 4, 1 | 2) {
            let velocity = Velocity { x: random.f32() - 0.5, z: random.f32() - 0.5 };
            let health = Health { current: random.u32(1..=100), most: 100 };
            entity.insert((Name::new(format!("creature {index}")), health, velocity));
        }
        if index % 4 == 2 {
            let items = (0..random.usize(..8)).map(|_| random.u16(..500)).collect();
            entity.insert((Hunts { prey: all[random.usize(..index)] }, Inventory { items }));
        } else if index % 4 == 3 {
            entity.insert(ChildOf(all[index - 1]));
        }
        all.push(entity.id());
    }
    world
}

/// A sum over every component and reference, which depends on no id and no order.
fn checksum(world: &World) -> u64 {
    let place = |entity| world.get::<Transform>(entity).map_or(0, |place| u64::from(place.translation.x.to_bits()));
    let sum = |entity: EntityRef<'_>| {
        let parts = [
            entity.get::<Transform>().map(|place| place.rotation.y.to_bits().into()),
            entity.get::<Name>().map(|name| name.bytes().map(u64::from).sum()),
            entity.get::<Health>().map(|health| (health.current * health.most).into()),
            entity.get::<Velocity>().map(|velocity| (velocity.x + velocity.z).to_bits().into()),
            entity.get::<Inventory>().map(|inventory| inventory.items.iter().copied().map(u64::from).sum()),
            entity.get::<Hunts>().map(|hunts| place(hunts.prey)),
            entity.get::<ChildOf>().map(|child| place(child.parent())),
            entity.get::<Children>().map(|children| children.iter().map(place).sum()),
        ];
        parts.into_iter().flatten().sum::<u64>().wrapping_mul(place(entity.id()))
    };
    world.iter_entities().map(sum).fold(0, u64::wrapping_add)
}

struct NoAssets;

impl LoadFromPath for NoAssets {
    fn load_from_path_erased(&mut self, _: TypeId, path: AssetPath<'static>) -> UntypedHandle {
        panic!("the world has no assets, but names {path}")
    }
}

fn bevy_save(world: &World) -> Vec<u8> {
    let (dynamic, types) = (DynamicWorld::from_world(world), world.resource::<AppTypeRegistry>().read());
    postcard::to_stdvec(&DynamicWorldSerializer::new(&dynamic, &types)).unwrap()
}

fn bevy_load(world: &mut World, bytes: &[u8]) {
    let types = world.resource::<AppTypeRegistry>().clone();
    let deserializer = WorldDeserializer { type_registry: &types.read(), load_from_path: &mut NoAssets };
    let dynamic = deserializer.deserialize(&mut postcard::Deserializer::from_bytes(bytes)).unwrap();
    dynamic.write_to_world(world, &mut EntityHashMap::default()).unwrap();
}

fn our_save(world: &World, compression: Compression) -> Vec<u8> {
    Saver::new().threads(1).compression(compression).to_bytes(&savegame::bevy_0_20::snapshot(world).unwrap()).unwrap()
}

fn our_load(world: &mut World, bytes: &[u8]) {
    savegame::bevy_0_20::load(world, Mode::Replace, &mut Loader::new().threads(1), bytes).unwrap();
}

fn timed<T>(times: &mut Vec<Duration>, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    times.push(start.elapsed());
    result
}

fn median_ms(times: &mut [Duration]) -> f64 {
    times.sort_unstable();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

type Contender = (&'static str, fn(&World) -> Vec<u8>, fn(&mut World, &[u8]));

fn main() {
    let contenders: [Contender; 3] = [
        ("Bevy, postcard", bevy_save, bevy_load),
        ("savegame", |world| our_save(world, Compression::default()), our_load),
        ("savegame, uncompressed", |world| our_save(world, Compression::None), our_load),
    ];
    let world = full_world();
    let mut results = contenders.map(|_| (Vec::new(), Vec::new(), Vec::new()));
    for _ in 0..ROUNDS {
        for ((name, save, load), (saves, loads, bytes)) in contenders.iter().zip(&mut results) {
            *bytes = timed(saves, || save(&world));
            let mut loaded = empty_world();
            timed(loads, || load(&mut loaded, bytes));
            assert_eq!(checksum(&loaded), checksum(&world), "{name} loaded another world");
        }
    }

    let mut compressed = Vec::with_capacity(zstd_safe::compress_bound(results[0].2.len()));
    zstd_safe::compress(&mut compressed, &results[0].2, 1).unwrap();
    let rows = results.map(|(mut saves, mut loads, bytes)| (median_ms(&mut saves), median_ms(&mut loads), bytes.len()));
    println!("{ENTITIES} entities, one thread, median of {ROUNDS}");
    for ((name, ..), (save, load, size)) in contenders.iter().zip(rows) {
        let (faster_save, faster_load) = (rows[0].0 / save, rows[0].1 / load);
        println!(
            "{name:24} save {save:6.1} ms ({faster_save:4.1}x)  load {load:6.1} ms ({faster_load:4.1}x)  {size:8} bytes"
        );
    }
    println!("Bevy's file through zstd level 1: {} bytes", compressed.len());
}
