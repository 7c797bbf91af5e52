//! Asking whether a type inside a serde-bridged field has a history, which the bridge would pass over.

use std::marker::PhantomData;

use crate::engine::Load;
use crate::schema::Expected;

/// Its inherent constant, where there is one, wins over [`NotLoaded`]'s.
pub struct OwnHistory<T: ?Sized>(PhantomData<T>);

impl<T: Load> OwnHistory<T> {
    /// What the type would load by itself.
    pub const EXPECTED: Option<fn() -> Expected> = Some(T::__expected);
}

/// The answer for a type that is not `Load`.
pub trait NotLoaded {
    /// Nothing.
    const EXPECTED: Option<fn() -> Expected> = None;
}

impl<T: ?Sized> NotLoaded for OwnHistory<T> {}
