//! A player's inputs, and a scripted player who makes them.

use savegame::Targeter;
use savegame::content::Id;

use super::{End, Entity, Kind, Position, Prototype, Recipe, Rules, Surface, World};

/// What a multiplayer game sends in place of its state. It names entities by their handles, so every
/// player's arena has to hand out the same ones.
#[derive(Clone, Copy, Debug)]
pub struct Input {
    surface: Targeter<Surface>,
    action: Action,
}

#[derive(Clone, Copy, Debug)]
enum Action {
    Mine(Targeter<Entity>),
    Turn(Targeter<Entity>),
    Build(Plan),
}

#[derive(Clone, Copy, Debug)]
struct Plan {
    prototype: Id<Prototype>,
    position: Position,
    direction: u8,
    recipe: Option<Id<Recipe>>,
    end: Option<End>,
}

impl World {
    pub fn apply(&mut self, input: Input, rules: &Rules) {
        let surface = &mut self.surfaces[input.surface];
        match input.action {
            Action::Mine(handle) => surface.remove(handle),
            Action::Turn(handle) => {
                if let Some(entity) = surface.entities.get_mut(handle) {
                    entity.direction = (entity.direction + 8) % 16;
                }
            }
            Action::Build(Plan { prototype, position, direction, recipe, end }) => {
                surface.entities.insert(Entity { end, ..Entity::new(prototype, position, direction, recipe, rules) });
            }
        }
        surface.reconnect(rules);
    }
}

/// Mines entities at random, turns others round, and builds some of the mined ones again.
pub struct Player {
    random: fastrand::Rng,
    mined: Vec<Input>,
    inputs: u32,
}

impl Player {
    pub fn new() -> Self {
        Self { random: fastrand::Rng::with_seed(7), mined: Vec::new(), inputs: 0 }
    }

    pub fn input(&mut self, world: &World) -> Option<Input> {
        self.inputs += 1;
        if self.inputs.is_multiple_of(4) && !self.mined.is_empty() {
            return Some(self.mined.remove(0));
        }
        let (surface, Surface { entities, .. }) = self.random.choice(world.surfaces.iter())?;
        let (handle, entity) = self.random.choice(entities.iter())?;
        if self.inputs % 4 == 3 {
            return Some(Input { surface, action: Action::Turn(handle) });
        }
        let &Entity { prototype, position, direction, end, .. } = entity;
        let recipe = if let Kind::Crafter(crafter) = &entity.kind { crafter.recipe } else { None };
        let plan = Plan { prototype, position, direction, recipe, end };
        self.mined.push(Input { surface, action: Action::Build(plan) });
        Some(Input { surface, action: Action::Mine(handle) })
    }
}
