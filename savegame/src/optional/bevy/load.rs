//! Loading a world: everything that can fail, on any thread, and only then the changes.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex};

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;

use super::apply::{DecodeAgain, apply};
use super::hierarchy::own_ancestor;
use super::names::Outside;
use super::registry::{CHILD_OF, IDS, LEVEL, OUTSIDE};
use super::{Level, Registry, in_order};
use crate::context::{LoadReport, Loan};
use crate::error::{Error, ErrorKind, Result};
use crate::file::{Lending, Loader};
use crate::optional::ecs::{Direct, Rows, claim, take_entities};
use crate::references::Allocator;
use crate::sections::SyncSections;
use crate::storage::lock;

/// What a load does with the entities that are already there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Despawns those that have [`Persist`](super::Persist), with their children, and sets the saved resources and states.
    Replace,
    /// Leaves them, and the resources, as for a prefab.
    Beside,
    /// Despawns this level's, and leaves the resources. The save has to be of a level.
    Level(Level),
}

/// What a load has put in a world.
#[derive(Debug)]
#[non_exhaustive]
pub struct Spawned {
    /// The new entities.
    pub entities: Vec<Entity>,
    /// The new entity that each saved one became. It is empty unless the game that saved had called
    /// [`save_entity_ids`](super::SaveApp::save_entity_ids).
    pub entity_map: EntityHashMap<Entity>,
    /// The [`StableName`](super::StableName)s that the save refers to, and that no entity has yet.
    pub awaited: Vec<String>,
    /// What the load migrated, dropped or cleared.
    pub report: LoadReport,
}

/// Loads a save into the world. The [module](super) has an example.
///
/// # Errors
///
/// Any error of the loader. `Mismatch` if the save is not of an ECS world, or is of a level and the mode is
/// `Replace`, or the reverse. `InvalidValue` if it would set saved states in the middle of a transition.
/// The world is left as it was.
pub fn load(world: &mut World, mode: Mode, loader: &mut Loader, bytes: &[u8]) -> Result<Spawned> {
    Lending::to(world).load(mode, loader, bytes)
}

impl Lending<'_, &mut World> {
    /// Does [`bevy_0_20::load`](load).
    pub fn load(&mut self, mode: Mode, loader: &mut Loader, bytes: &[u8]) -> Result<Spawned> {
        let incoming = Incoming::prepare(self.to, mode, loader);
        let loaded = loader.load_bytes(bytes, &self.loans);
        incoming.finish(self.to, loaded, &mut |_, claims, ids| decode_again(loader, bytes, &self.loans, claims, ids))
    }
}

pub(super) fn decode_again(
    loader: &mut Loader,
    bytes: &[u8],
    loans: &[Loan<'_>],
    claims: &SyncSections,
    ids: &[Entity],
) -> Result<SyncSections> {
    let ids = ids.to_vec();
    claim(loader, claims, Allocator::new(move |_| ids.clone()));
    // The game has seen this load's progress end, and can no longer cancel it.
    let progress = loader.progress_mut().take();
    let loaded = loader.load_bytes(bytes, loans);
    *loader.progress_mut() = progress;
    loaded.map(|(sections, _)| sections)
}

/// A load that has begun, and the ids that are set aside for it.
pub(super) struct Incoming {
    mode: Mode,
    reserved: Arc<Mutex<Vec<Entity>>>,
}

impl Incoming {
    pub(super) fn prepare(world: &mut World, mode: Mode, loader: &mut Loader) -> Self {
        let reserved = Arc::new(Mutex::new(Vec::new()));
        let (ids, shared) = (world.entity_allocator().build_remote_allocator(), Arc::clone(&reserved));
        // A slot that falls back to a backup asks again.
        let allocator = Allocator::new(move |count| {
            let mut reserved = lock(&shared);
            let more = count.saturating_sub(reserved.len());
            reserved.extend((0..more).map(|_| ids.alloc()));
            in_order(reserved[..count].to_vec())
        });
        claim(loader, &Registry::claims(world, |_| true), allocator);
        #[cfg(feature = "bevy_asset-0_20")]
        share::<bevy_asset::AssetServer>(world, loader);
        #[cfg(feature = "bevy_reflect-0_20")]
        share::<AppTypeRegistry>(world, loader);
        Self { mode, reserved }
    }

    pub(super) fn finish(
        self,
        world: &mut World,
        loaded: Result<(SyncSections, LoadReport)>,
        decode_again: DecodeAgain<'_>,
    ) -> Result<Spawned> {
        let checked = loaded.and_then(|(sections, report)| {
            let mut states = Registry::of(world)?.kinds.states.iter().filter(|_| self.mode == Mode::Replace);
            states.try_for_each(|state| (state.check)(world))?;
            Decoded::check(sections, report, self.mode)
        });
        let reserved = std::mem::take(&mut *lock(&self.reserved));
        let used = checked.as_ref().map_or(0, |decoded| decoded.roster.len());
        world.entity_allocator_mut().free_many(&reserved[used..]);
        Ok(apply(world, self.mode, checked?, decode_again))
    }
}

/// Puts a resource that is a cheap handle in the loader's context.
#[cfg(any(feature = "bevy_asset-0_20", feature = "bevy_reflect-0_20"))]
fn share<R: Resource + Clone>(world: &World, loader: &mut Loader) {
    if let Some(resource) = world.get_resource::<R>() {
        *loader = std::mem::take(loader).context(resource.clone());
    }
}

/// A save that can enter the world.
pub(super) struct Decoded {
    pub(super) sections: SyncSections,
    pub(super) report: LoadReport,
    /// The new ids of the saved entities, and then of those `outside`.
    pub(super) roster: Vec<Entity>,
    pub(super) outside: Vec<Outside>,
    old_ids: Vec<u64>,
}

impl Decoded {
    fn check(mut sections: SyncSections, report: LoadReport, mode: Mode) -> Result<Self> {
        let roster = take_entities::<Entity>(&mut sections)?;
        check_mode(mode, sections.has_value(LEVEL))?;
        let rows = sections.remove::<Rows<Entity, Outside, Direct>>(OUTSIDE).map(|rows| rows.0).unwrap_or_default();
        // Each row is of another entity on the roster.
        let saved = roster.len() - rows.len();
        if !rows.iter().map(|&(position, _)| position as usize).eq(saved..roster.len()) {
            return Err(Error::damaged("the named entities are not the last on the roster").in_field(OUTSIDE));
        }
        let old_ids = sections.remove::<Vec<u64>>(IDS);
        if old_ids.as_ref().is_some_and(|ids| ids.len() != saved) {
            return Err(Error::damaged("there is not one id for each entity").in_field(IDS));
        }
        check_hierarchy(&sections, &roster[..saved])?;
        let (outside, old_ids) = (rows.into_iter().map(|(_, outside)| outside).collect(), old_ids.unwrap_or_default());
        Ok(Self { sections, report, roster, outside, old_ids })
    }

    pub(super) fn entities(&self) -> &[Entity] {
        &self.roster[..self.roster.len() - self.outside.len()]
    }

    pub(super) fn into_spawned(self, awaited: Vec<String>) -> Spawned {
        let ids = self.old_ids.iter().zip(&self.roster);
        let entity_map = ids.filter_map(|(&old, &new)| Some((Entity::try_from_bits(old)?, new))).collect();
        Spawned { entities: self.entities().to_vec(), entity_map, awaited, report: self.report }
    }
}

fn check_mode(mode: Mode, is_level: bool) -> Result<()> {
    let problem = match mode {
        Mode::Replace if is_level => "this save is of one level, and not of a whole game; load it with `Mode::Level`",
        Mode::Level(_) if !is_level => "this save is not of a level; load it with `Mode::Replace` or `Mode::Beside`",
        _ => return Ok(()),
    };
    Err(Error::new(ErrorKind::Mismatch, problem))
}

fn check_hierarchy(sections: &SyncSections, entities: &[Entity]) -> Result<()> {
    let position = |entity| entities.binary_search_by_key(&Reverse(entity), |&entity| Reverse(entity)).ok();
    let rows = sections.get::<Rows<Entity, ChildOf, Direct>>(CHILD_OF).into_iter().flat_map(|rows| &rows.0);
    match own_ancestor(entities.len(), rows.filter_map(|(child, of)| Some((*child, position(of.0)? as u32)))) {
        Some(_) => Err(Error::damaged("an entity is its own ancestor").in_field(CHILD_OF)),
        None => Ok(()),
    }
}
