//! An entity of a blueprint.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::links::Unresolved;
use super::{Control, Object, Property, circuit, object, optional, properties, require, take, within};

/// In 256ths of a tile, as the game holds positions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    pub x: i32,
    pub y: i32,
}

#[derive(Debug, Default)]
pub struct Entity {
    pub name: String,
    pub position: Position,
    /// In sixteenths of a turn, clockwise from north.
    pub direction: u8,
    pub recipe: Option<String>,
    /// Which end of an underground belt or a loader this is.
    pub end: Option<End>,
    /// How many of a chest's slots may be filled.
    pub bar: Option<u16>,
    /// Modules, fuel and ammunition, with their counts.
    pub items: BTreeMap<String, u32>,
    pub filters: Vec<Filter>,
    pub pickup: Option<Offset>,
    pub drop: Option<Offset>,
    pub input_priority: Option<Side>,
    pub output_priority: Option<Side>,
    pub color: Option<Color>,
    pub station: Option<String>,
    pub control: Option<Control>,
    pub wires: Vec<Wire>,
    pub properties: Vec<Property>,
}

/// One end of a wire. The entity at the other end lists it too, unless this is a `Switch` connector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wire {
    pub from: Connector,
    /// An index into the blueprint's entities.
    pub target: usize,
    pub to: Connector,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Connector {
    Red,
    Green,
    OutputRed,
    OutputGreen,
    Copper,
    SecondCopper,
    /// The sides of a power switch before version 2.
    SwitchLeft,
    SwitchRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum End {
    Input,
    Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Left,
    Right,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Filter {
    pub index: u16,
    pub name: String,
}

/// In tiles.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Offset {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Color {
    pub r: f32,
    pub g: f32,
    pub b: f32,
    pub a: f32,
}

impl Position {
    pub const PER_TILE: i32 = 256;

    /// The game's map ends a million tiles out. This leaves room to add an offset.
    const MOST_TILES: f64 = 4e6;

    pub(super) fn of_tiles(x: f64, y: f64) -> Result<Self, String> {
        let fixed = |tiles: f64| (tiles * f64::from(Self::PER_TILE)).round() as i32;
        match x.abs() <= Self::MOST_TILES && y.abs() <= Self::MOST_TILES {
            true => Ok(Self { x: fixed(x), y: fixed(y) }),
            false => Err(format!("({x:?}, {y:?}) is off the map")),
        }
    }

    pub(super) fn require(json: &mut Object) -> Result<Self, String> {
        let Offset { x, y } = require(json, "position")?;
        Self::of_tiles(x, y)
    }
}

pub(super) fn read(mut json: Object, has_16_directions: bool) -> Result<(Entity, Unresolved), String> {
    let unresolved = Unresolved::read(&mut json)?;
    let directions = if has_16_directions { 16 } else { 8 };
    let direction: u8 = optional(&mut json, "direction")?.unwrap_or(0);
    if direction >= directions {
        return Err(format!("`direction` is {direction}, and this version of the game has 0 to {}", directions - 1));
    }
    let control = json.remove("control_behavior").map(object).transpose().map_err(within("control_behavior"))?;
    let entity = Entity {
        name: require(&mut json, "name")?,
        position: Position::require(&mut json)?,
        direction: direction * (16 / directions),
        recipe: take(&mut json, "recipe"),
        end: take(&mut json, "type"),
        bar: take(&mut json, "bar"),
        items: take(&mut json, "items").unwrap_or_default(),
        filters: take(&mut json, "filters").unwrap_or_default(),
        pickup: take(&mut json, "pickup_position"),
        drop: take(&mut json, "drop_position"),
        input_priority: take(&mut json, "input_priority"),
        output_priority: take(&mut json, "output_priority"),
        color: take(&mut json, "color"),
        station: take(&mut json, "station"),
        control: control.map(circuit::read),
        wires: Vec::new(),
        properties: properties(json),
    };
    Ok((entity, unresolved))
}
