//! Saving the pages of the ledger that have changed.

use std::fmt;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::convert::{Lent, LentPage};
use super::pages::Pages;
use super::pages::{Planned, Rewrite};
use super::stamp::Stamper;
use super::stored::{self, Paging, Stamp};
use super::unloading::Departure;
use super::{Place, Remaining};
use crate::engine::{Save, Writer};
use crate::error::Result;

impl<T, P: Place> Remaining<'_, T, P> {
    /// Lends `save` each page of the ledger that has changed, with its number. That is a few pages,
    /// however many objects are unloaded. [`Objects::load_pages`](super::Objects::load_pages) reads them back.
    ///
    /// Page 0 holds the loaded objects, and always changes. Store all the pages in one transaction with
    /// the regions, each in place of the last of its number. The pages that were not lent must still be
    /// there, so keep to the store that these `Objects` came from.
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
    /// let mut pages = std::collections::HashMap::new();
    /// let room = items.unload_together(&[7], |regions, remaining| {
    ///     remaining.save_pages(|number, page| savegame::to_bytes(page).map(|bytes| _ = pages.insert(number, bytes)))?;
    ///     savegame::to_bytes(&regions[0])
    /// })?;
    ///
    /// let read = |number| pages.get(&number).map(|bytes| savegame::from_bytes(bytes)).transpose();
    /// let mut items: Objects<u32, Room> = Objects::load_pages(read)?.expect("the ledger was saved");
    /// items.load(savegame::from_bytes(&room)?)?;
    /// assert_eq!(items.at(&Room(7)).count(), 1);
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The first that `save` returns. Return it from [`unload_together`](super::Objects::unload_together)'s
    /// closure, and nothing is unloaded.
    pub fn save_pages(&self, mut save: impl FnMut(u64, &ChangedPage<'_, T, P>) -> Result<()>) -> Result<()> {
        let departure = self.0;
        let rewrite = departure.rewrite.get_or_init(|| Rewrite::plan(departure));
        for planned in rewrite.pages.iter().map(Some).chain([None]) {
            let page = ChangedPage { departure, rewrite, planned };
            save(page.number(), &page)?;
        }
        rewrite.is_saved.store(true, Ordering::Relaxed);
        Ok(())
    }
}

impl<R: Clone + Ord> Rewrite<R> {
    fn plan<T, P: Place<Region = R>>(departure: &Departure<'_, T, P>) -> Self {
        let ledger = &departure.objects.ledger;
        let unlisted =
            ledger.pages.unlisted().map(|key| (key.clone(), ledger.rows(ledger.away[key].ids.iter().copied())));
        let leaving = departure
            .records(Stamp::default())
            .map(|record| (record.key.0.clone(), ledger.rows(ids(&record.identities))));
        let pages = ledger.pages.plan(unlisted.chain(leaving)).into_iter();
        let pages = pages.map(|(number, regions)| Planned { number, regions, stamp: OnceLock::new() });
        Self { pages: pages.collect(), is_saved: AtomicBool::new(false) }
    }

    /// Once the game has reported success, and the regions are unloaded.
    pub(super) fn finish(self, pages: &mut Pages<R>) {
        let stamps: Option<Vec<u64>> = self.pages.iter().map(|page| page.stamp.get().copied()).collect();
        let Some(stamps) = stamps.filter(|_| self.is_saved.load(Ordering::Relaxed)) else { return self.abandon(pages) };
        for (page, stamp) in self.pages.into_iter().zip(stamps) {
            pages.stored(page.number, page.regions, stamp);
        }
    }

    /// A commit that reports a failure may still have reached the disk, so its pages could hold anything.
    pub(super) fn abandon(self, pages: &mut Pages<R>) {
        self.pages.iter().for_each(|page| pages.outdate(page.number));
    }
}

fn ids(identities: &[stored::Identity]) -> impl Iterator<Item = u64> {
    identities.iter().map(|identity| identity.id)
}

/// A page of the ledger, lent by [`Remaining::save_pages`] to be saved. It loads as a
/// [`LedgerPage`](super::LedgerPage).
pub struct ChangedPage<'a, T, P: Place> {
    departure: &'a Departure<'a, T, P>,
    rewrite: &'a Rewrite<P::Region>,
    /// `None` for page 0.
    planned: Option<&'a Planned<P::Region>>,
}

impl<T, P: Place> ChangedPage<'_, T, P> {
    fn number(&self) -> u64 {
        self.planned.map_or(0, |planned| planned.number as u64)
    }
}

impl<'a, T: Save, P: Place<Region: Save> + Save> ChangedPage<'a, T, P> {
    pub(super) fn lend(&self, save: &mut Writer<'_>) -> Result<LentPage<'a, T, P>> {
        let Some(planned) = self.planned else { return self.first(save) };
        let (ledger, stamp) = self.rows(planned, save)?;
        let paging = Paging { number: self.number(), stamp, ..Paging::default() };
        Ok(stored::Page { ledger, loaded: Vec::new(), resident: Vec::new(), templates: Vec::new(), paging })
    }

    /// A page's part of the ledger, and its stamp.
    fn rows(
        &self,
        planned: &'a Planned<P::Region>,
        save: &mut Writer<'_>,
    ) -> Result<(stored::Ledger<Lent<'a, P::Region>>, u64)> {
        let stamp = self.departure.stamp(save)?;
        let unloaded: Vec<_> = planned.regions.keys().map(|key| self.departure.record_of(key, stamp)).collect();
        let listed = unloaded.iter().flat_map(|record| ids(&record.identities));
        let redirects = self.departure.objects.ledger.redirects_to(listed);
        let rows = stored::Ledger { last_id: 0, last_revision: 0, last_stamp: Stamp::default(), unloaded, redirects };

        // With its number in the hash, two equal pages do not cancel out in a sum.
        let mut stamper = Stamper::new(Stamp::default(), planned.number as u64);
        stamper.add(&rows, save)?;
        Ok((rows, *planned.stamp.get_or_init(|| stamper.finish().hash)))
    }

    fn first(&self, save: &mut Writer<'_>) -> Result<LentPage<'a, T, P>> {
        let (departure, objects) = (self.departure, self.departure.objects);
        let stored::Objects { mut ledger, loaded, resident, templates } =
            objects.lend_loaded(|key| departure.stays(key))?;
        (ledger.last_revision, ledger.last_stamp) = departure.counters(departure.stamp(save)?);
        let piles = loaded.iter().flat_map(|loaded| &loaded.region.piles).chain(&resident);
        let in_memory = piles.flat_map(|pile| &pile.objects).chain(&templates);
        ledger.redirects = objects.ledger.redirects_to(in_memory.filter_map(|object| Some(object.identity?.id)));

        let mut stamps = Vec::new();
        for planned in &self.rewrite.pages {
            let stamp =
                planned.stamp.get().map_or_else(|| self.rows(planned, save).map(|rows| rows.1), |&stamp| Ok(stamp));
            stamps.push((planned.number, stamp?));
        }
        let pages = &objects.ledger.pages;
        let last = stamps.last().map_or(0, |&(number, _)| number).max(pages.last());
        let paging = Paging { last: last as u64, sums: pages.sums_with(stamps), ..Paging::default() };
        Ok(stored::Page { ledger, loaded, resident, templates, paging })
    }
}

impl<T, P: Place> fmt::Debug for ChangedPage<'_, T, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChangedPage").field("number", &self.number()).finish_non_exhaustive()
    }
}
