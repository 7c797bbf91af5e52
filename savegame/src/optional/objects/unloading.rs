//! Unloading regions. Nothing changes until the game has stored them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::OnceLock;

use super::convert::{Lent, LentObjects, LentRegion};
use super::key::Key;
use super::ledger::Away;
use super::pages::Rewrite;
use super::stamp::{self, Stamper};
use super::stored::{self, Stamp};
use super::tree::Area;
use super::{Objects, Place, Status};
use crate::engine::{Save, Writer};
use crate::error::{Error, Result};

/// The objects of one region, lent to be saved as it is unloaded. They load as a [`Region`](super::Region).
pub struct Unloading<'a, T, P: Place> {
    pub(super) departure: &'a Departure<'a, T, P>,
    pub(super) leaving: &'a Leaving<P::Region>,
}

impl<T, P: Place> Unloading<'_, T, P> {
    /// Which region this is.
    pub fn key(&self) -> &P::Region {
        &self.leaving.key
    }

    /// Whether it may differ from its stored form. If not, it need not be stored again.
    ///
    /// That is so for a region that came in with a saved [`Objects`], since it may have been stored
    /// since that save. A change made through a shared reference, in a `Cell` for example, is not seen.
    pub fn has_changed(&self) -> bool {
        self.leaving.is_changed || self.departure.area(self.leaving).came_with_ledger
    }

    /// Whether it has no objects. Then its stored form may be deleted instead of replaced.
    pub fn is_empty(&self) -> bool {
        self.leaving.is_empty
    }
}

impl<T, P: Place> fmt::Debug for Unloading<'_, T, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Unloading")
            .field("key", self.key())
            .field("changed", &self.has_changed())
            .finish_non_exhaustive()
    }
}

/// The ledger and the other objects as they will be after [`Objects::unload_together`], lent to be
/// saved.
///
/// Saved whole, they load as an [`Objects`]. [`save_pages`](Self::save_pages) saves only what has changed.
pub struct Remaining<'a, T, P: Place>(pub(super) &'a Departure<'a, T, P>);

impl<T, P: Place> fmt::Debug for Remaining<'_, T, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Remaining").finish_non_exhaustive()
    }
}

impl<T, P: Place> Objects<T, P> {
    /// Lends regions and the ledger that expects them to `store`, and unloads the regions only if
    /// that succeeds. Run a whole transaction inside it, and a failure anywhere loses nothing.
    ///
    /// ```
    /// # use savegame::objects::{Objects, Place, Region};
    /// # #[derive(savegame::Save, savegame::Load, Clone, PartialEq, Eq, PartialOrd, Ord)]
    /// # struct Room(u8);
    /// # impl Place for Room {
    /// #     type Region = u8;
    /// #     fn region(&self) -> Option<u8> { Some(self.0) }
    /// # }
    /// let mut items = Objects::new();
    /// items.load(Region::new(7))?;
    /// let crown = items.spawn(100u32);
    /// items.place(crown, Room(7))?;
    ///
    /// let (room, ledger) = items.unload_together(&[7], |regions, remaining| {
    ///     Ok((savegame::to_bytes(&regions[0])?, savegame::to_bytes(remaining)?))
    /// })?;
    ///
    /// let mut items: Objects<u32, Room> = savegame::from_bytes(&ledger)?;
    /// items.load(savegame::from_bytes(&room)?)?;
    /// assert_eq!(items.at(&Room(7)).count(), 1);
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Whatever `store` returns, or `InvalidValue` if a region is not loaded or is listed twice. The regions
    /// stay loaded, so you can try again.
    pub fn unload_together<R>(
        &mut self,
        regions: &[P::Region],
        store: impl FnOnce(&[Unloading<'_, T, P>], &Remaining<'_, T, P>) -> Result<R>,
    ) -> Result<R> {
        let departure = Departure::new(self, regions)?;
        let lent: Vec<_> =
            departure.regions.iter().map(|leaving| Unloading { departure: &departure, leaving }).collect();
        let stored = match store(&lent, &Remaining(&departure)) {
            Ok(stored) => stored,
            Err(error) => {
                if let Some(rewrite) = departure.rewrite.into_inner() {
                    rewrite.abandon(&mut self.ledger.pages);
                }
                return Err(error);
            }
        };

        // If nothing was saved, no file has the stamp, and any new one will do.
        let stamp = departure.stamp.get().copied().unwrap_or_else(|| departure.stamper().finish());
        let records = departure.regions.iter().map(|leaving| departure.record(leaving, stamp));
        let records: Vec<_> = records.map(|record| (record.revision, record.stamps, record.identities)).collect();
        let (counters, rewrite) = (departure.counters(stamp), departure.rewrite.into_inner());
        (self.ledger.last_revision, self.ledger.last_stamp) = counters;
        for (key, (revision, stamps, identities)) in regions.iter().zip(records) {
            let Some(area) = self.tree.regions.remove(key) else { continue };
            let nodes: Vec<Key> = self.tree.keys_in(&area).collect();
            self.depart(nodes, Status::Unloaded);
            for stored in &identities {
                if let Some(identity) = self.ledger.get_mut(stored.id) {
                    (identity.region, identity.stamp) = (Some(key.clone()), stored.stamp);
                }
            }
            if revision != 0 {
                let ids = identities.iter().map(|identity| identity.id).collect();
                self.ledger.put_away(key.clone(), Away { revision, stamps, ids });
            }
        }
        if let Some(rewrite) = rewrite {
            rewrite.finish(&mut self.ledger.pages);
        }
        Ok(stored)
    }

    /// Lends a region's objects to `store`, and unloads them if that succeeds. The ledger then expects
    /// what `store` was given, so save these `Objects` next.
    ///
    /// `store` must have stored the region for good when it returns. So never call this inside a
    /// transaction, which may yet fail: run the transaction inside [`unload_together`](Self::unload_together).
    ///
    /// The [module](super) has an example.
    ///
    /// # Errors
    ///
    /// Whatever `store` returns, or `InvalidValue` if the region is not loaded. Nothing is unloaded.
    pub fn unload<R>(
        &mut self,
        region: &P::Region,
        store: impl FnOnce(&Unloading<'_, T, P>) -> Result<R>,
    ) -> Result<R> {
        self.unload_together(std::slice::from_ref(region), |regions, _| store(&regions[0]))
    }
}

pub(super) struct Leaving<R> {
    key: R,
    is_changed: bool,
    is_empty: bool,
}

impl<R> Leaving<R> {
    fn needs_stamp(&self) -> bool {
        self.is_changed && !self.is_empty
    }
}

/// Regions that are about to be unloaded. Those that changed share one new revision and stamp.
pub(super) struct Departure<'a, T, P: Place> {
    pub(super) objects: &'a Objects<T, P>,
    regions: Vec<Leaving<P::Region>>,
    /// Where each is in `regions`.
    positions: BTreeMap<P::Region, usize>,
    /// The first save makes it, since only a save has the context that the game's adapters need.
    stamp: OnceLock<Stamp>,
    /// Set once the game asks for pages.
    pub(super) rewrite: OnceLock<Rewrite<P::Region>>,
}

impl<'a, T, P: Place> Departure<'a, T, P> {
    fn new(objects: &'a Objects<T, P>, keys: &[P::Region]) -> Result<Self> {
        let mut positions = BTreeMap::new();
        let leaving = |(position, key)| match objects.tree.regions.get(key) {
            None => Err(Error::invalid(format_args!("region {key:?} is not loaded, so it cannot be unloaded"))),
            Some(_) if positions.insert(P::Region::clone(key), position).is_some() => {
                Err(Error::invalid(format_args!("region {key:?} is listed twice")))
            }
            Some(area) => Ok(Leaving {
                key: P::Region::clone(key),
                is_changed: objects.tree.has_changed(area),
                is_empty: area.piles.is_empty(),
            }),
        };
        let regions = keys.iter().enumerate().map(leaving).collect::<Result<_>>()?;
        Ok(Self { objects, regions, positions, stamp: OnceLock::new(), rewrite: OnceLock::new() })
    }

    fn area(&self, leaving: &Leaving<P::Region>) -> &'a Area<P> {
        &self.objects.tree.regions[&leaving.key]
    }

    fn stamper(&self) -> Stamper {
        Stamper::new(self.objects.ledger.last_stamp, self.objects.ledger.last_id)
    }

    /// The ledger's last revision and stamp afterwards.
    pub(super) fn counters(&self, stamp: Stamp) -> (u64, Stamp) {
        let ledger = &self.objects.ledger;
        match self.regions.iter().any(Leaving::needs_stamp) {
            true => (ledger.last_revision + 1, stamp),
            false => (ledger.last_revision, ledger.last_stamp),
        }
    }

    /// Covers the objects that got ids since the last stamp too, wherever they are, so that equal
    /// stamps vouch for every id issued so far.
    pub(super) fn stamp(&self, save: &mut Writer<'_>) -> Result<Stamp>
    where
        T: Save,
        P: Place<Region: Save> + Save,
    {
        if let Some(&stamp) = self.stamp.get() {
            return Ok(stamp);
        }
        let (objects, mut stamper) = (self.objects, self.stamper());
        for leaving in self.regions.iter().filter(|leaving| leaving.needs_stamp()) {
            stamper.add(&self.region(leaving, Stamp::default()), save)?;
        }
        if self.regions.iter().any(Leaving::needs_stamp) {
            let outlasts_turn = objects.outlasts_turn();
            let is_saved = |key| objects.tree[key].status == Status::Live && outlasts_turn(key);
            let issued = objects.ledger.issued_after(objects.ledger.last_stamp.last_id);
            let nodes =
                issued.filter_map(|identity| identity.node).filter(|&key| is_saved(key)).map(|key| &objects.tree[key]);
            stamper.add(&nodes.map(|node| (node.id, Lent(&node.value))).collect::<Vec<_>>(), save)?;
        }
        Ok(*self.stamp.get_or_init(|| stamper.finish()))
    }

    pub(super) fn region<'s>(&'s self, leaving: &'s Leaving<P::Region>, stamp: Stamp) -> LentRegion<'s, T, P> {
        let area = self.area(leaving);
        let mut region = self.objects.lend_region(&leaving.key, area);
        if leaving.is_empty {
            (region.revision, region.stamps) = (0, Vec::new());
        } else if leaving.is_changed {
            (region.revision, region.stamps) =
                (self.objects.ledger.last_revision + 1, stamp::after(&area.stamps, stamp));
            let objects = region.piles.iter_mut().flat_map(|pile| &mut pile.objects);
            for identity in objects.flat_map(|object| &mut object.identity) {
                identity.stamp = stamp::of_unloaded(identity.stamp, stamp);
            }
        }
        region
    }

    /// What the ledger will expect of a region.
    fn record<'s>(&'s self, leaving: &'s Leaving<P::Region>, stamp: Stamp) -> stored::Unloaded<Lent<'s, P::Region>> {
        let stored::Region { key, revision, stamps, piles } = self.region(leaving, stamp);
        stored::Unloaded { key, revision, stamps, identities: stored::identities(&piles) }
    }

    /// The same for each region that has objects.
    pub(super) fn records(&self, stamp: Stamp) -> impl Iterator<Item = stored::Unloaded<Lent<'_, P::Region>>> {
        self.regions.iter().filter(|leaving| !leaving.is_empty).map(move |leaving| self.record(leaving, stamp))
    }

    /// The same for any region that will be unloaded afterwards.
    pub(super) fn record_of<'s>(&'s self, key: &'s P::Region, stamp: Stamp) -> stored::Unloaded<Lent<'s, P::Region>> {
        match self.positions.get(key) {
            Some(&position) => self.record(&self.regions[position], stamp),
            None => self.objects.lend_unloaded(key, &self.objects.ledger.away[key]),
        }
    }

    pub(super) fn stays(&self, region: &P::Region) -> bool {
        !self.positions.contains_key(region)
    }

    pub(super) fn remaining(&self, stamp: Stamp) -> Result<LentObjects<'_, T, P>> {
        let mut remaining = self.objects.lend_where(|key| self.stays(key))?;
        let ledger = &mut remaining.ledger;
        ledger.unloaded.extend(self.records(stamp));
        ledger.unloaded.sort_by_key(|unloaded| unloaded.key.0);
        (ledger.last_revision, ledger.last_stamp) = self.counters(stamp);
        Ok(remaining)
    }
}
