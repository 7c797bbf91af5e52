//! Components and resources that are renamed, retired or stored through adapters.

use std::net::Ipv4Addr;

use hecs::World;
use savegame::hecs_0_11::{Mode, Registry};
use savegame::{As, Result, Serde, adapter};
use savegame_test_support::assert_mentions;

use crate::game::{Follows, Health, Threat, describe, get, load, play, registry, save};

#[test]
fn a_world_with_renamed_components_plays_on_exactly() -> Result<()> {
    let mut today = Registry::new();
    today
        .save_component::<Health>("a life")?
        .save_component::<Follows>("leader")?
        .save_component::<Threat>("threat")?;
    today.renamed("health", "a life")?.renamed("follows", "leader")?;
    for seed in 0..10 {
        let (mut world, mut loaded) = (World::new(), World::new());
        play(&mut world, seed, 100);
        load(&mut today, &mut loaded, Mode::Exact, &savegame::to_bytes(&registry().exact_snapshot(&world)?)?);
        assert_eq!(
            savegame::digest(&today.exact_snapshot(&loaded)?)?,
            savegame::digest(&today.exact_snapshot(&world)?)?
        );
        [&mut world, &mut loaded].into_iter().for_each(|world| play(world, seed + 1, 100));
        assert_eq!(describe(&loaded), describe(&world));
    }
    Ok(())
}

#[test]
fn a_retired_component_is_dropped_also_if_it_was_being_carried() -> Result<()> {
    let mut world = World::new();
    let leader = world.spawn((Health(1),));
    world.spawn((Follows(leader), Threat([(leader, 2)].into())));
    let (bytes, mut today) = (save(&registry(), &world), Registry::new());
    today.save_component::<Health>("health")?.retire("follows")?;
    let report = load(&mut today, &mut world, Mode::Replace, &bytes).report;
    assert_eq!(report.to_string(), "dropped follows\nkept unclaimed section threat\n");

    today.retire("threat")?;
    let bytes = save(&today, &world);
    assert!(load(&mut today, &mut world, Mode::Replace, &bytes).report.is_empty());
    assert_mentions(&today.retire("#entities").unwrap_err(), &["cannot name a section"]);
    assert_mentions(&today.renamed("old", "#marks").unwrap_err(), &["cannot name a section"]);
    Ok(())
}

#[test]
fn components_and_resources_go_through_any_adapter() -> Result<()> {
    #[derive(serde::Serialize, serde::Deserialize, Clone, Debug, PartialEq)]
    struct Body {
        mass: f32,
    }
    let (mut registry, mut world, gravity) = (Registry::new(), World::new(), Body { mass: 9.0 });
    registry.save_component_through::<Body>("body", adapter!(Serde))?;
    registry.save_component_through::<Ipv4Addr>("host", adapter!(As<u32>))?;
    registry.save_resource_through::<Body>("planet", adapter!(Serde))?;
    world.spawn_batch((0..300).map(|n| (Body { mass: n as f32 }, Ipv4Addr::from(n)))).for_each(drop);
    let bytes = savegame::to_bytes(&registry.snapshot(&world).with_through("planet", &gravity, adapter!(Serde)))?;

    let mut spawned = load(&mut registry, &mut world, Mode::Replace, &bytes);
    let last = spawned.entities[299];
    assert_eq!((get(&world, last), get(&world, last)), (Body { mass: 299.0 }, Ipv4Addr::from(299)));
    assert_eq!(spawned.resources.remove("planet"), Some(gravity));
    Ok(())
}
