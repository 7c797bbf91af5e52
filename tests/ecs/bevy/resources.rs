//! Resources, which Bevy keeps as components of entities of their own.

use bevy_ecs::prelude::*;
use savegame::bevy_0_20::{Mode, Persist, SaveApp};
use savegame::{Load, Save};

use crate::{load, save, world};

#[derive(Resource, Save, Load)]
#[require(Persist)]
struct Quest(u32);

#[test]
#[should_panic(expected = "Quest` is a resource; register it with `save_resource`")]
fn one_is_refused_as_a_component() {
    world().save_component::<Quest>("quest");
}

#[test]
fn the_entity_of_one_is_neither_saved_nor_replaced() {
    let mut world = world();
    world.save_resource::<Quest>("quest").insert_resource(Quest(5));
    let bytes = save(&world);
    world.insert_resource(Quest(6));
    assert!(load(&mut world, Mode::Replace, &bytes).entities.is_empty());
    assert_eq!(world.resource::<Quest>().0, 5);
}

#[test]
fn a_save_that_predates_one_reports_it_and_takes_its_default() {
    let (old, mut world) = (save(&world()), world());
    world.save_resource::<Quest>("quest").insert_resource(Quest(12));
    assert_eq!(load(&mut world, Mode::Replace, &old).report.to_string(), "kept the running game's quest\n");
    assert!(load(&mut world, Mode::Beside, &old).report.is_empty());

    world.resource_default(|_| Quest(1));
    assert_eq!(load(&mut world, Mode::Replace, &old).report.to_string(), "defaulted quest\n");
    assert_eq!(world.resource::<Quest>().0, 1);
}

#[test]
#[should_panic(expected = "Quest` is not saved; call `save_resource` first")]
fn only_a_registered_one_takes_a_default() {
    world().resource_default(|_| Quest(1));
}
