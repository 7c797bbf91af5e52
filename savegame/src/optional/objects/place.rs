//! Where an object can be.

use std::fmt::Debug;

use super::CacheRef;

/// The game's own type for where an object lies: a tile, a hand, a shop's counter.
///
/// A place holds any number of objects, in the order in which they arrived.
pub trait Place: Clone + Ord {
    /// Names a part of the world that loads and unloads as one.
    type Region: Clone + Ord + Debug;

    /// The region that this place is in, or `None` if it is always loaded, as a player's hands are.
    ///
    /// Equal places must always give equal regions.
    fn region(&self) -> Option<Self::Region>;
}

/// The one location that a live object has.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Location<'a, T, P> {
    /// It lies at a place.
    At(&'a P),
    /// It is directly inside this object.
    Inside(CacheRef<T>),
    /// It is out of the world, and a [`Detached`](super::Detached) owns it.
    Detached,
    /// It is a template.
    Template,
    /// It is a temporary.
    Temporary,
}

impl<T, P> Clone for Location<'_, T, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, P> Copy for Location<'_, T, P> {}
