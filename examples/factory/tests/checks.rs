//! Each check holds on sound games, and catches a planted fault.

use savegame::Targeter;

use super::*;
use crate::checks::update::Update;
use crate::checks::{Step, join, reload};
use crate::game::Inserter;

fn small(ticks: u32) -> (World, Arc<Rules>) {
    played(&[builtin::lines(3)], ticks)
}

fn reload_error(step: Step) -> String {
    reload::check(|| small(0).0, &small(0).1, step, 60, 20).unwrap_err().to_string()
}

/// Keeps state where no save holds it: each tick, the first network gains consumers.
fn with_an_unsaved_field(world: &mut World, rules: &Rules) {
    surface_mut(world).networks[0].consumers += 10;
    world.step(rules);
}

fn updated() -> (World, Arc<Rules>, Update, World) {
    let (before, old) = small(100);
    let update = Update::of(&before, &old).unwrap();
    let (after, _) = update.load(&before, &old).unwrap();
    (before, old, update, after)
}

fn first_inserter(world: &mut World) -> &mut Inserter {
    let mut kinds = surface_mut(world).entities.values_mut().map(|entity| &mut entity.kind);
    kinds.find_map(|kind| if let Kind::Inserter(inserter) = kind { Some(inserter) } else { None }).unwrap()
}

#[test]
fn the_built_in_factory_shows_everything() {
    let printed = factory(&["--ticks", "2", "--reload-every", "1"]).unwrap();
    let shown = [
        "reloads: 2\n",
        "joins at tick 1",
        "renamed entity transport-belt to transport-belt-mk2",
        "renamed entity inserter to fast-inserter",
        "renamed entity fast-inserter to inserter",
        "removed missing entity iron-chest",
        "renamed entity stack-inserter to tree",
    ];
    assert_mentions(&printed, &shown);
}

#[test]
fn real_factories_have_their_published_counts_and_work_on_after_an_update() {
    let counts = [
        ("processors", 23406, 5886, 0),
        ("metallurgy", 10624, 11968, 6),
        ("smelter-1.1", 9982, 3876, 13416),
        ("smelter-2.0", 9985, 3936, 13416),
    ];
    for (name, entities, references, tiles) in counts {
        let Some(path) = savegame_test_support::real_data(&format!("factorio/{name}.json")) else { return };
        let (mut world, rules) = game(&crate::read(&path, None).unwrap());
        let mut printed = Vec::new();
        crate::print_counts(&world, &mut printed).unwrap();
        let expected = format!("entities: {entities}\nreferences: {references}\ntiles: {tiles}\n");
        assert_mentions(str::from_utf8(&printed).unwrap(), &[&expected]);

        // In the others, the first ore takes longer to reach a furnace.
        let ticks = if name == "processors" { 120 } else { 220 };
        (0..ticks).for_each(|_| world.step(&rules));
        assert!(world.totals.moved > 500 && world.totals.crafted > 50, "{name}: {:?}", world.totals);
        crate::save_and_load(&world, &rules, None, &mut printed).unwrap();
        let (report, references) = Update::of(&world, &rules).unwrap().check(&world, &rules).unwrap();
        assert!(report.content.len() == 5 && references.kept > 1000 && references.stale > 100, "{references:?}");
    }
}

#[test]
fn the_digest_depends_on_the_ticks_and_not_on_the_reloads() {
    let run = |ticks, every| reload::check(|| small(0).0, &small(0).1, World::step, ticks, every).unwrap();
    let [never, often, longer] = [run(100, 0), run(100, 7), run(101, 0)];
    assert_eq!((never.1, often.1), (0, 14));
    let [never, often, longer] = [never, often, longer].map(|(world, _)| savegame::digest(&world).unwrap());
    assert!(never == often && never != longer);
}

#[test]
fn the_reload_check_catches_an_unsaved_field() {
    assert_mentions(&reload_error(with_an_unsaved_field), &["part at tick 21", "neither saved nor rebuilt"]);
}

#[test]
fn the_order_of_the_active_lists_is_part_of_the_game() {
    let ((mut kept, rules), (mut sorted, _)) = (small(100), small(100));
    surface_mut(&mut sorted).chunks.values_mut().for_each(|list| list.sort());
    for _ in 0..50 {
        kept.step(&rules);
        sorted.step(&rules);
    }
    assert!(surface(&kept).entities != surface(&sorted).entities);
}

#[test]
fn the_join_check_catches_an_unsaved_field() {
    let check = |step| join::check(small(0).0, &small(0).1, step, 100);
    assert_eq!(check(World::step).unwrap().inputs, 10);
    assert_mentions(&check(with_an_unsaved_field).err().unwrap().to_string(), &["out of step by tick 54", "entities["]);
}

#[test]
fn the_update_check_catches_a_wrong_target() {
    let (before, old, update, _) = updated();
    let error = |plant: &dyn Fn(&mut World)| {
        let (mut after, _) = update.load(&before, &old).unwrap();
        assert!(update.check_references(&before, &old, &after).unwrap().stale > 0);
        plant(&mut after);
        update.check_references(&before, &old, &after).unwrap_err().to_string()
    };
    let turn_round = |world: &mut World| {
        let inserter = first_inserter(world);
        inserter.destination = inserter.source;
    };
    assert_mentions(&error(&turn_round), &["to the electric-furnace at (1, 3) resolves to the transport-belt-mk2"]);
    let clear = |world: &mut World| first_inserter(world).destination = Targeter::default();
    assert_mentions(&error(&clear), &["resolves to nothing"]);
    let revive = |world: &mut World| {
        let entities = &mut surface_mut(world).entities;
        let (belt, tree) = (entities.keys().next().unwrap(), update.rules.id("tree"));
        entities.values_mut().find(|entity| entity.prototype == tree).unwrap().wires[0].target = belt;
    };
    assert_mentions(&error(&revive), &["should resolve to nothing"]);
}

#[test]
fn the_settled_check_catches_what_a_second_load_would_change() {
    let (.., update, mut after) = updated();
    surface_mut(&mut after).networks[0].consumers += 100;
    let error = update.check_settled(&mut after).unwrap_err();
    assert_mentions(&error.to_string(), &["20 ticks after a second load"]);

    let (.., update, mut after) = updated();
    let surface = surface_mut(&mut after);
    let tree = surface.entities.iter().find(|(_, entity)| entity.prototype == update.rules.id("tree")).unwrap().0;
    assert!(!surface.entities[tree].is_active && surface.entities[tree].kind == Kind::Inert);
    surface.chunks.values_mut().next().unwrap().push(tree);
    assert!(update.check_settled(&mut after).unwrap_err().to_string().starts_with("0 ticks after"));
}
