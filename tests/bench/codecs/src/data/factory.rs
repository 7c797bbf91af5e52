//! A factory as a plain `Vec` of entities, whose wires are indices. Every peer saves this form.

/// A place in `World::names`.
pub type Name = u16;

stored! {
    pub struct World {
        pub names: Vec<String>,
        pub entities: Vec<Entity>,
        pub tiles: Vec<Tile>,
        pub schedules: Vec<Schedule>,
        pub properties: Vec<Property>,
    }

    /// In 256ths of a tile.
    #[derive(Copy)]
    #[repr(C)]
    pub struct Position {
        pub x: i32,
        pub y: i32,
    }

    pub struct Tile {
        pub name: Name,
        pub position: Position,
    }

    pub struct Schedule {
        pub locomotives: Vec<u32>,
        pub properties: Vec<Property>,
    }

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

    #[derive(Copy)]
    #[repr(u8)]
    pub enum End {
        Input,
        Output,
    }

    pub struct Stack {
        pub item: Name,
        pub count: u32,
    }

    pub struct Wire {
        pub from: Connector,
        pub target: u32,
        pub to: Connector,
    }

    #[derive(Copy)]
    #[repr(u8)]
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
    #[derive(Default)]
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

    #[derive(Copy)]
    #[repr(u8)]
    pub enum Side {
        Left,
        Right,
    }

    pub struct Property {
        pub key: Name,
        pub value: Setting,
    }

    pub enum Setting {
        Flag(bool),
        Integer(i64),
        Number(f64),
        Text(String),
        Signal(Signal),
        Json(String),
    }

    /// What an entity does with the circuit network.
    pub struct Control {
        pub condition: Option<Condition>,
        pub combinator: Option<Combinator>,
        pub properties: Vec<Property>,
    }

    pub enum Combinator {
        Arithmetic { left: Operand, operation: Name, right: Operand, output: Option<Signal> },
        Decider { conditions: Vec<Condition>, outputs: Vec<Output> },
        Constant { sections: Vec<Section> },
    }

    pub struct Signal {
        pub kind: Name,
        pub name: Name,
        pub quality: Option<Name>,
    }

    pub enum Operand {
        Constant(i32),
        Signal { signal: Signal, red: bool, green: bool },
    }

    pub struct Condition {
        pub left: Operand,
        pub comparator: Name,
        pub right: Operand,
        /// Whether it is joined to the condition before by "and", and not by "or".
        pub and: bool,
    }

    pub struct Output {
        pub signal: Option<Signal>,
        pub amount: Amount,
    }

    pub enum Amount {
        Constant(i32),
        Input { red: bool, green: bool },
    }

    pub struct Section {
        pub index: u16,
        pub group: Option<String>,
        pub constants: Vec<Constant>,
    }

    pub struct Constant {
        pub slot: u16,
        pub signal: Signal,
        pub comparator: Option<Name>,
        pub count: i32,
        pub most: Option<u32>,
    }
}
