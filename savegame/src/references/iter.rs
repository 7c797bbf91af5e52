//! Iterating an arena, in slot order.

use std::iter::{Enumerate, FusedIterator};
use std::{slice, vec};

use super::arena::Slot;
use super::{Arena, Targeter};

macro_rules! iterator {
    ($(#[$attribute:meta])* $name:ident<$($life:lifetime,)? T>: $slots:ty => $value:ty, for $arena:ty, |$this:ident| $start:expr) => {
        $(#[$attribute])*
        pub struct $name<$($life,)? T> {
            slots: Enumerate<$slots>,
            left: usize,
        }

        impl<$($life,)? T> Iterator for $name<$($life,)? T> {
            type Item = (Targeter<T>, $value);

            #[inline]
            fn next(&mut self) -> Option<Self::Item> {
                self.slots.find_map(iterator!(@occupied)).inspect(|_| self.left -= 1)
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                (self.left, Some(self.left))
            }
        }

        impl<$($life,)? T> DoubleEndedIterator for $name<$($life,)? T> {
            #[inline]
            fn next_back(&mut self) -> Option<Self::Item> {
                self.slots.by_ref().rev().find_map(iterator!(@occupied)).inspect(|_| self.left -= 1)
            }
        }

        impl<$($life,)? T> ExactSizeIterator for $name<$($life,)? T> {}

        impl<$($life,)? T> FusedIterator for $name<$($life,)? T> {}

        impl<$($life,)? T> IntoIterator for $arena {
            type Item = (Targeter<T>, $value);
            type IntoIter = $name<$($life,)? T>;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                let $this = self;
                $name { left: $this.len, slots: $start.enumerate() }
            }
        }
    };
    (@occupied) => {
        |(index, slot)| match slot {
            Slot::Occupied { generation, value } => Some((Targeter::new(index as u32, generation.to_owned()), value)),
            Slot::Vacant { .. } => None,
        }
    };
}

iterator! {
    /// An arena's handles and elements.
    Iter<'a, T>: slice::Iter<'a, Slot<T>> => &'a T, for &'a Arena<T>, |arena| arena.slots.iter()
}

iterator! {
    /// An arena's handles and mutable elements.
    IterMut<'a, T>: slice::IterMut<'a, Slot<T>> => &'a mut T, for &'a mut Arena<T>, |arena| arena.slots.iter_mut()
}

iterator! {
    /// An arena's handles and elements, by value.
    IntoIter<T>: vec::IntoIter<Slot<T>> => T, for Arena<T>, |arena| arena.slots.into_iter()
}

impl<T> Clone for Iter<'_, T> {
    fn clone(&self) -> Self {
        Self { slots: self.slots.clone(), left: self.left }
    }
}

impl<T> Arena<T> {
    /// Each handle and its element, in slot order.
    pub fn iter(&self) -> Iter<'_, T> {
        self.into_iter()
    }

    /// Each handle and its element, in slot order.
    pub fn iter_mut(&mut self) -> IterMut<'_, T> {
        self.into_iter()
    }

    /// Each element's handle.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = Targeter<T>> + ExactSizeIterator + Clone {
        self.iter().map(|(target, _)| target)
    }

    /// Each element.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator + Clone {
        self.iter().map(|(_, value)| value)
    }

    /// Each element.
    pub fn values_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut T> + ExactSizeIterator {
        self.iter_mut().map(|(_, value)| value)
    }
}
