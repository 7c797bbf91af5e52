//! Why an object could not be moved.

use std::fmt;

use super::Detached;
use crate::error::Error;

/// Why an operation on an object was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// An object that was named is destroyed or unloaded, or belongs to another `Objects`.
    Gone,
    /// The place is in a region that is not loaded.
    RegionUnloaded,
    /// The object would end up inside itself.
    InsideItself,
    /// A [`Detached`] already owns the object.
    AlreadyDetached,
    /// The object is a template or a temporary.
    NotPlaceable,
    /// The stacks do not merge.
    DoesNotStack,
    /// The count is zero, or more than the stack has.
    BadCount,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Gone => "the object is destroyed or unloaded, or belongs to another `Objects`",
            Self::RegionUnloaded => "the place is in a region that is not loaded; load it first",
            Self::InsideItself => "an object cannot go inside itself or its own contents",
            Self::AlreadyDetached => "the object is already detached; use its `Detached`",
            Self::NotPlaceable => "a template or a temporary cannot enter the world; spawn a copy of it",
            Self::DoesNotStack => "these two objects do not stack",
            Self::BadCount => "a split takes at least one, and at most what the stack has",
        })
    }
}

/// An operation that was refused. It hands back the object that was left without a location, if any.
///
/// That object is destroyed with the error, so also by `?`, unless
/// [`into_object`](Self::into_object) takes it out.
pub struct Refused<T> {
    reason: Reason,
    object: Option<Detached<T>>,
}

impl<T> Refused<T> {
    pub(super) fn holding(reason: Reason, object: Detached<T>) -> Self {
        Self { reason, object: Some(object) }
    }

    /// Why it was refused.
    pub fn reason(&self) -> Reason {
        self.reason
    }

    /// The object that could not be placed or merged.
    #[must_use = "dropping a `Detached` destroys its object"]
    pub fn into_object(self) -> Option<Detached<T>> {
        self.object
    }
}

impl<T> From<Reason> for Refused<T> {
    fn from(reason: Reason) -> Self {
        Self { reason, object: None }
    }
}

impl<T> fmt::Display for Refused<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.reason.fmt(f)
    }
}

impl<T> fmt::Debug for Refused<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.reason)
    }
}

impl<T> std::error::Error for Refused<T> {}

impl<T> From<Refused<T>> for Error {
    fn from(refused: Refused<T>) -> Self {
        Self::invalid(refused)
    }
}
