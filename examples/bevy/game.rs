//! The game today, and what it saves.

use bevy_app::{App, Update};
use bevy_color::Color;
use bevy_ecs::prelude::*;
use bevy_state::prelude::*;
use bevy_time::{Time, Timer, TimerMode};
use bevy_transform::prelude::Transform;
use savegame::bevy_0_20::{AfterLoad, Loading, Persist, SaveApp};
use savegame::{Load, Save};

use crate::level::Room;

#[derive(States, Save, Load, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Screen {
    #[default]
    Menu,
    Playing,
}

#[derive(Component, Save, Load)]
#[require(Persist, DespawnOnExit::<Screen>(Screen::Playing))]
pub struct Health(pub u32);

#[derive(Component, Save, Load)]
pub struct Torch {
    pub burning: Timer,
    color: Color,
}

impl Torch {
    fn new(seconds: f32) -> Self {
        Self { burning: Timer::from_seconds(seconds, TimerMode::Once), color: Color::hsl(30.0, 1.0, 0.5) }
    }
}

/// What a renderer would draw. It is rebuilt from the torch.
#[derive(Component)]
pub struct Light(pub Color);

#[derive(Component, Save, Load)]
pub struct Hunts(#[target] pub Entity);

#[derive(Resource, Save, Load)]
pub struct Player(#[target] pub Entity);

/// The first release's, which has been split into `Health` and `Torch`.
#[derive(Component, Save, Load)]
struct Stats {
    hp: u8,
    torch_seconds: u8,
}

pub fn plugin(app: &mut App) {
    app.init_state::<Screen>()
        .add_systems(OnEnter(Screen::Playing), begin.run_if(not(resource_exists::<Loading>)))
        .add_systems(Update, burn_torches)
        .add_systems(AfterLoad, light_torches);

    app.save_state::<Screen>("screen")
        .save_component::<Health>("health")
        .save_component::<Torch>("torch")
        .save_component::<Hunts>("prey")
        .save_resource::<Player>("player")
        .rebuilt::<Light>();

    // What the first release's saves need.
    app.resource_default(|_| State::new(Screen::Playing))
        .renamed("hunts", "prey")
        .migrate_component("stats", split_stats);
}

fn split_stats(old: Stats, entity: &mut EntityWorldMut<'_>) {
    entity.insert(Health(u32::from(old.hp) * 10));
    if old.torch_seconds > 0 {
        entity.insert(Torch::new(old.torch_seconds.into()));
    }
}

fn begin(mut commands: Commands) {
    let hero = commands.spawn((Name::new("hero"), Health(100), Torch::new(60.0), Transform::default())).id();
    commands.insert_resource(Player(hero));
    commands.run_system_cached(light_torches);
}

fn light_torches(mut commands: Commands, torches: Query<(Entity, &Torch)>) {
    for (entity, torch) in &torches {
        commands.entity(entity).insert(Light(torch.color));
    }
}

fn burn_torches(time: Res<Time>, mut torches: Query<&mut Torch>) {
    for mut torch in &mut torches {
        torch.burning.tick(time.delta());
    }
}

pub fn drop_chest(room_name: In<&'static str>, mut commands: Commands, rooms: Query<(Entity, &Name), With<Room>>) {
    for (room, _) in rooms.iter().filter(|(_, name)| name.as_str() == *room_name) {
        commands.spawn((Persist, Name::new("chest"), Transform::from_xyz(1.0, 0.0, 0.0), ChildOf(room)));
    }
}
