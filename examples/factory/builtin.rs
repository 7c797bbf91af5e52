//! A factory of the example's own: rows of assemblers between belts, powered and wired.

use crate::blueprint::{Blueprint, Condition, Connector, Control, Entity, Position, Signal, Wire};

const ROWS: i32 = 60;
const RECIPES: [&str; 5] = ["iron-gear-wheel", "copper-cable", "electronic-circuit", "pipe", "engine-unit"];
const EAST: u8 = 4;

pub fn blueprint() -> Blueprint {
    let mut random = fastrand::Rng::with_seed(1);
    let mut plan = Blueprint { label: "Assembly rows".into(), ..Blueprint::default() };
    let mut row_above = None;
    for y in (0..ROWS).map(|row| row * 8) {
        let recipe = RECIPES[random.usize(..RECIPES.len())];
        let mut last_pole = None;
        for x in (0..random.i32(10..40)).map(|cell| cell * 4) {
            let pole = cell(&mut plan, x, y, recipe, &mut random);
            let neighbour = last_pole.replace(pole).or_else(|| row_above.replace(pole));
            for connector in [Connector::Copper, Connector::Red] {
                neighbour.inspect(|&neighbour| connect(&mut plan, pole, neighbour, connector));
            }
        }
    }
    plan
}

/// Builds one assembler and what serves it, and returns its pole.
fn cell(plan: &mut Blueprint, x: i32, y: i32, recipe: &str, random: &mut fastrand::Rng) -> usize {
    for (dx, dy) in (0..4).flat_map(|dx| [(dx, 0), (dx, 6)]) {
        place(plan, "transport-belt", x + dx, y + dy, Entity { direction: EAST, ..Entity::default() });
    }
    let items = [("speed-module".to_owned(), random.u32(1..=2))].into();
    let assembler = Entity { recipe: Some(recipe.into()), items, ..Entity::default() };
    place(plan, "assembling-machine-2", x + 1, y + 3, assembler);
    place(plan, "inserter", x + 1, y + 1, Entity::default());

    let first_signal = Some(Signal { kind: "item".into(), name: recipe.into(), quality: None });
    let condition = Some(Condition { first_signal, constant: 100 * random.i32(1..20), ..Condition::default() });
    let limited = Entity { control: Some(Control { condition, ..Control::default() }), ..Entity::default() };
    let unloader = place(plan, "fast-inserter", x + 1, y + 5, limited);
    let pole = place(plan, "medium-electric-pole", x + 3, y + 3, Entity::default());
    connect(plan, unloader, pole, Connector::Red);
    pole
}

fn place(plan: &mut Blueprint, name: &str, x: i32, y: i32, entity: Entity) -> usize {
    let [x, y] = [x, y].map(|tile| tile * Position::PER_TILE + Position::PER_TILE / 2);
    plan.entities.push(Entity { name: name.into(), position: Position { x, y }, ..entity });
    plan.entities.len() - 1
}

fn connect(plan: &mut Blueprint, a: usize, b: usize, connector: Connector) {
    for (holder, target) in [(a, b), (b, a)] {
        plan.entities[holder].wires.push(Wire { from: connector, target, to: connector });
    }
}
