//! The game's state. These derives and marks are all that saving it takes.

use savegame::{Arena, Load, Save, Targeter};

#[derive(Debug, Default, PartialEq, Save, Load)]
pub struct World {
    /// The text of each `Name`.
    pub names: Vec<String>,
    /// One for each blueprint that was imported.
    pub surfaces: Vec<Surface>,
}

#[derive(Debug, PartialEq, Save, Load)]
pub struct Surface {
    pub label: String,
    pub entities: Arena<Entity>,
    pub tiles: Vec<Tile>,
    pub schedules: Vec<Schedule>,
    pub properties: Vec<Property>,
}

/// An entity, item, recipe, signal or setting, by its place in `World::names`.
#[derive(Clone, Copy, Debug, PartialEq, Save, Load)]
#[save(transparent)]
pub struct Name(pub u16);

/// In 256ths of a tile.
#[derive(Clone, Copy, Debug, PartialEq, Save, Load)]
pub struct Position {
    pub x: i32,
    pub y: i32,
}

#[derive(Debug, PartialEq, Save, Load)]
pub struct Tile {
    pub name: Name,
    pub position: Position,
}

#[derive(Debug, PartialEq, Save, Load)]
pub struct Schedule {
    #[target]
    pub locomotives: Vec<Targeter<Entity>>,
    pub properties: Vec<Property>,
}

#[derive(Debug, PartialEq, Save, Load)]
pub struct Entity {
    pub prototype: Name,
    pub position: Position,
    /// In sixteenths of a turn, clockwise from north.
    pub direction: u8,
    pub recipe: Option<Name>,
    pub end: Option<End>,
    pub bar: Option<u16>,
    pub items: Vec<Stack>,
    pub wires: Vec<Wire>,
    pub control: Option<Box<Control>>,
    pub settings: Option<Box<Settings>>,
}

#[derive(Debug, PartialEq, Save, Load)]
pub enum End {
    Input,
    Output,
}

#[derive(Debug, PartialEq, Save, Load)]
pub struct Stack {
    pub item: Name,
    pub count: u32,
}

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
    pub filters: Vec<(u16, Name)>,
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
