//! Reaching the references in the elements of a container that only serde can see into.
//!
//! The best way depends on what the container implements. The derive passes two integer literals, which settle that as
//! one does for `As`: each becomes `i32` where that way exists, and `u8` where it does not.

use serde::Serialize;

use super::hand_over::Element;
use super::kinds::LoadedKinds;
use super::receiver::Elements;
use super::ser::Builder;
use crate::engine::Walker;
use crate::impls::as_proxy::WalkProxy;
use crate::impls::store_as::{Marked, Unmarked};
use crate::limits::{Budget, Limits};

/// The `Mark` of a field whose adapter spells `SerdeAround`, around the one that it would have otherwise.
#[derive(Clone, Copy)]
pub struct Reaching<Mark, Iterates, Serializes>(pub Mark, pub Iterates, pub Serializes);

impl<T, P, Mark: WalkProxy<T, P>, Iterates, Serializes> WalkProxy<T, P> for Reaching<Mark, Iterates, Serializes> {
    fn walk(value: &mut T, walker: &mut Walker<'_>) {
        Mark::walk(value, walker);
    }
}

/// How a field's `Mark` walks a container `C` of elements `E`.
#[allow(missing_docs)]
pub trait Reach<C, E> {
    fn walk(container: &mut C, walker: &mut Walker<'_>) {
        Self::walk_shared(container, walker);
    }

    fn walk_shared(container: &C, walker: &mut Walker<'_>);
}

impl<C, E, Mark, Iterates: Iterate<C, E>, Serializes: Look<C, E>> Reach<C, E> for Reaching<Mark, Iterates, Serializes> {
    fn walk(container: &mut C, walker: &mut Walker<'_>) {
        if !Iterates::walk(container, walker) {
            Serializes::walk(container, walker);
        }
    }

    fn walk_shared(container: &C, walker: &mut Walker<'_>) {
        Serializes::walk(container, walker);
    }
}

impl<C: Serialize, E: LoadedKinds> Reach<C, E> for Unmarked {
    fn walk_shared(container: &C, walker: &mut Walker<'_>) {
        <i32 as Look<C, E>>::walk(container, walker);
    }
}

impl<C: Serialize, E: LoadedKinds, By> Reach<C, E> for Marked<By> {
    fn walk_shared(container: &C, walker: &mut Walker<'_>) {
        <i32 as Look<C, E>>::walk(container, walker);
    }
}

/// Walks what `for item in &mut container` gives, if that is the elements.
pub trait Iterate<C, E> {
    /// Returns whether it is.
    fn walk(_container: &mut C, _walker: &mut Walker<'_>) -> bool {
        false
    }
}

impl<C, E> Iterate<C, E> for u8 {}

impl<C, E: LoadedKinds> Iterate<C, E> for i32
where
    for<'a> &'a mut C: IntoIterator<Item: Item<E>>,
{
    fn walk(container: &mut C, walker: &mut Walker<'_>) -> bool {
        container.into_iter().for_each(|mut item| item.element().walk(walker));
        true
    }
}

/// An element, with or without its key.
#[allow(missing_docs)]
pub trait Item<E> {
    fn element(&mut self) -> &mut E;
}

impl<E> Item<E> for &mut E {
    fn element(&mut self) -> &mut E {
        self
    }
}

impl<K, E> Item<E> for (K, &mut E) {
    fn element(&mut self) -> &mut E {
        self.1
    }
}

/// Walks the elements that the container serializes, as those of a shared object are: only what is in a cell can change.
#[allow(missing_docs)]
pub trait Look<C, E> {
    fn walk(_container: &C, _walker: &mut Walker<'_>) {}
}

impl<C, E> Look<C, E> for u8 {}

impl<C: Serialize, E: LoadedKinds> Look<C, E> for i32 {
    fn walk(container: &C, walker: &mut Walker<'_>) {
        let mut visit = |element: Element<'_>| E::walk_shared(element.value, walker);
        let mut builder = Builder::new(Budget::new(Limits::default()), true, Elements::Given(&mut visit));
        builder.checks_keys = false;
        let has_failed = builder.container(container).is_err();
        builder.tree.recycle();
        walker.missed += usize::from(has_failed);
    }
}
