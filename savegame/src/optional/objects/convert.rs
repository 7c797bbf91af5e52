//! Between objects in memory and their stored form, which is checked on the way in.

use super::key::Key;
use super::ledger::Away;
use super::tree::{Area, Holder, Pile};
use super::{Objects, Place, stored};
use crate::error::{Error, ErrorKind, Result};

/// No game counts this far, and a counter below it cannot overflow.
const COUNTER_LIMIT: u64 = 1 << 63;

/// A value that is saved from where it is, and will be loaded as an owned one.
pub(super) struct Lent<'a, T>(pub(super) &'a T);

/// A loaded value, or `None` if its content no longer exists and is to be removed.
pub(super) struct Owned<T>(pub(super) Option<T>);

pub(super) type LentRegion<'a, T, P> = stored::Region<Lent<'a, T>, Lent<'a, P>, Lent<'a, <P as Place>::Region>>;
pub(super) type LentObjects<'a, T, P> = stored::Objects<Lent<'a, T>, Lent<'a, P>, Lent<'a, <P as Place>::Region>>;
pub(super) type LentPage<'a, T, P> = stored::Page<Lent<'a, T>, Lent<'a, P>, Lent<'a, <P as Place>::Region>>;
pub(super) type OwnedPage<T, P> = stored::Page<Owned<T>, P, <P as Place>::Region>;
pub(super) type OwnedRegion<T, P> = stored::Region<Owned<T>, P, <P as Place>::Region>;
pub(super) type OwnedObjects<T, P> = stored::Objects<Owned<T>, P, <P as Place>::Region>;

impl<T, P: Place> Objects<T, P> {
    /// Everything, but of the loaded regions only those that are wanted.
    pub(super) fn lend_where(&self, wanted: impl Fn(&P::Region) -> bool) -> Result<LentObjects<'_, T, P>> {
        let (mut lent, outlasts_turn) = (self.lend_loaded(wanted)?, self.outlasts_turn());
        lent.ledger.unloaded = self.ledger.away.iter().map(|(key, away)| self.lend_unloaded(key, away)).collect();
        let redirects = self.ledger.redirects().filter(|(_, to)| to.node.is_none_or(&outlasts_turn));
        lent.ledger.redirects = redirects.map(|(redirect, _)| redirect).collect();
        Ok(lent)
    }

    /// The same with only the counters of the ledger.
    pub(super) fn lend_loaded(&self, wanted: impl Fn(&P::Region) -> bool) -> Result<LentObjects<'_, T, P>> {
        if self.tree.detached > self.dropped.keys().len() {
            let problem =
                "an object is detached, and would be missing from the save; place or drop its `Detached` first";
            return Err(Error::new(ErrorKind::Unsavable, problem));
        }
        let loaded = self.tree.regions.iter().filter(|(key, _)| wanted(key)).map(|(key, area)| stored::Loaded {
            region: self.lend_region(key, area),
            changed: self.tree.has_changed(area),
        });
        Ok(stored::Objects {
            ledger: stored::Ledger {
                last_id: self.ledger.last_id,
                last_revision: self.ledger.last_revision,
                last_stamp: self.ledger.last_stamp,
                unloaded: Vec::new(),
                redirects: Vec::new(),
            },
            loaded: loaded.collect(),
            resident: self.lend_piles(&self.tree.resident),
            templates: self.lend_pile(&self.tree.templates),
        })
    }

    pub(super) fn lend_unloaded<'a>(&self, key: &'a P::Region, away: &Away) -> stored::Unloaded<Lent<'a, P::Region>> {
        let (revision, stamps) = (away.revision, away.stamps.clone());
        stored::Unloaded { key: Lent(key), revision, stamps, identities: self.identities_in(away) }
    }

    pub(super) fn lend_region<'a>(&'a self, key: &'a P::Region, area: &'a Area<P>) -> LentRegion<'a, T, P> {
        stored::Region {
            key: Lent(key),
            revision: area.revision,
            stamps: area.stamps.clone(),
            piles: self.lend_piles(area),
        }
    }

    fn lend_piles<'a>(&'a self, area: &'a Area<P>) -> Vec<stored::Pile<Lent<'a, T>, Lent<'a, P>>> {
        let lend = |(place, pile)| stored::Pile { place: Lent(place), objects: self.lend_pile(pile) };
        area.piles.iter().map(lend).collect()
    }

    fn lend_pile(&self, pile: &Pile) -> Vec<stored::Object<Lent<'_, T>>> {
        let lend = |(key, depth): (Key, u32)| {
            let node = &self.tree[key];
            stored::Object { depth, identity: self.identity(node.id), value: Lent(&node.value) }
        };
        self.tree.walk(pile).map(lend).collect()
    }

    pub(super) fn identity(&self, id: u64) -> Option<stored::Identity> {
        self.ledger.get(id).map(|identity| stored::Identity { id, stamp: identity.stamp })
    }

    pub(super) fn identities_in(&self, away: &Away) -> Vec<stored::Identity> {
        away.ids.iter().filter_map(|&id| self.identity(id)).collect()
    }

    pub(super) fn from_stored(stored: OwnedObjects<T, P>) -> Result<Self> {
        let stored::Objects { ledger, loaded, resident, templates } = stored;
        let mut this = Self::new();
        ensure(ledger.last_id.max(ledger.last_revision) < COUNTER_LIMIT, "a counter is impossibly high")?;
        (this.ledger.last_id, this.ledger.last_revision) = (ledger.last_id, ledger.last_revision);
        ensure(ledger.last_stamp.last_id <= ledger.last_id, "a stamp's id was never issued")?;
        this.ledger.last_stamp = ledger.last_stamp;
        for unloaded in ledger.unloaded {
            this.admit_unloaded(unloaded).map_err(|error| error.under(".ledger.unloaded[]"))?;
        }
        for (index, loaded) in loaded.into_iter().enumerate() {
            this.admit_loaded(loaded).map_err(|error| error.in_field("region").in_element(index).in_field("loaded"))?;
        }
        this.tree.regions.values_mut().for_each(|area| area.came_with_ledger = true);
        this.admit_resident(resident).map_err(|error| error.in_field("resident"))?;
        this.admit_templates(templates).map_err(|error| error.in_field("templates"))?;
        for (index, redirect) in ledger.redirects.into_iter().enumerate() {
            this.admit_redirect(redirect).map_err(|error| error.in_element(index).under(".ledger.redirects"))?;
        }
        this.ledger.remove_homeless(this.ledger.ids());
        Ok(this)
    }

    fn admit_unloaded(&mut self, mut unloaded: stored::Unloaded<P::Region>) -> Result<()> {
        self.check_new_region(&unloaded.key, unloaded.revision, &unloaded.stamps)?;
        ensure(unloaded.revision != 0, "a region's revision is impossible")?;
        unloaded.identities.sort_unstable();
        self.admit_identities(unloaded.identities.iter().copied(), Some(&unloaded.key))?;
        let ids = unloaded.identities.iter().map(|identity| identity.id).collect();
        self.ledger.put_away(unloaded.key, Away { revision: unloaded.revision, stamps: unloaded.stamps, ids });
        Ok(())
    }

    fn admit_loaded(&mut self, loaded: stored::Loaded<Owned<T>, P, P::Region>) -> Result<()> {
        self.check_new_region(&loaded.region.key, loaded.region.revision, &loaded.region.stamps)?;
        check_piles(&loaded.region.piles, Some(&loaded.region.key)).map_err(|error| error.in_field("piles"))?;
        self.admit_identities(stored::identities(&loaded.region.piles), None)?;
        self.build_region(loaded.region, loaded.changed);
        Ok(())
    }

    fn admit_resident(&mut self, piles: Vec<stored::Pile<Owned<T>, P>>) -> Result<()> {
        check_piles(&piles, None)?;
        self.admit_identities(stored::identities(&piles), None)?;
        self.build_piles(piles);
        Ok(())
    }

    fn admit_templates(&mut self, templates: Vec<stored::Object<Owned<T>>>) -> Result<()> {
        check_depths(&templates)?;
        self.admit_identities(templates.iter().filter_map(|object| object.identity), None)?;
        self.build(templates, &Holder::Template);
        Ok(())
    }

    fn admit_redirect(&mut self, stored::Redirect { first, last, to }: stored::Redirect) -> Result<()> {
        ensure(self.ledger.is_vacant(first, last), "a merged id is used twice or was never issued")?;
        ensure(self.ledger.redirect(first, last, to), "a merged id leads to no object")
    }

    fn admit_identities(
        &mut self,
        identities: impl IntoIterator<Item = stored::Identity>,
        region: Option<&P::Region>,
    ) -> Result<()> {
        for stored::Identity { id, stamp } in identities {
            ensure(self.ledger.is_vacant(id, id), "an object's id is used twice or was never issued")?;
            self.ledger.insert(id, stamp).region = region.cloned();
        }
        Ok(())
    }

    fn check_new_region(&self, key: &P::Region, revision: u64, stamps: &[stored::Stamp]) -> Result<()> {
        ensure(stamps.iter().all(|stamp| stamp.last_id <= self.ledger.last_id), "a stamp's id was never issued")?;
        ensure(!self.is_loaded(key) && !self.ledger.away.contains_key(key), "a region is listed twice")?;
        ensure(revision <= self.ledger.last_revision, "a region's revision was never issued")
    }

    /// The region has been checked, and the ledger has its identities. Those of removed objects are
    /// left with neither a node nor a region.
    pub(super) fn build_region(&mut self, region: OwnedRegion<T, P>, changed: bool) {
        let any_removed = region.piles.iter().flat_map(|pile| &pile.objects).any(|object| object.value.0.is_none());
        self.tree.regions.insert(region.key.clone(), Area::new(region.revision, region.stamps));
        self.build_piles(region.piles);
        self.tree.regions.entry(region.key).and_modify(|area| area.changed = changed || any_removed);
    }

    fn build_piles(&mut self, piles: Vec<stored::Pile<Owned<T>, P>>) {
        piles.into_iter().for_each(|pile| self.build(pile.objects, &Holder::Place(pile.place)));
    }

    fn build(&mut self, objects: Vec<stored::Object<Owned<T>>>, holder: &Holder<P>) {
        // What holds the objects of each depth. A removed container's own holder stands in for it.
        let mut containers: Vec<Option<Key>> = Vec::new();
        for object in objects {
            containers.truncate(object.depth as usize);
            let container = containers.last().copied().flatten();
            let would_become_template = object.depth > 0 && container.is_none() && *holder == Holder::Template;
            let value = object.value.0.filter(|_| !would_become_template);
            let holder = container.map_or_else(|| holder.clone(), Holder::Inside);
            let key = value.map(|value| self.spawn_in(value, holder).key);
            if let Some(container) = container {
                self.tree[container].changed = false;
            }
            if let Some(identity) = object.identity.and_then(|identity| self.ledger.get_mut(identity.id)) {
                (identity.node, identity.region) = (key, None);
                if let Some(key) = key {
                    self.tree[key].id = identity.id;
                }
            }
            containers.push(key.or(container));
        }
    }
}

/// Checks a region that was stored by itself.
pub(super) fn check_region<T, P: Place>(region: &OwnedRegion<T, P>) -> Result<()> {
    check_piles(&region.piles, Some(&region.key)).map_err(|error| error.in_field("piles"))?;
    ensure(region.revision != 0 || region.piles.is_empty(), "a region has objects but no revision")?;
    let identities = stored::identities(&region.piles);
    ensure(identities.is_sorted_by(|a, b| a.id < b.id), "an object's id is used twice")
}

fn check_piles<T, P: Place>(piles: &[stored::Pile<T, P>], stored_in: Option<&P::Region>) -> Result<()> {
    for (index, pile) in piles.iter().enumerate() {
        let region = pile.place.region();
        if region.as_ref() != stored_in {
            let error = Error::invalid(format_args!(
                "this place was saved in region {stored_in:?}, but `Place::region` now gives {region:?}; \
                 a place must stay in its region"
            ));
            return Err(error.in_field("place").in_element(index));
        }
        check_depths(&pile.objects).map_err(|error| error.in_field("objects").in_element(index))?;
    }
    Ok(())
}

fn check_depths<T>(objects: &[stored::Object<T>]) -> Result<()> {
    let mut deepest = 0;
    for (index, object) in objects.iter().enumerate() {
        ensure(object.depth <= deepest, "an object has no container").map_err(|error| error.in_element(index))?;
        deepest = object.depth.saturating_add(1);
    }
    Ok(())
}

pub(super) fn ensure(holds: bool, problem: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::damaged(problem)) }
}
