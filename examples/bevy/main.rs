//! A headless Bevy game, with states, timers, assets, an authored level, a save menu and an autosave on exit.
//! A scripted player loads a save of its first release, plays, quits and continues.
//!
//! `cargo run --example bevy --features bevy`

mod game;
mod level;
mod menu;
mod player;
mod release1;
#[cfg(test)]
mod tests;

use std::path::Path;

use bevy_app::App;
use menu::Button;
use player::Player;
use savegame::Result;
use savegame::slots::{Details, Slots};

fn save_with_the_first_release(folder: &Path) -> Result<()> {
    let mut app = App::new();
    release1::new_game(app.add_plugins(release1::plugin).world_mut());
    Slots::open(folder)?.save("camp", &savegame::bevy_0_20::snapshot(app.world())?, Details::new()).map(drop)
}

fn main() -> Result<()> {
    // A game would call `Slots::open_for_game`.
    let folder = tempfile::tempdir()?;
    save_with_the_first_release(folder.path())?;

    let mut player = Player::launch(folder.path())?;
    player.press(Button::Load("camp")).wait(5).drop_chest("cellar").press(Button::Save("cellar")).wait(3);
    println!("{}\n", player.look().press(Button::Quit).leave().join("\n"));

    let mut player = Player::launch(folder.path())?;
    player.press(Button::List).press(Button::Continue).look().press(Button::ToMenu).press(Button::NewGame);
    println!("{}", player.look().leave().join("\n"));
    Ok(())
}
