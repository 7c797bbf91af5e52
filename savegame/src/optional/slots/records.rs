//! What the player has changed in authored levels.

use std::fmt::Display;

use savegame_derive::{Load, Save};

use super::fixed::{FixedMap, Name};
use crate::error::Result;

/// The latest change, of the game's own type `C`, to each object of each area. A game saves these in
/// place of its levels, and applies them whenever it builds a level from its assets.
///
/// It allocates room for `N` records when it is made, and never again. Areas and objects are named by
/// anything that displays in at most 63 bytes, such as a string, a number or a UUID.
///
/// ```
/// use savegame::{Load, Save, slots::AreaRecords};
///
/// #[derive(Save, Load)]
/// enum Change { Opened, Moved { x: i32, y: i32 } }
///
/// let mut records = AreaRecords::<Change, 1024>::new();
/// records.set("cellar", "chest", Change::Opened)?;
/// records.set("cellar", "rat", Change::Moved { x: 1, y: 1 })?;
/// records.set("cellar", "rat", Change::Moved { x: 4, y: 2 })?;
/// assert_eq!(records.len(), 2);
///
/// // An update has taken the chest out of the level.
/// let mut rat = (0, 0);
/// let missing = records.apply("cellar", |object, change| match (object, change) {
///     ("rat", &Change::Moved { x, y }) => { rat = (x, y); true }
///     _ => false,
/// });
/// assert_eq!((rat, missing), ((4, 2), 1));
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Save, Load)]
#[save(transparent, crate = crate)]
pub struct AreaRecords<C, const N: usize>(FixedMap<(Name, Name), C, N>);

fn key(area: &dyn Display, object: &dyn Display) -> Option<(Name, Name)> {
    Name::fitting(area).zip(Name::fitting(object))
}

impl<C, const N: usize> AreaRecords<C, N> {
    /// No records, and room for `N`.
    pub fn new() -> Self {
        Self(FixedMap::new())
    }

    /// Records a change, and returns the one that it replaces.
    ///
    /// # Errors
    ///
    /// [`Full`](crate::ErrorKind::Full) for a new object if there are `N` records already. Nothing changes.
    /// Remove one, or raise `N`.
    ///
    /// `InvalidValue` if a name is longer than 63 bytes.
    pub fn set(&mut self, area: impl Display, object: impl Display, change: C) -> Result<Option<C>> {
        let key = (Name::new(&area)?, Name::new(&object)?);
        self.0.insert(key, change, format_args!("a record of `{object}` in `{area}`"))
    }

    /// An object's record.
    pub fn get(&self, area: impl Display, object: impl Display) -> Option<&C> {
        self.0.get(&key(&area, &object)?)
    }

    /// An object's record, to change in place.
    pub fn get_mut(&mut self, area: impl Display, object: impl Display) -> Option<&mut C> {
        self.0.get_mut(&key(&area, &object)?)
    }

    /// Forgets an object's record, so that it is as authored again.
    pub fn remove(&mut self, area: impl Display, object: impl Display) -> Option<C> {
        self.0.remove(&key(&area, &object)?)
    }

    /// Hands `apply` each record of an area, in the order of the objects' names. It returns whether
    /// the level has that object, and this returns how many it lacked.
    ///
    /// Their records stay, in case a later update brings them back.
    pub fn apply(&self, area: impl Display, mut apply: impl FnMut(&str, &C) -> bool) -> usize {
        let Some(area) = Name::fitting(&area) else { return 0 };
        let records = self.0.as_slice();
        let from_area = &records[records.partition_point(|((known, _), _)| *known < area)..];
        let in_area = from_area.iter().take_while(|((known, _), _)| *known == area);
        in_area.filter(|((_, object), change)| !apply(object.as_str(), change)).count()
    }

    /// Every area, object and change, in the order of their names.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str, &C)> {
        self.0.as_slice().iter().map(|((area, object), change)| (area.as_str(), object.as_str(), change))
    }

    /// Keeps only the records for whose area, object and change `keep` returns `true`.
    pub fn retain(&mut self, mut keep: impl FnMut(&str, &str, &mut C) -> bool) {
        self.0.retain(|(area, object), change| keep(area.as_str(), object.as_str(), change));
    }

    /// How many records there are.
    pub fn len(&self) -> usize {
        self.0.as_slice().len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<C, const N: usize> Default for AreaRecords<C, N> {
    fn default() -> Self {
        Self::new()
    }
}
