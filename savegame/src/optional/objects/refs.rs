//! The ways to name an object.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use super::key::Key;

/// What has become of the object that a [`SafeRef`] points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    /// It is in memory.
    Live,
    /// It is in a region that is not loaded.
    Unloaded,
    /// It no longer exists, or the reference is null.
    Destroyed,
}

/// A reference that follows its object through moves, merges, unloading and restarts.
///
/// [`Objects::safe_ref`](super::Objects::safe_ref) makes one. A field that holds one is marked
/// `#[target]`, and is saved together with the `Objects` or inside one of their objects.
///
/// The default points at nothing. References to stacks that have since merged stay
/// unequal; compare their [`cache_ref`](super::Objects::cache_ref)s to see that they have met.
pub struct SafeRef<T> {
    pub(super) id: u64,
    target: PhantomData<fn() -> T>,
}

impl<T> SafeRef<T> {
    /// The reference that points at nothing.
    pub const NULL: Self = Self::new(0);

    pub(super) const fn new(id: u64) -> Self {
        Self { id, target: PhantomData }
    }

    /// Whether this is [`NULL`](Self::NULL). A reference to a destroyed object is not.
    pub fn is_null(self) -> bool {
        self == Self::NULL
    }
}

/// A cheap reference to an object in memory. It cannot be saved.
///
/// It follows moves, and clears for good when its object is destroyed, unloaded or merged into
/// another. It means nothing to any other [`Objects`](super::Objects), a reloaded one included.
/// The default points at nothing.
pub struct CacheRef<T> {
    pub(super) key: Key,
    pub(super) owner: u64,
    target: PhantomData<fn() -> T>,
}

impl<T> CacheRef<T> {
    pub(super) fn new(key: Key, owner: u64) -> Self {
        Self { key, owner, target: PhantomData }
    }
}

/// Derives would ask the same traits of `T`.
macro_rules! plain_value {
    ($name:ident, default: $default:expr, hash: $hashed:ident, equal: $($field:ident),*) => {
        impl<T> Default for $name<T> {
            fn default() -> Self {
                $default
            }
        }

        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}

        impl<T> PartialEq for $name<T> {
            fn eq(&self, other: &Self) -> bool {
                $(self.$field == other.$field)&&*
            }
        }

        impl<T> Eq for $name<T> {}

        impl<T> Hash for $name<T> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.$hashed.hash(state);
            }
        }

        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match *self == Self::default() {
                    true => write!(f, "{}(null)", stringify!($name)),
                    false => write!(f, "{}({:?})", stringify!($name), self.$hashed),
                }
            }
        }
    };
}

plain_value!(SafeRef, default: Self::NULL, hash: id, equal: id);
plain_value!(CacheRef, default: Self::new(Key::NULL, 0), hash: key, equal: key, owner);

impl<T> PartialOrd for SafeRef<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

// A `CacheRef` has no order, because it would differ after a load.
impl<T> Ord for SafeRef<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.id.cmp(&other.id)
    }
}

/// Anything that names an object: a [`CacheRef`], a [`SafeRef`] or a borrowed [`Detached`](super::Detached).
pub trait Reference<T>: Copy + sealed::Named<T> {}

pub(super) mod sealed {
    pub enum Name<T> {
        Cache(super::CacheRef<T>),
        Safe(super::SafeRef<T>),
    }

    pub trait Named<T> {
        fn name(self) -> Name<T>;
    }
}

impl<T> Reference<T> for CacheRef<T> {}
impl<T> Reference<T> for SafeRef<T> {}

impl<T> sealed::Named<T> for CacheRef<T> {
    fn name(self) -> sealed::Name<T> {
        sealed::Name::Cache(self)
    }
}

impl<T> sealed::Named<T> for SafeRef<T> {
    fn name(self) -> sealed::Name<T> {
        sealed::Name::Safe(self)
    }
}
