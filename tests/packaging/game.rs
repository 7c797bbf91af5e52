//! The game that `run` builds outside the checkout.

use savegame::{Arena, Load, Save, Targeter};

#[derive(Save, Load, PartialEq, Debug)]
struct Player {
    name: String,
    #[since(2)]
    mana: u32,
    #[target]
    rival: Targeter<Player>,
}

fn main() -> savegame::Result<()> {
    let mut players = Arena::new();
    players.insert_with(|rival| Player { name: "Ash".into(), mana: 3, rival });
    savegame::save("world.sav", &players)?;
    assert_eq!(savegame::load::<Arena<Player>>("world.sav")?, players);
    Ok(())
}
