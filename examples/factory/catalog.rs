//! A blueprint names its prototypes and recipes, and does not define them. This does, from the names.

use crate::blueprint::{Blueprint, Entity, Position};
use crate::game::{Catalog, Class, Formula, Prototype};

/// A recipe's name, its ingredients, how many it makes, and its ticks.
type Known = (&'static str, &'static [(&'static str, u32)], u32, f32);

const SMELTING: [Known; 3] = [
    ("iron-plate", &[("iron-ore", 1)], 1, 19.0),
    ("copper-plate", &[("copper-ore", 1)], 1, 19.0),
    ("stone-brick", &[("stone", 2)], 1, 19.0),
];

const ASSEMBLY: [Known; 10] = [
    ("iron-gear-wheel", &[("iron-plate", 2)], 1, 3.0),
    ("copper-cable", &[("copper-plate", 1)], 2, 3.0),
    ("pipe", &[("iron-plate", 1)], 1, 3.0),
    ("stone-tablet", &[("stone-brick", 1)], 4, 3.0),
    ("electronic-circuit", &[("iron-plate", 1), ("copper-cable", 3)], 1, 3.0),
    ("electronic-circuit-stone", &[("stone-tablet", 1), ("copper-cable", 3)], 1, 3.0),
    ("advanced-circuit", &[("electronic-circuit", 2), ("plastic-bar", 2), ("copper-cable", 4)], 1, 36.0),
    ("processing-unit", &[("electronic-circuit", 20), ("advanced-circuit", 2)], 1, 60.0),
    ("engine-unit", &[("steel-plate", 1), ("iron-gear-wheel", 1), ("pipe", 2)], 1, 60.0),
    ("automation-science-pack", &[("copper-plate", 1), ("iron-gear-wheel", 1)], 1, 30.0),
];

pub const INERT: Prototype = Prototype { class: Class::Inert, size: (1, 1), speed: 1.0, reach: 0, is_electric: false };

pub fn of(blueprints: &[Blueprint]) -> Catalog {
    let mut catalog = Catalog { version: 1, ..Catalog::default() };
    for (table, is_smelting) in [(&SMELTING[..], true), (&ASSEMBLY[..], false)] {
        for &(name, ingredients, count, ticks) in table {
            let product = (name.strip_suffix("-stone").unwrap_or(name).into(), count);
            catalog.recipes.insert(name.into(), Formula { ingredients, product, ticks, is_smelting });
        }
    }
    for entity in blueprints.iter().flat_map(|blueprint| &blueprint.entities) {
        // One entity with a recipe shows that all of its name are assemblers.
        if entity.recipe.is_some() || !catalog.prototypes.contains_key(&entity.name) {
            catalog.prototypes.insert(entity.name.clone(), prototype(entity));
        }
        if let Some(name) = &entity.recipe {
            let unknown = Formula { ingredients: &[], product: (name.clone(), 1), ticks: 12.0, is_smelting: false };
            catalog.recipes.entry(name.clone()).or_insert(unknown);
        }
        catalog.items.extend(entity.items.keys().chain(entity.filters.iter().map(|filter| &filter.name)).cloned());
    }
    catalog
}

fn prototype(entity: &Entity) -> Prototype {
    let has = |part: &str| entity.name.contains(part);
    let has_any = |parts: &[&str]| parts.iter().any(|part| has(part));
    let belt = |class, size| {
        let speed = choose(entity, &[("express", 1.0), ("turbo", 1.0), ("fast", 0.5)], 1.0 / 3.0);
        Prototype { class, size, speed, ..INERT }
    };
    let crafter = |class| {
        // An even side puts an entity's centre on the corner of a tile.
        let usual = if entity.position.x % Position::PER_TILE == 0 { 2 } else { 3 };
        let large = [("refinery", 5), ("foundry", 5), ("cryogenic", 5), ("electromagnetic", 4), ("rocket-silo", 9)];
        let side = choose(entity, &large, usual);
        let speeds = [("machine-1", 0.5), ("machine-2", 0.75), ("machine-3", 1.25), ("electric", 2.0), ("steel", 2.0)];
        let (speed, is_electric) = (choose(entity, &speeds, 1.0), !has_any(&["stone", "steel", "burner"]));
        Prototype { class, size: (side, side), speed, reach: 0, is_electric }
    };
    if entity.recipe.is_some() || has("assembling-machine") {
        crafter(Class::Assembler)
    } else if has("furnace") {
        crafter(Class::Furnace)
    } else if has("inserter") {
        let speed = if has_any(&["fast", "stack", "bulk", "filter"]) { 1.0 } else { 0.5 };
        let reach = if has("long") { 2 } else { 1 };
        Prototype { class: Class::Inserter, speed, reach, is_electric: !has("burner"), ..INERT }
    } else if has("underground-belt") {
        belt(Class::Underground, (1, 1))
    } else if has("transport-belt") {
        belt(Class::Belt, (1, 1))
    } else if has("splitter") {
        belt(Class::Splitter, (2, 1))
    } else if has("loader") {
        belt(Class::Loader, if has("1x1") { (1, 1) } else { (1, 2) })
    } else if has("chest") {
        Prototype { class: Class::Chest, ..INERT }
    } else if has_any(&["electric-pole", "substation"]) {
        let reach = choose(entity, &[("small", 5), ("big", 4), ("substation", 18)], 7);
        Prototype { class: Class::Pole, reach, ..INERT }
    } else {
        INERT
    }
}

/// The value of the first part that is in the entity's name.
fn choose<T: Copy>(entity: &Entity, parts: &[(&str, T)], otherwise: T) -> T {
    parts.iter().find(|(part, _)| entity.name.contains(part)).map_or(otherwise, |&(_, value)| value)
}
