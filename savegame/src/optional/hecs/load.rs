//! Loading a world: everything that can fail, and only then the changes.

use std::any::Any;
use std::collections::BTreeMap;

use hecs::{Entity, EntityBuilder, World};

use super::exact::{self, Exact};
use super::mark::{self, Mark, Marks};
use super::{Registry, in_order};
use crate::context::LoadReport;
use crate::error::Result;
use crate::file::{Lending, Loader};
use crate::optional::ecs::{claim, drop_unclaimed, take_entities};
use crate::references::{Allocator, ForeignId};
use crate::sections::SyncSections;
#[cfg(feature = "slots")]
use crate::slots::{Loaded, Slots};

/// What a load does with the entities that are already there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Despawns those that a snapshot would save. Their ids stay stale.
    Replace,
    /// Leaves them, as for a prefab.
    Beside,
    /// Replaces the whole world by one with the saved ids, order of iteration and free list. It needs
    /// a save of an [`exact_snapshot`](Registry::exact_snapshot).
    Exact,
}

/// What a load has put in a world.
#[derive(Debug)]
#[non_exhaustive]
pub struct Spawned {
    /// The new entities, in the order of the ids that they were saved from, or for an exact snapshot,
    /// in its order of iteration.
    pub entities: Vec<Entity>,
    /// The values that were registered with [`Registry::save_resource`].
    pub resources: SyncSections,
    /// What the load migrated, dropped or cleared.
    pub report: LoadReport,
}

/// Works out the ids of the world's next spawns, since reserving them could not be undone.
fn allocator(world: &mut World, mode: Mode) -> Allocator<Entity> {
    if mode == Mode::Exact {
        return Allocator::from_the_save(exact::peek_ids);
    }
    world.flush();
    let free: Vec<_> = world.freelist().collect();
    let first_unused = u64::from(world.len()) + free.len() as u64;
    Allocator::new(move |count| {
        let unused = (first_unused..u32::MAX.into()).map(|id| <Entity as ForeignId>::from_bits(1 << 32 | id));
        in_order(free.iter().rev().copied().chain(unused).take(count).collect())
    })
}

impl Registry {
    /// Loads a save into the world.
    ///
    /// # Errors
    ///
    /// Any error of the loader. `Mismatch` if the save is not of an ECS world, or if the mode is `Exact` and
    /// the snapshot was not. The world is left as it was.
    pub fn load(&mut self, world: &mut World, mode: Mode, loader: &mut Loader, bytes: &[u8]) -> Result<Spawned> {
        Lending::to(self).load(world, mode, loader, bytes)
    }

    /// Does [`load`](Self::load) from a slot, as [`Slots::load`] does.
    #[cfg(feature = "slots")]
    pub fn load_slot(
        &mut self,
        world: &mut World,
        mode: Mode,
        slots: &mut Slots,
        name: &str,
    ) -> Result<Loaded<Spawned>> {
        Lending::to(self).load_slot(world, mode, slots, name)
    }

    /// Lends hooks and adapters a value for one load. To lend to a save, use [`Saver::lend`](crate::Saver::lend).
    pub fn lend<'a, C: Any>(&mut self, value: &'a C) -> Lending<'a, &mut Self> {
        Lending::to(self).lend(value)
    }

    fn apply(
        &mut self,
        world: &mut World,
        mode: Mode,
        mut loaded: SyncSections,
        mut report: LoadReport,
    ) -> Result<Spawned> {
        let entities = take_entities::<Entity>(&mut loaded)?;
        let exact = loaded.remove::<Exact>(exact::SECTION);
        let marks = loaded.remove::<Marks>(mark::SECTION).filter(|_| mode == Mode::Exact);
        // An exact snapshot that was taken with the mod already off has the marks that it needs.
        let is_marked = marks.is_some() && exact.as_ref().is_some_and(|exact| !exact.has_unknown(self));
        let marks_all = mode != Mode::Beside && !is_marked && loaded.unclaimed().next().is_some();
        let load = mark::next_load();
        let replaced = if mode == Mode::Replace { self.saved_entities(world) } else { Vec::new() };
        if mode == Mode::Exact {
            *world = exact.ok_or_else(exact::not_exact)?.empty_world(self);
        } else {
            world.reserve_entities(entities.len() as u32).for_each(drop);
            world.flush();
        }
        for entity in replaced {
            world.despawn(entity).expect("it was listed just now");
        }

        let mut feeds: Vec<_> = self.components.iter().filter_map(|it| (it.feed)(&mut loaded, &it.name)).collect();
        let marks: BTreeMap<_, _> = marks.into_iter().flat_map(|marks| marks.0).collect();
        let mut builder = EntityBuilder::new();
        for (position, &entity) in (0..).zip(&entities) {
            feeds.iter_mut().for_each(|feed| feed(position, &mut builder));
            if let Some(&is_kept) = marks.get(&position) {
                builder.add(Mark { load, is_kept });
            }
            if mode == Mode::Exact {
                world.spawn(builder.build());
            } else {
                world.insert(entity, builder.build()).expect("hecs hands out its free list, and then new ids");
            }
        }
        if marks_all || mode != Mode::Exact {
            self.mark(world, &entities, load, marks_all);
        }
        match mode {
            Mode::Beside => drop_unclaimed(&mut loaded, &mut report),
            Mode::Replace | Mode::Exact => (self.catalog.unclaimed, self.last_load) = (loaded.take_unclaimed(), load),
        }
        Ok(Spawned { entities, resources: loaded, report })
    }
}

impl Lending<'_, &mut Registry> {
    /// Does [`Registry::load`].
    pub fn load(&mut self, world: &mut World, mode: Mode, loader: &mut Loader, bytes: &[u8]) -> Result<Spawned> {
        claim(loader, &self.to.catalog.registered, allocator(world, mode));
        let (loaded, report) = loader.load_bytes(bytes, &self.loans)?;
        self.to.apply(world, mode, loaded, report)
    }

    /// Does [`Registry::load_slot`].
    #[cfg(feature = "slots")]
    pub fn load_slot(
        &mut self,
        world: &mut World,
        mode: Mode,
        slots: &mut Slots,
        name: &str,
    ) -> Result<Loaded<Spawned>> {
        claim(slots.loader_mut(), &self.to.catalog.registered, allocator(world, mode));
        let mut slots = Lending { to: slots, loans: self.loans.clone() };
        let Loaded { value, report, slot, recovered, conflict } = slots.load(name)?;
        let value = self.to.apply(world, mode, value, report)?;
        Ok(Loaded { report: value.report.clone(), value, slot, recovered, conflict })
    }
}
