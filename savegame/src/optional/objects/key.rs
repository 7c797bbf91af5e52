//! How the objects in memory name each other.

use std::fmt;

use crate::references::Targeter;

/// A node's handle, without the node's type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key(pub(super) Targeter<()>);

impl Key {
    pub(super) const NULL: Self = Self(Targeter::NULL);

    #[inline]
    pub(super) fn typed<N>(self) -> Targeter<N> {
        Targeter::from_bits(self.0.to_bits())
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0.to_bits())
    }
}
