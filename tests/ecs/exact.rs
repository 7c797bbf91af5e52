use std::sync::Arc;

use hecs::{Entity, World};
use savegame::hecs_0_11::Mode;
use savegame::{ErrorKind, Loader, Result};
use savegame_test_support::assert_mentions;

use crate::game::{Follows, Health, describe, get, load, play, registry, save};

#[test]
fn a_loaded_world_plays_on_as_the_unsaved_one() -> Result<()> {
    for seed in 0..40 {
        let (mut registry, mut world, mut loaded) = (registry(), World::new(), World::new());
        play(&mut world, seed, seed as u32 * 5);
        play(&mut loaded, 99, 50);
        let bytes = savegame::to_bytes(&registry.exact_snapshot(&world)?)?;
        load(&mut registry, &mut loaded, Mode::Exact, &bytes);
        assert_eq!(savegame::to_bytes(&registry.exact_snapshot(&loaded)?)?, bytes);
        for world in [&mut world, &mut loaded] {
            play(world, seed + 1, 200);
        }
        assert_eq!(describe(&loaded), describe(&world));
    }
    Ok(())
}

#[test]
fn shared_objects_keep_their_ids_in_a_save_of_many_blocks() -> Result<()> {
    let (mut registry, mut world) = (registry(), World::new());
    registry.save_component::<Arc<Entity>>("banner")?;
    let last = world.spawn_batch((0..150_000).map(|health| (Health(health),))).last().unwrap();
    let banner = Arc::new(last);
    let bearers = [world.spawn((Arc::clone(&banner),)), world.spawn((banner,))];
    let bytes = savegame::to_bytes(&registry.exact_snapshot(&world)?)?;
    world.clear();
    load(&mut registry, &mut world, Mode::Exact, &bytes);
    let [one, other] = bearers.map(|bearer| get::<Arc<Entity>>(&world, bearer));
    assert!(Arc::ptr_eq(&one, &other));
    assert_eq!((*one, get(&world, last)), (last, Health(149_999)));
    Ok(())
}

#[test]
fn what_cannot_be_exact_is_refused() {
    let (mut registry, mut world) = (registry(), World::new());
    let (first, second) = (world.spawn((Health(1),)), world.spawn((Health(2), "unregistered")));
    assert_mentions(&registry.exact_snapshot(&world).unwrap_err(), &["1v1", "not registered"]);

    let bytes = save(&registry, &world);
    let error = registry.load(&mut world, Mode::Exact, &mut Loader::new(), &bytes).unwrap_err();
    assert_eq!((error.kind(), world.len()), (ErrorKind::Mismatch, 2));

    world.remove_one::<&str>(second).unwrap();
    world.despawn(first).unwrap();
    world.reserve_entity();
    assert_mentions(&registry.exact_snapshot(&world).unwrap_err(), &["World::flush"]);
}

#[test]
fn the_first_releases_save_loads() {
    let mut world = World::new();
    let bytes = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/ecs/golden/hecs.sav")).unwrap();
    let entities = load(&mut registry(), &mut world, Mode::Exact, &bytes).entities;
    assert_eq!(format!("{entities:?} {:?}", world.spawn(())), "[1v1, 0v2] 2v2");
    assert_eq!((get(&world, entities[1]), get(&world, entities[1])), (Health(3), Follows(entities[0])));
}
