//! A small hecs game.

use std::collections::BTreeMap;

use hecs::{Entity, World};
use savegame::hecs_0_11::{Mode, Registry, Spawned};
use savegame::{Load, Loader, Save};

#[derive(Save, Load, Clone, Copy, Debug, PartialEq)]
pub struct Health(pub u32);

#[derive(Save, Load, Clone, Copy, Debug, PartialEq)]
pub struct Follows(#[target] pub Entity);

#[derive(Save, Load, Clone, Debug, PartialEq)]
pub struct Threat(#[target] pub BTreeMap<Entity, u32>);

pub fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.save_component::<Health>("health").unwrap();
    registry.save_component::<Follows>("follows").unwrap();
    registry.save_component::<Threat>("threat").unwrap();
    registry
}

pub fn save(registry: &Registry, world: &World) -> Vec<u8> {
    savegame::to_bytes(&registry.snapshot(world)).unwrap()
}

pub fn load(registry: &mut Registry, world: &mut World, mode: Mode, bytes: &[u8]) -> Spawned {
    registry.load(world, mode, &mut Loader::new(), bytes).unwrap()
}

pub fn get<T: hecs::Component + Clone>(world: &World, entity: Entity) -> T {
    T::clone(&world.get::<&T>(entity).unwrap())
}

pub fn with_health(world: &World, health: u32) -> Entity {
    world.query::<(Entity, &Health)>().iter().find(|(_, found)| found.0 == health).unwrap().0
}

/// Spawns, changes and despawns entities, in a way that depends on their ids and order.
pub fn play(world: &mut World, seed: u64, steps: u32) {
    let mut random = fastrand::Rng::with_seed(seed);
    for step in 0..steps {
        let all: Vec<_> = world.iter().map(|entity| entity.entity()).collect();
        let (Some(&one), Some(&other)) = (random.choice(&all), random.choice(&all)) else {
            world.spawn(());
            continue;
        };
        match random.u8(..8) {
            0 | 1 => drop(world.spawn((Health(step + one.id()),))),
            2 => drop(world.spawn(())),
            3 => world.insert_one(one, Follows(other)).unwrap(),
            4 => world.insert_one(one, Threat([(one, 1), (other, 2)].into())).unwrap(),
            5 => drop(world.remove_one::<Health>(one)),
            _ => despawn_and_forget(world, one),
        }
    }
}

fn despawn_and_forget(world: &mut World, entity: Entity) {
    world.despawn(entity).unwrap();
    for (follower, follows) in world.query_mut::<(Entity, &mut Follows)>() {
        follows.0 = if follows.0 == entity { follower } else { follows.0 };
    }
    for threat in world.query_mut::<&mut Threat>() {
        threat.0.remove(&entity);
    }
}

/// Every entity in the order of iteration, and the free list.
pub fn describe(world: &World) -> String {
    let mut query = world.query::<(Entity, Option<&Health>, Option<&Follows>, Option<&Threat>)>();
    format!("{:?} {:?}", query.iter().collect::<Vec<_>>(), world.freelist().collect::<Vec<_>>())
}
