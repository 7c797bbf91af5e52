//! Saving and loading Bevy worlds.

mod changes;
mod fields;
mod foreign;
mod generated;
mod hierarchy;
mod levels;
mod names;
mod observers;
mod plugin;
mod resources;
mod states;
mod worlds;

use bevy_ecs::prelude::*;
use savegame::bevy_0_20::{Mode, SaveApp, Spawned};
use savegame::{Load, Loader, Save};

#[derive(Component, Save, Load, Debug, PartialEq, Default)]
struct Health(u32);

#[derive(Component, Save, Load, Debug, PartialEq)]
struct Follows(#[target] Entity);

#[derive(Resource, Save, Load, Debug, PartialEq)]
struct Player(#[target] Entity);

fn register(game: &mut impl SaveApp) {
    game.save_component::<Health>("health").save_component::<Follows>("follows").save_resource::<Player>("player");
}

fn world() -> World {
    let mut world = World::new();
    register(&mut world);
    world
}

fn save(world: &World) -> Vec<u8> {
    savegame::to_bytes(&savegame::bevy_0_20::snapshot(world).unwrap()).unwrap()
}

fn load(world: &mut World, mode: Mode, bytes: &[u8]) -> Spawned {
    savegame::bevy_0_20::load(world, mode, &mut Loader::new(), bytes).unwrap()
}

fn healths(world: &mut World) -> Vec<u32> {
    let mut all: Vec<_> = world.query::<&Health>().iter(world).map(|health| health.0).collect();
    all.sort_unstable();
    all
}
