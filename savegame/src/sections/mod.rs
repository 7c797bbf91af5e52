//! Values that are registered at run time under stable names, and saved as one.

mod codec;
mod lent;
mod objects;
mod old_names;
mod storing;
mod unclaimed;

use std::any::Any;
use std::fmt;
use std::sync::Arc;

pub(crate) use codec::Erased;
use codec::{Codec, Holds};
pub use lent::LentSections;
pub use storing::{Chosen, Storing};
pub(crate) use storing::{Direct, Stored, borrowed};
use unclaimed::Unclaimed;

use crate::engine::{Load, Save};
use crate::error::{Error, Result};
use crate::schema::OldSections;

/// A game's state as named parts, for a game with no root struct or with mods that bring their own.
///
/// It is saved as a struct with a field for each section that has a value, so the order of
/// registration changes nothing, and references and content ids work across sections. It has to be
/// the root of its save. A stored section that nothing claims is kept, and written back.
///
/// Register every section before a load, and pass them to [`Loader::sections`](crate::Loader::sections). Otherwise the
/// load succeeds and `get` returns `None`. Inserting a default then replaces the player's data.
///
/// ```
/// use savegame::{Loader, Sections};
///
/// let mut modded = Sections::new();
/// modded.insert("tick", 900u64)?;
/// modded.insert("pets", vec!["Rex".to_owned()])?;
/// let bytes = savegame::to_bytes(&modded)?;
///
/// let mut base = Sections::new();
/// base.register::<u64>("tick")?;
/// let (mut base, report) = Loader::new().sections(&base).from_bytes::<Sections>(&bytes)?;
/// assert_eq!(report.unclaimed, ["pets"]);
/// *base.get_mut::<u64>("tick").unwrap() += 1;
///
/// let (modded, _) = Loader::new().sections(&modded).from_bytes::<Sections>(&savegame::to_bytes(&base)?)?;
/// assert_eq!(modded.get::<Vec<String>>("pets").unwrap(), &["Rex"]);
/// # Ok::<(), savegame::Error>(())
/// ```
pub struct Sections<V: ?Sized = dyn Any> {
    /// By name.
    entries: Vec<Entry<V>>,
    unclaimed: Option<Arc<Unclaimed>>,
    /// The unclaimed sections that are still written back, as indices.
    kept: Vec<usize>,
    old: OldSections,
}

/// [`Sections`] that can cross threads, as a background load needs. Make them with `default()`.
pub type SyncSections = Sections<dyn Any + Send + Sync>;

struct Entry<V: ?Sized> {
    name: Arc<str>,
    codec: Codec<V>,
    value: Option<Box<V>>,
}

impl Sections {
    /// No sections.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<V: Erased + ?Sized> Sections<V> {
    fn find(&self, name: &str) -> Result<usize, usize> {
        self.entries.binary_search_by(|entry| (*entry.name).cmp(name))
    }

    fn claim(&mut self, name: &str, codec: Codec<V>) -> Result<&mut Entry<V>> {
        self.check_not_given_up(name)?;
        let index = self.find(name).unwrap_or_else(|index| {
            self.entries.insert(index, Entry { name: name.into(), codec, value: None });
            index
        });
        let entry = &mut self.entries[index];
        if entry.codec.identity != codec.identity {
            let (old, new) = (entry.codec.type_name, codec.type_name);
            return Err(Error::invalid(match old == new {
                true => {
                    format!("the section `{name}` stores its `{old}` in another way; name the same adapter each time")
                }
                false => format!("the section `{name}` is a `{old}`; give this `{new}` another name"),
            }));
        }
        Ok(entry)
    }

    /// Claims a name for a type, for [`Loader::sections`](crate::Loader::sections).
    ///
    /// # Errors
    ///
    /// [`InvalidValue`](crate::ErrorKind::InvalidValue) if another type has the name, or it is renamed or retired.
    pub fn register<T: Save + Load>(&mut self, name: &str) -> Result<()>
    where
        V: Holds<T>,
    {
        self.claim(name, Codec::of::<T, Direct>()).map(drop)
    }

    /// Does [`register`](Self::register) for a type that is stored through an [`adapter!`](crate::adapter).
    ///
    /// # Errors
    ///
    /// As for `register`, and if the name has another adapter.
    pub fn register_through<T: Any>(&mut self, name: &str, adapter: impl Storing<T>) -> Result<()>
    where
        V: Holds<T>,
    {
        self.claim(name, Codec::through(adapter)).map(drop)
    }

    /// Registers a section and sets its value, in place of any earlier or unclaimed one.
    ///
    /// # Errors
    ///
    /// [`InvalidValue`](crate::ErrorKind::InvalidValue) if another type has the name, or it is renamed or retired.
    pub fn insert<T: Save + Load>(&mut self, name: &str, value: T) -> Result<()>
    where
        V: Holds<T>,
    {
        self.set(name, Codec::of::<T, Direct>(), V::erase(value))
    }

    /// Does [`insert`](Self::insert) for a value that is stored through an [`adapter!`](crate::adapter).
    ///
    /// # Errors
    ///
    /// As for `insert`, and if the name has another adapter.
    pub fn insert_through<T: Any>(&mut self, name: &str, value: T, adapter: impl Storing<T>) -> Result<()>
    where
        V: Holds<T>,
    {
        self.set(name, Codec::through(adapter), V::erase(value))
    }

    fn set(&mut self, name: &str, codec: Codec<V>, value: Box<V>) -> Result<()> {
        self.claim(name, codec)?.value = Some(value);
        self.discard_unclaimed_as(Some(name));
        Ok(())
    }

    /// The section's value, if it has one of this type.
    pub fn get<T: Any>(&self, name: &str) -> Option<&T> {
        self.entries[self.find(name).ok()?].value.as_deref()?.as_any().downcast_ref()
    }

    /// The section's value, if it has one of this type.
    pub fn get_mut<T: Any>(&mut self, name: &str) -> Option<&mut T> {
        let index = self.find(name).ok()?;
        self.entries[index].value.as_deref_mut()?.as_any_mut().downcast_mut()
    }

    /// Takes the section's value out, if it has one of this type. The name stays registered.
    pub fn remove<T: Any>(&mut self, name: &str) -> Option<T> {
        let index = self.find(name).ok()?;
        let value = self.entries[index].value.take_if(|value| V::as_any(value).is::<T>())?;
        value.into_any().downcast().ok().map(|value| *value)
    }

    /// The registered names, in alphabetical order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| &*entry.name)
    }

    /// The names of the stored sections that nothing claimed when these were loaded.
    pub fn unclaimed(&self) -> impl Iterator<Item = &str> {
        self.unclaimed.iter().flat_map(|unclaimed| self.kept.iter().map(|&index| unclaimed.name(index)))
    }

    pub(crate) fn has_value(&self, name: &str) -> bool {
        self.find(name).is_ok_and(|index| self.entries[index].value.is_some())
    }

    /// The wanted registrations, without their values. The other names are retired.
    pub(crate) fn registrations(&self, is_wanted: impl Fn(&str) -> bool) -> Self {
        let mut copy = Self { old: self.old.clone(), ..Self::default() };
        for Entry { name, codec, .. } in &self.entries {
            match is_wanted(name) {
                true => copy.entries.push(Entry { name: Arc::clone(name), codec: *codec, value: None }),
                false => _ = copy.old.0.insert((**name).into(), None),
            }
        }
        copy
    }

    /// Points the unclaimed sections' references to one entity at another. Both are given as bits.
    pub(crate) fn replace_unclaimed_entity(&mut self, old: u64, new: u64) {
        if let Some(unclaimed) = self.unclaimed.as_mut().and_then(Arc::get_mut) {
            unclaimed.replace_entity(old, new);
        }
    }

    /// Moves the unclaimed sections out.
    pub(crate) fn take_unclaimed(&mut self) -> Self {
        Self { unclaimed: self.unclaimed.take(), kept: std::mem::take(&mut self.kept), ..Self::default() }
    }

    /// Stops writing an unclaimed section back.
    pub fn discard_unclaimed(&mut self, name: &str) {
        if let Some(unclaimed) = &self.unclaimed {
            self.kept.retain(|&index| unclaimed.name(index) != name);
        }
        self.unclaimed.take_if(|_| self.kept.is_empty());
    }
}

/// By position among the [`names`](Self::names), for a caller whose names never change.
impl SyncSections {
    pub(crate) fn at(&self, position: usize) -> Option<&dyn Any> {
        self.entries.get(position)?.value.as_deref().map(Erased::as_any)
    }

    /// `None` if a position is repeated. Each section has to have a value.
    pub(crate) fn at_mut<const N: usize>(&mut self, positions: [usize; N]) -> Option<[&mut dyn Any; N]> {
        let entries = self.entries.get_disjoint_mut(positions).ok()?;
        Some(entries.map(|entry| Erased::as_any_mut(entry.value.as_deref_mut().expect("the section has a value"))))
    }
}

impl<V: ?Sized> Default for Sections<V> {
    fn default() -> Self {
        Self { entries: Vec::new(), unclaimed: None, kept: Vec::new(), old: OldSections::default() }
    }
}

impl<V: Erased + ?Sized> fmt::Debug for Sections<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let registered = self.entries.iter().map(|entry| (&*entry.name, entry.codec.type_name));
        f.debug_map().entries(registered).entries(self.unclaimed().map(|name| (name, "unclaimed"))).finish()
    }
}
