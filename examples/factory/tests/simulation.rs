//! The counts come from items that really travel and are really made.

use serde_json::{Value, json};

use super::*;

/// A name, a tile, quarter turns from north, and any other keys.
type Placed<'a> = (&'a str, (f64, f64), u64, Value);

fn layout(major_version: u64, entities: &[Placed]) -> Vec<Blueprint> {
    let entities = entities.iter().map(|(name, (x, y), turns, rest)| {
        let mut entity = rest.clone();
        entity["name"] = (*name).into();
        entity["position"] = json!({"x": x + 0.5, "y": y + 0.5});
        entity["direction"] = (turns * 2 * major_version).into();
        entity
    });
    let json = json!({"blueprint": {"version": major_version << 48, "entities": Vec::from_iter(entities)}});
    blueprint::parse(&json.to_string()).unwrap()
}

/// Eastwards: a belt, a tunnel, a furnace, a gear assembler and a chest, with inserters between.
fn gear_line() -> Vec<Placed<'static>> {
    let inserter = |x| ("inserter", (x, 0.0), 3, json!({}));
    vec![
        ("transport-belt", (0.0, 0.0), 1, json!({})),
        ("underground-belt", (1.0, 0.0), 1, json!({"type": "input"})),
        ("underground-belt", (4.0, 0.0), 1, json!({"type": "output"})),
        inserter(5.0),
        ("electric-furnace", (7.0, 0.0), 0, json!({})),
        inserter(9.0),
        ("assembling-machine-2", (11.0, 0.0), 0, json!({"recipe": "iron-gear-wheel"})),
        inserter(13.0),
        ("iron-chest", (14.0, 0.0), 0, json!({})),
        ("substation", (7.5, 2.5), 0, json!({})),
    ]
}

/// How many of an item each chest holds.
fn in_chests((world, rules): &(World, Arc<Rules>), item: &str) -> Vec<u32> {
    let count = |kind: &Kind| if let Kind::Chest(store) = kind { Some(store.count(rules.id(item))) } else { None };
    surface(world).entities.values().filter_map(|entity| count(&entity.kind)).collect()
}

fn gears(entities: &[Placed]) -> u32 {
    in_chests(&played(&layout(1, entities), 400), "iron-gear-wheel")[0]
}

#[test]
fn ore_becomes_gears_alike_in_both_formats() {
    let [old, new] = [1, 2].map(|version| played(&layout(version, &gear_line()), 400));
    assert!(in_chests(&old, "iron-gear-wheel")[0] >= 5, "{:?}", old.0.totals);
    assert_eq!(surface(&old.0).entities, surface(&new.0).entities);
    assert_eq!(Vec::from_iter(surface(&old.0).supplies.iter().map(|supply| &supply.items)), [&[old.1.id("iron-ore")]]);
}

#[test]
fn a_line_stops_at_an_inserter_that_faces_away_and_slows_without_power() {
    let mut turned = gear_line();
    turned[3].2 = 1;
    assert_eq!(gears(&turned), 0);
    assert!((1..gears(&gear_line())).contains(&gears(&gear_line()[..9])));
}

#[test]
fn a_splitter_shares_evenly_between_loaders() {
    let mut entities = vec![
        ("wooden-chest", (0.0, 0.0), 0, json!({})),
        ("loader", (1.5, 0.0), 1, json!({"type": "output"})),
        ("splitter", (3.0, 0.5), 1, json!({})),
    ];
    for y in [0.0, 1.0] {
        entities.push(("loader", (4.5, y), 1, json!({"type": "input"})));
        entities.push(("iron-chest", (6.0, y), 0, json!({})));
    }
    // One item a tick enters, and takes three ticks on each of the three belts.
    assert_eq!(in_chests(&played(&layout(2, &entities), 109), "raw-material"), [0, 50, 50]);
}

#[test]
fn no_item_appears_or_vanishes_uncounted() {
    let (world, _) = played(&[builtin::lines(3)], 300);
    let held = |kind: &Kind| match kind {
        Kind::Belt(belt) => belt.cargo.len() as u64,
        Kind::Inserter(inserter) => inserter.hand.is_some().into(),
        Kind::Crafter(crafter) => (crafter.input.total() + crafter.output.total()).into(),
        Kind::Chest(store) => store.total().into(),
        Kind::Inert => 0,
    };
    let (held, totals) =
        (surface(&world).entities.values().map(|entity| held(&entity.kind)).sum::<u64>(), world.totals);
    assert!(totals.crafted > 500 && totals.shipped > 0, "{totals:?}");
    assert_eq!(totals.supplied + totals.crafted, totals.consumed + totals.shipped + held);
}

#[test]
fn a_sleeping_entity_has_nothing_to_do() {
    let (mut world, rules) = played(&layout(1, &gear_line()), 100);
    let active = surface(&world).chunks.values().flatten().count();
    assert!((1..8).contains(&active), "{active}");

    // Once the supply has stopped and all of the factory sleeps, waking it changes nothing.
    surface_mut(&mut world).supplies.clear();
    (0..400).for_each(|_| world.step(&rules));
    assert!(surface(&world).chunks.is_empty());
    let totals = world.totals;
    surface_mut(&mut world).wake_all();
    (0..50).for_each(|_| world.step(&rules));
    assert_eq!(world.totals, totals);
}

#[test]
fn networks_are_not_in_the_save_and_come_back() {
    let (mut world, rules) = played(&[builtin::lines(3)], 40);
    let bytes = rules.saver().to_bytes(&world).unwrap();
    assert!(rules.loader().from_bytes::<World>(&bytes).unwrap().0 == world);
    assert_eq!(std::mem::take(&mut surface_mut(&mut world).networks).len(), 3);
    assert_eq!(rules.saver().to_bytes(&world).unwrap(), bytes);
}

#[test]
fn a_removed_recipe_takes_its_items_and_leaves_the_entities() {
    let (world, old) = played(&layout(1, &gear_line()), 400);
    let mut catalog = old.catalog.clone();
    catalog.recipes.retain(|name, _| name == "iron-plate");
    let new = Rules::new(catalog, Content::builder()).unwrap();
    let (mut world, report) = new.loader().from_bytes::<World>(&old.saver().to_bytes(&world).unwrap()).unwrap();
    assert_mentions(&report.to_string(), &["missing recipe iron-gear-wheel (1)", "missing item iron-gear-wheel"]);
    (0..20).for_each(|_| world.step(&new));
    assert_eq!(surface(&world).entities.len(), gear_line().len());
    assert!(surface(&world).entities.values().any(|entity| entity.kind == Kind::Chest(Default::default())));
}

#[test]
fn a_blueprint_with_little_or_nothing_in_it_passes_every_check() {
    let line = gear_line();
    for entities in [&line[..0], &line[..1], &line[..4], &line[..]] {
        let blueprints = layout(2, entities);
        let (world, rules) = played(&blueprints, 30);
        let update = crate::checks::update::Update::of(&world, &rules).unwrap();
        update.check(&world, &rules).unwrap();
        crate::checks::join::check(world, &rules, World::step, 30).unwrap();
    }
}
