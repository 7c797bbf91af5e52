//! Stands in for the window and the person in front of it.

use std::path::Path;
use std::time::Duration;

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::AssetPlugin;
use bevy_ecs::prelude::*;
use bevy_state::app::StatesPlugin;
use bevy_state::state::State;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::Transform;
use savegame::bevy_0_20::{Persist, Saves};
use savegame::slots::Slots;

use crate::game::{self, Health, Hunts, Light, Screen, Torch};
use crate::level::{self, Room};
use crate::menu::{self, Button, Status};

const FRAMES_PER_SECOND: u32 = 4;

pub struct Player(pub App);

impl Player {
    pub fn launch(folder: &Path) -> savegame::Result<Self> {
        let file_path = concat!(env!("CARGO_MANIFEST_DIR"), "/bevy/assets").to_owned();
        let mut app = App::new();
        app.add_plugins((
            TaskPoolPlugin::default(),
            TimePlugin,
            StatesPlugin,
            AssetPlugin { file_path, ..AssetPlugin::default() },
        ));
        menu::plugin(app.add_plugins((game::plugin, level::plugin)), Slots::open(folder)?);
        let mut player = Self(app);
        player.frame(Duration::ZERO);
        Ok(player)
    }

    fn frame(&mut self, length: Duration) {
        self.0.insert_resource(TimeUpdateStrategy::ManualDuration(length)).update();
    }

    /// The game's clock stands still until the disk has answered, so every run is the same.
    pub fn press(&mut self, button: Button) -> &mut Self {
        self.0.world_mut().write_message(button);
        self.frame(Duration::ZERO);
        // A new state takes one more frame.
        while self.0.should_exit().is_none() {
            self.frame(Duration::ZERO);
            let world = self.0.world_mut();
            let is_playing = *world.resource::<State<Screen>>() == Screen::Playing;
            let has_rooms = world.query::<&Room>().iter(world).next().is_some();
            if !world.resource::<Saves>().is_busy() && has_rooms == is_playing {
                break;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        self
    }

    pub fn wait(&mut self, seconds: u32) -> &mut Self {
        (0..seconds * FRAMES_PER_SECOND).for_each(|_| self.frame(Duration::from_secs(1) / FRAMES_PER_SECOND));
        self
    }

    pub fn drop_chest(&mut self, room: &'static str) -> &mut Self {
        self.0.world_mut().run_system_cached_with(game::drop_chest, room).expect("the system needs no resource");
        self
    }

    /// Shows a line for each saved entity.
    pub fn look(&mut self) -> &mut Self {
        let world = self.0.world_mut();
        let mut saved = world.query_filtered::<Entity, With<Persist>>();
        let mut lines: Vec<_> = saved.iter(world).map(|entity| describe(world, entity)).collect();
        lines.sort();
        world.resource_mut::<Status>().0.append(&mut lines);
        self
    }

    /// Closes the game, and returns all that was shown.
    pub fn leave(&mut self) -> Vec<String> {
        std::mem::take(&mut self.0).world_mut().remove_resource::<Status>().unwrap_or_default().0
    }
}

fn describe(world: &World, entity: Entity) -> String {
    let name = |entity| world.get::<Name>(entity).map_or("?", Name::as_str);
    let facts = [
        Some(format!("  {}", name(entity))),
        (world.resource::<game::Player>().0 == entity).then(|| "the player".to_owned()),
        world.get::<ChildOf>(entity).map(|child| format!("in {}", name(child.parent()))),
        world.get::<Transform>(entity).map(|place| format!("at {}", place.translation.x)),
        world.get::<Health>(entity).map(|health| format!("health {}", health.0)),
        world.get::<Torch>(entity).map(|torch| format!("torch for {:?}", torch.burning.remaining())),
        world.get::<Light>(entity).map(|light| format!("lit {}", light.0.to_srgba().to_hex())),
        world.get::<Hunts>(entity).map(|hunts| format!("hunts {}", name(hunts.0))),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
