//! Components and resources that are renamed, retired, migrated, forgotten or stored through adapters.

use std::rc::Rc;

use bevy_ecs::prelude::*;
use savegame::bevy_0_20::{Mode, Persist, Registry, SaveApp, StableName, snapshot, unregistered};
use savegame::{Adapter, Lending, Load, LoadContext, Loader, Result, Save, SaveContext, Saver, Serde, adapter};

use crate::{Follows, Health, Player, load, save, world};

#[test]
fn renames_and_retirements_apply_and_pass_the_lock_file() -> Result<()> {
    let (mut old, mut today, folder) = (world(), World::new(), tempfile::tempdir()?);
    let hero = old.spawn((Persist, Health(7))).id();
    old.spawn((Persist, Follows(hero)));
    old.insert_resource(Player(hero));
    today.save_component::<Health>("life").save_resource::<Player>("hero");
    today.renamed("health", "life").renamed("player", "hero").retire("follows");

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

#[derive(Component, Save, Load)]
struct Stats {
    health: u8,
    #[target]
    leader: Entity,
}

#[test]
fn migrations_run_in_a_chain_and_their_components_are_not_saved_again() {
    #[derive(Component, Save, Load)]
    struct Hearts(u8);

    let (mut first, mut today) = (World::new(), world());
    let totem = first.save_component::<Stats>("stats").spawn(StableName::new("totem")).id();
    first.spawn((Persist, Name::new("wolf"), Stats { health: 3, leader: totem }));
    today.migrate_component("hearts", |Hearts(hearts), entity| _ = entity.insert(Health(u32::from(hearts) * 10)));
    today.renamed("stats", "old stats").migrate_component("old stats", |old: Stats, entity| {
        assert!(entity.contains::<Name>());
        entity.insert((Hearts(old.health), Follows(old.leader)));
    });

    let wolf = load(&mut today, Mode::Replace, &save(&first)).entities[0];
    let totem = today.spawn(StableName::new("totem")).id();
    assert_eq!((today.get(wolf), today.get(wolf)), (Some(&Health(30)), Some(&Follows(totem))));
    assert_eq!(unregistered(&today), []);
    assert!(load(&mut world(), Mode::Replace, &save(&today)).report.is_empty());
}

#[test]
fn the_lock_file_asks_what_became_of_a_component_and_takes_a_migration() {
    let folder = tempfile::tempdir().unwrap();
    let lock = folder.path().join("lock");
    std::fs::write(&lock, "savegame lock file, format 1.1\nsection hearts: Map<Entity, u8>").unwrap();
    let check = |world: &World| {
        let sections = std::panic::AssertUnwindSafe(world.resource::<Registry>().sections());
        std::panic::catch_unwind(|| sections.assert_locked(&lock)).map_err(|panic| *panic.downcast::<String>().unwrap())
    };
    #[derive(Component, Save, Load)]
    #[save(transparent)]
    struct Hearts(u8);

    let mut world = world();
    assert!(["renamed(", "retire(", "migration"].iter().all(|fix| check(&world).unwrap_err().contains(fix)));
    assert_eq!(check(world.migrate_component("hearts", |_: Hearts, _| {})), Ok(()));
    assert!(world.resource::<Registry>().sections().names().all(|name| name == "#entities" || !name.starts_with('#')));
}

#[test]
fn the_check_lists_what_a_load_would_not_bring_back() {
    #[derive(Component, Default)]
    struct Mana;
    #[derive(Component, Save, Load)]
    #[require(Mana, Persist)]
    struct Wizard;
    #[derive(Component, Default)]
    struct Visible;
    #[derive(Component)]
    #[require(Visible)]
    struct Mesh;

    let mut world = world();
    world.save_component::<Wizard>("wizard").rebuilt::<Mesh>().spawn(Stats { health: 1, leader: Entity::PLACEHOLDER });
    let gear = children![(Persist, Name::new("staff"), StableName::new("staff"))];
    let wizard = world.spawn((Wizard, Mesh, Health(1), bevy_transform::prelude::Transform::default(), gear)).id();
    let found: Vec<_> = unregistered(&world).iter().map(|found| (Some(found.component), found.entity)).collect();
    assert_eq!(found, [(world.component_id::<Mana>(), wizard)]);
}
