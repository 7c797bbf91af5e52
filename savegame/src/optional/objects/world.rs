//! The owner of all objects, and their lives from spawning to the end of their last turn.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::detached::Dropped;
use super::key::Key;
use super::ledger::Ledger;
use super::refs::sealed::Name;
use super::tree::{Holder, Tree};
use super::{CacheRef, Detached, Place, Reason, Reference, Refused, SafeRef, Status};

/// Owns a game's objects of type `T`, each at a place `P` or inside another.
///
/// Saving it saves every loaded object and the ledger of the unloaded ones, as they will be once
/// the turn has ended. That fails while a [`Detached`] exists, since its object would be lost.
///
/// The [module](super) has an example.
pub struct Objects<T, P: Place> {
    pub(super) tree: Tree<T, P>,
    pub(super) ledger: Ledger<P::Region>,
    pub(super) dropped: Arc<Dropped>,
    /// What was destroyed or unloaded in this turn.
    departed: Vec<Key>,
    /// Tells this collection's `CacheRef`s from any other's. It is never saved.
    pub(super) owner: u64,
}

impl<T, P: Place> Objects<T, P> {
    /// A world with no objects and no loaded regions.
    pub fn new() -> Self {
        static OWNERS: AtomicUsize = AtomicUsize::new(1);
        let owner = OWNERS.fetch_add(1, Ordering::Relaxed) as u64;
        Self { tree: Tree::new(), ledger: Ledger::new(), dropped: Arc::default(), departed: Vec::new(), owner }
    }

    /// Makes an object, which is destroyed unless it is placed.
    pub fn spawn(&mut self, value: T) -> Detached<T> {
        let key = self.tree.insert(value);
        self.hand_out(key)
    }

    /// Makes an object that can never be placed, such as a recipe's sample. It is saved, and lasts
    /// until it is [destroyed](Self::destroy).
    pub fn spawn_template(&mut self, value: T) -> CacheRef<T> {
        self.spawn_in(value, Holder::Template)
    }

    /// Makes an object that can never be placed or saved, and dies with the turn.
    pub fn spawn_temporary(&mut self, value: T) -> CacheRef<T> {
        self.spawn_in(value, Holder::Temporary)
    }

    pub(super) fn spawn_in(&mut self, value: T, holder: Holder<P>) -> CacheRef<T> {
        let key = self.tree.insert(value);
        self.tree.link(key, holder);
        self.cached(key)
    }

    /// Destroys an object and its contents. To destroy a detached one, drop its [`Detached`].
    ///
    /// # Errors
    ///
    /// `Reason::Gone` if the object is already destroyed or is unloaded, and `Reason::AlreadyDetached` if a
    /// [`Detached`] owns it.
    pub fn destroy(&mut self, object: impl Reference<T>) -> Result<(), Refused<T>> {
        let key = self.require(object)?;
        if self.tree[key].holder == Holder::Detached {
            return Err(Reason::AlreadyDetached.into());
        }
        self.tree.unlink(key);
        self.destroy_detached(key);
        Ok(())
    }

    /// Destroys the temporaries, and frees them and all that was destroyed or unloaded in this turn.
    pub fn end_turn(&mut self) {
        self.settle();
        while let Some(&key) = self.tree.temporaries.values().next() {
            self.tree.unlink(key);
            self.destroy_detached(key);
        }
        while let Some(key) = self.departed.pop() {
            let Some(node) = self.tree.free(key) else { continue };
            // An object that came back within the turn has a new node.
            match self.ledger.get_mut(node.id).filter(|identity| identity.node == Some(key)) {
                Some(identity) if node.status == Status::Unloaded => identity.node = None,
                Some(_) => self.ledger.remove(node.id),
                None => {}
            }
        }
    }

    /// A reference to a live object that can be saved. The first one gives the object a persistent id.
    ///
    /// Save it together with these `Objects`, or inside one of their objects. After a return to an older
    /// save its id is issued again, so a reference from a newer file would lead to another object.
    ///
    /// # Errors
    ///
    /// `Reason::Gone` if the object is destroyed or unloaded.
    pub fn safe_ref(&mut self, object: impl Reference<T>) -> Result<SafeRef<T>, Refused<T>> {
        let key = self.require(object)?;
        // An inherited id is never handed out: in a save from before the merge, it is the absorbed stack's.
        let id = self.tree[key].id;
        if !self.ledger.is_own(id) {
            self.tree.changing(key).id = self.ledger.issue(key, id);
        }
        Ok(SafeRef::new(self.tree[key].id))
    }

    /// A cheap reference to the object, if that is live.
    pub fn cache_ref(&self, object: impl Reference<T>) -> Option<CacheRef<T>> {
        self.live(object).map(|key| self.cached(key))
    }

    /// Whether an object is live, unloaded or destroyed.
    ///
    /// A reference from a later save than this one, whose id has not been issued, reads as unloaded.
    pub fn status(&self, object: SafeRef<T>) -> Status {
        match self.ledger.get(object.id) {
            Some(identity) => identity.node.map_or(Status::Unloaded, |key| self.status_of(key)),
            None if object.id > self.ledger.last_id => Status::Unloaded,
            None => Status::Destroyed,
        }
    }

    /// How many objects have a persistent id, loaded or not. Destroyed ones count until the turn ends.
    pub fn tracked(&self) -> usize {
        self.ledger.len()
    }

    pub(super) fn cached(&self, key: Key) -> CacheRef<T> {
        CacheRef::new(key, self.owner)
    }

    pub(super) fn hand_out(&self, key: Key) -> Detached<T> {
        Detached::new(self.cached(key), &self.dropped)
    }

    /// The object's node, even if it has left in this turn.
    #[inline]
    pub(super) fn find(&self, object: impl Reference<T>) -> Option<Key> {
        match object.name() {
            Name::Cache(cached) => {
                (cached.owner == self.owner && self.tree.get(cached.key).is_some()).then_some(cached.key)
            }
            Name::Safe(safe) => self.ledger.get(safe.id)?.node,
        }
    }

    #[inline]
    pub(super) fn status_of(&self, key: Key) -> Status {
        match self.tree[key].status {
            Status::Live if self.dropped.any() && self.was_dropped(key) => Status::Destroyed,
            status => status,
        }
    }

    #[cold]
    fn was_dropped(&self, key: Key) -> bool {
        self.dropped.keys().contains(&self.tree.outermost(key))
    }

    /// Tells whether a node is one that a save holds, unloaded or not. It never climbs through containers,
    /// so asking about every node is linear.
    pub(super) fn outlasts_turn(&self) -> impl Fn(Key) -> bool {
        let mut doomed: BTreeSet<Key> = self.tree.walk(&self.tree.temporaries).map(|(key, _)| key).collect();
        for &dropped in self.dropped.keys().iter() {
            doomed.extend(self.tree.walk(&self.tree[dropped].contents).map(|(key, _)| key).chain([dropped]));
        }
        move |key| self.tree[key].status != Status::Destroyed && !doomed.contains(&key)
    }

    #[inline]
    pub(super) fn live(&self, object: impl Reference<T>) -> Option<Key> {
        self.find(object).filter(|&key| self.status_of(key) == Status::Live)
    }

    /// The node of a live object that is about to change.
    #[inline]
    pub(super) fn require(&mut self, object: impl Reference<T>) -> Result<Key, Reason> {
        self.settle();
        self.live(object).ok_or(Reason::Gone)
    }

    /// Catches up with the `Detached`s that were dropped.
    #[inline]
    fn settle(&mut self) {
        if self.dropped.any() {
            self.dropped.take().into_iter().for_each(|key| self.destroy_detached(key));
        }
    }

    pub(super) fn destroy_detached(&mut self, key: Key) {
        self.tree.detached -= 1;
        let contents: Vec<Key> = self.tree.walk(&self.tree[key].contents).map(|(key, _)| key).collect();
        self.depart(contents.into_iter().chain([key]), Status::Destroyed);
    }

    pub(super) fn depart(&mut self, keys: impl IntoIterator<Item = Key>, status: Status) {
        for key in keys {
            self.tree[key].status = status;
            self.departed.push(key);
        }
    }
}

impl<T, P: Place> Default for Objects<T, P> {
    fn default() -> Self {
        Self::new()
    }
}

/// Lists the objects that are in the world, each with its location.
impl<T: fmt::Debug, P: Place + fmt::Debug> fmt::Debug for Objects<T, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let located = self.iter().filter_map(|(object, value)| Some((object, (value, self.location(object)?))));
        f.debug_map().entries(located).finish()
    }
}
