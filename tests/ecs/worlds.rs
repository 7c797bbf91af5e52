//! Replacing a hecs world's entities, and spawning beside them.

use std::sync::Arc;

use hecs::{Entity, World};
use savegame::hecs_0_11::{Mode, Registry};
use savegame::slots::{Details, Slots};
use savegame::storage::Memory;
use savegame::{Adapter, Error, ErrorKind, Load, LoadContext, Loader, Result, Save, SaveContext};
use savegame_test_support::assert_mentions;

use crate::game::{Follows, Health, Threat, describe, get, load, play, registry, save, with_health};
use crate::toy::dangling;

#[test]
fn replacing_spares_unsaved_entities_and_leaves_old_ids_stale() {
    let (mut registry, mut world) = (registry().only::<&Health>(), World::new());
    let (camera, knight) = (world.spawn(("camera",)), world.spawn((Health(1),)));
    let squire = world.spawn((Health(2), Follows(knight), Threat([(camera, 5), (knight, 6)].into())));
    let bytes = save(&registry, &world);
    world.spawn((Health(3),));

    let spawned = load(&mut registry, &mut world, Mode::Replace, &bytes);
    let [new_knight, new_squire] = spawned.entities[..] else { panic!("{spawned:?}") };
    assert_eq!((world.len(), world.contains(camera), world.contains(squire)), (3, true, false));
    assert_eq!((get(&world, new_knight), get(&world, new_squire)), (Health(1), Follows(new_knight)));
    assert_eq!(get::<Threat>(&world, new_squire).0, [(new_knight, 6)].into());
    assert_eq!(
        dangling(&spawned.report).iter().map(|(path, count)| (&path[..6], *count)).collect::<Vec<_>>(),
        [("threat", 1)]
    );
}

#[test]
fn each_copy_of_a_prefab_points_at_itself() -> Result<()> {
    let (mut registry, mut world) = (registry(), World::new());
    let outsider = world.spawn((Health(9),));
    let leader = world.spawn((Follows(outsider),));
    let follower = world.spawn((Follows(leader),));
    let bytes = savegame::to_bytes(&registry.prefab(&world, [follower, leader, follower])?)?;
    for _ in 0..2 {
        let copy = load(&mut registry, &mut world, Mode::Beside, &bytes).entities;
        assert_eq!(
            [get::<Follows>(&world, copy[0]), get(&world, copy[1])],
            [Follows(Entity::DANGLING), Follows(copy[0])]
        );
    }
    assert_eq!(world.len(), 7);
    world.despawn(leader).unwrap();
    assert_mentions(&registry.prefab(&world, [leader]).unwrap_err(), &["1v1", "does not exist"]);
    Ok(())
}

#[test]
fn save_load_save_is_a_fixed_point_whatever_the_world_held() {
    for seed in 0..20 {
        let (mut registry, mut world, mut other) = (registry(), World::new(), World::new());
        play(&mut world, seed, 300);
        play(&mut other, seed + 100, 300);
        let bytes = save(&registry, &world);
        assert!(load(&mut registry, &mut other, Mode::Replace, &bytes).report.is_empty());
        assert_eq!((other.len(), save(&registry, &other)), (world.len(), bytes));
    }
}

#[test]
fn the_order_of_registration_and_of_archetypes_changes_no_byte() -> Result<()> {
    let mut reversed = Registry::new();
    reversed.save_component::<Threat>("threat")?.save_component::<Follows>("follows")?;
    reversed.save_component::<Health>("health")?;
    let (mut one, mut other) = (World::new(), World::new());
    let first = one.spawn((Health(1),));
    one.spawn((Health(2), Follows(first)));
    let (first, second) = (other.spawn(()), other.spawn((Follows(first), Health(2))));
    other.insert_one(first, Health(1)).unwrap();
    assert_eq!(save(&registry(), &one), save(&reversed, &other));

    other.insert_one(second, Follows(second)).unwrap();
    assert_ne!(savegame::digest(&reversed.snapshot(&one))?, savegame::digest(&reversed.snapshot(&other))?);
    Ok(())
}

#[test]
fn a_failed_load_changes_nothing_in_any_mode() -> Result<()> {
    #[derive(Save, Load)]
    #[save(on_load = Self::fail)]
    struct Trap;

    impl Trap {
        fn fail(&mut self, _: &mut LoadContext) -> Result<()> {
            Err(Error::custom("sprung"))
        }
    }

    let (mut registry, mut world) = (registry(), World::new());
    registry.save_component::<Trap>("trap")?;
    world.spawn((Trap,));
    let bytes = savegame::to_bytes(&registry.exact_snapshot(&world)?)?;
    play(&mut world, 1, 200);
    let before = describe(&world);
    for mode in [Mode::Replace, Mode::Beside, Mode::Exact] {
        let error = registry.load(&mut world, mode, &mut Loader::new(), &bytes).unwrap_err();
        assert_mentions(&error, &["trap[0]", "sprung"]);
        assert_eq!(describe(&world), before);
    }
    Ok(())
}

#[test]
fn components_have_history_and_resources_hold_entities() -> Result<()> {
    #[derive(Save, Load, Clone, Debug, PartialEq)]
    #[migrate(2, _0 *= 10)]
    struct FineHealth(u32);

    let (mut old, mut world) = (registry(), World::new());
    old.save_resource::<Entity>("player")?;
    let player = world.spawn((Health(7),));
    let bytes = savegame::to_bytes(&old.snapshot(&world).with("player", player))?;

    let mut new = Registry::new();
    new.save_component::<FineHealth>("health")?.save_resource::<Entity>("player")?;
    let mut spawned = load(&mut new, &mut world, Mode::Replace, &bytes);
    assert_eq!(get::<FineHealth>(&world, spawned.resources.remove("player").unwrap()), FineHealth(70));
    assert_eq!(spawned.report.migrated[0].name, "FineHealth");
    Ok(())
}

#[test]
fn another_crates_component_goes_through_an_adapter_and_a_slot() -> Result<()> {
    #[derive(Clone, Debug, PartialEq)]
    struct Sprite(char);

    struct ByCode;

    impl Adapter<Sprite> for ByCode {
        type Saved<'a> = char;
        type Loaded = char;

        fn save(sprite: &Sprite, _: &mut SaveContext) -> Result<char> {
            Ok(sprite.0)
        }

        fn load(code: char, _: &mut LoadContext) -> Result<Sprite> {
            Ok(Sprite(code))
        }
    }

    let (mut registry, mut world) = (registry(), World::new());
    registry.save_component_with::<Sprite, ByCode>("sprite")?;
    world.spawn((Sprite('@'), Health(4)));
    let mut slots = Slots::open_in(Arc::new(Memory::new()), "saves")?;
    let task = slots.start_save("hero", &registry.snapshot(&world), Details::new())?;
    world.clear();
    task.wait()?;
    assert_eq!(registry.load_slot(&mut world, Mode::Replace, &mut slots, "hero")?.slot.name(), "hero");
    assert_eq!(get::<Sprite>(&world, with_health(&world, 4)), Sprite('@'));
    Ok(())
}

#[test]
fn a_name_and_a_component_belong_to_each_other() {
    let mut registry = registry();
    registry.save_component::<Health>("health").unwrap();
    assert_mentions(&registry.save_component::<Health>("life").unwrap_err(), &["already saved as `health`"]);
    assert_mentions(&registry.save_component::<u8>("health").unwrap_err(), &["another name"]);
    for name in ["", "#entities", "!"] {
        assert_eq!(registry.save_component::<u8>(name).unwrap_err().kind(), ErrorKind::InvalidValue);
    }
    assert_eq!(
        registry.sections().names().collect::<Vec<_>>(),
        ["#entities", "#exact", "#marks", "follows", "health", "threat"]
    );
}

#[test]
fn the_lock_file_catches_a_changed_component() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/ecs/golden/hecs.schema");
    registry().sections().assert_locked(path);

    let panic = std::panic::catch_unwind(|| {
        let mut changed = Registry::new();
        changed.save_component::<String>("health").unwrap().save_component::<Follows>("follows").unwrap();
        changed.save_component::<Threat>("threat").unwrap().sections().assert_locked(path);
    });
    assert!(panic.unwrap_err().downcast_ref::<String>().unwrap().contains("health"));
}

#[test]
fn loaded_entities_stay_saved_without_the_marker_that_chose_them() {
    struct Keep;

    let (mut registry, mut world) = (registry().only::<&Keep>(), World::new());
    world.spawn((Keep, Health(1)));
    let camera = world.spawn((Health(2),));
    let bytes = save(&registry, &world);
    for (mode, count) in [(Mode::Replace, 2), (Mode::Beside, 3), (Mode::Replace, 2)] {
        load(&mut registry, &mut world, mode, &bytes);
        assert_eq!((world.len(), world.contains(camera)), (count, true));
    }
    assert_eq!(save(&registry, &world), bytes);
}

#[test]
fn a_value_that_the_registry_could_not_load_is_not_saved() -> Result<()> {
    let (mut registry, world) = (registry(), World::new());
    registry.save_resource::<String>("title")?;
    let error = savegame::to_bytes(&registry.snapshot(&world).with("health", 100u32)).unwrap_err();
    assert_mentions(&error, &["`health`", "another name"]);
    let error = savegame::to_bytes(&registry.snapshot(&world).with("title", 100u32)).unwrap_err();
    assert_mentions(&error, &["title", "String"]);

    let bytes = savegame::to_bytes(&registry.snapshot(&world).with("title", "Hollow"))?;
    let mut spawned = load(&mut registry, &mut World::new(), Mode::Replace, &bytes);
    assert_eq!(spawned.resources.remove::<String>("title").unwrap(), "Hollow");
    Ok(())
}
