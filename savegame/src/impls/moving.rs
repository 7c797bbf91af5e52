//! What derived code calls to pass a removed field from a child to its parent.

use std::marker::PhantomData;

use crate::engine::Reader;

impl Reader<'_> {
    /// Leaves a value for the parent that wants it under this label.
    #[cold]
    pub fn hand_over<T: 'static>(&mut self, label: &'static str, value: T) {
        self.context.history.handed_over.push((label, Box::new(value)));
    }

    /// How many values are waiting for parents that are further out.
    #[inline]
    pub fn handed_over(&self) -> usize {
        self.context.history.handed_over.len()
    }

    /// Takes a value that has been handed over since that count.
    #[inline]
    pub fn receive<T: 'static>(&mut self, earlier: usize, label: &'static str) -> Option<T> {
        let waiting = &mut self.context.history.handed_over;
        let index = earlier + waiting.get(earlier..)?.iter().position(|&(known, _)| known == label)?;
        waiting.remove(index).1.downcast().ok().map(|value| *value)
    }
}

/// Its inherent constant, where there is one, wins over [`NotClone`]'s.
pub struct MaybeClone<T>(PhantomData<T>);

impl<T: Clone> MaybeClone<T> {
    /// How to clone the type.
    pub const CLONE: Option<fn(&T) -> T> = Some(T::clone);
}

/// The answer for a type that is not `Clone`.
pub trait NotClone<T> {
    /// Nothing.
    const CLONE: Option<fn(&T) -> T> = None;
}

impl<T> NotClone<T> for MaybeClone<T> {}
