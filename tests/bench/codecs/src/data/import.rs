//! Building factories from blueprints.

use std::collections::HashMap;
use std::path::Path;

use super::blueprint as source;
pub use super::blueprint::Blueprint;
use super::factory::*;

pub fn read(path: &Path) -> Result<Vec<Blueprint>, String> {
    let text = std::fs::read_to_string(path).map_err(|error| error.to_string());
    text.and_then(|text| source::parse(&text)).map_err(|problem| format!("{}: {problem}", path.display()))
}

/// Pastes the blueprints on a grid, in turn and over again, until there are this many entities.
pub fn tiled(blueprints: &[Blueprint], entities: usize) -> World {
    const SPACING: i32 = 512 * source::Position::PER_TILE;
    let mut importer = Importer::default();
    let mut world = World { names: vec![], entities: vec![], tiles: vec![], schedules: vec![], properties: vec![] };
    for (cell, blueprint) in (0..).zip(blueprints.iter().cycle()) {
        importer.paste(blueprint, Position { x: cell % 32 * SPACING, y: cell / 32 * SPACING }, &mut world);
        if world.entities.len() >= entities {
            break;
        }
    }
    // A clone has no spare capacity, and no temporaries between its allocations.
    World { names: importer.names, ..world }.clone()
}

#[derive(Default)]
struct Importer {
    names: Vec<String>,
    numbers: HashMap<String, Name>,
}

impl Importer {
    fn name(&mut self, text: &str) -> Name {
        if let Some(&name) = self.numbers.get(text) {
            return name;
        }
        let name = self.names.len() as Name;
        self.names.push(text.to_owned());
        self.numbers.insert(text.to_owned(), name);
        name
    }

    fn maybe_name(&mut self, text: &Option<String>) -> Option<Name> {
        text.as_deref().map(|text| self.name(text))
    }

    /// Adds a copy of the blueprint to the world, moved by `offset`.
    fn paste(&mut self, blueprint: &Blueprint, offset: Position, world: &mut World) {
        let first = world.entities.len();
        let moved = |at: source::Position| Position { x: at.x + offset.x, y: at.y + offset.y };
        let wire = |wire: &source::Wire| Wire {
            from: connector(wire.from),
            target: (first + wire.target) as u32,
            to: connector(wire.to),
        };
        for entity in &blueprint.entities {
            world.entities.push(self.entity(entity, moved(entity.position), entity.wires.iter().map(wire).collect()));
        }
        for tile in &blueprint.tiles {
            world.tiles.push(Tile { name: self.name(&tile.name), position: moved(tile.position) });
        }
        for schedule in &blueprint.schedules {
            let locomotives = schedule.locomotives.iter().map(|index| (first + index) as u32).collect();
            world.schedules.push(Schedule { locomotives, properties: self.properties(&schedule.properties) });
        }
        world.properties.extend(self.properties(&blueprint.properties));
    }

    fn entity(&mut self, entity: &source::Entity, position: Position, wires: Vec<Wire>) -> Entity {
        let settings = Settings {
            filters: entity.filters.iter().map(|filter| (filter.index, self.name(&filter.name))).collect(),
            pickup: entity.pickup.map(|offset| (offset.x, offset.y)),
            drop: entity.drop.map(|offset| (offset.x, offset.y)),
            input_priority: entity.input_priority.map(side),
            output_priority: entity.output_priority.map(side),
            color: entity.color.map(|color| [color.r, color.g, color.b, color.a]),
            station: entity.station.clone(),
            properties: self.properties(&entity.properties),
        };
        Entity {
            prototype: self.name(&entity.name),
            position,
            direction: entity.direction,
            recipe: self.maybe_name(&entity.recipe),
            end: entity.end.map(|end| if end == source::End::Input { End::Input } else { End::Output }),
            bar: entity.bar,
            items: entity.items.iter().map(|(item, &count)| Stack { item: self.name(item), count }).collect(),
            wires,
            control: entity.control.as_ref().map(|control| Box::new(self.control(control))),
            settings: (settings != Settings::default()).then(|| Box::new(settings)),
        }
    }

    fn properties(&mut self, properties: &[source::Property]) -> Vec<Property> {
        let property = |(key, value): &source::Property| Property {
            key: self.name(key),
            value: match value {
                source::Setting::Flag(flag) => Setting::Flag(*flag),
                source::Setting::Integer(integer) => Setting::Integer(*integer),
                source::Setting::Number(number) => Setting::Number(*number),
                source::Setting::Text(text) => Setting::Text(text.clone()),
                source::Setting::Signal(signal) => Setting::Signal(self.signal(signal)),
                source::Setting::Json(json) => Setting::Json(json.clone()),
            },
        };
        properties.iter().map(property).collect()
    }

    fn control(&mut self, control: &source::Control) -> Control {
        let combinator = match (&control.arithmetic, &control.decider, &control.sections[..]) {
            (Some(sum), ..) => Some(Combinator::Arithmetic {
                left: self.operand(&sum.first_signal, sum.first_signal_networks, sum.first_constant),
                operation: self.name(sum.operation.as_deref().unwrap_or("*")),
                right: self.operand(&sum.second_signal, sum.second_signal_networks, sum.second_constant),
                output: sum.output_signal.as_ref().map(|signal| self.signal(signal)),
            }),
            (_, Some(decider), _) => Some(Combinator::Decider {
                conditions: decider.conditions.iter().map(|condition| self.condition(condition)).collect(),
                outputs: decider.outputs.iter().map(|output| self.output(output)).collect(),
            }),
            (None, None, []) => None,
            (None, None, sections) => {
                Some(Combinator::Constant { sections: sections.iter().map(|section| self.section(section)).collect() })
            }
        };
        let condition = control.condition.as_ref().map(|condition| self.condition(condition));
        Control { condition, combinator, properties: self.properties(&control.properties) }
    }

    fn signal(&mut self, source::Signal { kind, name, quality }: &source::Signal) -> Signal {
        Signal { kind: self.name(kind), name: self.name(name), quality: self.maybe_name(quality) }
    }

    fn operand(&mut self, signal: &Option<source::Signal>, networks: source::Networks, constant: i32) -> Operand {
        match signal {
            Some(signal) => Operand::Signal { signal: self.signal(signal), red: networks.red, green: networks.green },
            None => Operand::Constant(constant),
        }
    }

    fn condition(&mut self, condition: &source::Condition) -> Condition {
        Condition {
            left: self.operand(&condition.first_signal, condition.first_signal_networks, 0),
            comparator: self.name(condition.comparator.as_deref().unwrap_or("<")),
            right: self.operand(&condition.second_signal, condition.second_signal_networks, condition.constant),
            and: condition.compare_type.as_deref() == Some("and"),
        }
    }

    fn output(&mut self, output: &source::Output) -> Output {
        let amount = match output.copy_count_from_input {
            true => Amount::Input { red: output.networks.red, green: output.networks.green },
            false => Amount::Constant(output.constant),
        };
        Output { signal: output.signal.as_ref().map(|signal| self.signal(signal)), amount }
    }

    fn section(&mut self, section: &source::Section) -> Section {
        let constant = |constant: &source::Constant| Constant {
            slot: constant.index,
            signal: Signal {
                kind: self.name(&constant.kind),
                name: self.name(&constant.name),
                quality: self.maybe_name(&constant.quality),
            },
            comparator: self.maybe_name(&constant.comparator),
            count: constant.count,
            most: constant.max_count,
        };
        let constants = section.filters.iter().map(constant).collect();
        Section { index: section.index, group: section.group.clone(), constants }
    }
}

fn side(side: source::Side) -> Side {
    if side == source::Side::Left { Side::Left } else { Side::Right }
}

fn connector(connector: source::Connector) -> Connector {
    match connector {
        source::Connector::Red => Connector::Red,
        source::Connector::Green => Connector::Green,
        source::Connector::OutputRed => Connector::OutputRed,
        source::Connector::OutputGreen => Connector::OutputGreen,
        source::Connector::Copper => Connector::Copper,
        source::Connector::SecondCopper => Connector::SecondCopper,
        source::Connector::SwitchLeft => Connector::SwitchLeft,
        source::Connector::SwitchRight => Connector::SwitchRight,
    }
}
