//! Rosters, and the worlds of an ECS.

use hecs::World;
use savegame::foreign::{Allocator, Roster};
use savegame::hecs_0_11::{Mode, Registry};
use savegame::{Load, Loader, Result, Save, Sections, to_bytes};
use savegame_test_support::Entity;

use crate::follow;

fn load<New: Load>(old: &impl Save) -> Result<New> {
    let allocator = Allocator::new(|count| (1..).take(count).map(Entity).collect());
    Ok(Loader::new().context(allocator).from_bytes(&to_bytes(old)?)?.0)
}

#[test]
fn a_roster_that_is_missing_late_or_repeats() {
    #[derive(Save, Load)]
    struct Whole {
        roster: Roster<Entity>,
        #[target]
        player: Entity,
    }
    #[derive(Load)]
    #[removed(2, roster)]
    struct Part {
        #[target]
        player: Entity,
    }
    let (player, roster) = (Entity(5), || Roster::<Entity>::new([Entity(5)]));
    let whole = &Whole { roster: roster(), player };
    follow("after a `Roster` of that type", to_bytes(&player), load::<Whole>(whole));
    follow("move this one up", to_bytes(&(None::<Entity>, roster())), to_bytes(&(roster(), None::<Entity>)));
    follow("list each once", to_bytes(&Roster::<Entity>::new([player; 2])), load::<Whole>(whole));
    follow("load it too", load::<Part>(whole), load::<Whole>(whole));
}

#[test]
fn a_registration_that_is_refused() {
    let register = |names: &[&str]| {
        let mut registry = Registry::new();
        names.iter().try_for_each(|name| registry.save_component::<u8>(name).map(drop))
    };
    follow("register it once", register(&["hp", "health"]), register(&["hp"]));
    follow("start it with a letter", register(&["#hp"]), register(&["hp"]));
}

#[test]
fn a_snapshot_that_cannot_be_taken() -> Result<()> {
    let (mut registry, mut world) = (Registry::new(), World::new());
    let (gone, live) = (world.spawn(()), world.spawn((1u8,)));
    world.despawn(gone).unwrap();
    let exact = |registry: &Registry, world: &World| to_bytes(&registry.exact_snapshot(world)?);
    let unregistered = exact(&registry, &world);
    registry.save_component::<u8>("hp")?.save_resource::<hecs::Entity>("player")?;
    follow("an exact snapshot needs them all", unregistered, exact(&registry, &world));
    follow("list only live ones", registry.prefab(&world, [live, gone]), registry.prefab(&world, [live]));
    let with = |name| to_bytes(&registry.snapshot(&world).with(name, live));
    follow("save it through its ECS's snapshot", to_bytes(&live), with("player"));
    follow("give the value in `with` another name", with("hp"), with("target"));

    follow("give `with` one of those", to_bytes(&registry.snapshot(&world).with("player", 1u8)), with("player"));

    world.reserve_entity();
    let reserved = exact(&registry, &world);
    world.flush();
    follow("call `World::flush` first", reserved, exact(&registry, &world));
    Ok(())
}

#[test]
fn a_save_that_is_loaded_the_wrong_way() -> Result<()> {
    let (mut registry, mut world) = (Registry::new(), World::new());
    let (inexact, no_world) = (to_bytes(&registry.snapshot(&world))?, to_bytes(&Sections::new())?);
    let mut load = |mode, bytes: &[u8]| registry.load(&mut world, mode, &mut Loader::new(), bytes);
    follow("load it with `Mode::Replace`", load(Mode::Exact, &inexact), load(Mode::Replace, &inexact));
    follow("load it as `Sections`", load(Mode::Replace, &no_world), savegame::from_bytes::<Sections>(&no_world));
    Ok(())
}
