//! A save meets a new version of its mod.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use savegame::content::Content;
use savegame::{LoadReport, Targeter};

use super::{difference, reloaded};
use crate::game::{BASE_MOD, Class, Entity, Kind, Position, Prototype, Rules, Surface, World};
use crate::{Result, catalog};

/// How long the updated game is played beside its own reload.
const TICKS_PLAYED: u32 = 20;

/// Version 2 of the mod.
pub struct Update {
    pub rules: Arc<Rules>,
    /// What it says of itself.
    pub notes: Vec<String>,
    /// The new name of each prototype that it changes, or `None` for the one that it removes.
    fates: BTreeMap<String, Option<String>>,
}

/// What became of a world's references.
#[derive(Debug, Default, PartialEq)]
pub struct References {
    pub kept: usize,
    /// Those whose target was removed.
    pub stale: usize,
}

impl Update {
    /// Changes five of the prototypes that this world uses, or as many as there are.
    pub fn of(world: &World, old: &Rules) -> Result<Self> {
        let mut uses = vec![0; old.catalog.prototypes.len()];
        let entities = world.surfaces.values().flat_map(|surface| surface.entities.values());
        entities.for_each(|entity| uses[entity.prototype.index()] += 1);
        let mut unchanged: Vec<_> = old.content.ids::<Prototype>().collect();
        unchanged.sort_by_key(|id| Reverse(uses[id.index()]));
        // The commonest of this class, or else the rarest of any.
        let mut pick = |class| {
            let place = unchanged.iter().position(|&id| old[id].class == class).or(unchanged.len().checked_sub(1))?;
            Some(old.name(unchanged.remove(place)).to_owned())
        };
        let unused = |mut name: String| {
            while old.catalog.prototypes.contains_key(&name) {
                name += "-mk2";
            }
            name
        };

        let (mut fates, mut notes, tree) = (BTreeMap::new(), Vec::new(), unused("tree".into()));
        if let Some(name) = pick(Class::Belt) {
            notes.push(format!("renames {name}"));
            fates.insert(name.clone(), Some(unused(name)));
        }
        if let Some(name) = pick(Class::Chest) {
            notes.push(format!("removes {name}"));
            fates.insert(name, None);
        }
        if let (Some(a), Some(b)) = (pick(Class::Inserter), pick(Class::Inserter)) {
            notes.push(format!("swaps {a} and {b}"));
            fates.extend([(a.clone(), Some(b.clone())), (b, Some(a))]);
        }
        if let Some(name) = pick(Class::Inserter) {
            notes.push(format!("turns {name} into a tree"));
            fates.insert(name, Some(tree.clone()));
        }

        let mut catalog = old.catalog.clone();
        catalog.version += 1;
        catalog.prototypes.retain(|name, _| !fates.contains_key(name));
        let renames: Vec<_> = fates.iter().filter_map(|(name, fate)| Some((name.as_str(), fate.as_deref()?))).collect();
        catalog.prototypes.extend(renames.iter().map(|&(from, to)| (to.into(), old.catalog.prototypes[from])));
        catalog.prototypes.insert(tree, catalog::INERT);

        let mut builder = Content::builder();
        builder.add_renames::<Prototype>(BASE_MOD, "2.0", &renames);
        Ok(Self { rules: Rules::new(catalog, builder)?, notes, fates })
    }

    pub fn load(&self, world: &World, old: &Rules) -> Result<(World, LoadReport)> {
        Ok(self.rules.loader().from_bytes(&old.saver().to_bytes(world)?)?)
    }

    /// Checks that each entity is what the update makes of it, and that each reference leads to the
    /// entity that it led to before, or to nothing if that was removed.
    pub fn check_references(&self, before: &World, old: &Rules, after: &World) -> Result<References> {
        let mut references = References::default();
        for (before, after) in before.surfaces.values().zip(after.surfaces.values()) {
            // An entity is known by its place and its name, which do not depend on any handle.
            let expected = |handle| {
                let entity: &Entity = before.entities.get(handle)?;
                let name = old.name(entity.prototype);
                Some((self.fates.get(name).map_or(Some(name), Option::as_deref)?, entity.position))
            };
            let found = |handle| {
                let entity: &Entity = after.entities.get(handle)?;
                Some((self.rules.name(entity.prototype), entity.position))
            };
            let mut check = |was, is| match (expected(was), found(is)) {
                (expected, found) if expected != found => Err(wrong_target(expected, found)),
                (expected, _) => {
                    references.kept += usize::from(expected.is_some());
                    references.stale += usize::from(expected.is_none() && before.entities.contains(was));
                    Ok(())
                }
            };
            for (handle, was) in &before.entities {
                if expected(handle) != found(handle) {
                    return Err(wrong_target(expected(handle), found(handle)).into());
                }
                let Some(is) = after.entities.get(handle) else { continue };
                if !is.kind.suits(self.rules[is.prototype].class) {
                    return Err(format!("{} has kept its old kind", describe(found(handle))).into());
                }
                // An entity of another kind has other fields, but the same wires.
                if was.wires.len() != is.wires.len() {
                    return Err(format!("{} has other wires", describe(found(handle))).into());
                }
                targets(was).zip(targets(is)).try_for_each(|(was, is)| check(was, is))?;
            }
            locomotives(before).zip(locomotives(after)).try_for_each(|(was, is)| check(was, is))?;
        }
        Ok(references)
    }

    /// Checks that saving and loading again changes nothing, then or in the ticks that follow.
    pub fn check_settled(&self, world: &mut World) -> Result<()> {
        let bytes = self.rules.saver().to_bytes(world)?;
        let (mut again, report) = self.rules.loader().from_bytes::<World>(&bytes)?;
        if report.content_changed || !report.is_empty() {
            return Err(format!("a second load still finds the content changed\n{report}").into());
        }
        for ticks in [0, TICKS_PLAYED] {
            for _ in 0..ticks {
                world.step(&self.rules);
                again.step(&self.rules);
            }
            if let Some(difference) = difference(world, &again, &self.rules)? {
                return Err(format!("{ticks} ticks after a second load, the game differs: {difference}").into());
            }
        }
        Ok(())
    }

    /// Loads the world in the updated game, and makes both checks.
    pub fn check(&self, world: &World, old: &Rules) -> Result<(LoadReport, References)> {
        let (mut updated, report) = self.load(world, old)?;
        let references = self.check_references(world, old, &updated)?;

        // A stale handle has to stay dead when its slot is used again, so fill every free slot.
        let mut refilled = reloaded(&updated, &self.rules)?;
        let filler = self.rules.content.ids().next().expect("there is always the tree");
        for (before, after) in world.surfaces.values().zip(refilled.surfaces.values_mut()) {
            let new_entity = |_| Entity::new(filler, Position { x: 0, y: 0 }, 0, None, &self.rules);
            after.entities.extend((after.entities.len()..before.entities.len()).map(new_entity));
        }
        self.check_references(world, old, &refilled)?;

        self.check_settled(&mut updated)?;
        Ok((report, references))
    }
}

fn targets(entity: &Entity) -> impl Iterator<Item = Targeter<Entity>> {
    let aims = if let Kind::Inserter(arm) = &entity.kind { Some([arm.source, arm.destination]) } else { None };
    entity.wires.iter().map(|wire| wire.target).chain(aims.into_iter().flatten())
}

fn locomotives(surface: &Surface) -> impl Iterator<Item = Targeter<Entity>> {
    surface.schedules.iter().flat_map(|schedule| &schedule.locomotives).copied()
}

fn wrong_target(expected: Option<(&str, Position)>, found: Option<(&str, Position)>) -> String {
    format!("a `Targeter` that should resolve to {} resolves to {}", describe(expected), describe(found))
}

fn describe(entity: Option<(&str, Position)>) -> String {
    entity.map_or("nothing".into(), |(name, position)| format!("the {name} at {:?}", position.tile()))
}
