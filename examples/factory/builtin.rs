//! A factory of the example's own: production lines of two rows, where the first row feeds the second.

use crate::blueprint::{Blueprint, Connector, Entity, Position, Wire};

const LINES: i32 = 40;
/// The recipes of a line's rows. A row without one is of furnaces.
const CHAINS: [[Option<&str>; 2]; 3] = [
    [None, Some("iron-gear-wheel")],
    [Some("copper-cable"), Some("electronic-circuit")],
    [Some("iron-gear-wheel"), Some("automation-science-pack")],
];
const EAST: u8 = 4;

pub fn blueprint() -> Blueprint {
    lines(LINES)
}

pub fn lines(count: i32) -> Blueprint {
    let mut random = fastrand::Rng::with_seed(1);
    let mut plan = Blueprint { label: "Production lines".into(), ..Blueprint::default() };
    for (line, chain) in (0..count).zip(CHAINS.iter().cycle()) {
        let (top, width) = (line * 16, 4 * random.i32(8..16));
        for (x, y) in [top, top + 6, top + 12].into_iter().flat_map(|y| (0..width).map(move |x| (x, y))) {
            place(&mut plan, "transport-belt", x, y, Entity { direction: EAST, ..Entity::default() });
        }
        let mut last_pole = None;
        for x in (0..width).step_by(4) {
            for (y, &recipe) in [top, top + 6].into_iter().zip(chain) {
                let pole = cell(&mut plan, x, y, recipe);
                last_pole.replace(pole).inspect(|&last| connect(&mut plan, pole, last, Connector::Copper));
            }
            // The products are collected below the last belt.
            let collector = place(&mut plan, "stack-inserter", x + 3, top + 13, Entity::default());
            let chest = place(&mut plan, "iron-chest", x + 3, top + 14, Entity::default());
            let pole = place(&mut plan, "small-electric-pole", x + 2, top + 13, Entity::default());
            connect(&mut plan, collector, chest, Connector::Red);
            last_pole.inspect(|&last| connect(&mut plan, pole, last, Connector::Copper));
        }
    }
    plan
}

/// Builds a crafter between the belts at `y` and `y + 6`, and returns its pole.
fn cell(plan: &mut Blueprint, x: i32, y: i32, recipe: Option<&str>) -> usize {
    let name = if recipe.is_some() { "assembling-machine-2" } else { "electric-furnace" };
    place(plan, "fast-inserter", x + 1, y + 1, Entity::default());
    place(plan, name, x + 1, y + 3, Entity { recipe: recipe.map(Into::into), ..Entity::default() });
    let unloader = place(plan, "inserter", x + 1, y + 5, Entity::default());
    let pole = place(plan, "medium-electric-pole", x + 3, y + 3, Entity::default());
    connect(plan, unloader, pole, Connector::Green);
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
