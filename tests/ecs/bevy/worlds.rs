use std::collections::BTreeMap;

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use savegame::bevy_0_20::{Mode, Persist, SaveApp};
use savegame::{Error, Load, LoadContext, Loader, Result, Save};
use savegame_test_support::assert_mentions;

use crate::{Follows, Health, Player, healths, load, save, world};

#[test]
fn replacing_spares_unmarked_entities_and_sets_resources() {
    let mut world = world();
    let camera = world.spawn(Health(99)).id();
    let knight = world.spawn((Persist, Health(1), Follows(camera))).id();
    world.spawn((Persist, Health(2), Follows(knight), Disabled));
    let without_player = save(&world);
    world.insert_resource(Player(knight));
    let bytes = save(&world);
    world.spawn((Persist, Health(3)));

    let spawned = load(&mut world, Mode::Replace, &bytes);
    let [new_knight, squire] = spawned.entities[..] else { panic!("{spawned:?}") };
    assert_eq!((healths(&mut world), world.get_entity(knight).is_err()), (vec![1, 99], true));
    assert_eq!((world.get(squire), world.resource()), (Some(&Follows(new_knight)), &Player(new_knight)));
    assert_eq!((world.get(new_knight), spawned.report.dangling.len()), (Some(&Follows(Entity::PLACEHOLDER)), 1));

    load(&mut world, Mode::Beside, &without_player);
    assert_eq!((healths(&mut world), world.resource()), (vec![1, 1, 99], &Player(new_knight)));
    load(&mut world, Mode::Replace, &without_player);
    assert!(!world.contains_resource::<Player>() && world.get_entity(squire).is_err());
}

#[test]
fn hooks_and_observers_see_only_live_entities_and_saved_values() {
    #[derive(Resource, Default)]
    struct Seen(Vec<(&'static str, Entity, u32)>);

    #[derive(Component, Save, Load)]
    #[component(on_add = on_guard)]
    #[require(Health, Persist)]
    struct Guards(#[target] Entity);

    fn on_guard(mut world: DeferredWorld, hook: HookContext) {
        let (ward, health) = (world.get::<Guards>(hook.entity).unwrap().0, world.get::<Health>(hook.entity).unwrap().0);
        assert!(world.get::<Persist>(ward).is_some());
        world.resource_mut::<Seen>().0.push(("hook", ward, health));
    }

    let mut world = world();
    world.save_component::<Guards>("a guard").init_resource::<Seen>();
    let ward = world.spawn(Persist).id();
    world.spawn((Guards(ward), Follows(ward), Health(5), Name::new("guard")));
    let bytes = save(&world);
    world.insert_resource(Seen::default());
    world.add_observer(|add: On<Add<Follows>>, query: Query<&Follows, With<Name>>, mut seen: ResMut<Seen>| {
        seen.0.push(("observer", query.get(add.entity).unwrap().0, 0));
    });

    let ward = load(&mut world, Mode::Replace, &bytes).entities[0];
    assert_eq!(world.resource::<Seen>().0, [("observer", ward, 0), ("hook", ward, 5)]);
}

#[derive(Component, Save, Load)]
#[component(storage = "SparseSet")]
struct Ties {
    #[target]
    ordered: BTreeMap<Entity, u32>,
    #[target]
    hashed: EntityHashMap<Entity>,
    #[target]
    set: EntityHashSet,
}

/// Leaves freed ids of many generations behind.
fn populate(seed: u64) -> World {
    let (mut world, mut random, mut all) = (world(), fastrand::Rng::with_seed(seed), Vec::new());
    world.save_component::<Ties>("ties");
    for step in 0..1500 {
        all.push(world.spawn((Persist, Health(step))).id());
        if random.u8(..5) > 0 {
            world.despawn(all.swap_remove(random.usize(..all.len())));
        }
    }
    random.shuffle(&mut all);
    for (index, &entity) in all.iter().enumerate().skip(1) {
        let [a, b, c] = [(); 3].map(|()| all[random.usize(..index)]);
        let ties = Ties { ordered: [(a, 1), (b, 2)].into(), hashed: [(a, b), (b, c)].into(), set: [a, c].into() };
        world.entity_mut(entity).insert((ties, ChildOf(a)));
    }
    world
}

#[test]
fn save_load_save_is_a_fixed_point_whatever_the_world_held() {
    for seed in 0..5 {
        let (mut original, mut other) = (populate(seed), populate(seed + 100));
        let bytes = save(&original);
        assert!(load(&mut other, Mode::Replace, &bytes).report.is_empty());
        assert_eq!((healths(&mut other), save(&other)), (healths(&mut original), bytes));
    }
}

#[test]
fn a_failed_load_changes_nothing_and_gives_its_ids_back() {
    #[derive(Component, Save, Load)]
    #[save(on_load = Self::fail)]
    struct Trap;

    impl Trap {
        fn fail(&mut self, _: &mut LoadContext) -> Result<()> {
            Err(Error::custom("sprung"))
        }
    }

    let mut world = world();
    world.save_component::<Trap>("trap");
    let all: Vec<_> = world.spawn_batch((0..1000).map(|health| (Persist, Health(health), Trap))).collect();
    world.insert_resource(Player(all[7]));
    let (bytes, count) = (save(&world), world.entity_count());
    for _ in 0..20 {
        let error = savegame::bevy_0_20::load(&mut world, Mode::Replace, &mut Loader::new(), &bytes).unwrap_err();
        assert_mentions(&error, &["trap[0]", "sprung"]);
    }
    assert_eq!((save(&world), world.entity_count(), world.resource()), (bytes, count, &Player(all[7])));
    assert!(world.spawn_empty().id().index_u32() < 3000);
}

#[test]
fn a_disabled_mods_component_and_resource_come_back() {
    let mut modded = world();
    let [gone, leader] = [1, 2].map(|health| modded.spawn((Persist, Health(health))).id());
    modded.entity_mut(gone).insert(Follows(leader));
    modded.spawn((Persist, Health(3), Follows(leader)));
    modded.insert_resource(Player(leader));

    let mut base = World::new();
    base.save_component::<Health>("health");
    let spawned = load(&mut base, Mode::Replace, &save(&modded));
    assert_eq!(spawned.report.unclaimed, ["follows", "player"]);
    base.despawn(spawned.entities[0]);

    let [leader, follower] = load(&mut modded, Mode::Replace, &save(&base)).entities[..] else { panic!() };
    assert_eq!((modded.get(follower), modded.get::<Follows>(leader)), (Some(&Follows(leader)), None));
    assert_eq!((modded.resource(), modded.get(leader)), (&Player(leader), Some(&Health(2))));
}

#[test]
#[should_panic(expected = "already saved as `health`")]
fn a_second_name_for_a_component_panics() {
    world().save_component::<Health>("life");
}

#[test]
fn a_load_tells_what_each_entity_became_if_the_save_has_their_ids() {
    let mut world = world();
    let old: Vec<_> = world.spawn_batch((0..5).map(|health| (Persist, Health(health)))).collect();
    let (plain, with_ids) = (save(&world), save(world.save_entity_ids()));
    assert!(load(&mut world, Mode::Replace, &plain).entity_map.is_empty());
    let map = load(&mut world, Mode::Replace, &with_ids).entity_map;
    assert_eq!(old.iter().map(|old| world.get::<Health>(map[old]).unwrap().0).collect::<Vec<_>>(), [0, 1, 2, 3, 4]);
}
