//! Which page of the stored ledger lists each unloaded region, and which pages are out of date.
//!
//! Pages count from 1 here. Page 0 lists no regions, and is written every time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

/// What regions may share. A region that needs more has a page to itself.
const ROWS_PER_PAGE: usize = 128;

/// Page 0 has a sum of stamps for each of this many groups of pages, and so stays small. A bad page
/// casts doubt on its own group alone.
pub(super) const GROUPS: usize = 64;

/// The regions of a page, each with the number of rows that it takes.
pub(super) type Listing<R> = BTreeMap<R, usize>;

/// The pages after page 0 that a departure changes, in order.
pub(super) struct Rewrite<R> {
    pub(super) pages: Vec<Planned<R>>,
    pub(super) is_saved: AtomicBool,
}

pub(super) struct Planned<R> {
    pub(super) number: usize,
    pub(super) regions: Listing<R>,
    /// The hash of what is saved, so it is made by a save.
    pub(super) stamp: OnceLock<u64>,
}

struct Page<R> {
    regions: Listing<R>,
    /// As it is stored.
    stamp: u64,
}

impl<R> Page<R> {
    fn rows(&self) -> usize {
        self.regions.values().sum()
    }
}

pub(super) struct Pages<R> {
    pages: Vec<Page<R>>,
    /// The rows and the number of every page, emptiest first.
    by_rows: BTreeSet<(usize, usize)>,
    page_of: BTreeMap<R, usize>,
    /// The unloaded regions that no page lists yet.
    unlisted: BTreeSet<R>,
    outdated: BTreeSet<usize>,
    sums: Vec<u64>,
}

impl<R: Clone + Ord> Pages<R> {
    pub(super) fn new() -> Self {
        let (pages, by_rows, page_of, unlisted, outdated, sums) = Default::default();
        Self { pages, by_rows, page_of, unlisted, outdated, sums }
    }

    pub(super) fn last(&self) -> usize {
        self.pages.len()
    }

    pub(super) fn unlisted(&self) -> impl Iterator<Item = &R> {
        self.unlisted.iter()
    }

    pub(super) fn add(&mut self, region: R) {
        self.unlisted.insert(region);
    }

    pub(super) fn remove(&mut self, region: &R) {
        self.unlisted.remove(region);
        if let Some(number) = self.page_of.remove(region) {
            self.change(number, |page| _ = page.regions.remove(region));
            self.outdate(number);
        }
    }

    pub(super) fn outdate(&mut self, number: usize) {
        if number <= self.last() {
            self.outdated.insert(number);
        }
    }

    fn change(&mut self, number: usize, change: impl FnOnce(&mut Page<R>)) {
        let page = &mut self.pages[number - 1];
        self.by_rows.remove(&(page.rows(), number));
        change(page);
        self.by_rows.insert((page.rows(), number));
    }

    /// The pages to write so that these regions are listed too. A region goes to a page that is written
    /// anyway if it can, or else to the emptiest, or else to a new one.
    pub(super) fn plan(&self, regions: impl Iterator<Item = (R, usize)>) -> BTreeMap<usize, Listing<R>> {
        let listing = |number: usize| self.pages.get(number - 1).map_or_else(Listing::new, |page| page.regions.clone());
        let mut plan: BTreeMap<_, _> = self.outdated.iter().map(|&number| (number, listing(number))).collect();
        let mut planned: BinaryHeap<_> =
            self.outdated.iter().map(|&number| Reverse((self.pages[number - 1].rows(), number))).collect();
        let mut others = self.by_rows.iter().copied().filter(|(_, number)| !self.outdated.contains(number)).peekable();
        let mut last = self.last();
        for (region, rows) in regions {
            let has_room = |&(taken, _): &(usize, usize)| taken == 0 || taken + rows <= ROWS_PER_PAGE;
            let (taken, number) = match planned.peek() {
                Some(Reverse(page)) if has_room(page) => planned.pop().map(|Reverse(page)| page),
                _ => others.next_if(has_room),
            }
            .unwrap_or((0, last + 1));
            last = last.max(number);
            planned.push(Reverse((taken + rows, number)));
            plan.entry(number).or_insert_with(|| listing(number)).insert(region, rows);
        }
        plan
    }

    /// The sums once these pages have these stamps.
    pub(super) fn sums_with(&self, stamps: impl IntoIterator<Item = (usize, u64)>) -> Vec<u64> {
        let mut sums = self.sums.clone();
        for (number, stamp) in stamps {
            replace_in(&mut sums, number, self.pages.get(number - 1).map_or(0, |page| page.stamp), stamp);
        }
        sums
    }

    /// Notes what a page holds in storage. It keeps the regions that it had. New pages come in order.
    pub(super) fn stored(&mut self, number: usize, regions: Listing<R>, stamp: u64) {
        if number > self.last() {
            self.pages.push(Page { regions: Listing::new(), stamp: 0 });
        }
        for region in regions.keys() {
            self.unlisted.remove(region);
            self.page_of.insert(region.clone(), number);
        }
        replace_in(&mut self.sums, number, self.pages[number - 1].stamp, stamp);
        self.change(number, |page| *page = Page { regions, stamp });
        self.outdated.remove(&number);
    }
}

fn replace_in(sums: &mut Vec<u64>, number: usize, old_stamp: u64, new_stamp: u64) {
    sums.resize(sums.len().max(number.min(GROUPS)), 0);
    sums[(number - 1) % GROUPS] ^= old_stamp ^ new_stamp;
}
