//! The game as it first shipped: no menu, no levels, and one component for all of a creature's numbers.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::Transform;
use savegame::bevy_0_20::{Persist, SaveApp};
use savegame::{Load, Save};

#[derive(Component, Save, Load)]
struct Stats {
    hp: u8,
    torch_seconds: u8,
}

#[derive(Component, Save, Load)]
struct Hunts(#[target] Entity);

#[derive(Resource, Save, Load)]
struct Player(#[target] Entity);

pub fn plugin(app: &mut App) {
    app.save_component::<Stats>("stats").save_component::<Hunts>("hunts").save_resource::<Player>("player");
}

pub fn new_game(world: &mut World) {
    let (stats, place) = (Stats { hp: 7, torch_seconds: 20 }, Transform::from_xyz(4.0, 0.0, 0.0));
    let hero = world.spawn((Persist, Name::new("hero"), stats, place, children![(Persist, Name::new("sword"))])).id();
    world.spawn((Persist, Name::new("wolf"), Stats { hp: 3, torch_seconds: 0 }, Hunts(hero)));
    world.insert_resource(Player(hero));
}
