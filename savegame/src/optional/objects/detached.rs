//! Ownership of an object that is out of the world.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::key::Key;
use super::refs::{CacheRef, Reference, sealed};

/// Owns an object that is out of the world. Dropping it destroys the object and its contents.
///
/// There is only ever one for an object, and placing the object uses it up, so an object cannot be
/// in two places. The value itself stays in its [`Objects`](super::Objects): `objects[&detached]`.
#[must_use = "dropping a `Detached` destroys its object; place it, or call `drop` to say so"]
pub struct Detached<T> {
    object: CacheRef<T>,
    /// `None` once the object has another owner.
    dropped: Option<Arc<Dropped>>,
}

impl<T> Detached<T> {
    pub(super) fn new(object: CacheRef<T>, dropped: &Arc<Dropped>) -> Self {
        Self { object, dropped: Some(Arc::clone(dropped)) }
    }

    /// A reference to the object, which goes on working once that is placed.
    pub fn cache_ref(&self) -> CacheRef<T> {
        self.object
    }

    /// Gives the object up without destroying it.
    pub(super) fn release(mut self) -> Key {
        self.dropped = None;
        self.object.key
    }
}

impl<T> Drop for Detached<T> {
    fn drop(&mut self) {
        if let Some(dropped) = &self.dropped {
            dropped.insert(self.object.key);
        }
    }
}

impl<T> fmt::Debug for Detached<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Detached({:?})", self.object.key)
    }
}

/// The objects whose `Detached` was dropped. A destructor cannot reach the `Objects`, which
/// therefore consults this when it is read, and empties it when it is next changed.
#[derive(Default)]
pub(super) struct Dropped {
    /// Spares the usual lookup a lock.
    any: AtomicBool,
    keys: Mutex<BTreeSet<Key>>,
}

impl Dropped {
    fn insert(&self, key: Key) {
        let mut keys = self.keys();
        keys.insert(key);
        self.any.store(true, Ordering::Release);
    }

    #[inline]
    pub(super) fn any(&self) -> bool {
        self.any.load(Ordering::Acquire)
    }

    pub(super) fn take(&self) -> BTreeSet<Key> {
        let mut keys = self.keys();
        self.any.store(false, Ordering::Release);
        std::mem::take(&mut keys)
    }

    pub(super) fn keys(&self) -> MutexGuard<'_, BTreeSet<Key>> {
        self.keys.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Reference<T> for &Detached<T> {}

impl<T> sealed::Named<T> for &Detached<T> {
    fn name(self) -> sealed::Name<T> {
        sealed::Name::Cache(self.cache_ref())
    }
}
