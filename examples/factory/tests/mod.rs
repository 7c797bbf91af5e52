mod checks;
mod import;
mod simulation;

use std::io::Write;
use std::sync::Arc;

use clap::Parser;
use savegame::content::Content;

use crate::blueprint::{self, Blueprint};
use crate::game::{Kind, Rules, Surface, World};
use crate::{Arguments, builtin, catalog, run};

/// Runs the example, and returns what it prints.
fn factory(arguments: &[&str]) -> Result<String, String> {
    let mut printed = Vec::new();
    let arguments = Arguments::parse_from(["factory"].iter().chain(arguments));
    run(&arguments, &mut printed).map_err(|error| error.to_string())?;
    Ok(String::from_utf8(printed).unwrap())
}

fn game(blueprints: &[Blueprint]) -> (World, Arc<Rules>) {
    let rules = Rules::new(catalog::of(blueprints), Content::builder()).unwrap();
    (crate::import::world(blueprints, &rules).unwrap(), rules)
}

fn played(blueprints: &[Blueprint], ticks: u32) -> (World, Arc<Rules>) {
    let (mut world, rules) = game(blueprints);
    (0..ticks).for_each(|_| world.step(&rules));
    (world, rules)
}

fn surface(world: &World) -> &Surface {
    world.surfaces.values().next().unwrap()
}

fn surface_mut(world: &mut World) -> &mut Surface {
    world.surfaces.values_mut().next().unwrap()
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "`{part}` is not in: {text}"));
}
