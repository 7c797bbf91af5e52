//! A headless Bevy game. Its first release saves; its second loads that, spawns a prefab twice and saves again.
//!
//! `cargo run --example bevy --features bevy`

mod release1;
mod release2;

use std::error::Error;
use std::path::Path;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::Transform;
use release2::{Health, Hunts, Player};
use savegame::Loader;
use savegame::bevy_0_20::{LoadFinished, Mode, Persist, SaveFinished, SavePlugin, Saves};
use savegame::slots::{Details, Slots};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn launch(folder: &Path, game: fn(&mut App)) -> Result<App> {
    let mut app = App::new();
    app.add_plugins((SavePlugin::new(Slots::open(folder)?), game));
    Ok(app)
}

/// Runs frames until this message comes. A game would read it in a system.
fn play_until<M: Message>(app: &mut App) -> M {
    loop {
        app.update();
        if let Some(message) = app.world_mut().resource_mut::<Messages<M>>().drain().next() {
            return message;
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}

fn save(app: &mut App) -> Result<()> {
    app.world_mut().resource_mut::<Saves>().save("camp", Details::new());
    println!("saved `{}`", play_until::<SaveFinished>(app).result?.name);
    Ok(())
}

fn load(app: &mut App) -> Result<()> {
    app.world_mut().resource_mut::<Saves>().load("camp", Mode::Replace);
    let spawned = play_until::<LoadFinished>(app).result?;
    print!("loaded {} entities\n{}", spawned.entities.len(), spawned.report);
    Ok(())
}

fn spawn_pens(world: &mut World) -> Result<()> {
    let model = release2::build_pen(world);
    let prefab = savegame::to_bytes(&savegame::bevy_0_20::prefab(world, model)?)?;
    world.despawn(model[0]);
    for x in [10.0, 20.0] {
        let copy = savegame::bevy_0_20::load(world, Mode::Beside, &mut Loader::new(), &prefab)?.entities;
        let pen = *copy.iter().find(|&&entity| !world.entity(entity).contains::<ChildOf>()).ok_or("no root")?;
        world.entity_mut(pen).insert((Name::new(format!("pen {x}")), Transform::from_xyz(x, 0.0, 0.0)));
    }
    Ok(())
}

fn path(world: &World, entity: Entity) -> String {
    let name = world.get::<Name>(entity).map_or("?", Name::as_str);
    world.get::<ChildOf>(entity).map_or(name.to_owned(), |child| format!("{}/{name}", path(world, child.parent())))
}

fn describe(world: &World, entity: Entity) -> String {
    let paths = |all: &[Entity]| all.iter().map(|&entity| path(world, entity)).collect::<Vec<_>>().join(" and ");
    let facts = [
        Some(path(world, entity)),
        (world.resource::<Player>().0 == entity).then(|| "the player".to_owned()),
        world.get::<Transform>(entity).map(|place| format!("at {}", place.translation)),
        world.get::<Health>(entity).map(|health| format!("health {}", health.current)),
        world.get::<Hunts>(entity).map(|hunts| format!("hunts {}", paths(&hunts.prey))),
        world.get::<Children>(entity).map(|children| format!("holds {}", paths(children))),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// Returns a line for each entity at the end.
fn run(folder: &Path) -> Result<Vec<String>> {
    let mut app = launch(folder, release1::plugin)?;
    release1::new_game(app.world_mut());
    save(&mut app)?;
    drop(app);

    let mut app = launch(folder, release2::plugin)?;
    load(&mut app)?;
    spawn_pens(app.world_mut())?;
    save(&mut app)?;
    load(&mut app)?;

    let world = app.world_mut();
    let mut saved = world.query_filtered::<Entity, With<Persist>>();
    let mut lines: Vec<_> = saved.iter(world).map(|entity| describe(world, entity)).collect();
    lines.sort();
    Ok(lines)
}

fn main() -> Result<()> {
    println!("{}", run(tempfile::tempdir()?.path())?.join("\n"));
    Ok(())
}

#[test]
fn an_old_save_and_two_prefabs_end_up_in_one_world() -> Result<()> {
    let expected = [
        "hero, the player, at [4, 0, 2], health 70, holds hero/sword and hero/lantern",
        "hero/lantern",
        "hero/sword",
        "pen 10, at [10, 0, 0], holds pen 10/hen and pen 10/fox",
        "pen 10/fox, hunts pen 10/hen",
        "pen 10/hen, health 5",
        "pen 20, at [20, 0, 0], holds pen 20/hen and pen 20/fox",
        "pen 20/fox, hunts pen 20/hen",
        "pen 20/hen, health 5",
        "wolf, health 30, hunts hero",
    ];
    assert_eq!(run(tempfile::tempdir()?.path())?, expected);
    Ok(())
}
