//! A collection that hands out stable handles.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Index, IndexMut};

use super::Targeter;

/// A slot's generation goes up by one when it is filled and when it is emptied, so it is odd while
/// occupied. When it wraps to 0 the slot is retired, so that no handle ever comes back to life.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Slot<T> {
    Occupied { generation: u32, value: T },
    Vacant { generation: u32 },
}

/// A collection whose elements are reached by [`Targeter`]s.
///
/// A save keeps the slots, their generations, the iteration order and the free list, so a loaded
/// arena hands out the same handles as the one that was saved.
///
/// ```
/// use savegame::Arena;
///
/// let mut chests = Arena::new();
/// let chest = chests.insert("oak");
/// assert_eq!(chests[chest], "oak");
/// assert_eq!(chests.remove(chest), Some("oak"));
/// chests.insert("iron");
/// assert_eq!(chests.get(chest), None);
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Arena<T> {
    pub(crate) slots: Vec<Slot<T>>,
    /// The vacant slots that are not retired. The last is filled first.
    pub(crate) free: Vec<u32>,
    pub(crate) len: usize,
    /// During a load, the bits of each handle that is staged for removal, and its order.
    pub(super) staged: BTreeMap<u64, i32>,
}

impl<T> Arena<T> {
    /// An empty arena.
    pub const fn new() -> Self {
        Self { slots: Vec::new(), free: Vec::new(), len: 0, staged: BTreeMap::new() }
    }

    /// An empty arena with room for `capacity` elements.
    pub fn with_capacity(capacity: usize) -> Self {
        Self { slots: Vec::with_capacity(capacity), ..Self::new() }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// How many slots fit without reallocating.
    pub fn capacity(&self) -> usize {
        self.slots.capacity()
    }

    /// Makes room for `additional` more elements.
    pub fn reserve(&mut self, additional: usize) {
        self.slots.reserve(additional.saturating_sub(self.free.len()));
    }

    /// Adds an element, and returns its handle.
    ///
    /// # Panics
    ///
    /// If the arena already has 2³² − 1 slots.
    #[inline]
    pub fn insert(&mut self, value: T) -> Targeter<T> {
        self.insert_with(|_| value)
    }

    /// Adds an element that needs to know its own handle.
    #[inline]
    pub fn insert_with(&mut self, make: impl FnOnce(Targeter<T>) -> T) -> Targeter<T> {
        let target = match self.free.last() {
            Some(&index) => {
                let (Slot::Vacant { generation } | Slot::Occupied { generation, .. }) = self.slots[index as usize];
                Targeter::new(index, generation)
            }
            None => {
                assert!(self.slots.len() < u32::MAX as usize, "the arena is full");
                Targeter::new(self.slots.len() as u32, 1)
            }
        };
        let slot = Slot::Occupied { generation: target.generation.get(), value: make(target) };
        match self.free.pop() {
            Some(index) => self.slots[index as usize] = slot,
            None => self.slots.push(slot),
        }
        self.len += 1;
        target
    }

    /// Whether the element is still there.
    #[inline]
    pub fn contains(&self, target: Targeter<T>) -> bool {
        self.get(target).is_some()
    }

    /// The element, unless it is gone.
    #[inline]
    pub fn get(&self, target: Targeter<T>) -> Option<&T> {
        match self.slots.get(target.index as usize)? {
            Slot::Occupied { generation, value } if *generation == target.generation.get() => Some(value),
            _ => None,
        }
    }

    /// The element, unless it is gone.
    #[inline]
    pub fn get_mut(&mut self, target: Targeter<T>) -> Option<&mut T> {
        self.slots.get_mut(target.index as usize)?.value_for(target)
    }

    /// Several elements at once, unless one is gone or is named twice.
    pub fn get_disjoint_mut<const N: usize>(&mut self, targets: [Targeter<T>; N]) -> Option<[&mut T; N]> {
        if !targets.iter().all(|&target| self.contains(target)) {
            return None;
        }
        let slots = self.slots.get_disjoint_mut(targets.map(|target| target.index as usize)).ok()?;
        Some(slots.map(|slot| match slot {
            Slot::Occupied { value, .. } => value,
            Slot::Vacant { .. } => unreachable!("each target was just found"),
        }))
    }

    /// Takes the element out, unless it is gone. Every handle to it goes stale.
    #[inline]
    pub fn remove(&mut self, target: Targeter<T>) -> Option<T> {
        let slot = self.slots.get_mut(target.index as usize)?;
        slot.value_for(target)?;
        let generation = target.generation.get().wrapping_add(1);
        if generation != 0 {
            self.free.push(target.index);
        }
        self.len -= 1;
        std::mem::replace(slot, Slot::Vacant { generation }).into_value()
    }

    /// Removes the elements for which `keep` returns `false`.
    pub fn retain(&mut self, mut keep: impl FnMut(Targeter<T>, &mut T) -> bool) {
        for index in 0..self.slots.len() {
            if let Slot::Occupied { generation, value } = &mut self.slots[index] {
                let target = Targeter::new(index as u32, *generation);
                if !keep(target, value) {
                    self.remove(target);
                }
            }
        }
    }

    /// Removes every element. The slots stay, so that old handles stay stale.
    pub fn clear(&mut self) {
        self.retain(|_, _| false);
    }

    /// Removes every element at once, and returns them with the handles that they had.
    pub fn drain(&mut self) -> impl ExactSizeIterator<Item = (Targeter<T>, T)> + use<T> {
        let targets: Vec<_> = self.keys().collect();
        let removed = targets.into_iter().filter_map(|target| Some((target, self.remove(target)?)));
        removed.collect::<Vec<_>>().into_iter()
    }
}

impl<T> Slot<T> {
    #[inline]
    fn value_for(&mut self, target: Targeter<T>) -> Option<&mut T> {
        match self {
            Self::Occupied { generation, value } if *generation == target.generation.get() => Some(value),
            _ => None,
        }
    }

    #[inline]
    fn into_value(self) -> Option<T> {
        match self {
            Self::Occupied { value, .. } => Some(value),
            Self::Vacant { .. } => None,
        }
    }
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: fmt::Debug> fmt::Debug for Arena<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}

/// Panics if the element is gone.
impl<T> Index<Targeter<T>> for Arena<T> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, target: Targeter<T>) -> &T {
        self.get(target).expect("the targeted element is gone")
    }
}

impl<T> IndexMut<Targeter<T>> for Arena<T> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, target: Targeter<T>) -> &mut T {
        self.get_mut(target).expect("the targeted element is gone")
    }
}

impl<T> Extend<T> for Arena<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        let values = values.into_iter();
        self.reserve(values.size_hint().0);
        for value in values {
            self.insert(value);
        }
    }
}

impl<T> FromIterator<T> for Arena<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut arena = Self::new();
        arena.extend(values);
        arena
    }
}
