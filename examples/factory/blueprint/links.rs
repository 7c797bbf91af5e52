//! Finding the entities that wires and schedules refer to, by number or by offset.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use super::Connector::{self, *};
use super::offsets::snapped;
use super::{Entity, Object, Position, Schedule, Wire, each, object, optional, properties, within};

/// The game writes entity numbers. Tools that keep blueprints under version control write offsets.
enum Reference {
    Number(u64),
    /// With the target's hash, if there is one.
    Offset(Position, Option<String>),
}

impl Reference {
    fn read(json: &Value) -> Result<Self, String> {
        let offset = |text: &str| {
            let mut parts = text.splitn(3, ',').map(str::trim);
            let offset = Position::of_tiles(parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
            Some(offset.map(|offset| Self::Offset(offset, parts.next().map(str::to_owned))))
        };
        match (json.as_u64(), json.as_str().and_then(offset)) {
            (Some(number), _) => Ok(Self::Number(number)),
            (_, Some(offset)) => offset,
            _ => Err(format!("{:.40} is neither an entity number nor an offset like \"2,-0.5\"", json.to_string())),
        }
    }
}

/// An entity's number, and the wires that it lists itself, as it does before version 2.
pub(super) struct Unresolved {
    number: Option<u64>,
    wires: Vec<(Connector, Reference, Connector)>,
}

impl Unresolved {
    pub(super) fn read(entity: &mut Object) -> Result<Self, String> {
        let connections = entity.remove("connections").map(|json| object(json).and_then(read_connections));
        let mut wires = connections.transpose().map_err(within("connections"))?.unwrap_or_default();
        wires.extend(each(entity, "neighbours", |pole| Ok((Copper, Reference::read(&pole)?, Copper)))?);
        Ok(Self { number: optional(entity, "entity_number")?, wires })
    }
}

fn read_connections(mut json: Object) -> Result<Vec<(Connector, Reference, Connector)>, String> {
    let far_end = |link: &Value| {
        let target = link.get("entity_id").or(link.get("entity_rel"));
        Reference::read(target.ok_or("it has no `entity_id` or `entity_rel`")?)
    };
    let colors = [("red", [Red, OutputRed]), ("green", [Green, OutputGreen])];
    let mut wires = Vec::new();
    for (side, key) in ["1", "2"].into_iter().enumerate() {
        let Some(point) = json.remove(key) else { continue };
        let mut point = object(point).map_err(within(key))?;
        for (color, ends) in colors {
            let wire = |link: Value| Ok((ends[side], far_end(&link)?, ends[usize::from(link["circuit_id"] == 2)]));
            wires.extend(each(&mut point, color, wire).map_err(within(key))?);
        }
        if let Some(color) = point.keys().next() {
            return Err(format!("{key}: wires are red or green, not `{color}`"));
        }
    }
    for (key, side) in [("Cu0", SwitchLeft), ("Cu1", SwitchRight)] {
        wires.extend(each(&mut json, key, |link| Ok((side, far_end(&link)?, Copper)))?);
    }
    match json.keys().next() {
        Some(key) => Err(format!("`{key}` is not a connection point")),
        None => Ok(wires),
    }
}

#[derive(Default)]
struct Directory {
    by_number: HashMap<u64, usize>,
    /// Rails share positions with trains, and nothing refers to a rail, so they are listed apart.
    by_position: HashMap<(Position, bool), Vec<usize>>,
    hashes: HashMap<usize, String>,
}

impl Directory {
    fn new(entities: &[Entity], unresolved: &[Unresolved], hashes: HashMap<usize, String>) -> Result<Self, String> {
        let mut directory = Self { hashes, ..Self::default() };
        for (index, (entity, Unresolved { number, .. })) in entities.iter().zip(unresolved).enumerate() {
            if let Some(number) = *number
                && let Some(first) = directory.by_number.insert(number, index)
            {
                return Err(format!("entities[{first}] and entities[{index}] both have the number {number}"));
            }
            let is_rail =
                entity.name.contains("rail") && !entity.name.contains("signal") && !entity.name.contains("railgun");
            directory.by_position.entry((snapped(entity.position), is_rail)).or_default().push(index);
        }
        Ok(directory)
    }

    fn find(&self, reference: &Reference, origin: Position) -> Result<usize, String> {
        match *reference {
            Reference::Number(number) => {
                let found = self.by_number.get(&number).copied();
                found.ok_or_else(|| format!("it refers to entity number {number}, which the blueprint lacks"))
            }
            Reference::Offset(offset, ref hash) => {
                let from = |origin: Position| snapped(Position { x: origin.x + offset.x, y: origin.y + offset.y });
                // The tool rounds both ends first. An offset that was typed can be exact.
                let places = [false, true]
                    .into_iter()
                    .flat_map(|is_rail| [snapped(origin), origin].map(|it| (from(it), is_rail)));
                let found =
                    places.filter_map(|place| self.by_position.get(&place)).next().map_or(&[][..], Vec::as_slice);
                let [x, y] =
                    [from(origin).x, from(origin).y].map(|fixed| f64::from(fixed) / f64::from(Position::PER_TILE));
                match (found, hash) {
                    ([], _) => Err(format!("it refers to an entity at ({x}, {y}), where there is none")),
                    (&[only], _) | (&[only, ..], None) => Ok(only),
                    (several, Some(hash)) => {
                        let meant = several.iter().find(|index| self.hashes.get(index) == Some(hash));
                        meant
                            .copied()
                            .ok_or_else(|| format!("none of the entities at ({x}, {y}) has the hash `{hash:.40}`"))
                    }
                }
            }
        }
    }
}

/// Gives every entity its wires, and returns the train schedules.
pub(super) fn resolve(
    entities: &mut [Entity],
    unresolved: Vec<Unresolved>,
    hashes: HashMap<usize, String>,
    blueprint: &mut Object,
) -> Result<Vec<Schedule>, String> {
    let directory = Directory::new(entities, &unresolved, hashes)?;
    for (index, (entity, listed)) in entities.iter_mut().zip(unresolved).enumerate() {
        for (from, reference, to) in listed.wires {
            let target = directory.find(&reference, entity.position);
            entity.wires.push(Wire { from, target: target.map_err(within(format_args!("entities[{index}]")))?, to });
        }
    }

    let least = |axis: fn(&Entity) -> i32| entities.iter().map(axis).min().unwrap_or(0);
    let corner = Position { x: least(|entity| entity.position.x), y: least(|entity| entity.position.y) };
    let find = |json: &Value| directory.find(&Reference::read(json)?, corner);
    each(blueprint, "wires", |wire| {
        let (a, from, b, to) = <(Value, u8, Value, u8)>::deserialize(wire)
            .map_err(|_| "a wire is written as [entity, connector, entity, connector]")?;
        let (a, from, b, to) = (find(&a)?, connector(from)?, find(&b)?, connector(to)?);
        entities[a].wires.push(Wire { from, target: b, to });
        entities[b].wires.push(Wire { from: to, target: a, to: from });
        Ok(())
    })?;
    // The tool counts a train's offset from the corner too, but its manual says that it is the position itself.
    let is_locomotive = |index: &usize| entities[*index].name.contains("locomotive");
    let find_train = |json: Value| {
        let (from_corner, absolute) = (find(&json), directory.find(&Reference::read(&json)?, Position { x: 0, y: 0 }));
        let locomotive = from_corner.iter().chain(&absolute).copied().find(is_locomotive);
        locomotive.map_or(from_corner, Ok)
    };
    each(blueprint, "schedules", |schedule| {
        let mut schedule = object(schedule)?;
        let locomotives = each(&mut schedule, "locomotives", find_train)?;
        Ok(Schedule { locomotives, properties: properties(schedule) })
    })
}

fn connector(id: u8) -> Result<Connector, String> {
    let known = [Red, Green, OutputRed, OutputGreen, Copper, SecondCopper].get(usize::from(id).wrapping_sub(1));
    known.copied().ok_or_else(|| format!("connectors are numbered 1 to 6, not {id}"))
}
