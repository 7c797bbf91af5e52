//! Marking loaded entities that a later save would otherwise lose, or take for another world's.
//!
//! Ids cannot tell, since every world hands out the same ones, and does so again after `clear`.

use std::sync::atomic::{AtomicUsize, Ordering};

use hecs::{Archetype, Entity, World};

use super::{Chosen, Registry, Snapshot};
use crate::optional::ecs::{Direct, LentRows, Rows};

/// Only an exact snapshot has it, since marks divide archetypes.
pub(super) const SECTION: &str = "#marks";

/// Each mark's `is_kept`.
pub(super) type Marks = Rows<Entity, bool, Direct>;

pub(super) struct Mark {
    /// The load that spawned the entity.
    pub(super) load: usize,
    /// It is saved and replaced, whether or not it matches `only`.
    pub(super) is_kept: bool,
}

/// A number that no other load has, and that is never 0.
pub(super) fn next_load() -> usize {
    static LOADS: AtomicUsize = AtomicUsize::new(1);
    LOADS.fetch_add(1, Ordering::Relaxed)
}

pub(super) fn is_kept(world: &World, entity: Entity) -> bool {
    world.get::<&Mark>(entity).is_ok_and(|mark| mark.is_kept)
}

pub(super) fn lend<'a>(snapshot: Snapshot<'a>, chosen: &Chosen<'a>) -> Snapshot<'a> {
    if !chosen.world.archetypes().any(Archetype::has::<Mark>) {
        return snapshot;
    }
    let positions = chosen.groups.positions(|archetype| archetype.has::<Mark>());
    let row = |at: u32| (at, if is_kept(chosen.world, chosen.entities[at as usize]) { &true } else { &false });
    snapshot.with(SECTION, LentRows::<_, Direct>::new(positions.into_iter().map(row)))
}

impl Registry {
    /// Marks those that do not match `only`, or all of them.
    pub(super) fn mark(&self, world: &mut World, entities: &[Entity], load: usize, marks_all: bool) {
        let unsaved = world.archetypes().filter(|archetype| !(self.is_saved)(archetype));
        let mut unsaved: Vec<_> = unsaved.flat_map(Archetype::ids).copied().collect();
        unsaved.sort_unstable();
        for &entity in entities {
            let is_kept = unsaved.binary_search(&entity.id()).is_ok();
            if is_kept || marks_all {
                world.insert_one(entity, Mark { load, is_kept }).expect("it was spawned just now");
            }
        }
    }

    /// Whether the world lacks every entity that the unclaimed sections were loaded with.
    pub(super) fn is_other_world(&self, world: &World) -> bool {
        !world.query::<&Mark>().iter().any(|mark| mark.load == self.last_load)
    }
}
