//! Components and resources that are renamed, retired or stored through adapters.

use std::rc::Rc;

use bevy_ecs::prelude::*;
use savegame::bevy_0_20::{Mode, Persist, Registry, SaveApp, snapshot};
use savegame::{Adapter, Lending, LoadContext, Loader, Result, SaveContext, Saver, Serde, adapter};

use crate::{Follows, Health, Player, load, save, world};

#[test]
fn renames_and_retirements_apply_and_pass_the_lock_file() -> Result<()> {
    let (mut old, mut today, folder) = (world(), World::new(), tempfile::tempdir()?);
    let hero = old.spawn((Persist, Health(7))).id();
    old.spawn((Persist, Follows(hero)));
    old.insert_resource(Player(hero));
    today.save_component::<Health>("life").save_resource::<Player>("hero");
    today.renamed_section("health", "life").renamed_section("player", "hero").retire_section("follows");

    assert_eq!(load(&mut today, Mode::Replace, &save(&old)).report.to_string(), "dropped follows\n");
    assert_eq!(today.get(today.resource::<Player>().0), Some(&Health(7)));

    let lock = folder.path().join("lock");
    std::fs::write(&lock, "savegame lock file, format 1.1\nsection follows: Map<Entity, u8>")?;
    today.resource::<Registry>().sections().assert_locked(lock);
    Ok(())
}

#[test]
fn any_adapter_serves_and_sees_what_is_lent() -> Result<()> {
    #[derive(Component, serde::Serialize, serde::Deserialize, Debug, PartialEq)]
    struct Body(f32);
    #[derive(Resource, Debug, PartialEq)]
    struct Clock(u32);
    struct SinceStart;
    impl Adapter<Clock> for SinceStart {
        type Saved<'a> = u32;
        type Loaded = u32;

        fn save(clock: &Clock, cx: &mut SaveContext) -> Result<u32> {
            Ok(clock.0 - **cx.lent::<Rc<u32>>()?)
        }

        fn load(elapsed: u32, cx: &mut LoadContext) -> Result<Clock> {
            Ok(Clock(elapsed + **cx.lent::<Rc<u32>>()?))
        }
    }
    let (mut world, folder) = (World::new(), tempfile::tempdir()?);
    world.save_component_through::<Body>("body", adapter!(Serde));
    world.save_resource_through::<Clock>("clock", adapter!(SinceStart));
    let without_a_clock = save(&world);
    world.spawn((Persist, Body(2.5)));
    world.insert_resource(Clock(105));
    let bytes = Saver::new().lend(&Rc::new(100u32)).to_bytes(&snapshot(&world)?)?;

    let spawned = Lending::to(&mut world).lend(&Rc::new(200u32)).load(Mode::Replace, &mut Loader::new(), &bytes)?;
    assert_eq!((world.get(spawned.entities[0]), world.resource::<Clock>()), (Some(&Body(2.5)), &Clock(205)));
    load(&mut world, Mode::Replace, &without_a_clock);
    assert!(!world.contains_resource::<Clock>());

    let (lock, stored) = (folder.path().join("lock"), "\"StoredResource<Clock>\"");
    let shipped = format!("section clock: {stored}\nenum {stored}, version 1\nvariant Present\n0: u32 with SinceStart");
    std::fs::write(&lock, format!("savegame lock file, format 1.1\n{shipped}"))?;
    world.resource::<Registry>().sections().assert_locked(lock);
    Ok(())
}
