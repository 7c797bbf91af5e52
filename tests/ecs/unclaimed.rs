//! A mod's components, through saves by a game that lacks the mod.

use std::sync::Arc;

use hecs::{Entity, World};
use savegame::hecs_0_11::{Mode, Registry};
use savegame::inspect::SaveFile;
use savegame::{Limits, Load, Result, Save, Sections};

use crate::game::{Health, describe, get, load, play, registry, save, with_health};

#[derive(Save, Load, Clone, Debug, PartialEq)]
struct Pet {
    #[target]
    owner: Option<Entity>,
    #[target]
    home: Arc<Entity>,
}

fn modded() -> Registry {
    let mut registry = registry();
    registry.save_component::<Pet>("pets.pet").unwrap();
    registry
}

/// Entities with health 0 to 5, of which 3, 4 and 5 are the pets of 0, 1 and 2, and live at 2.
fn modded_world() -> World {
    let mut world = World::new();
    let owners = [0, 1, 2].map(|health| world.spawn((Health(health),)));
    let home = Arc::new(owners[2]);
    for (health, owner) in (3..).zip(owners) {
        world.spawn((Health(health), Pet { owner: Some(owner), home: Arc::clone(&home) }));
    }
    world
}

fn modded_save() -> Vec<u8> {
    save(&modded(), &modded_world())
}

fn modded_digest() -> u128 {
    savegame::digest(&modded().snapshot(&modded_world())).unwrap()
}

#[test]
fn its_rows_and_references_follow_their_entities() {
    let (mut base, mut world) = (registry(), World::new());
    play(&mut world, 3, 100);
    assert_eq!(load(&mut base, &mut world, Mode::Replace, &modded_save()).report.unclaimed, ["pets.pet"]);
    assert_eq!(savegame::digest(&base.snapshot(&world)).unwrap(), modded_digest());

    // The newcomers take the freed ids, and must not take the pet or the owner's place.
    for health in [0, 4] {
        world.despawn(with_health(&world, health)).unwrap();
        world.spawn((Health(health + 10),));
    }
    let bytes = save(&base, &world);
    load(&mut base, &mut world, Mode::Replace, &bytes);
    let bytes = save(&base, &world);

    let report = load(&mut modded(), &mut world, Mode::Replace, &bytes).report;
    let home = Arc::new(with_health(&world, 2));
    assert_eq!(world.query_mut::<&Pet>().into_iter().count(), 2);
    assert_eq!(get::<Pet>(&world, with_health(&world, 3)), Pet { owner: None, home: Arc::clone(&home) });
    assert_eq!(get::<Pet>(&world, with_health(&world, 5)), Pet { owner: Some(*home), home });
    assert_eq!(report.dangling.iter().map(|dangling| dangling.count).collect::<Vec<_>>(), [1]);
}

#[test]
fn a_tool_that_knows_no_entities_writes_them_back_as_they_were() -> Result<()> {
    let sections: Sections = savegame::from_bytes(&modded_save())?;
    assert_eq!(savegame::digest(&sections)?, modded_digest());
    Ok(())
}

#[test]
fn prefabs_and_new_games_carry_none() -> Result<()> {
    let unclaimed = |bytes: &[u8]| load(&mut registry(), &mut World::new(), Mode::Replace, bytes).report.unclaimed;
    let (mut base, mut world) = (registry(), World::new());
    assert_eq!(load(&mut base, &mut world, Mode::Beside, &modded_save()).report.dropped, ["pets.pet"]);
    assert!(unclaimed(&save(&base, &world)).is_empty());

    let entities = load(&mut base, &mut world, Mode::Replace, &modded_save()).entities;
    let prefab = savegame::to_bytes(&base.prefab(&world, entities)?)?;
    assert!(unclaimed(&prefab).is_empty());
    load(&mut base, &mut world, Mode::Beside, &prefab);
    assert_eq!(unclaimed(&save(&base, &world)), ["pets.pet"]);
    base.discard_unclaimed();
    assert!(unclaimed(&save(&base, &world)).is_empty());
    Ok(())
}

fn pets_in(bytes: &[u8]) -> usize {
    let mut world = World::new();
    load(&mut modded(), &mut world, Mode::Replace, bytes);
    world.query_mut::<&Pet>().into_iter().count()
}

#[test]
fn its_entities_are_kept_though_the_base_game_would_not_save_them() {
    let mut world = modded_world();
    world.spawn((Pet { owner: None, home: Arc::new(with_health(&world, 0)) },));
    let (mut base, bytes) = (registry().only::<&Health>(), save(&modded(), &world));
    let mut world = World::new();
    for _ in 0..2 {
        load(&mut base, &mut world, Mode::Replace, &bytes);
    }
    assert_eq!((world.len(), pets_in(&save(&base, &world))), (7, 4));
}

#[test]
fn its_rows_never_reach_another_world_or_a_cleared_one() -> Result<()> {
    let bytes = savegame::to_bytes(&modded().exact_snapshot(&modded_world())?)?;
    for mode in [Mode::Replace, Mode::Exact] {
        let (mut base, mut world) = (registry(), World::new());
        load(&mut base, &mut world, mode, &bytes);
        assert_eq!(pets_in(&save(&base, &world)), 3);
        world.clear();
        for mut other in [World::new(), world] {
            other.extend((0..6).map(|health| (Health(health),)));
            assert_eq!(pets_in(&save(&base, &other)), 0);
        }
    }
    Ok(())
}

#[test]
fn a_world_that_carries_its_rows_still_saves_exactly() -> Result<()> {
    let (mut base, mut world, mut loaded) = (registry(), World::new(), World::new());
    load(&mut base, &mut world, Mode::Replace, &modded_save());
    world.spawn((Health(20),));
    let bytes = savegame::to_bytes(&base.exact_snapshot(&world)?)?;
    load(&mut base, &mut loaded, Mode::Exact, &bytes);
    assert_eq!(pets_in(&save(&base, &loaded)), 3);
    for world in [&mut world, &mut loaded] {
        play(world, 1, 200);
    }
    assert_eq!(describe(&loaded), describe(&world));
    Ok(())
}

/// It was saved as the test above saves, by the first release.
#[test]
fn the_first_releases_marks_load() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/ecs/golden/hecs-marks.sav");
    let file = SaveFile::open(path, Limits::default()).unwrap();
    assert!(file.get("").unwrap().unwrap().children().any(|(name, _)| name.contains("#marks")));

    let (mut base, mut loaded) = (registry(), World::new());
    load(&mut base, &mut loaded, Mode::Exact, &std::fs::read(path).unwrap());
    assert_eq!((loaded.len(), pets_in(&save(&base, &loaded))), (7, 3));
    assert_eq!(savegame::digest(&base.exact_snapshot(&loaded).unwrap()).unwrap(), file.digest().unwrap());
}
