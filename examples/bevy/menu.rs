//! The save menu. A game would call these from its buttons, and draw `Status`.

use bevy_app::{App, AppExit, Update};
use bevy_ecs::prelude::*;
use bevy_state::prelude::*;
use savegame::bevy_0_20::{LoadFinished, Mode, SaveCommands, SaveFinished, SavePlugin, Saves};
use savegame::slots::{Details, Slots};

use crate::game::Screen;

#[derive(Message, Clone, Copy, Debug)]
pub enum Button {
    NewGame,
    Save(&'static str),
    Load(&'static str),
    /// Loads the newest save.
    Continue,
    List,
    ToMenu,
    Quit,
}

/// The lines that the player has been shown.
#[derive(Resource, Default)]
pub struct Status(pub Vec<String>);

pub fn plugin(app: &mut App, slots: Slots) {
    let if_playing = |world: &World| (*world.resource::<State<Screen>>() == Screen::Playing).then(details);
    app.add_plugins(SavePlugin::new(slots).autosave_on_exit(if_playing))
        .add_message::<Button>()
        .init_resource::<Status>()
        .add_systems(Update, (show_results, press_buttons).chain())
        // `Saves::autosave` would copy the world only after `DespawnOnExit` has emptied it.
        .add_systems(OnExit(Screen::Playing), |mut commands: Commands| commands.autosave_game(details()));
}

fn details() -> Details {
    Details::new().area("The keep")
}

fn press_buttons(
    mut buttons: MessageReader<Button>,
    mut saves: ResMut<Saves>,
    mut screen: ResMut<NextState<Screen>>,
    mut status: ResMut<Status>,
    mut commands: Commands,
) -> Result {
    for button in buttons.read() {
        match *button {
            Button::NewGame => screen.set(Screen::Playing),
            Button::Save(slot) => saves.save(slot, details()),
            Button::Load(slot) => saves.load(slot, Mode::Replace),
            Button::Continue => match saves.slots().latest()? {
                Some(slot) => saves.load(slot.name(), Mode::Replace),
                None => status.0.push("there is no game to continue".to_owned()),
            },
            Button::List => {
                let names: Vec<_> = saves.slots().list()?.iter().map(|slot| slot.name().to_owned()).collect();
                status.0.push(format!("saves: {}", names.join(", ")));
            }
            Button::ToMenu => screen.set(Screen::Menu),
            Button::Quit => _ = commands.write_message(AppExit::Success),
        }
    }
    Ok(())
}

fn show_results(
    mut saved: MessageReader<SaveFinished>,
    mut loaded: MessageReader<LoadFinished>,
    mut status: ResMut<Status>,
) {
    for save in saved.read() {
        status.0.push(match &save.result {
            Ok(saved) => format!("saved {}", saved.name),
            Err(error) => format!("could not save: {error}"),
        });
    }
    for load in loaded.read() {
        status.0.extend(load.recovered.iter().chain(&load.conflict).map(|warning| format!("warning: {warning}")));
        status.0.push(match &load.result {
            Ok(_) => format!("loaded {}", load.slot),
            Err(error) => format!("could not load: {error}"),
        });
    }
}
