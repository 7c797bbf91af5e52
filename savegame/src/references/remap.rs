//! Moving one arena's elements into another, with the references to them.

use std::cell::{Cell, RefCell};
use std::fmt;

use super::{Arena, Targeter};
use crate::engine::walk::Visited;
use crate::engine::{Load, Walker};

/// Where [`Arena::append`] put each element.
pub struct Remap<T> {
    /// The old and the new handle, by old slot.
    moves: Vec<(Targeter<T>, Targeter<T>)>,
    /// An object that two values share must be remapped only once.
    visited: RefCell<Visited>,
    missed: Cell<usize>,
}

impl<T: Load> Arena<T> {
    /// Moves every element of `other` into this arena, and remaps their references to each other.
    ///
    /// Every `Targeter<T>` inside the moved elements is taken to point into `other`.
    ///
    /// ```
    /// use savegame::{Arena, Load, Save, Targeter};
    ///
    /// #[derive(Save, Load, Default)]
    /// struct Pole {
    ///     #[target]
    ///     wire: Targeter<Pole>,
    /// }
    ///
    /// let mut pasted = Arena::new();
    /// let first = pasted.insert(Pole::default());
    /// let mut selection = vec![pasted.insert(Pole { wire: first })];
    ///
    /// let mut world: Arena<Pole> = (0..3).map(|_| Pole::default()).collect();
    /// let remap = world.append(pasted);
    /// remap.apply(&mut selection);
    /// assert_eq!(Some(world[selection[0]].wire), remap.get(first));
    /// ```
    pub fn append(&mut self, other: Self) -> Remap<T> {
        let moves = vec![(Targeter::NULL, Targeter::NULL); other.slots.len()];
        let mut remap = Remap { moves, visited: RefCell::default(), missed: Cell::new(0) };
        self.reserve(other.len());
        for (old, value) in other {
            remap.moves[old.index as usize] = (old, self.insert(value));
        }
        for &(_, new) in &remap.moves {
            if let Some(value) = self.get_mut(new) {
                remap.apply(value);
            }
        }
        remap
    }
}

impl<T> Remap<T> {
    /// An element's new handle, or `None` if `old` was null or stale.
    pub fn get(&self, old: Targeter<T>) -> Option<Targeter<T>> {
        self.moves.get(old.index as usize).filter(|moved| moved.0 == old).map(|moved| moved.1)
    }

    /// Remaps every `Targeter<T>` in a value that pointed into the appended arena.
    ///
    /// A stale handle becomes null, and a map or set entry that it keys is dropped.
    pub fn apply<V: Load>(&self, value: &mut V) {
        let replace = |bits| self.get(Targeter::from_bits(bits)).map(Targeter::to_bits);
        let mut walker = Walker::remapping(typeid::of::<Targeter<T>>(), &replace);
        walker.visited = self.visited.take();
        walker.run(&mut |walker| value.__walk(walker));
        self.missed.set(self.missed.get() + walker.missed);
        self.visited.replace(walker.visited);
    }

    /// How many handles could not be remapped so far, because they are in a shared `Rc` or `Arc`
    /// and outside any cell or lock, or in one that is borrowed.
    pub fn missed(&self) -> usize {
        self.missed.get()
    }
}

impl<T> fmt::Debug for Remap<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.moves.iter().copied().filter(|moved| !moved.0.is_null())).finish()
    }
}
