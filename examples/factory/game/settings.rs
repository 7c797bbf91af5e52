//! What blueprints say and the simulation leaves alone: wires, filters and circuit settings.

use savegame::content::{Id, Prune};
use savegame::{Load, Save, Targeter};

use super::{Entity, Item};

/// A tile, a signal or a setting, by its place in `World::names`.
#[derive(Clone, Copy, Debug, PartialEq, Save, Load)]
#[save(transparent)]
pub struct Name(pub u16);

#[derive(Debug, PartialEq, Save, Load)]
pub struct Wire {
    pub from: Connector,
    #[target]
    pub target: Targeter<Entity>,
    pub to: Connector,
}

#[derive(Clone, Copy, Debug, PartialEq, Save, Load)]
pub enum Connector {
    Red,
    Green,
    OutputRed,
    OutputGreen,
    Copper,
    SecondCopper,
    SwitchLeft,
    SwitchRight,
}

/// What few entities have, boxed so that the others stay small.
#[derive(Debug, Default, PartialEq, Save, Load)]
pub struct Settings {
    /// Slots and their items.
    #[save(with = Prune)]
    pub filters: Vec<(u16, Id<Item>)>,
    pub pickup: Option<(f64, f64)>,
    pub drop: Option<(f64, f64)>,
    pub input_priority: Option<Side>,
    pub output_priority: Option<Side>,
    pub color: Option<[f32; 4]>,
    pub station: Option<String>,
    pub properties: Vec<Property>,
}

#[derive(Debug, PartialEq, Save, Load)]
pub enum Side {
    Left,
    Right,
}

#[derive(Debug, PartialEq, Save, Load)]
pub struct Property {
    pub key: Name,
    pub value: Setting,
}

#[derive(Debug, PartialEq, Save, Load)]
pub enum Setting {
    Flag(bool),
    Integer(i64),
    Number(f64),
    Text(String),
    Signal(Signal),
    Json(String),
}

/// What an entity does with the circuit network.
#[derive(Debug, PartialEq, Save, Load)]
pub struct Control {
    pub condition: Option<Condition>,
    pub combinator: Option<Combinator>,
    pub properties: Vec<Property>,
}

#[derive(Debug, PartialEq, Save, Load)]
pub enum Combinator {
    Arithmetic { left: Operand, operation: Name, right: Operand, output: Option<Signal> },
    Decider { conditions: Vec<Condition>, outputs: Vec<Output> },
    Constant { sections: Vec<Section> },
}

#[derive(Debug, PartialEq, Save, Load)]
pub struct Signal {
    pub kind: Name,
    pub name: Name,
    pub quality: Option<Name>,
}

#[derive(Debug, PartialEq, Save, Load)]
pub enum Operand {
    Constant(i32),
    Signal { signal: Signal, red: bool, green: bool },
}

#[derive(Debug, PartialEq, Save, Load)]
pub struct Condition {
    pub left: Operand,
    pub comparator: Name,
    pub right: Operand,
    /// Whether it is joined to the condition before by "and", and not by "or".
    pub and: bool,
}

#[derive(Debug, PartialEq, Save, Load)]
pub struct Output {
    pub signal: Option<Signal>,
    pub amount: Amount,
}

#[derive(Debug, PartialEq, Save, Load)]
pub enum Amount {
    Constant(i32),
    Input { red: bool, green: bool },
}

#[derive(Debug, PartialEq, Save, Load)]
pub struct Section {
    pub index: u16,
    pub group: Option<String>,
    pub constants: Vec<Constant>,
}

#[derive(Debug, PartialEq, Save, Load)]
pub struct Constant {
    pub slot: u16,
    pub signal: Signal,
    pub comparator: Option<Name>,
    pub count: i32,
    pub most: Option<u32>,
}
