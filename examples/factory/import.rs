//! Building the world from blueprints.

use std::collections::HashMap;

use savegame::{Arena, Targeter};

use crate::blueprint::{self as source, Blueprint};
use crate::game::*;

/// `rules` are those of `catalog::of(blueprints)`.
pub fn world(blueprints: &[Blueprint], rules: &Rules) -> Result<World, String> {
    let mut importer = Importer { rules, names: Vec::new(), numbers: HashMap::new() };
    let surfaces = blueprints.iter().map(|blueprint| importer.surface(blueprint)).collect();
    match importer.names.len() <= 1 << u16::BITS {
        true => Ok(World { names: importer.names, surfaces, ..World::default() }),
        false => Err(format!("it uses {} different names, and this game numbers 65536", importer.names.len())),
    }
}

struct Importer<'a> {
    rules: &'a Rules,
    names: Vec<String>,
    numbers: HashMap<String, Name>,
}

impl Importer<'_> {
    fn name(&mut self, text: &str) -> Name {
        *self.numbers.entry(text.to_owned()).or_insert_with(|| {
            self.names.push(text.to_owned());
            Name((self.names.len() - 1) as u16)
        })
    }

    fn maybe_name(&mut self, text: &Option<String>) -> Option<Name> {
        text.as_deref().map(|text| self.name(text))
    }

    fn surface(&mut self, blueprint: &Blueprint) -> Surface {
        // Wires point forwards too, so they are strung once every entity has its handle.
        let mut entities = Arena::new();
        let handles: Vec<Targeter<Entity>> =
            blueprint.entities.iter().map(|entity| entities.insert(self.entity(entity))).collect();
        for (&handle, entity) in handles.iter().zip(&blueprint.entities) {
            let wire = |wire: &source::Wire| Wire {
                from: connector(wire.from),
                target: handles[wire.target],
                to: connector(wire.to),
            };
            entities[handle].wires = entity.wires.iter().map(wire).collect();
        }
        let tile = |tile: &source::Tile| Tile { name: self.name(&tile.name), position: position(tile.position) };
        let tiles = blueprint.tiles.iter().map(tile).collect();
        let schedule = |schedule: &source::Schedule| Schedule {
            locomotives: schedule.locomotives.iter().map(|&index| handles[index]).collect(),
            properties: self.properties(&schedule.properties),
        };
        let schedules = blueprint.schedules.iter().map(schedule).collect();
        let properties = self.properties(&blueprint.properties);
        let label = blueprint.label.clone();
        let mut surface = Surface { label, entities, tiles, schedules, properties, ..Surface::default() };
        surface.reconnect(self.rules);
        surface.plan_supplies(self.rules);
        surface
    }

    fn entity(&mut self, entity: &source::Entity) -> Entity {
        let settings = Settings {
            filters: entity.filters.iter().map(|filter| (filter.index, self.rules.id(&filter.name))).collect(),
            pickup: entity.pickup.map(|offset| (offset.x, offset.y)),
            drop: entity.drop.map(|offset| (offset.x, offset.y)),
            input_priority: entity.input_priority.map(side),
            output_priority: entity.output_priority.map(side),
            color: entity.color.map(|color| [color.r, color.g, color.b, color.a]),
            station: entity.station.clone(),
            properties: self.properties(&entity.properties),
        };
        let prototype = self.rules.id(&entity.name);
        let recipe = entity.recipe.as_deref().map(|recipe| self.rules.id(recipe));
        let stacks = entity.items.iter().map(|(item, &count)| Stack { item: self.rules.id(item), count }).collect();
        Entity {
            end: entity.end.map(|end| if end == source::End::Input { End::Input } else { End::Output }),
            bar: entity.bar,
            modules: Inventory { stacks },
            control: entity.control.as_ref().map(|control| Box::new(self.control(control))),
            settings: (settings != Settings::default()).then(|| Box::new(settings)),
            ..Entity::new(prototype, position(entity.position), entity.direction, recipe, self.rules)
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

fn position(source::Position { x, y }: source::Position) -> Position {
    Position { x, y }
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
