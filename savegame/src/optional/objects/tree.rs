//! Objects in memory, and which holds which. Nothing here recurses, so nesting has no limit.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use super::key::Key;
use super::stored::Stamp;
use super::{Place, Status};
use crate::references::{Arena, Targeter};

/// Objects side by side, by the number of their arrival. One that leaves can take its number back.
pub(super) type Pile = BTreeMap<u64, Key>;

#[derive(Clone, PartialEq)]
pub(super) enum Holder<P> {
    Place(P),
    Inside(Key),
    Detached,
    Template,
    Temporary,
}

pub(super) struct Node<T, P> {
    pub(super) value: T,
    pub(super) holder: Holder<P>,
    pub(super) arrival: u64,
    pub(super) contents: Pile,
    pub(super) status: Status,
    /// The persistent id, or 0.
    pub(super) id: u64,
    /// Whether it may differ from what its region was loaded with.
    pub(super) changed: bool,
}

/// A loaded region, or the places that have none.
pub(super) struct Area<P> {
    /// None is empty.
    pub(super) piles: BTreeMap<P, Pile>,
    /// Of the stored region that it was loaded from; 0 if that was empty.
    pub(super) revision: u64,
    /// Of the same, newest first.
    pub(super) stamps: Vec<Stamp>,
    /// Whether it was loaded as part of a saved `Objects`, so that its stored form may be anything.
    pub(super) came_with_ledger: bool,
    /// Whether an object came or went. Other changes are marked on the nodes.
    pub(super) changed: bool,
}

impl<P> Area<P> {
    pub(super) fn new(revision: u64, stamps: Vec<Stamp>) -> Self {
        Self { piles: BTreeMap::new(), revision, stamps, came_with_ledger: false, changed: false }
    }
}

pub(super) struct Tree<T, P: Place> {
    pub(super) nodes: Arena<Node<T, P>>,
    pub(super) regions: BTreeMap<P::Region, Area<P>>,
    pub(super) resident: Area<P>,
    pub(super) templates: Pile,
    pub(super) temporaries: Pile,
    /// How many live nodes are held by `Holder::Detached`.
    pub(super) detached: usize,
    arrivals: u64,
}

impl<T, P: Place> Tree<T, P> {
    pub(super) fn new() -> Self {
        Self {
            nodes: Arena::new(),
            regions: BTreeMap::new(),
            resident: Area::new(0, Vec::new()),
            templates: Pile::new(),
            temporaries: Pile::new(),
            detached: 0,
            arrivals: 0,
        }
    }

    /// Adds a detached node.
    pub(super) fn insert(&mut self, value: T) -> Key {
        let (holder, contents, status) = (Holder::Detached, Pile::new(), Status::Live);
        let node = self.nodes.insert(Node { value, holder, arrival: 0, contents, status, id: 0, changed: false });
        self.detached += 1;
        Key(Targeter::from_bits(node.to_bits()))
    }

    #[inline]
    pub(super) fn get(&self, key: Key) -> Option<&Node<T, P>> {
        self.nodes.get(key.typed())
    }

    pub(super) fn pair(&mut self, first: Key, second: Key) -> Option<[&mut Node<T, P>; 2]> {
        self.nodes.get_disjoint_mut([first.typed(), second.typed()])
    }

    pub(super) fn free(&mut self, key: Key) -> Option<Node<T, P>> {
        self.nodes.remove(key.typed())
    }

    pub(super) fn area(&self, place: &P) -> Option<&Area<P>> {
        place.region().map_or(Some(&self.resident), |region| self.regions.get(&region))
    }

    pub(super) fn areas(&self) -> impl Iterator<Item = &Area<P>> {
        std::iter::once(&self.resident).chain(self.regions.values())
    }

    fn changing_area(&mut self, place: &P) -> &mut Area<P> {
        let area = place.region().map_or(Some(&mut self.resident), |region| self.regions.get_mut(&region));
        let area = area.expect("`Place::region` gives one answer for a place");
        area.changed = true;
        area
    }

    fn changing_pile(&mut self, holder: &Holder<P>) -> Option<&mut Pile> {
        match holder {
            Holder::Place(place) => Some(self.changing_area(place).piles.entry(place.clone()).or_default()),
            &Holder::Inside(container) => Some(&mut self.changing(container).contents),
            Holder::Template => Some(&mut self.templates),
            Holder::Temporary => Some(&mut self.temporaries),
            Holder::Detached => None,
        }
    }

    #[inline]
    pub(super) fn changing(&mut self, key: Key) -> &mut Node<T, P> {
        let node = &mut self[key];
        node.changed = true;
        node
    }

    /// Puts a detached node after the others that `holder` has.
    pub(super) fn link(&mut self, key: Key, holder: Holder<P>) {
        self.arrivals += 1;
        self.link_at(key, holder, self.arrivals);
    }

    pub(super) fn link_at(&mut self, key: Key, holder: Holder<P>, arrival: u64) {
        if let Some(pile) = self.changing_pile(&holder) {
            pile.insert(arrival, key);
            self.detached -= 1;
        }
        (self[key].holder, self[key].arrival) = (holder, arrival);
    }

    /// Detaches a node, and returns what `link_at` needs to put it back.
    pub(super) fn unlink(&mut self, key: Key) -> (Holder<P>, u64) {
        let (holder, arrival) = (std::mem::replace(&mut self[key].holder, Holder::Detached), self[key].arrival);
        if let Some(pile) = self.changing_pile(&holder) {
            pile.remove(&arrival);
            if let (true, Holder::Place(place)) = (pile.is_empty(), &holder) {
                self.changing_area(place).piles.remove(place);
            }
            self.detached += 1;
        }
        (holder, arrival)
    }

    /// The node, then each container around it.
    pub(super) fn outwards(&self, key: Key) -> impl Iterator<Item = Key> {
        std::iter::successors(Some(key), |&key| match self[key].holder {
            Holder::Inside(container) => Some(container),
            _ => None,
        })
    }

    pub(super) fn outermost(&self, key: Key) -> Key {
        self.outwards(key).last().unwrap_or(key)
    }

    /// Whether `inner` is `outer`, or inside it at any depth.
    pub(super) fn encloses(&self, outer: Key, inner: Key) -> bool {
        outer == inner || !self[outer].contents.is_empty() && self.outwards(inner).any(|key| key == outer)
    }

    /// Everything in a pile with its depth, each container just before its contents.
    pub(super) fn walk<'a>(&'a self, pile: &'a Pile) -> impl Iterator<Item = (Key, u32)> {
        let mut levels = vec![pile.values()];
        std::iter::from_fn(move || {
            loop {
                if let Some(&key) = levels.last_mut()?.next() {
                    let depth = levels.len() as u32 - 1;
                    levels.push(self[key].contents.values());
                    return Some((key, depth));
                }
                levels.pop();
            }
        })
    }

    pub(super) fn keys_in<'a>(&'a self, area: &'a Area<P>) -> impl Iterator<Item = Key> {
        area.piles.values().flat_map(|pile| self.walk(pile)).map(|(key, _)| key)
    }

    /// Whether a region may differ from its last revision.
    pub(super) fn has_changed(&self, area: &Area<P>) -> bool {
        match area.revision {
            0 => !area.piles.is_empty(),
            _ => area.changed || self.keys_in(area).any(|key| self[key].changed),
        }
    }
}

impl<T, P: Place> Index<Key> for Tree<T, P> {
    type Output = Node<T, P>;

    #[inline]
    fn index(&self, key: Key) -> &Node<T, P> {
        &self.nodes[key.typed()]
    }
}

impl<T, P: Place> IndexMut<Key> for Tree<T, P> {
    #[inline]
    fn index_mut(&mut self, key: Key) -> &mut Node<T, P> {
        &mut self.nodes[key.typed()]
    }
}
