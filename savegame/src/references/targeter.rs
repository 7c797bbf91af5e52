//! The handle to an element of an arena.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;

/// A reference to an element of an [`Arena<T>`](crate::Arena), which notices when that is gone.
///
/// It is equal after a load to what it was before, even if it is stale. A field that holds one is
/// marked `#[target]`. The default points at nothing.
pub struct Targeter<T> {
    pub(crate) index: u32,
    /// Always odd, as an occupied slot's is.
    pub(crate) generation: NonZeroU32,
    target: PhantomData<fn() -> T>,
}

impl<T> Targeter<T> {
    /// The handle that points at nothing.
    pub const NULL: Self = Self { index: u32::MAX, generation: NonZeroU32::MIN, target: PhantomData };

    #[inline]
    pub(super) fn new(index: u32, generation: u32) -> Self {
        Self { index, generation: NonZeroU32::MIN | generation, target: PhantomData }
    }

    /// Whether this is [`NULL`](Self::NULL). A stale handle is not: ask its arena.
    #[inline]
    pub fn is_null(self) -> bool {
        self == Self::NULL
    }

    /// The handle as a number, for a script or a network message.
    #[inline]
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation.get()) << 32 | u64::from(self.index)
    }

    /// The inverse of [`to_bits`](Self::to_bits). Bits that no handle has give null.
    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        let (index, generation) = (bits as u32, (bits >> 32) as u32);
        match generation % 2 == 1 && index != u32::MAX {
            true => Self::new(index, generation),
            false => Self::NULL,
        }
    }
}

impl<T> Default for Targeter<T> {
    fn default() -> Self {
        Self::NULL
    }
}

impl<T> Clone for Targeter<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Targeter<T> {}

impl<T> PartialEq for Targeter<T> {
    fn eq(&self, other: &Self) -> bool {
        self.to_bits() == other.to_bits()
    }
}

impl<T> Eq for Targeter<T> {}

impl<T> PartialOrd for Targeter<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Handles sort in the order in which their arena iterates.
impl<T> Ord for Targeter<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.index, self.generation).cmp(&(other.index, other.generation))
    }
}

impl<T> Hash for Targeter<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.to_bits());
    }
}

impl<T> fmt::Debug for Targeter<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.is_null() {
            true => f.write_str("Targeter(null)"),
            false => write!(f, "Targeter({}v{})", self.index, self.generation),
        }
    }
}
