//! The game as it first shipped.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::Transform;
use savegame::bevy_0_20::{Persist, SaveApp};
use savegame::{Load, Save};

#[derive(Component, Save, Load)]
struct Health {
    hp: u8,
}

#[derive(Component, Save, Load)]
struct Hunts {
    #[target]
    prey: Entity,
}

#[derive(Resource, Save, Load)]
struct Player(#[target] Entity);

pub fn plugin(app: &mut App) {
    app.save_component::<Health>("health").save_component::<Hunts>("hunts").save_resource::<Player>("player");
}

pub fn new_game(world: &mut World) {
    let gear = children![(Persist, Name::new("sword")), (Persist, Name::new("lantern"))];
    let hero =
        world.spawn((Persist, Name::new("hero"), Health { hp: 7 }, Transform::from_xyz(4.0, 0.0, 2.0), gear)).id();
    world.spawn((Persist, Name::new("wolf"), Health { hp: 3 }, Hunts { prey: hero }));
    world.insert_resource(Player(hero));
}
