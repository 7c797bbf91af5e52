//! The authored level. It is an asset, so its rooms appear some frames after a game begins or loads. They are not saved.

use std::io;

use bevy_app::{App, Update};
use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetApp, AssetLoader, AssetServer, Assets, Handle, LoadContext};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;
use bevy_state::prelude::*;
use bevy_transform::prelude::Transform;
use savegame::bevy_0_20::{SaveApp, StableName};
use savegame::{Load, Save};

use crate::game::Screen;

/// Each room's name, and where it is.
#[derive(Asset, TypePath)]
pub struct Rooms(Vec<(String, f32)>);

/// Saved as the file's path.
#[derive(Resource, Save, Load)]
pub struct CurrentLevel(Handle<Rooms>);

impl FromWorld for CurrentLevel {
    fn from_world(world: &mut World) -> Self {
        Self(world.resource::<AssetServer>().load("keep.level"))
    }
}

#[derive(Component)]
pub struct Room;

pub fn plugin(app: &mut App) {
    app.init_asset::<Rooms>()
        .register_asset_loader(RoomsLoader)
        .init_resource::<CurrentLevel>()
        .save_resource::<CurrentLevel>("level")
        .resource_default(CurrentLevel::from_world)
        .add_systems(Update, spawn_rooms.run_if(in_state(Screen::Playing)).run_if(not(any_with_component::<Room>)));
}

fn spawn_rooms(mut commands: Commands, level: Res<CurrentLevel>, files: Res<Assets<Rooms>>) {
    for (name, x) in files.get(&level.0).into_iter().flat_map(|rooms| &rooms.0) {
        // The stable name is what lets a saved chest be this room's child.
        let names = (StableName::new(format!("keep/{name}")), Name::new(name.clone()));
        commands.spawn((Room, names, Transform::from_xyz(*x, 0.0, 0.0), DespawnOnExit(Screen::Playing)));
    }
}

#[derive(TypePath)]
struct RoomsLoader;

impl AssetLoader for RoomsLoader {
    type Asset = Rooms;
    type Settings = ();
    type Error = io::Error;

    async fn load(&self, reader: &mut dyn Reader, _: &(), _: &mut LoadContext<'_>) -> io::Result<Rooms> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let room = |line: &str| line.split_once(' ').and_then(|(name, x)| Some((name.to_owned(), x.parse().ok()?)));
        let rooms: Option<_> = String::from_utf8(bytes).map_err(io::Error::other)?.lines().map(room).collect();
        rooms.map(Rooms).ok_or_else(|| io::Error::other("each line is a room's name and its position"))
    }

    fn extensions(&self) -> &[&str] {
        &["level"]
    }
}
