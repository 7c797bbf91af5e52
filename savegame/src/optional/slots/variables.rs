//! A game's named flags and counters.

use std::fmt::Display;

use savegame_derive::{Load, Save};

use super::fixed::{FixedMap, Name};
use crate::error::Result;

/// Named values of type `V`, such as the flags and counters of a game's scripts.
///
/// It allocates room for `N` variables when it is made, and never again. A name is anything that
/// displays in at most 63 bytes.
///
/// ```
/// use savegame::{ErrorKind, slots::Variables};
///
/// let mut variables = Variables::<i32, 1>::new();
/// variables.set("rats slain", 3)?;
/// assert_eq!(variables.get("rats slain"), Some(&3));
/// assert_eq!(variables.set("met the king", 1).unwrap_err().kind(), ErrorKind::Full);
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Save, Load)]
#[save(transparent, crate = crate)]
pub struct Variables<V, const N: usize>(FixedMap<Name, V, N>);

impl<V, const N: usize> Variables<V, N> {
    /// No variables, and room for `N`.
    pub fn new() -> Self {
        Self(FixedMap::new())
    }

    /// Sets a variable, and returns its earlier value.
    ///
    /// # Errors
    ///
    /// [`Full`](crate::ErrorKind::Full) for a new variable if there are `N` already. Nothing changes. Remove
    /// one, or raise `N`.
    ///
    /// `InvalidValue` if a name is longer than 63 bytes.
    pub fn set(&mut self, name: impl Display, value: V) -> Result<Option<V>> {
        self.0.insert(Name::new(&name)?, value, format_args!("the variable `{name}`"))
    }

    /// A variable's value, if it has been set.
    pub fn get(&self, name: impl Display) -> Option<&V> {
        self.0.get(&Name::fitting(&name)?)
    }

    /// A variable's value, to change in place.
    pub fn get_mut(&mut self, name: impl Display) -> Option<&mut V> {
        self.0.get_mut(&Name::fitting(&name)?)
    }

    /// Unsets a variable, and returns its value.
    pub fn remove(&mut self, name: impl Display) -> Option<V> {
        self.0.remove(&Name::fitting(&name)?)
    }

    /// Every name and value, in the order of the names.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &V)> {
        self.0.as_slice().iter().map(|(name, value)| (name.as_str(), value))
    }

    /// Keeps only the variables for which `keep` returns `true`.
    pub fn retain(&mut self, mut keep: impl FnMut(&str, &mut V) -> bool) {
        self.0.retain(|name, value| keep(name.as_str(), value));
    }

    /// How many variables are set.
    pub fn len(&self) -> usize {
        self.0.as_slice().len()
    }

    /// Whether none is.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<V, const N: usize> Default for Variables<V, N> {
    fn default() -> Self {
        Self::new()
    }
}
