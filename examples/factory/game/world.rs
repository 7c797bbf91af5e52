//! The game's state. These derives and marks are all that saving it takes.

use std::collections::HashMap;

use savegame::content::{Id, Prune};
use savegame::{Arena, Load, Save, Targeter};

use super::active::{ActiveLists, Chunks};
use super::geometry::Point;
use super::power::Network;
use super::{Class, Control, Inventory, Item, Name, Position, Property, Prototype, Recipe, Rules, Settings, Wire};

#[derive(Debug, Default, PartialEq, Save, Load)]
pub struct World {
    pub tick: u32,
    pub totals: Totals,
    /// The text of each `Name`.
    pub names: Vec<String>,
    /// One for each blueprint that was imported.
    pub surfaces: Arena<Surface>,
}

/// Counts of items since the first tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Save, Load)]
pub struct Totals {
    pub supplied: u64,
    /// Put down by an inserter.
    pub moved: u64,
    /// Handed on by a belt, so an item counts once for each belt that it crosses.
    pub belt_steps: u64,
    pub consumed: u64,
    pub crafted: u64,
    pub shipped: u64,
}

#[derive(Debug, Default, PartialEq, Save, Load)]
#[save(helper = ActiveLists, on_load = Self::on_load)]
pub struct Surface {
    pub label: String,
    pub entities: Arena<Entity>,
    #[save(with = Prune)]
    pub supplies: Vec<Supply>,
    pub tiles: Vec<Tile>,
    pub schedules: Vec<Schedule>,
    pub properties: Vec<Property>,
    #[save(skip)]
    pub chunks: Chunks,
    /// The belt, chest or crafter on each tile. It is never iterated, so a `HashMap` is safe.
    #[save(skip)]
    pub grid: HashMap<Point, Targeter<Entity>>,
    #[save(skip)]
    pub networks: Vec<Network>,
}

/// A place where raw materials enter.
#[derive(Debug, PartialEq, Save, Load)]
pub struct Supply {
    #[target]
    pub target: Targeter<Entity>,
    /// They are offered in turn, one a tick.
    pub items: Vec<Id<Item>>,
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
    pub prototype: Id<Prototype>,
    pub position: Position,
    /// In sixteenths of a turn, clockwise from north.
    pub direction: u8,
    pub kind: Kind,
    pub end: Option<End>,
    pub bar: Option<u16>,
    pub modules: Inventory,
    pub wires: Vec<Wire>,
    pub control: Option<Box<Control>>,
    pub settings: Option<Box<Settings>>,
    /// Whether it is in its chunk's list.
    #[save(skip)]
    pub is_active: bool,
    /// An index into the surface's networks.
    #[save(skip)]
    pub network: Option<usize>,
    /// The loaders and inserters that take from it, which it wakes in this order.
    #[save(skip)]
    pub takers: Vec<Targeter<Entity>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Save, Load)]
pub enum End {
    Input,
    Output,
}

/// What an entity does, and its state in doing it.
#[derive(Debug, Default, PartialEq, Save, Load)]
pub enum Kind {
    #[default]
    Inert,
    Belt(Belt),
    Inserter(Inserter),
    Crafter(Crafter),
    Chest(Inventory),
}

/// A belt, one end of an underground belt, a splitter or a loader.
#[derive(Debug, Default, PartialEq, Save, Load)]
pub struct Belt {
    /// The foremost comes first.
    #[save(with = Prune)]
    pub cargo: Vec<Cargo>,
    /// Which output a splitter tries next.
    pub turn: u8,
    #[save(skip)]
    pub outputs: Vec<Targeter<Entity>>,
    /// What a loader empties.
    #[save(skip)]
    pub source: Targeter<Entity>,
}

#[derive(Clone, Copy, Debug, PartialEq, Save, Load)]
pub struct Cargo {
    pub item: Id<Item>,
    /// The tick in which it reaches the end of its belt.
    pub due: u32,
}

#[derive(Debug, Default, PartialEq, Save, Load)]
pub struct Inserter {
    #[target]
    pub source: Targeter<Entity>,
    #[target]
    pub destination: Targeter<Entity>,
    pub hand: Option<Id<Item>>,
    /// What is left of the swing, in ticks at full power.
    pub swing: f32,
}

/// An assembler or a furnace.
#[derive(Debug, Default, PartialEq, Save, Load)]
pub struct Crafter {
    pub recipe: Option<Id<Recipe>>,
    pub input: Inventory,
    pub output: Inventory,
    /// From 0 to 1, during a craft.
    pub progress: Option<f32>,
}

impl Entity {
    pub fn new(
        prototype: Id<Prototype>,
        position: Position,
        direction: u8,
        recipe: Option<Id<Recipe>>,
        rules: &Rules,
    ) -> Self {
        Self {
            prototype,
            position,
            direction,
            kind: Kind::new(rules[prototype].class, recipe),
            end: None,
            bar: None,
            modules: Inventory::default(),
            wires: Vec::new(),
            control: None,
            settings: None,
            is_active: false,
            network: None,
            takers: Vec::new(),
        }
    }
}

impl Kind {
    pub fn new(class: Class, recipe: Option<Id<Recipe>>) -> Self {
        match class {
            Class::Belt | Class::Underground | Class::Splitter | Class::Loader => Self::Belt(Belt::default()),
            Class::Inserter => Self::Inserter(Inserter::default()),
            Class::Assembler | Class::Furnace => Self::Crafter(Crafter { recipe, ..Crafter::default() }),
            Class::Chest => Self::Chest(Inventory::default()),
            Class::Pole | Class::Inert => Self::Inert,
        }
    }

    pub fn suits(&self, class: Class) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(&Self::new(class, None))
    }

    pub fn can_be_active(&self) -> bool {
        matches!(self, Self::Belt(_) | Self::Inserter(_) | Self::Crafter(_))
    }
}
