//! The factory in forms that only savegame saves: in an arena, and before and after an update.

use savegame::{Arena, Load, Parallel, Save, Targeter};

use super::factory::{self, Connector, Control, End, Name, Position, Property, Schedule, Settings, Stack, Tile};

#[derive(Clone, PartialEq, Save, Load)]
pub struct World<Entities> {
    names: Vec<String>,
    pub entities: Entities,
    tiles: Vec<Tile>,
    schedules: Vec<Schedule>,
    properties: Vec<Property>,
}

/// The same with entities that several threads capture.
#[derive(Clone, Save)]
pub struct ParallelWorld<Entities> {
    rest: World<()>,
    #[save(with = Parallel)]
    entities: Entities,
}

/// Declares an entity with these fields besides the usual ones, or makes one from a plain one.
macro_rules! entity {
    ($(#[$history:meta])* $name:ident { $($fields:tt)* }) => {
        #[derive(Clone, PartialEq, Save, Load)]
        $(#[$history])*
        pub struct $name {
            prototype: Name,
            position: Position,
            recipe: Option<Name>,
            end: Option<End>,
            bar: Option<u16>,
            items: Vec<Stack>,
            control: Option<Box<Control>>,
            settings: Option<Box<Settings>>,
            $($fields)*
        }
    };
    ($plain:ident => $name:ident { $($fields:tt)* }) => {
        $name {
            prototype: $plain.prototype,
            position: $plain.position,
            recipe: $plain.recipe,
            end: $plain.end,
            bar: $plain.bar,
            items: $plain.items.clone(),
            control: $plain.control.clone(),
            settings: $plain.settings.clone(),
            $($fields)*
        }
    };
}

#[derive(Clone, PartialEq, Save, Load)]
pub struct Wire {
    from: Connector,
    #[target]
    target: Targeter<Targeted>,
    to: Connector,
}

entity!(Targeted { direction: u8, wires: Vec<Wire> });

entity!(Old { facing: u8, wires: Vec<factory::Wire>, health: u16 });

entity!(
    #[removed(2, health)]
    Updated {
        #[until(2, name = "facing", ty = u8)]
        direction: u16,
        wires: Vec<factory::Wire>,
        #[since(3)]
        quality: u8,
    }
);

fn with<Entities>(world: &factory::World, entities: Entities) -> World<Entities> {
    let factory::World { names, tiles, schedules, properties, .. } = world;
    let (names, tiles, schedules, properties) = (names.clone(), tiles.clone(), schedules.clone(), properties.clone());
    World { names, entities, tiles, schedules, properties }
}

pub fn in_arena(world: &factory::World) -> World<Arena<Targeted>> {
    // A new arena fills its slots in order, each at generation 1.
    let handle = |index| Targeter::from_bits(1 << 32 | u64::from(index));
    let wire = |wire: &factory::Wire| Wire { from: wire.from, target: handle(wire.target), to: wire.to };
    let entities = world.entities.iter().map(
        |plain| entity!(plain => Targeted { direction: plain.direction, wires: plain.wires.iter().map(wire).collect() }),
    );
    with(world, entities.collect())
}

pub fn parallel<Entities>(world: &factory::World, entities: Entities) -> ParallelWorld<Entities> {
    ParallelWorld { rest: with(world, ()), entities }
}

pub fn old(world: &factory::World) -> World<Vec<Old>> {
    let entities = world.entities.iter().map(
        |plain| entity!(plain => Old { facing: plain.direction, wires: plain.wires.clone(), health: 150 + plain.prototype }),
    );
    with(world, entities.collect())
}

pub fn updated(world: &factory::World) -> World<Vec<Updated>> {
    let entities = world.entities.iter().map(
        |plain| entity!(plain => Updated { direction: plain.direction.into(), wires: plain.wires.clone(), quality: 0 }),
    );
    with(world, entities.collect())
}
