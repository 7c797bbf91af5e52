//! Putting a ledger together from its pages, which are checked against page 0.

use std::fmt::{self, Display};

use super::convert::{OwnedPage, ensure};
use super::pages::GROUPS;
use super::{Objects, Place, stored};
use crate::error::{Error, ErrorKind, Result};

/// A page of the ledger, on its way from storage to [`Objects::load_pages`].
///
/// It loads from what a [`ChangedPage`](super::ChangedPage) saved. A whole [`Objects`] loads as a page 0.
pub struct LedgerPage<T, P: Place>(pub(super) OwnedPage<T, P>);

impl<T, P: Place> fmt::Debug for LedgerPage<T, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LedgerPage").field("number", &self.0.paging.number).finish_non_exhaustive()
    }
}

type Read<'a, T, P> = dyn FnMut(u64) -> Result<Option<LedgerPage<T, P>>> + 'a;

impl<T, P: Place> Objects<T, P> {
    /// Loads what [`Remaining::save_pages`](super::Remaining::save_pages) saved, which has an example.
    /// `read` returns the page of a number, or `None` if there is none.
    ///
    /// The result is `None` if there are no pages: nothing has been saved yet, or the ledger is lost. Start
    /// new `Objects` only if the rest of the world is missing too. They issue the same ids again, so a
    /// [`SafeRef`](super::SafeRef) that outlived its ledger would lead to another object.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Stale`] if a page is missing, or is older or newer than page 0.
    /// [`restore_pages`](Self::restore_pages) does without such a page.
    pub fn load_pages(mut read: impl FnMut(u64) -> Result<Option<LedgerPage<T, P>>>) -> Result<Option<Self>> {
        Self::from_pages(&mut read, |_| false)
    }

    /// As [`load_pages`](Self::load_pages), but gives up the pages that are missing, stale or damaged. Pages
    /// are checked in groups, so each bad one can take a 64th of the others with it.
    ///
    /// References to the objects that they listed read as destroyed. The objects themselves are still in
    /// their regions, which are then stale, and come in with [`restore`](Self::restore).
    ///
    /// # Errors
    ///
    /// If page 0 cannot be loaded, or `read` fails for another reason than damage.
    pub fn restore_pages(mut read: impl FnMut(u64) -> Result<Option<LedgerPage<T, P>>>) -> Result<Option<Self>> {
        Self::from_pages(&mut read, |error| {
            matches!(error.kind(), ErrorKind::Stale | ErrorKind::Damaged | ErrorKind::NotASave)
        })
    }

    fn from_pages(read: &mut Read<'_, T, P>, is_tolerated: fn(&Error) -> bool) -> Result<Option<Self>> {
        let Some(first) = read_page(read, 0)? else {
            return read(1)?.map_or(Ok(None), |_| Err(stale(0, "is missing")));
        };
        let stored::Page { mut ledger, loaded, resident, templates, paging } = first;
        ensure(paging.sums.len() as u64 == paging.last.min(GROUPS as u64), "the ledger's pages and sums do not match")?;
        let mut pages = Vec::new();
        for (start, sum) in (1..).zip(paging.sums) {
            match read_group(read, start, paging.last, sum) {
                Ok(group) => pages.extend(group),
                Err(error) if is_tolerated(&error) => {}
                Err(error) => return Err(error),
            }
        }
        pages.sort_unstable_by_key(|page| page.paging.number);

        let mut listings = Vec::new();
        for page in pages {
            let keys: Vec<_> = page.ledger.unloaded.iter().map(|unloaded| unloaded.key.clone()).collect();
            listings.push((keys, page.paging.stamp));
            ledger.unloaded.extend(page.ledger.unloaded);
            ledger.redirects.extend(page.ledger.redirects);
        }
        let mut this = Self::from_stored(stored::Objects { ledger, loaded, resident, templates })?;
        // With any page given up, no region counts as listed, and the next save writes the pages afresh.
        if listings.len() as u64 == paging.last {
            let ledger = &mut this.ledger;
            for (number, (keys, stamp)) in (1..).zip(listings) {
                let regions = keys.into_iter().map(|key| (ledger.rows(ledger.away[&key].ids.iter().copied()), key));
                let regions = regions.map(|(rows, key)| (key, rows)).collect();
                ledger.pages.stored(number, regions, stamp);
            }
        }
        Ok(Some(this))
    }
}

fn read_page<T, P: Place>(read: &mut Read<'_, T, P>, number: u64) -> Result<Option<OwnedPage<T, P>>> {
    let Some(LedgerPage(page)) = read(number)? else { return Ok(None) };
    if page.paging.number != number {
        return Err(stale(number, format_args!("holds page {}", page.paging.number)));
    }
    let has_objects = !(page.loaded.is_empty() && page.resident.is_empty() && page.templates.is_empty());
    ensure(number == 0 || !has_objects, "a page of the ledger after the first holds objects")?;
    Ok(Some(page))
}

/// The pages from `start` that share a sum.
fn read_group<T, P: Place>(read: &mut Read<'_, T, P>, start: u64, last: u64, sum: u64) -> Result<Vec<OwnedPage<T, P>>> {
    let page = |number| read_page(read, number)?.ok_or_else(|| stale(number, "is missing"));
    let pages = (start..=last).step_by(GROUPS).map(page).collect::<Result<Vec<_>>>()?;
    match (pages.iter().fold(0, |sum, page| sum ^ page.paging.stamp) == sum, pages.len()) {
        (true, _) => Ok(pages),
        (false, 1) => Err(stale(start, "was not saved with page 0")),
        (false, _) => {
            Err(stale(start, format_args!("or one a multiple of {GROUPS} after it was not saved with page 0")))
        }
    }
}

#[cold]
fn stale(number: u64, problem: impl Display) -> Error {
    let other_fix = if number == 0 { "" } else { ", or do without it with `Objects::restore_pages`" };
    let message = format_args!("the ledger's page {number} {problem}; use pages that were saved together{other_fix}");
    Error::new(ErrorKind::Stale, message)
}
