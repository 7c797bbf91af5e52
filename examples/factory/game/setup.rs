//! Hooking entities up to each other, after a load and after a player's change.

use std::sync::Arc;

use savegame::{LoadContext, Result, Stage, Targeter};

use super::geometry::{Point, shifted};
use super::{Class, End, Entity, Kind, Rules, Surface, World};

const BELTS: Stage = Stage::Setup(0);
const OTHER_ENTITIES: Stage = Stage::Setup(1);
pub const ACTIVE_LISTS: Stage = Stage::Setup(2);

/// Mods lengthen underground belts, and a blueprint does not say by how much.
const LONGEST_TUNNEL: i32 = 32;

/// Queues work on the surface that is being loaded.
pub fn defer(cx: &mut LoadContext, stage: Stage, work: impl FnOnce(&mut Surface, &Rules) + 'static) -> Result<()> {
    let surface = cx.targeter::<Surface>()?;
    cx.defer::<World>(stage, move |world, cx| {
        work(&mut world.surfaces[surface], cx.get::<Arc<Rules>>()?);
        Ok(())
    })
}

impl Surface {
    pub fn on_load(&mut self, cx: &mut LoadContext) -> Result<()> {
        defer(cx, Stage::Helpers, Self::fill_grid)?;
        defer(cx, BELTS, Self::set_up_belts)?;
        defer(cx, OTHER_ENTITIES, Self::set_up_others)?;
        // These repairs change the state, so an ordinary load must not make them.
        if cx.content_changed() {
            self.convert_kinds(cx.get::<Arc<Rules>>()?);
            defer(cx, Stage::Final, Self::plan_supplies)?;
        }
        Ok(())
    }

    /// Sets everything up afresh, in the order of a load, once entities have been built, mined or turned.
    pub fn reconnect(&mut self, rules: &Rules) {
        self.fill_grid(rules);
        self.aim_inserters(rules);
        self.set_up_belts(rules);
        self.set_up_others(rules);
        self.wake_all();
    }

    /// Every entity but those that a load is about to remove, whose prototypes no longer exist.
    pub fn standing(&self) -> Vec<Targeter<Entity>> {
        self.entities.keys().filter(|&handle| !self.entities.is_staged_for_removal(handle)).collect()
    }

    /// An entity whose prototype is now of another class changes in place, so it keeps its handle.
    fn convert_kinds(&mut self, rules: &Rules) {
        for entity in self.entities.values_mut().filter(|entity| !entity.prototype.is_removed()) {
            let class = rules[entity.prototype].class;
            if !entity.kind.suits(class) {
                entity.kind = Kind::new(class, None);
            }
        }
    }

    fn fill_grid(&mut self, rules: &Rules) {
        self.grid.clear();
        for handle in self.standing() {
            let entity = &mut self.entities[handle];
            entity.takers.clear();
            if matches!(entity.kind, Kind::Belt(_) | Kind::Chest(_) | Kind::Crafter(_)) {
                self.grid.extend(entity.footprint(&rules[entity.prototype]).map(|tile| (tile, handle)));
            }
        }
    }

    fn at(&self, tile: Point) -> Option<(Targeter<Entity>, &Entity)> {
        self.grid.get(&tile).map(|&handle| (handle, &self.entities[handle]))
    }

    /// An inserter faces its source. Its targets are saved, so a load does not do this.
    fn aim_inserters(&mut self, rules: &Rules) {
        for entity in self.entities.values_mut() {
            let (tile, forward, reach) = (entity.position.tile(), entity.forward(), rules[entity.prototype].reach);
            let Kind::Inserter(inserter) = &mut entity.kind else { continue };
            let aim = |custom: Option<(f64, f64)>, reach| {
                let whole = |tiles: f64| i32::from(tiles.round() as i8);
                let offset = custom.map_or(shifted((0, 0), forward, reach), |(x, y)| (whole(x), whole(y)));
                self.grid.get(&shifted(tile, offset, 1)).copied().unwrap_or_default()
            };
            let settings = entity.settings.as_deref();
            inserter.source = aim(settings.and_then(|settings| settings.pickup), reach);
            inserter.destination = aim(settings.and_then(|settings| settings.drop), -reach);
        }
    }

    /// Belts come first, so that a loader is ahead of the inserters among a chest's takers.
    fn set_up_belts(&mut self, rules: &Rules) {
        for handle in self.standing() {
            let entity = &self.entities[handle];
            let Kind::Belt(_) = entity.kind else { continue };
            let is_store = |other: &Entity| !matches!(other.kind, Kind::Belt(_));
            let ahead = || self.neighbours(handle, 1, rules);
            let class = rules[entity.prototype].class;
            let outputs = match (class, entity.end) {
                (Class::Underground, Some(End::Input)) => self.tunnel_exit(entity).into_iter().collect(),
                (Class::Loader, Some(End::Input)) => ahead().filter(|&next| is_store(&self.entities[next])).collect(),
                _ => ahead().filter(|&next| can_enter(&self.entities[next], entity.forward(), rules)).collect(),
            };
            let source = match (class, entity.end) {
                (Class::Loader, Some(End::Output)) => {
                    self.neighbours(handle, -1, rules).find(|&behind| is_store(&self.entities[behind]))
                }
                _ => None,
            };
            source.inspect(|&source| self.entities[source].takers.push(handle));
            if let Kind::Belt(belt) = &mut self.entities[handle].kind {
                (belt.outputs, belt.source) = (outputs, source.unwrap_or_default());
            }
        }
    }

    /// What touches an entity's front (1) or back (-1).
    fn neighbours(&self, handle: Targeter<Entity>, side: i32, rules: &Rules) -> impl Iterator<Item = Targeter<Entity>> {
        let entity = &self.entities[handle];
        let tiles = entity.footprint(&rules[entity.prototype]).map(move |tile| shifted(tile, entity.forward(), side));
        tiles.filter_map(|tile| self.grid.get(&tile).copied()).filter(move |&other| other != handle)
    }

    fn tunnel_exit(&self, entrance: &Entity) -> Option<Targeter<Entity>> {
        let (start, forward) = (entrance.position.tile(), entrance.forward());
        let mut ahead = (1..=LONGEST_TUNNEL).filter_map(|tiles| self.at(shifted(start, forward, tiles)));
        let (exit, found) =
            ahead.find(|(_, other)| other.prototype == entrance.prototype && other.forward() == forward)?;
        (found.end == Some(End::Output)).then_some(exit)
    }

    fn set_up_others(&mut self, rules: &Rules) {
        for handle in self.standing() {
            if let Kind::Inserter(inserter) = &self.entities[handle].kind
                && let source = inserter.source
                && let Some(source) = self.entities.get_mut(source)
            {
                source.takers.push(handle);
            }
        }
        self.build_networks(rules);
    }
}

/// Whether items that travel this way can get on to `next`.
fn can_enter(next: &Entity, heading: Point, rules: &Rules) -> bool {
    let (from_behind, head_on) = (next.forward() == heading, next.forward() == (-heading.0, -heading.1));
    match (rules[next.prototype].class, next.end) {
        (Class::Underground, Some(End::Output)) => !from_behind && !head_on,
        (Class::Belt | Class::Underground, _) => !head_on,
        (Class::Splitter, _) | (Class::Loader, Some(End::Input)) => from_behind,
        _ => false,
    }
}
