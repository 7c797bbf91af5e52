//! Which persistent ids exist, and which regions hold objects while they are not loaded.
//!
//! Ids come from a counter and are never reused, so one that was issued and is not listed here is
//! destroyed, and a destroyed object needs no record.

use std::collections::{BTreeMap, BTreeSet};

use super::key::Key;
use super::pages::Pages;
use super::stamp;
use super::stored::{Redirect, Stamp};
use crate::references::{Arena, Targeter};

/// An object that a `SafeRef` has pointed at.
pub(super) struct Identity<R> {
    /// The id that the object itself carries.
    pub(super) id: u64,
    /// The hash of the first stamp that this very object was unloaded with, or 0. An id can pass to
    /// another object in a merge, and be issued again after a return to an older save, so it takes
    /// both numbers to recognise an object in another file. It also says whether the id is inherited.
    pub(super) stamp: u64,
    /// While it is live, and for the rest of the turn in which it left.
    pub(super) node: Option<Key>,
    /// Where it is while it is unloaded.
    pub(super) region: Option<R>,
    /// The first id of each run that leads here.
    runs: BTreeSet<u64>,
}

/// Consecutive ids that lead to one object. There are no chains to follow.
struct Run<R> {
    last: u64,
    identity: Targeter<Identity<R>>,
}

/// A region that was unloaded with objects in it.
#[derive(Default)]
pub(super) struct Away {
    pub(super) revision: u64,
    /// Newest first.
    pub(super) stamps: Vec<Stamp>,
    /// In ascending order.
    pub(super) ids: Vec<u64>,
}

pub(super) struct Ledger<R> {
    pub(super) last_id: u64,
    pub(super) last_revision: u64,
    pub(super) last_stamp: Stamp,
    /// Changed only by `put_away` and `take_away`, which keep `pages` in step.
    pub(super) away: BTreeMap<R, Away>,
    pub(super) pages: Pages<R>,
    identities: Arena<Identity<R>>,
    runs: BTreeMap<u64, Run<R>>,
}

impl<R: Clone + Ord> Ledger<R> {
    pub(super) fn new() -> Self {
        Self {
            last_id: 0,
            last_revision: 0,
            last_stamp: Stamp::default(),
            away: BTreeMap::new(),
            pages: Pages::new(),
            identities: Arena::new(),
            runs: BTreeMap::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.identities.len()
    }

    pub(super) fn put_away(&mut self, region: R, away: Away) {
        self.pages.add(region.clone());
        self.away.insert(region, away);
    }

    pub(super) fn take_away(&mut self, region: &R) -> Option<Away> {
        self.pages.remove(region);
        self.away.remove(region)
    }

    /// The last run that starts at or before `id`.
    fn run_before(&self, id: u64) -> Option<(u64, &Run<R>)> {
        self.runs.range(..=id).next_back().map(|(&first, run)| (first, run))
    }

    fn find(&self, id: u64) -> Option<Targeter<Identity<R>>> {
        self.run_before(id).filter(|(_, run)| id <= run.last).map(|(_, run)| run.identity)
    }

    pub(super) fn get(&self, id: u64) -> Option<&Identity<R>> {
        self.identities.get(self.find(id)?)
    }

    pub(super) fn get_mut(&mut self, id: u64) -> Option<&mut Identity<R>> {
        self.identities.get_mut(self.find(id)?)
    }

    /// Whether all of these ids have been issued, and none leads anywhere.
    pub(super) fn is_vacant(&self, first: u64, last: u64) -> bool {
        (1..=last).contains(&first)
            && last <= self.last_id
            && self.run_before(last).is_none_or(|(_, run)| run.last < first)
    }

    /// Whether the object that carries `id` is the one that it was issued for.
    pub(super) fn is_own(&self, id: u64) -> bool {
        self.get(id).is_some_and(|identity| !stamp::is_inherited(identity.stamp))
    }

    /// Gives a new id to an object that carries the id `inherited`, or 0. That one still leads to it.
    pub(super) fn issue(&mut self, node: Key, inherited: u64) -> u64 {
        self.last_id += 1;
        self.insert(self.last_id, 0).node = Some(node);
        self.merge(inherited, node, self.last_id)
    }

    /// The id must be vacant.
    pub(super) fn insert(&mut self, id: u64, stamp: u64) -> &mut Identity<R> {
        let identity = self.identities.insert(Identity { id, stamp, node: None, region: None, runs: BTreeSet::new() });
        self.add_run(id, id, identity);
        &mut self.identities[identity]
    }

    /// Leads vacant ids to the object that carries `to`, and says whether there is one.
    pub(super) fn redirect(&mut self, first: u64, last: u64, to: u64) -> bool {
        let identity = self.find(to).filter(|&identity| self.identities[identity].id == to);
        identity.map(|identity| self.add_run(first, last, identity)).is_some()
    }

    fn add_run(&mut self, mut first: u64, mut last: u64, identity: Targeter<Identity<R>>) {
        if let Some((start, run)) = self.run_before(first - 1)
            && run.identity == identity
            && run.last + 1 == first
        {
            first = start;
        }
        if self.identities[identity].runs.remove(&(last + 1)) {
            last = self.runs.remove(&(last + 1)).map_or(last, |run| run.last);
        }
        self.identities[identity].runs.insert(first);
        self.runs.insert(first, Run { last, identity });
    }

    /// Leads every id of `absorbed` to the object `node`, whose own id is `id` or 0. Returns the id
    /// that it now carries.
    pub(super) fn merge(&mut self, absorbed: u64, node: Key, id: u64) -> u64 {
        let Some(mut kept) = self.find(absorbed) else { return id };
        let stamp = if self.is_own(id) { 0 } else { stamp::INHERITED };
        let mut carried = absorbed;
        if let Some(mut other) = self.find(id) {
            carried = id;
            // Moving the shorter list keeps a long chain of merges from being quadratic.
            if self.identities[other].runs.len() > self.identities[kept].runs.len() {
                std::mem::swap(&mut kept, &mut other);
            }
            self.take_runs(other).into_iter().for_each(|(first, last)| self.add_run(first, last, kept));
        }
        let identity = &mut self.identities[kept];
        (identity.id, identity.stamp, identity.node) = (carried, stamp, Some(node));
        identity.id
    }

    /// Forgets an object, and every id that leads to it.
    pub(super) fn remove(&mut self, id: u64) {
        if let Some(identity) = self.find(id) {
            self.take_runs(identity);
        }
    }

    /// The id that each object carries.
    pub(super) fn ids(&self) -> Vec<u64> {
        self.identities.values().map(|identity| identity.id).collect()
    }

    /// The objects whose own ids are above `id`, in order.
    pub(super) fn issued_after(&self, id: u64) -> impl Iterator<Item = &Identity<R>> {
        let start = self.run_before(id).map_or(id, |(first, _)| first);
        self.runs.range(start..).filter_map(move |(&first, run)| {
            Some(&self.identities[run.identity]).filter(|own| own.id > id && (first..=run.last).contains(&own.id))
        })
    }

    /// Forgets those of these objects that are neither in memory nor in an unloaded region.
    pub(super) fn remove_homeless(&mut self, ids: Vec<u64>) {
        for id in ids {
            if self.get(id).is_some_and(|identity| identity.node.is_none() && identity.region.is_none()) {
                self.remove(id);
            }
        }
    }

    /// Forgets every id that leads to a live object, but for its own.
    pub(super) fn forget_redirects(&mut self, id: u64) {
        if let Some(&Identity { id, stamp, node, .. }) = self.get(id) {
            self.remove(id);
            self.insert(id, stamp).node = node;
        }
    }

    fn take_runs(&mut self, identity: Targeter<Identity<R>>) -> Vec<(u64, u64)> {
        let firsts = self.identities.remove(identity).into_iter().flat_map(|identity| identity.runs);
        firsts.filter_map(|first| Some((first, self.runs.remove(&first)?.last))).collect()
    }

    /// Every redirect, in order, with the object that it leads to.
    pub(super) fn redirects(&self) -> impl Iterator<Item = (Redirect, &Identity<R>)> {
        self.runs.iter().flat_map(|(&first, run)| {
            let identity = &self.identities[run.identity];
            around(identity.id, first, run.last).map(move |redirect| (redirect, identity))
        })
    }

    /// The redirects to the objects that carry these ids, in order.
    pub(super) fn redirects_to(&self, ids: impl IntoIterator<Item = u64>) -> Vec<Redirect> {
        let runs = ids.into_iter().filter_map(|id| self.get(id)).flat_map(|identity| {
            identity.runs.iter().flat_map(|first| around(identity.id, *first, self.runs[first].last))
        });
        let mut redirects: Vec<_> = runs.collect();
        redirects.sort_unstable_by_key(|redirect| redirect.first);
        redirects
    }

    /// About how many rows an unloaded region takes, if its objects carry these ids.
    pub(super) fn rows(&self, ids: impl IntoIterator<Item = u64>) -> usize {
        let runs = ids.into_iter().filter_map(|id| self.get(id)).map(|identity| identity.runs.len());
        stamp::STAMPS_KEPT + runs.sum::<usize>()
    }
}

/// A run of ids that lead to the object that carries `to`, without that id itself.
fn around(to: u64, first: u64, last: u64) -> impl Iterator<Item = Redirect> {
    let parts = [(first, last.min(to - 1)), (first.max(to + 1), last)];
    parts.into_iter().filter(|(first, last)| first <= last).map(move |(first, last)| Redirect { first, last, to })
}
