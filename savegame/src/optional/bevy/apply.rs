//! The order in which a load changes a world.

use bevy_ecs::prelude::*;

use super::clear::{clear_level, clear_world};
use super::components::{Turn, in_turns};
use super::load::Decoded;
use super::loading::{self, while_loading};
use super::registry::{Kinds, SavedState};
use super::resources::{Stamp, set_all};
use super::stand_ins::{StandIn, find_holders, take_over};
use super::{AfterLoad, BeforeLoad, Mode, Persist, Registry, Spawned, names};
use crate::error::Result;
use crate::optional::ecs::drop_unclaimed;
use crate::sections::SyncSections;
use crate::slots::warn;

/// Decodes the same file once more, for these sections and with these ids.
///
/// That is how a load gets a second copy of a resource, which need not be `Clone`.
pub(super) type DecodeAgain<'d> = &'d mut dyn FnMut(&mut World, &SyncSections, &[Entity]) -> Result<SyncSections>;

pub(super) fn apply(world: &mut World, mode: Mode, decoded: Decoded, decode_again: DecodeAgain<'_>) -> Spawned {
    let kinds = world.get_resource_or_init::<Registry>().kinds.clone();
    let mut load = Applying { mode, kinds: &kinds, decoded, decode_again };
    while_loading(world, mode, |world| {
        let _ = world.try_run_schedule(BeforeLoad);
        let was_partial = loading::is_partial(world);
        load.make_room(world);
        let awaited = load.fill(world);
        loading::update(world, |loading| loading.is_partial = was_partial);
        let _ = world.try_run_schedule(AfterLoad);
        load.decoded.into_spawned(awaited)
    })
}

struct Applying<'a, 'd> {
    mode: Mode,
    kinds: &'a Kinds,
    decoded: Decoded,
    decode_again: DecodeAgain<'d>,
}

impl<'a> Applying<'a, '_> {
    fn make_room(&mut self, world: &mut World) {
        if self.mode == Mode::Replace {
            self.report_missing_resources();
            self.enter_states(world);
        }
        loading::update(world, |loading| loading.is_partial = true);
        match self.mode {
            Mode::Replace => clear_world(world, self.kinds),
            Mode::Level(level) => clear_level(world, self.kinds, level),
            Mode::Beside => {}
        }
    }

    fn report_missing_resources(&mut self) {
        let Decoded { sections, report, .. } = &mut self.decoded;
        let resources = self.kinds.resources.iter().map(|resource| (&resource.name, resource.default.is_some()));
        for (name, has_default) in
            resources.chain(self.kinds.states.iter().map(|state| (&state.name, state.default.is_some())))
        {
            if !sections.has_value(name) {
                if has_default { &mut report.defaulted } else { &mut report.inherited }.push(name.to_string());
            }
        }
        report.inherited.sort();
    }

    /// The old states are left in the old world. The new ones are entered in an empty one, with the save's resources.
    fn enter_states(&mut self, world: &mut World) {
        let states = &self.kinds.states;
        let mut request =
            |state: &'a SavedState| Some((state, (state.request)(state, world, &mut self.decoded.sections)?));
        let changing: Vec<_> = states.iter().filter_map(&mut request).collect();
        let Some((first, _)) = changing.first() else { return };
        // `OnEnter` may change them, so it gets copies.
        let kinds = self.kinds.clone();
        let names: Vec<_> = kinds.resources.iter().map(|resource| &*resource.name).collect();
        let copies = self.decode_only(world, &names);
        let between = move |world: &mut World| {
            loading::update(world, |loading| loading.is_partial = true);
            clear_world(world, &kinds);
            copies.into_iter().for_each(|mut copies| _ = set_all(world, &kinds.resources, &mut copies));
        };
        (first.transition)(world, Box::new(between));
        states.iter().for_each(|state| (state.settle)(world));
        // A sub-state cannot be entered without its source.
        let missed = changing.iter().filter(|(_, is_reached)| !is_reached(world));
        self.decoded.report.dropped.extend(missed.map(|(state, _)| state.name.to_string()));
    }

    /// Returns the names that no entity has yet.
    fn fill(&mut self, world: &mut World) -> Vec<String> {
        let stand_ins = self.find_named(world);
        let keeps_unclaimed = self.keep_unclaimed(world);
        let (kinds, entities) = (self.kinds, self.decoded.entities().to_vec());
        let ids = stand_ins.iter().map(|&(_, entity)| entity);
        let mut holders = find_holders(kinds, &mut self.decoded.sections, &entities, ids);

        let stamps = self.spawn(world, &entities);
        let turns = in_turns(world, &kinds.components);
        let (enabled, disabling) = turns.split_at(turns.partition_point(|&(turn, _)| turn < Turn::Disabling));
        for (_, component) in enabled {
            (component.insert)(world, &mut self.decoded.sections, &component.name, &entities);
        }
        world.flush();
        kinds.migrate(world);
        for (_, component) in disabling {
            (component.insert)(world, &mut self.decoded.sections, &component.name, &entities);
        }
        world.flush();
        self.restore_resources(world, stamps);

        let mut awaited = Vec::new();
        for (name, entity) in stand_ins {
            let holders = holders.remove(&entity).unwrap_or_default();
            // A disabled mod's references cannot be seen.
            if holders.is_empty() && !keeps_unclaimed {
                let _ = world.try_despawn(entity);
                continue;
            }
            awaited.extend((!holders.is_empty()).then(|| name.clone()));
            let stand_in = StandIn { entity, holders, mode: self.mode };
            world.resource_mut::<Registry>().awaited.0.entry(name).or_default().push(stand_in);
        }
        self.take_over_stand_ins(world, awaited)
    }

    /// Gives the save's references the ids of the named entities. Returns a stand-in for each that is not found.
    fn find_named(&mut self, world: &mut World) -> Vec<(String, Entity)> {
        if self.decoded.outside.is_empty() {
            return Vec::new();
        }
        let (saved, named) = (self.decoded.entities().len(), names::by_name(world));
        let mut roster = self.decoded.roster.clone();
        for (id, outside) in roster[saved..].iter_mut().zip(&self.decoded.outside) {
            *id = named.get(outside.name.as_str()).copied().flatten().unwrap_or(*id);
        }
        let reserved = self.decoded.roster[saved..].to_vec();
        // If that fails, they all get stand-ins, and take over from those.
        if roster != self.decoded.roster {
            let claims = Registry::claims(world, |_| true);
            if let Ok(sections) = (self.decode_again)(world, &claims, &roster) {
                (self.decoded.sections, self.decoded.roster) = (sections, roster);
            }
        }
        let mut stand_ins = Vec::new();
        for ((id, &used), outside) in reserved.into_iter().zip(&self.decoded.roster[saved..]).zip(&self.decoded.outside)
        {
            let mut stand_in = world.spawn_empty_at(id).expect("the id was reserved for this load");
            if id != used {
                // Freeing the id would let another entity have it, and a hook has seen it.
                stand_in.despawn();
                continue;
            }
            outside.place.into_iter().for_each(|place| _ = stand_in.insert(place));
            stand_ins.push((outside.name.clone(), id));
        }
        stand_ins
    }

    /// An observer may have spawned a named entity during the load. Returns the names that are still awaited.
    fn take_over_stand_ins(&self, world: &mut World, mut awaited: Vec<String>) -> Vec<String> {
        if self.decoded.outside.is_empty() {
            return awaited;
        }
        let named = names::by_name(world);
        let found = world.resource::<Registry>().awaited.0.keys().filter_map(|name| *named.get(name.as_str())?);
        found.collect::<Vec<_>>().into_iter().for_each(|real| take_over(world, real));
        awaited.retain(|name| world.resource::<Registry>().awaited.0.contains_key(name));
        awaited.dedup();
        awaited
    }

    /// Says whether any section is kept.
    fn keep_unclaimed(&mut self, world: &mut World) -> bool {
        let (Decoded { sections, report, .. }, mut registry) = (&mut self.decoded, world.resource_mut::<Registry>());
        match self.mode {
            Mode::Replace => {
                registry.discard_unclaimed();
                registry.catalog.unclaimed = sections.take_unclaimed();
                registry.continued = Some(report.clone());
            }
            Mode::Level(level) => _ = registry.unclaimed_of_levels.insert(level.filter, sections.take_unclaimed()),
            Mode::Beside => drop_unclaimed(sections, report),
        }
        !report.unclaimed.is_empty()
    }

    /// Every entity exists before a hook can follow a reference to one, and every resource is set before a component's.
    fn spawn(&mut self, world: &mut World, entities: &[Entity]) -> Vec<Stamp<'a>> {
        const RESERVED: &str = "the id was reserved for this load";
        loading::update(world, |loading| loading.entities = entities.to_vec());
        if self.mode != Mode::Replace || self.kinds.resources.is_empty() {
            entities.iter().for_each(|&entity| _ = world.spawn_at(entity, Persist).expect(RESERVED));
            return Vec::new();
        }
        entities.iter().for_each(|&entity| _ = world.spawn_empty_at(entity).expect(RESERVED));
        let stamps = set_all(world, &self.kinds.resources, &mut self.decoded.sections);
        let _ = world.try_insert_batch(entities.iter().map(|&entity| (entity, Persist)));
        stamps
    }

    /// Undoes what hooks and observers have done to the saved resources.
    fn restore_resources(&mut self, world: &mut World, stamps: Vec<Stamp<'_>>) {
        let changed: Vec<_> = stamps.iter().filter(|stamp| stamp.is_stale(world)).map(|stamp| stamp.0).collect();
        let names: Vec<_> = changed.iter().map(|resource| &*resource.name).collect();
        if let Some(mut saved) = self.decode_only(world, &names) {
            set_all(world, changed, &mut saved);
        }
    }

    fn decode_only(&mut self, world: &mut World, names: &[&str]) -> Option<SyncSections> {
        if names.is_empty() {
            return Some(SyncSections::default());
        }
        let claims = Registry::claims(world, |name| names.contains(&name));
        let decoded = (self.decode_again)(world, &claims, &self.decoded.roster);
        // The world has changed by now, so the load cannot fail any more.
        let tell = |error: &_| warn(format_args!("{names:?} did not load a second time: {error}"));
        decoded.inspect_err(tell).ok()
    }
}
