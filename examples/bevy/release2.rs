//! The game today: health is finer, and a hunter can have several prey.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::Transform;
use savegame::bevy_0_20::SaveApp;
use savegame::{Load, Save};

#[derive(Component, Save, Load)]
#[migrate(2, current *= 10)]
pub struct Health {
    #[until(2, name = "hp", ty = u8)]
    pub current: u32,
}

#[derive(Component, Save, Load)]
pub struct Hunts {
    #[target]
    #[until(2, ty = Entity, convert = |prey| vec![prey])]
    pub prey: Vec<Entity>,
}

#[derive(Resource, Save, Load)]
pub struct Player(#[target] pub Entity);

pub fn plugin(app: &mut App) {
    app.save_component::<Health>("health").save_component::<Hunts>("hunts").save_resource::<Player>("player");
}

/// A pen, in which a fox hunts a hen.
pub fn build_pen(world: &mut World) -> [Entity; 3] {
    let pen = world.spawn((Name::new("pen"), Transform::default())).id();
    let hen = world.spawn((Name::new("hen"), Health { current: 5 }, ChildOf(pen))).id();
    [pen, hen, world.spawn((Name::new("fox"), Hunts { prey: vec![hen] }, ChildOf(pen))).id()]
}
