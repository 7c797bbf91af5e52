//! Other crates' components and resources, which have serde or `Reflect`.

use std::collections::{BTreeMap, HashMap};

use bevy_ecs::entity::{EntityHashSet, MapEntities};
use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use savegame::bevy_0_20::{Mode, Persist, SaveApp, StableName, snapshot};
use savegame::{Loader, Result};
use savegame_test_support::assert_mentions;
use serde::{Deserialize, Serialize};

use crate::{Health, load, save, world};

/// Does not reflect `Hash`.
#[derive(Clone, Reflect, Serialize, Deserialize, Debug, PartialEq, Eq, Hash)]
enum Axis {
    Numbered(u8),
}

#[derive(Component, Clone, Reflect, Serialize, Deserialize, Debug, PartialEq)]
struct Joint {
    #[entities]
    bodies: [Entity; 2],
    #[entities]
    motor: Option<Entity>,
    #[entities]
    by_body: BTreeMap<Entity, Entity>,
    #[entities]
    touching: EntityHashSet,
    limits: HashMap<Axis, f32>,
    seed: u64,
}

#[derive(Resource, MapEntities, Clone, Reflect, Serialize, Deserialize, Debug, PartialEq)]
struct Ground(#[entities] Entity);

fn by_serde(world: &mut World) {
    world.save_component_serde::<Joint>("joint").save_resource_serde::<Ground>("ground");
}

fn by_reflection(world: &mut World) {
    world.save_component_reflect::<Joint>("joint").save_resource_reflect::<Ground>("ground");
}

fn joint(bodies: &[Entity], ground: Entity, seed: u64) -> Joint {
    Joint {
        bodies: [bodies[3], ground],
        motor: Some(Entity::PLACEHOLDER),
        by_body: bodies.iter().copied().zip(bodies.iter().rev().copied()).collect(),
        touching: bodies.iter().copied().collect(),
        limits: (0..20).map(|axis| (Axis::Numbered(axis), f32::from(axis))).collect(),
        seed,
    }
}

#[test]
fn entities_are_mapped_and_equal_worlds_give_equal_bytes() {
    for register in [by_serde, by_reflection] {
        let (mut old, mut new) = (world(), world());
        register(&mut old);
        register(&mut new);
        let ground = old.spawn(StableName::new("ground")).id();
        let bodies: Vec<_> = old.spawn_batch((0..20).map(|health| (Persist, Health(health)))).collect();
        // A number that only looks like an entity stays as it is.
        let seed = bodies[0].to_bits();
        old.spawn((Persist, joint(&bodies, ground, seed)));
        old.insert_resource(Ground(ground));
        let bytes = save(&old);

        new.spawn_batch((0..50).map(Health));
        let loaded = load(&mut new, Mode::Replace, &bytes).entities;
        let ground = new.spawn(StableName::new("ground")).id();
        assert_eq!((new.get(loaded[20]), new.resource()), (Some(&joint(&loaded[..20], ground, seed)), &Ground(ground)));
        assert_eq!(save(&new), bytes);
    }
}

#[test]
fn an_unsaved_entity_is_cleared_and_reported() {
    for register in [by_serde, by_reflection] {
        let mut world = world();
        register(&mut world);
        let camera = world.spawn_empty().id();
        world.insert_resource(Ground(camera));
        let bytes = save(&world);
        assert_eq!(load(&mut world, Mode::Replace, &bytes).report.dangling.len(), 1);
        assert_eq!(world.resource::<Ground>(), &Ground(Entity::PLACEHOLDER));
    }
}

#[test]
fn a_field_that_was_saved_unmapped_never_loads_as_another_entity() {
    #[derive(Resource, Clone, Serialize, Deserialize)]
    struct Unmarked(Entity);

    let (mut old, mut new) = (World::new(), World::new());
    let body = old.save_resource_serde::<Unmarked>("ground").spawn(Persist).id();
    old.insert_resource(Unmarked(body));
    by_serde(&mut new);
    load(&mut new, Mode::Replace, &save(&old));
    assert_eq!(new.resource::<Ground>(), &Ground(Entity::PLACEHOLDER));
}

#[test]
fn reflection_refuses_an_entity_that_bevy_would_not_map() -> Result<()> {
    #[derive(Component, Reflect)]
    struct Rope {
        end: Entity,
    }

    let mut world = World::new();
    let end = world.save_component_reflect::<Rope>("rope").spawn(Persist).id();
    world.spawn((Persist, Rope { end }));
    assert_mentions(&savegame::to_bytes(&snapshot(&world)?).unwrap_err(), &["rope", "end", "`#[entities]`"]);
    Ok(())
}

#[test]
fn a_reflected_field_that_the_save_lacks_needs_a_default() {
    macro_rules! release {
        ($module:ident $($field:tt)*) => {
            mod $module {
                #[derive(bevy_reflect::Reflect, Debug, PartialEq)]
                pub struct Spring { pub length: f32, $($field)* }
                #[derive(bevy_ecs::component::Component, bevy_reflect::Reflect)]
                pub struct Springs(pub std::collections::BTreeMap<u8, Spring>);
            }
        };
    }
    release!(first);
    release!(careless pub damping: f32);
    release!(careful #[reflect(default)] pub damping: f32);

    let mut old = World::new();
    old.save_component_reflect::<first::Springs>("springs");
    old.spawn((Persist, first::Springs([(1, first::Spring { length: 2.0 })].into())));

    let mut world = World::new();
    world.save_component_reflect::<careless::Springs>("springs");
    let error = savegame::bevy_0_20::load(&mut world, Mode::Replace, &mut Loader::new(), &save(&old)).unwrap_err();
    assert_mentions(&error, &["Spring", "`#[reflect(default)]`"]);

    let mut world = World::new();
    let loaded = load(world.save_component_reflect::<careful::Springs>("springs"), Mode::Replace, &save(&old)).entities;
    assert_eq!(world.get::<careful::Springs>(loaded[0]).unwrap().0[&1], careful::Spring { length: 2.0, damping: 0.0 });
}

#[test]
fn a_reflected_handle_loads_by_its_path() {
    use bevy_asset::{Asset, AssetApp, AssetPlugin, AssetServer, Handle};

    #[derive(Asset, Reflect)]
    struct Picture;
    #[derive(Component, Reflect)]
    struct Sprite(Handle<Picture>);

    let mut app = bevy_app::App::new();
    app.add_plugins((bevy_app::TaskPoolPlugin::default(), AssetPlugin::default()));
    let world = app.init_asset::<Picture>().register_asset_reflect::<Picture>().world_mut();
    let picture = world.save_component_reflect::<Sprite>("sprite").resource::<AssetServer>().load("fox.png");
    world.spawn((Persist, Sprite(picture.clone())));
    let bytes = save(world);
    let fox = load(world, Mode::Replace, &bytes).entities[0];
    assert_eq!(world.get::<Sprite>(fox).unwrap().0, picture);
}
