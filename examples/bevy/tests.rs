use savegame::Result;
use savegame::bevy_0_20::{Registry, unregistered};

use crate::menu::Button;
use crate::player::Player;

#[test]
fn the_first_releases_save_plays_on_through_a_quit() -> Result<()> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("camp.sav"), include_bytes!("saves/release1.sav"))?;
    let mut player = Player::launch(folder.path())?;
    player.press(Button::Load("camp")).wait(5).drop_chest("cellar").press(Button::Quit).leave();

    let expected = [
        "saves: autosave-1, camp",
        "loaded autosave-1",
        "  chest, in cellar, at 1",
        "  hero, the player, at 4, health 70, torch for 15s, lit #FF8000",
        "  sword, in hero",
        "  wolf, health 30, hunts hero",
    ];
    assert_eq!(Player::launch(folder.path())?.press(Button::List).press(Button::Continue).look().leave(), expected);
    Ok(())
}

#[test]
fn leaving_for_the_menu_autosaves_the_game_and_quitting_from_there_does_not() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut player = Player::launch(folder.path())?;
    let shown = player.press(Button::NewGame).wait(10).press(Button::ToMenu).look().press(Button::Quit).leave();
    assert_eq!(shown, ["saved autosave-1"]);

    let expected = ["loaded autosave-1", "  hero, the player, at 0, health 100, torch for 50s, lit #FF8000"];
    assert_eq!(Player::launch(folder.path())?.press(Button::Continue).look().leave(), expected);
    Ok(())
}

#[test]
fn every_component_is_saved_or_rebuilt_and_every_shipped_one_loads() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut player = Player::launch(folder.path())?;
    let world = player.press(Button::NewGame).drop_chest("tower").0.world();
    assert_eq!(unregistered(world), []);
    world
        .resource::<Registry>()
        .sections()
        .assert_locked(concat!(env!("CARGO_MANIFEST_DIR"), "/bevy/saves/types.lock"));
    Ok(())
}
